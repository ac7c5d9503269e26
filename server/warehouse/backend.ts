import type { AbandonedQueries, CostEstimate, QueryOptions, QueryResult } from './types';

/** What runs statements: trino-client, or the user's dbt adapter. Its errors may hold secrets. */
export interface Backend {
  /** `sql` and each entry of the header are single statements, with no `;`. */
  query(sql: string, options: BackendOptions): Promise<QueryResult>;
  close(): Promise<void>;
}

export interface BackendOptions extends QueryOptions {
  header: readonly string[];
  signal: AbortSignal;
}

/** A driver of our own, which needs no Python. */
export interface NativeDriver {
  /** Absent for a sign-in that only the adapter can do. */
  open?(): Promise<Backend>;
  estimateInput(explain: (prefix: string) => Promise<QueryResult>): Promise<CostEstimate>;
  killQueries(query: (sql: string) => Promise<QueryResult>, which: AbandonedQueries): Promise<number>;
}
