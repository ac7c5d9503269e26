import { parentPort } from 'node:worker_threads';
import { Parser } from './parser';
import type { ParseRequest } from './pool';

const parser = await Parser.load();

// One reply to each request, in order. A fault ends the thread, which is then started anew.
parentPort?.on('message', ({ sql, dialect }: ParseRequest) => {
  parentPort?.postMessage(parser.parsePacked(sql, dialect));
});
