import { parentPort } from 'node:worker_threads';
import { Parser } from './parser';
import type { ParseRequest } from './pool';

const parser = await Parser.load(new URL('polyglot_sql.wasm', import.meta.url));

// One reply to each request, in order. A fault ends the thread, which is then started anew.
parentPort?.on('message', ({ sql, dialect }: ParseRequest) => {
  parentPort?.postMessage(parser.parsePacked(sql, dialect));
});
