import { isDeepStrictEqual } from 'node:util';
import { Worker } from 'node:worker_threads';
import { type FileContents, sameContents } from '../../base/files';
import { Memo, type Project } from '../../project';
import type { FileRead, Outcome, Report, Task } from './transfer';

/** One render in a thread of its own. Ending the thread is what cancels it. */
export class Job {
  /** False once anything that the render has read so far has changed. */
  readonly isCurrent = new Memo(() => this.matchesProject());
  readonly outcome = new Memo(() => this.result);
  private result: Outcome | undefined;
  private worker: Worker | undefined;
  private isCancelled = false;
  private readonly reads: FileRead[];

  /** @param onProgress Called when it has ended, or may no longer be current. */
  constructor(
    readonly task: Task,
    private readonly project: Project,
    private readonly onProgress: () => void,
  ) {
    const path = task.node.file;
    this.reads = [{ method: 'contents', path, result: project.files.contents(path) }];
  }

  get state(): 'waiting' | 'running' | 'ended' {
    return this.result || this.isCancelled ? 'ended' : this.worker ? 'running' : 'waiting';
  }

  start(script: URL): void {
    const workerData = { ...this.task, options: { ...this.task.options, adapterPython: undefined } };
    this.worker = new Worker(script, { workerData })
      .on('message', (report: Report) => this.receive(report))
      .on('error', ({ message }) => this.receive({ reads: [], outcome: { kind: 'failed', message } }));
  }

  /** Call outside any memo. */
  cancel(): void {
    this.isCancelled = true;
    void this.worker?.terminate();
    this.isCurrent.invalidate();
  }

  private receive({ reads, outcome }: Report): void {
    if (this.state === 'ended') return;
    for (const read of reads) {
      this.reads.push(read);
      // The thread reads the disk itself. If a change there went unreported, every attempt would differ.
      if (!this.matches(read)) this.project.files.changedOnDisk(read.path);
    }
    this.isCurrent.invalidate();
    if (outcome) {
      this.result = outcome;
      this.outcome.invalidate();
      void this.worker?.terminate();
    }
    this.onProgress();
  }

  private matchesProject(): boolean {
    if (this.isCancelled || this.project.configuration.options !== this.task.options) return false;
    return this.reads.every((read) => this.matches(read));
  }

  private matches({ method, path, result }: FileRead): boolean {
    const now = this.project.files[method](path);
    return method === 'contents'
      ? sameContents(now as FileContents, result as FileContents)
      : isDeepStrictEqual(now, result);
  }
}
