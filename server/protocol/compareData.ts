import type { Cell, CostEstimate, InlinedParent, QueryProgress, ResultColumn, TableParent } from './execute';
import './messages';
import type { CopyMessage } from './results';

declare module './messages' {
  interface Requests {
    /** Runs only queries that read. Cancelling the request stops the query in the warehouse. */
    'headwater/compareData': { params: CompareDataParams; result: CompareDataOutcome };
  }
  interface Notifications {
    'headwater/compareDataProgress': { runId: number; progress: QueryProgress };
  }
}

/** The editor command. It takes a `CompareDataSubject` or a file's URI, and by default the active model. */
export const COMPARE_DATA_COMMAND = 'headwater.compareData';

export interface CompareDataSubject {
  /** The project's folder, as a path. */
  root: string;
  nodeId: string;
  /** The git revision whose SQL is the base. By default it is the merge base with the default branch. */
  ref?: string;
  /** Compares built tables and no SQL: that of this target, as the base, with that of the current one. */
  baseTarget?: string;
}

export interface CompareDataParams extends CompareDataSubject {
  /** Chosen by the client, and repeated with each report of progress. */
  runId: number;
  /** The columns to match rows by. Empty compares multisets, and without it the model's own key is used. */
  key?: string[];
  /** Without it, a comparison that has a cost or lacks a key is described and not run. */
  isConfirmed?: boolean;
}

export type CompareDataOutcome =
  | { status: 'unconfirmed'; plan: DataComparisonPlan }
  | { status: 'done'; plan: DataComparisonPlan; diff: DataDiff };

/** What is known before any row is read. */
export interface DataComparisonPlan {
  name: string;
  target: string;
  /** What each side is, as in `main (1a2b3c4)`. `head` is absent for the working tree. */
  labels: { base: string; head?: string };
  /** The side that lacks the model, and so has no rows. */
  missingIn?: 'base' | 'head';
  /** The columns that both sides have, which alone are compared. */
  columns: ComparedColumn[];
  addedColumns: string[];
  removedColumns: string[];
  key: string[];
  keySource?: 'chosen' | 'unique_key' | 'constraint' | 'test';
  cost?: CostEstimate;
  inlined: InlinedParent[];
  notInlined: TableParent[];
  /** The incremental models whose SQL is that of a full refresh. */
  asFullRefresh: string[];
  /** The nodes whose SQL is run without their hooks. */
  withoutHooks: string[];
  /** What may make the same SQL give other rows on another run. */
  nondeterministic: { name: string; construct: string }[];
  /** The statements that run, without secrets. */
  sql: string;
}

export interface ComparedColumn extends ResultColumn {
  /** Only where it differs from `type`. */
  baseType?: string;
}

export interface DataDiff {
  rows: { base: number; head: number; added: number; removed: number; changed: number };
  /** How many changed rows differ in each column of the plan. Empty with no key, which pairs no rows. */
  columns: number[];
  /** The rows of each side whose key another row has too. */
  duplicateKeys: { base: number; head: number };
  /** The rows that count as unchanged, although a float differs in its last digits. */
  withinTolerance: number;
  samples: SampleRow[];
  elapsedMs: number;
}

export interface SampleRow {
  change: 'added' | 'removed' | 'changed';
  /** In the order of the plan's columns. A removed row's are the base's. */
  cells: Cell[];
  /** For a changed row: each column that differs, by its index, with the base's value. */
  before: [number, Cell][];
}

export type ComparePageState =
  | { status: 'running'; name: string; progress?: QueryProgress }
  | { status: 'failed'; name: string; message: string }
  | { status: 'cancelled'; name: string }
  | CompareDataOutcome;

export interface ToComparePage {
  state: ComparePageState;
  /** The project or its tables have changed since the comparison began. */
  isOutdated: boolean;
}

export type FromComparePage =
  { kind: 'confirm' | 'again' | 'cancel' | 'chooseKey' | 'chooseBase' | 'openSql' } | CopyMessage;
