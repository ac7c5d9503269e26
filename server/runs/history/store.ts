import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { replaceFile } from '../../base/files';
import type { BuildJob, BuildResult, SentStatement } from '../../protocol/build';
import type { KeptStatement, RunDetails, RunSummary } from '../../protocol/history';
import { BUILD_SKIPPING_COMMAND } from '../../protocol/skipping';
import { maskData, maskForArguments } from '../secretArguments';
import { isDetails, isSummary } from './shapes';

export const MOST_RUNS = 50;
export const MOST_SQL_PER_RUN = 2_000_000;

/** Its texts come from the runner, which has redacted them. */
export interface FinishedRun {
  job: BuildJob;
  startedAt: number;
  args: string[];
  laterArgs?: string[][];
  result: BuildResult;
  statements: readonly SentStatement[];
}

/** A project's latest runs on disk. Each has its own files, so two windows never overwrite each other. */
export class RunHistory {
  private readonly folder: string;

  constructor(storageDir: string) {
    this.folder = path.join(storageDir, 'history');
  }

  async add({ job, startedAt, args, laterArgs, result, statements }: FinishedRun): Promise<void> {
    const id = `${startedAt}-${randomBytes(4).toString('hex')}`;
    const { nodes, ...ending } = result;
    await fs.mkdir(this.folder, { recursive: true });
    // The summary comes last: a run is listed only once it is whole.
    await this.write(id, 'details', { nodes, statements: withinLimit(statements) });
    await this.write(id, 'summary', {
      id,
      job,
      args,
      laterArgs,
      startedAt,
      elapsedMs: Date.now() - startedAt,
      ...ending,
    });
    for (const old of (await this.ids()).slice(MOST_RUNS))
      await Promise.all(PARTS.map((part) => this.remove(old, part)));
  }

  /** Newest first. A run that is damaged, or of another format, is left out. */
  async list(): Promise<RunSummary[]> {
    const runs = await Promise.all((await this.ids()).map((id) => this.cleaned(id, false)));
    return runs.flatMap((run) => run?.summary ?? []);
  }

  async find(id: string): Promise<(RunSummary & RunDetails) | undefined> {
    if (!ID.test(id)) return undefined;
    const run = await this.cleaned(id, true);
    return run?.details && { ...run.summary, ...run.details };
  }

  clear(): Promise<void> {
    return fs.rm(this.folder, { recursive: true, force: true });
  }

  /** Earlier releases stored an operation's secret arguments. Reading such a run removes them from the disk too. */
  private async cleaned(
    id: string,
    needsDetails: boolean,
  ): Promise<{ summary: RunSummary; details?: RunDetails } | undefined> {
    const summary = await this.read(id, 'summary');
    if (!isSummary(summary) || summary.id !== id) return undefined;
    // Earlier releases listed each step of a skipping build by its own nodes, so Run Again builds those.
    const { job } = summary;
    if (job.again?.command === BUILD_SKIPPING_COMMAND && job.action !== 'downstream') delete job.again;
    const args = summary.args.find((arg) => arg.startsWith(ARGS_FLAG));
    const mask = args && maskForArguments(args.slice(ARGS_FLAG.length));
    const details = needsDetails || mask ? await this.read(id, 'details') : undefined;
    const stored = { summary, details: isDetails(details) ? details : undefined };
    if (!mask) return stored;
    const run = maskData(stored, mask);
    try {
      // The summary comes last, as only its arguments tell what to mask.
      await (run.details ? this.write(id, 'details', run.details) : this.remove(id, 'details'));
      await this.write(id, 'summary', run.summary);
    } catch {
      // The run is still shown masked, and the next read tries again.
    }
    return run;
  }

  private async ids(): Promise<string[]> {
    const names = await fs.readdir(this.folder).catch(() => []);
    const ids = new Set(names.map((name) => name.replace(/\..*/, '')));
    return [...ids]
      .filter((id) => ID.test(id))
      .sort((left, right) => Number.parseInt(right) - Number.parseInt(left));
  }

  /** Replaces the file in one step, so that another reader never sees half of it. */
  private async write<Part extends keyof Parts>(id: string, part: Part, value: Parts[Part]): Promise<void> {
    const file = this.fileOf(id, part);
    const draft = path.join(this.folder, `draft-${randomBytes(4).toString('hex')}`);
    await fs.writeFile(draft, JSON.stringify({ formatVersion: FORMAT_VERSION, value }), { mode: 0o600 });
    await replaceFile(draft, file);
  }

  private async read(id: string, part: keyof Parts): Promise<unknown> {
    try {
      const stored = JSON.parse(await fs.readFile(this.fileOf(id, part), 'utf8')) as Stored;
      return stored.formatVersion === FORMAT_VERSION ? stored.value : undefined;
    } catch {
      return undefined;
    }
  }

  private remove(id: string, part: keyof Parts): Promise<void> {
    return fs.rm(this.fileOf(id, part), { recursive: true, force: true });
  }

  private fileOf(id: string, part: keyof Parts): string {
    return path.join(this.folder, `${id}.${part}.json`);
  }
}

interface Parts {
  summary: RunSummary;
  details: RunDetails;
}

interface Stored {
  formatVersion: number;
  value: unknown;
}

const FORMAT_VERSION = 1;
const PARTS = ['summary', 'details'] as const;
const ARGS_FLAG = '--args=';
const ID = /^\d+-[\da-f]+$/;

/** Cuts the longest statements first, so that every statement of a large run stays listed. */
function withinLimit(statements: readonly SentStatement[]): KeptStatement[] {
  const lengths = statements.map(({ sql }) => sql.length).sort((left, right) => left - right);
  let room = MOST_SQL_PER_RUN;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(room / (lengths.length - index));
    if (length > share) {
      return statements.map((each) =>
        each.sql.length > share ? { ...each, sql: each.sql.slice(0, share), shortened: true } : each,
      );
    }
    room -= length;
  }
  return [...statements];
}
