import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { markVolatile } from '../../base/memo';
import type { CompileOptions } from '../../compile';
import { RENDER_BUDGET_MS, TooSlow, tooSlowForEditor, withinBudget } from '../../compile/scheduler';
import type { RenderRequest, Scheduler } from '../../compile/scheduler';
import { stillRendering } from '../../compile/stillRendering';
import { JinjaError } from '../../jinja';
import type { Project } from '../../project';
import { keyOf, type WarehouseCache } from '../../warehouse/cache';
import type { DeferSettings } from '../defer';
import { Job } from './job';
import { decode, encode, type Task, Untransferable } from './transfer';

export interface RenderHost {
  project: Project;
  warehouseCache: WarehouseCache;
  deferSettings(): DeferSettings;
}

/** More than one, so that a render that takes minutes does not hold up one that takes a second. */
const MAX_THREADS = 3;
/** For a render that was slow the last time, and most likely still is. */
const SHORT_BUDGET_MS = 10;

/**
 * Tries each render in place. One that goes over its budget is abandoned, and repeated in a thread that has
 * its own copy of the project. Emits `changed` when such a render ends or is cancelled.
 */
export class ThreadScheduler extends EventEmitter<{ changed: [] }> implements Scheduler {
  private readonly jobs = new Map<string, Job>();
  private readonly knownSlow = new Set<string>();
  private isClosed = false;

  /** @param script The built `render.worker.ts`. */
  constructor(
    private readonly script: URL,
    private readonly host: RenderHost,
  ) {
    super();
    this.setMaxListeners(0);
  }

  run<T>(request: RenderRequest, render: () => T): T {
    const { node, part } = request;
    const name = `${node.id} ${part}`;
    const isKnownSlow = this.knownSlow.has(name);
    let job = this.jobs.size > 0 ? this.currentJob(request) : undefined;
    if (!job) {
      try {
        const result = withinBudget(isKnownSlow ? SHORT_BUDGET_MS : RENDER_BUDGET_MS, render);
        if (isKnownSlow) this.knownSlow.delete(name);
        return result;
      } catch (error) {
        if (!(error instanceof TooSlow)) throw error;
      }
      this.knownSlow.add(name);
      job = this.add(request);
    }
    // The thread reports the files that it read, and not the variables or the clock.
    markVolatile();
    const outcome = job.isCurrent.get() ? job.outcome.get() : undefined;
    if (!outcome) throw stillRendering(node);
    if (outcome.kind === 'untransferable') return render();
    if (outcome.kind === 'failed') throw new JinjaError('limit', `The render stopped: ${outcome.message}`);
    if (outcome.milliseconds < RENDER_BUDGET_MS) this.knownSlow.delete(name);
    return decode(outcome.value, (id) => (id === node.id ? node : this.host.project.node(id))) as T;
  }

  limit<T>(milliseconds: number, render: () => T): T {
    try {
      return withinBudget(milliseconds, render);
    } catch (error) {
      throw error instanceof TooSlow ? tooSlowForEditor() : error;
    }
  }

  isParsing(): boolean {
    return this.unfinished().some(({ task }) => !task.compile);
  }

  async nextResult(signal?: AbortSignal): Promise<void> {
    if (this.isClosed) throw new Error('This project has been closed.');
    await (this.unfinished().length > 0
      ? once(this, 'changed', { signal })
      : nextTurn(undefined, { signal }));
  }

  /** Cancels the renders that a change has outdated, and starts those that wait. Call outside any memo. */
  update(): void {
    for (const [key, job] of this.jobs) {
      if (!this.isClosed && job.isCurrent.get()) continue;
      this.jobs.delete(key);
      this.cancel(job);
    }
    const unfinished = this.unfinished();
    const free = MAX_THREADS - unfinished.filter(({ state }) => state === 'running').length;
    for (const job of unfinished.filter(({ state }) => state === 'waiting').slice(0, free))
      job.start(this.script);
  }

  close(): void {
    this.isClosed = true;
    this.update();
  }

  private unfinished(): Job[] {
    return [...this.jobs.values()].filter(({ state }) => state !== 'ended');
  }

  private cancel(job: Job): void {
    const wasUnfinished = job.state !== 'ended';
    job.cancel();
    if (wasUnfinished) this.emit('changed');
  }

  private currentJob(request: RenderRequest): Job | undefined {
    const key = this.keyOf(request);
    const job = key === undefined ? undefined : this.jobs.get(key);
    if (!job || (job.isCurrent.get() && hasSameAnswers(job, request))) return job;
    this.jobs.delete(key as string);
    // A memo is being computed, which must not invalidate others.
    queueMicrotask(() => this.cancel(job));
    return undefined;
  }

  private add(request: RenderRequest): Job {
    const { project, warehouseCache } = this.host;
    const { node, part, compile } = request;
    const key = this.keyOf(request);
    if (key === undefined) throw tooSlowForEditor();
    const task: Task = {
      root: project.root,
      options: project.configuration.options,
      buffers: project.files.openBuffers(),
      node: { id: node.id, file: node.file, rawCode: node.rawCode },
      part,
      compile: compile && {
        ...this.describe(compile.options),
        invocation: compile.invocation,
        answers: warehouseCache.allKnown(),
      },
    };
    const job = new Job(task, project, () => {
      const hasEnded = job.state === 'ended';
      this.update();
      if (hasEnded) this.emit('changed');
    });
    this.jobs.set(key, job);
    queueMicrotask(() => this.update());
    return job;
  }

  /** Undefined for a render that no other thread can repeat. */
  private keyOf({ node, part, compile }: RenderRequest): string | undefined {
    try {
      return JSON.stringify([
        node.id,
        node.file,
        node.rawCode,
        part,
        compile && this.describe(compile.options),
      ]);
    } catch (error) {
      if (error instanceof Untransferable) return undefined;
      throw error;
    }
  }

  /** Deferring is a pair of functions, which the thread makes again from the settings. */
  private describe(options: CompileOptions): { options: unknown; deferSettings?: DeferSettings } {
    if (!options.deferRelationOf) return { options: encode(options) };
    const { relationFor: _relationFor, deferRelationOf: _deferRelationOf, ...rest } = options;
    return { options: encode(rest), deferSettings: this.host.deferSettings() };
  }
}

/** Puts a finished render's questions to the request's own link, which tracks them or asks the warehouse. */
function hasSameAnswers(job: Job, { compile }: RenderRequest): boolean {
  const given = job.task.compile;
  if (!compile || !given) return true;
  if (compile.needsSameClock && given.invocation.startedAt < compile.invocation.startedAt) return false;
  const outcome = job.outcome.get();
  return (
    outcome?.kind !== 'rendered' ||
    outcome.questions.every((question) => compile.link.find(question) === given.answers.get(keyOf(question)))
  );
}
