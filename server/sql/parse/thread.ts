import { Worker } from 'node:worker_threads';
import type { SqlDialect } from '../dialects';
import { type Parsed, Parser, TOO_DEEP, unread } from './parser';

export interface ParseRequest {
  sql: string;
  dialect: SqlDialect;
}

/** Never rejects for the SQL's sake. The first call loads the parser. */
export async function parseSql(sql: string, dialect: SqlDialect): Promise<Parsed> {
  return thread ? thread.parse({ sql, dialect }) : (await Parser.load()).parse(sql, dialect);
}

/**
 * For the language server, whose requests cannot wait while the parser loads or reads a long model.
 * @param script The built `parser.worker.ts`.
 */
export function parseSqlInThread(script: URL): void {
  thread = new ParserThread(script);
}

let thread: ParserThread | undefined;

interface Job extends ParseRequest {
  parsed: Promise<Parsed>;
  resolve(parsed: Parsed): void;
}

class ParserThread {
  private worker: Worker | undefined;
  private readonly jobs: Job[] = [];

  constructor(private readonly script: URL) {}

  parse(request: ParseRequest): Promise<Parsed> {
    // Several features ask about one edit at the same time.
    const twin = this.jobs.find(({ sql, dialect }) => sql === request.sql && dialect === request.dialect);
    if (twin) return twin.parsed;
    let resolve!: Job['resolve'];
    const parsed = new Promise<Parsed>((settle) => (resolve = settle));
    this.jobs.push({ ...request, parsed, resolve });
    this.send(request);
    return parsed;
  }

  private send({ sql, dialect }: ParseRequest): void {
    (this.worker ??= this.start()).postMessage({ sql, dialect } satisfies ParseRequest);
  }

  private start(): Worker {
    const worker = new Worker(this.script, { resourceLimits: { maxYoungGenerationSizeMb: 8 } });
    worker.on('message', (parsed: Parsed) => this.jobs.shift()?.resolve(parsed));
    // Copying a tree between threads takes stack in proportion to its depth.
    worker.on('messageerror', () => this.giveUp(TOO_DEEP));
    worker.on('error', (error) => {
      this.worker = undefined;
      this.giveUp(`The SQL parser stopped: ${error.name}.`);
      for (const job of this.jobs) this.send(job);
    });
    worker.unref();
    return worker;
  }

  private giveUp(reason: string): void {
    const job = this.jobs.shift();
    job?.resolve(unread(job.dialect, reason));
  }
}
