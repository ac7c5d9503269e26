import { randomUUID } from 'node:crypto';
import type * as vscode from 'vscode';
import type { ExecuteOutcome, QueryDescription } from '../../server/protocol/execute';
import type { PastQuery } from '../../server/protocol/results';
import { number, objectWith, optional, text } from '../../server/protocol/shapes';

const STORAGE_KEY = 'headwater.queryHistory';
const FORMAT_VERSION = 1;
const MAX_ENTRIES = 50;
/** The editor loads a workspace's whole state when it starts. */
const MAX_STORED_LENGTH = 500_000;

const isPastQuery = objectWith<PastQuery>({
  id: text,
  ranAt: number,
  label: text,
  target: text,
  sql: text,
  replay: optional(objectWith({ root: text, label: text, sql: text })),
  status: text,
  rowCount: optional(number),
  elapsedMs: optional(number),
});

/** The workspace's latest queries, newest first. It keeps no rows and no secrets. */
export class QueryHistory {
  constructor(private readonly storage: Pick<vscode.Memento, 'get' | 'update'>) {}

  /** An entry that is damaged is left out. */
  entries(): readonly PastQuery[] {
    const { version, entries } = this.storage.get<Record<string, unknown>>(STORAGE_KEY) ?? {};
    return version === FORMAT_VERSION && Array.isArray(entries) ? entries.filter(isPastQuery) : [];
  }

  /** A query that is run again moves to the top. */
  async add({ label, target, sql, replay }: QueryDescription, outcome: ExecuteOutcome): Promise<void> {
    const figures = outcome.status === 'done' && { rowCount: outcome.rowCount, elapsedMs: outcome.elapsedMs };
    const entry = {
      id: randomUUID(),
      ranAt: Date.now(),
      label,
      target,
      sql,
      replay,
      status: outcome.status,
      ...figures,
    };
    if (JSON.stringify(entry).length > MAX_STORED_LENGTH) return;
    const others = this.entries().filter((past) => past.sql !== sql || past.target !== target);
    let length = 0;
    const entries = [entry, ...others]
      .slice(0, MAX_ENTRIES)
      .filter((kept) => (length += JSON.stringify(kept).length) <= MAX_STORED_LENGTH);
    await this.storage.update(STORAGE_KEY, { version: FORMAT_VERSION, entries });
  }

  async clear(): Promise<void> {
    await this.storage.update(STORAGE_KEY, undefined);
  }
}
