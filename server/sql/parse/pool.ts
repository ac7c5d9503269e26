import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { SqlDialect } from '../dialect';
import { pack, unread } from './parser';

export interface ParseRequest {
  sql: string;
  dialect: SqlDialect;
}

interface Job {
  request: ParseRequest;
  resolve(packed: Uint8Array): void;
}

const MAX_THREADS = Math.min(availableParallelism(), 4);
/** Another thread takes as long to start as this many models take to parse. */
const BACKLOG_PER_THREAD = 100;
/** Enough that a thread has work while the main one is busy, and few enough that an urgent job is soon reached. */
const SENT_AHEAD = 8;
const IDLE_MS = 2000;

/** Threads that parse. Each holds its own copy of the parser, so all but one end when the work is done. */
export class ParserPool {
  /** Each thread, with the jobs that it has been sent, in order. */
  private readonly threads = new Map<Worker, Job[]>();
  private readonly waiting = new Map<Promise<Uint8Array>, Job>();
  private readonly idle = setTimeout(() => this.shrink(), IDLE_MS).unref();
  private awaited = 0;

  constructor(private readonly script: URL) {}

  parse(request: ParseRequest): Promise<Uint8Array> {
    let resolve!: Job['resolve'];
    const packed = new Promise<Uint8Array>((settle) => (resolve = settle));
    this.waiting.set(packed, { request, resolve });
    this.dispatch();
    return packed;
  }

  /** Sends a job past those that are waiting, and keeps the process alive until it is done. */
  async hurry(packed: Promise<Uint8Array>): Promise<Uint8Array> {
    const [least] = [...this.threads].sort(([, a], [, b]) => a.length - b.length);
    if (least) this.send(packed, ...least);
    this.countAwaited(1);
    return packed.finally(() => this.countAwaited(-1));
  }

  private countAwaited(change: number): void {
    this.awaited += change;
    for (const worker of this.threads.keys()) worker[this.awaited > 0 ? 'ref' : 'unref']();
  }

  private dispatch(): void {
    const { threads, waiting } = this;
    if (threads.size < MAX_THREADS && waiting.size > threads.size * BACKLOG_PER_THREAD) this.start();
    for (const [worker, sent] of threads) {
      for (const packed of waiting.keys()) {
        if (sent.length >= SENT_AHEAD) break;
        this.send(packed, worker, sent);
      }
    }
    this.idle.refresh();
  }

  private send(packed: Promise<Uint8Array>, worker: Worker, sent: Job[]): void {
    const job = this.waiting.get(packed);
    if (!job) return;
    this.waiting.delete(packed);
    sent.push(job);
    worker.postMessage(job.request);
  }

  private start(): void {
    const worker = new Worker(this.script, { resourceLimits: { maxYoungGenerationSizeMb: 8 } });
    const sent: Job[] = [];
    worker.on('message', (packed: Uint8Array) => {
      sent.shift()?.resolve(packed);
      this.dispatch();
    });
    worker.on('error', (error) => {
      this.threads.delete(worker);
      sent.shift()?.resolve(pack({ ...unread(`The SQL parser stopped: ${error.name}.`), isTransient: true }));
      for (const { request, resolve } of sent) void this.parse(request).then(resolve);
      this.dispatch();
    });
    this.threads.set(worker, sent);
    this.countAwaited(0);
  }

  private shrink(): void {
    for (const [worker, sent] of [...this.threads].slice(1)) {
      if (sent.length === 0 && this.threads.delete(worker)) void worker.terminate();
    }
  }
}
