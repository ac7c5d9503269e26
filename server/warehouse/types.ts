import type { AdapterCall } from '../adapters';
import type { DbtInstallation, Json, Profile } from '../project/types';
import type { Cell, CostEstimate, QueryProgress, ResultColumn } from '../protocol/execute';

export type { AdapterCall } from '../adapters';
export type { Cell, ColumnKind, CostEstimate, QueryProgress, ResultColumn } from '../protocol/execute';

export interface WarehouseOptions {
  profile: Profile;
  projectRoot: string;
  profilesDir: string;
  /** The environment that dbt would see. */
  env: Readonly<Record<string, string | undefined>>;
  /** The text of `--vars`. */
  vars?: string;
  /** The keys of dbt_project.yml that an adapter reads. */
  project?: Record<string, Json>;
  /** The entries of catalogs.yml. */
  catalogs?: Json[];
  dbt?: DbtInstallation;
  redact(text: string): string;
  /** Settles when the project's dbt has ended. Undefined while none runs. */
  runningDbt?(): Promise<unknown> | undefined;
  /** Told when the warehouse cannot be reached, or a sign-in fails. */
  onConnectionFailure?(): void;
  /** How long an adapter may take to connect, in place of the usual limits. */
  connectSeconds?: number;
  /** How long Trino may stay silent. It answers every second or so, however long a query runs. */
  stallMs?: number;
}

/** One small interface over Trino and over the user's own dbt adapter. */
export interface Warehouse {
  /** Runs one statement. Rejects with a `WarehouseError`, which holds no secret. */
  query(sql: string, options?: QueryOptions): Promise<QueryResult>;
  /** Calls a Python method of the user's adapter that only reads. */
  callAdapter(call: AdapterCall): Promise<Json>;
  /** Has the warehouse check a query without running it. Rejects as `query` would. */
  validate(sql: string, options?: SessionOptions): Promise<void>;
  /** What a query would read, without running it. Undefined except on Trino and BigQuery. */
  estimateCost(sql: string, options?: SessionOptions): Promise<CostEstimate | undefined>;
  /** Stops this user's Trino queries that have one of these texts or ids, and says how many there were. */
  killQueries(which: AbandonedQueries): Promise<number>;
  /** Lets go of anything that would block a build, such as DuckDB's file lock. */
  release(): Promise<void>;
  close(): Promise<void>;
}

export interface AbandonedQueries {
  statements?: readonly string[];
  ids?: readonly string[];
}

export interface SessionOptions {
  /** Statements to run first in the same session, such as a model's `sql_header`. */
  header?: readonly string[];
  signal?: AbortSignal;
}

export interface QueryOptions extends SessionOptions {
  limit?: number;
  /** Refuse a statement or header that might write, and use the warehouse's read-only mode if it has one. */
  readOnly?: boolean;
  onProgress?(progress: QueryProgress): void;
  /** Called with each new batch. The result holds all of them. */
  onRows?(columns: ResultColumn[], rows: Cell[][]): void;
}

export interface QueryResult {
  columns: ResultColumn[];
  rows: Cell[][];
  truncated: boolean;
  elapsedMs: number;
  queryId?: string;
}
