import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { BuildJob, BuildResult, SentStatement } from '../../protocol/build';
import type { KeptStatement, RunDetails, RunSummary } from '../../protocol/history';

export const MOST_RUNS = 50;
export const MOST_SQL_PER_RUN = 2_000_000;

/** Its texts come from the runner, which has redacted them. */
export interface FinishedRun {
  job: BuildJob;
  startedAt: number;
  args: string[];
  result: BuildResult;
  statements: readonly SentStatement[];
}

/** A project's latest runs on disk. Each has its own files, so two windows never overwrite each other. */
export class RunHistory {
  private readonly folder: string;

  constructor(storageDir: string) {
    this.folder = path.join(storageDir, 'history');
  }

  async add({ job, startedAt, args, result, statements }: FinishedRun): Promise<void> {
    const id = `${startedAt}-${randomBytes(4).toString('hex')}`;
    const { nodes, ...ending } = result;
    await fs.mkdir(this.folder, { recursive: true });
    // The summary comes last: a run is listed only once it is whole.
    await this.write(id, 'details', { nodes, statements: withinLimit(statements) });
    await this.write(id, 'summary', {
      id,
      job,
      args,
      startedAt,
      elapsedMs: Date.now() - startedAt,
      ...ending,
    });
    for (const old of (await this.ids()).slice(MOST_RUNS)) {
      await Promise.all(PARTS.map((part) => fs.rm(this.fileOf(old, part), { force: true })));
    }
  }

  /** Newest first. A run that is damaged, or of another format, is left out. */
  async list(): Promise<RunSummary[]> {
    const summaries = await Promise.all((await this.ids()).map((id) => this.read(id, 'summary')));
    return summaries.filter((summary) => summary !== undefined);
  }

  async find(id: string): Promise<(RunSummary & RunDetails) | undefined> {
    if (!ID.test(id)) return undefined;
    const [summary, details] = await Promise.all([this.read(id, 'summary'), this.read(id, 'details')]);
    return summary && details && { ...summary, ...details };
  }

  clear(): Promise<void> {
    return fs.rm(this.folder, { recursive: true, force: true });
  }

  private async ids(): Promise<string[]> {
    const names = await fs.readdir(this.folder).catch(() => []);
    const ids = new Set(names.map((name) => name.replace(/\..*/, '')));
    return [...ids]
      .filter((id) => ID.test(id))
      .sort((left, right) => Number.parseInt(right) - Number.parseInt(left));
  }

  private write<Part extends keyof Parts>(id: string, part: Part, value: Parts[Part]): Promise<void> {
    return fs.writeFile(this.fileOf(id, part), JSON.stringify({ formatVersion: FORMAT_VERSION, value }), {
      mode: 0o600,
    });
  }

  private async read<Part extends keyof Parts>(id: string, part: Part): Promise<Parts[Part] | undefined> {
    try {
      const stored = JSON.parse(await fs.readFile(this.fileOf(id, part), 'utf8')) as Stored<Parts[Part]>;
      return stored.formatVersion === FORMAT_VERSION ? stored.value : undefined;
    } catch {
      return undefined;
    }
  }

  private fileOf(id: string, part: keyof Parts): string {
    return path.join(this.folder, `${id}.${part}.json`);
  }
}

interface Parts {
  summary: RunSummary;
  details: RunDetails;
}

interface Stored<Value> {
  formatVersion: number;
  value: Value;
}

const FORMAT_VERSION = 1;
const PARTS = ['summary', 'details'] as const;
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
