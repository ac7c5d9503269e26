import type { TextLocation, TextRange } from './messages';

declare module './messages' {
  interface Requests {
    /** SQL that may write is not run, but described, and kept for `headwater/executeConfirmed`. */
    'headwater/execute': { params: ExecuteParams; result: ExecuteOutcome | UnconfirmedWrite };
    /** Runs exactly the SQL that the user was asked about, without compiling it again. */
    'headwater/executeConfirmed': { params: { runId: number }; result: ExecuteOutcome };
    /** Stops a Trino query that a server before this one left running when it died. */
    'headwater/stopAbandonedQuery': { params: { subject: ExecuteSubject; queryId: string }; result: null };
    'headwater/estimateCost': {
      params: Pick<ExecuteParams, 'subject' | 'inlineParents'>;
      result: CostEstimate & { label: string };
    };
  }
  interface Notifications {
    'headwater/executeEvent': { runId: number; event: ExecuteEvent };
  }
}

/** The editor command that runs an `ExecuteSubject` and shows its rows. */
export const EXECUTE_NODE_COMMAND = 'headwater.executeNode';

/** No result holds more rows than this, whatever limit is asked for. */
export const MAX_RESULT_ROWS = 100_000;
export const DEFAULT_RESULT_ROWS = 500;

/** A model, snapshot, analysis or test by its id. A seed or a source gives its table. */
export interface NodeSubject {
  /** The project's folder, as a path or a URI. */
  root: string;
  nodeId: string;
}

/** SQL that is already compiled from a node, such as one of its CTEs. The node's `sql_header` applies. */
export interface PieceSubject {
  root: string;
  nodeId?: string;
  label: string;
  sql: string;
  /** The target that `sql` was compiled for. Its relation names are wrong for any other. */
  target?: string;
}

/** An open file, or a part of it. */
export interface FileSubject {
  uri: string;
  /** When empty it is the cursor, which chooses among the nodes of a file that holds several. */
  range?: TextRange;
}

/** One CTE of a node, which is compiled anew for each run. */
export interface CteSubject {
  root: string;
  /** `occurrence` counts the node's CTEs of this name, from 0. */
  cte: { nodeId: string; name: string; occurrence: number };
}

/** A document that is no file of the project, such as an untitled one. It may hold Jinja. */
export interface TextSubject {
  root: string;
  documentUri: string;
  name: string;
  text: string;
  /** When empty, the whole text runs. */
  range: TextRange;
}

export type ExecuteSubject = FileSubject | NodeSubject | PieceSubject | CteSubject | TextSubject;

export interface ExecuteParams {
  /** Chosen by the client, and repeated with each `ExecuteEvent`. */
  runId: number;
  subject: ExecuteSubject;
  limit: number;
  /** Without it, the query reads its parents' tables, and edits to the parents are not looked for. */
  inlineParents?: InlineParents;
}

/** Whether to run over the SQL of edited and unbuilt ancestors. `whenFree`: unless the target's queries are billed. */
export type InlineParents = 'always' | 'whenFree' | 'never';

/** An ancestor whose SQL, or a seed whose file, is read in place of its table. */
export interface InlinedParent {
  name: string;
  /** `downstream`: one of its own ancestors is edited. */
  reason: 'edited' | 'downstream' | 'unbuilt';
}

/** An ancestor whose table is read, although it lacks an edit. */
export interface TableParent {
  name: string;
  /** `declined`: inlining is off. `seed`: its file is too large or broken. `writes`: its SQL or its header may. */
  reason: 'declined' | 'snapshot' | 'python' | 'materialization' | 'seed' | 'broken' | 'writes';
}

/** A query that is about to run, with secrets redacted. */
export interface QueryDescription {
  label: string;
  target: string;
  /** The header's statements, then the query. */
  sql: string;
  writes: boolean;
  branch?: 'incremental' | 'full';
  /** Statements of the template that write, which dbt would have sent while compiling. */
  heldBack: readonly string[];
  /** What the template asked the warehouse in vain. The SQL may differ from dbt's. */
  unanswered: readonly string[];
  inlined?: InlinedParent[];
  notInlined?: TableParent[];
  /** The request let no parent be inlined, so one that is unbuilt might be. */
  declinedInlining?: boolean;
  /** Runs these same statements again, whatever becomes of the model. Absent when the SQL holds a secret, which may not be stored. */
  replay?: PieceSubject;
}

export type ExecuteEvent =
  | { kind: 'started'; query: QueryDescription }
  | { kind: 'progress'; progress: QueryProgress }
  | ({ kind: 'rows' } & Table);

/** How a run ended. Its rows have come before, as events. */
export type ExecuteOutcome =
  | { status: 'done'; rowCount: number; elapsedMs: number; cut?: 'rows' | 'size'; queryId?: string }
  | { status: 'failed'; message: string; location?: TextLocation; unbuilt?: UnbuiltNodes }
  | { status: 'cancelled' };

/** What a failed query reads that has not been built on its target. */
export interface UnbuiltNodes {
  root: string;
  nodeIds: string[];
  names: string[];
}

export interface UnconfirmedWrite {
  status: 'unconfirmed';
  query: QueryDescription;
}

export interface Table {
  columns: ResultColumn[];
  rows: Cell[][];
}

export interface QueryProgress {
  queryId?: string;
  state: string;
  fraction?: number;
}

export interface ResultColumn {
  name: string;
  /** As the warehouse spells it. */
  type: string;
  kind: ColumnKind;
}

export type ColumnKind =
  | 'integer'
  | 'decimal'
  | 'float'
  | 'boolean'
  | 'text'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'binary'
  | 'json'
  | 'nested'
  | 'other';

/**
 * A number that a double cannot hold exactly (a decimal, a big integer, NaN) is its text. So are
 * dates, times and JSON documents. Binary is `0x` and hex digits; a row with named fields an object.
 */
export type Cell = null | boolean | number | string | Cell[] | { [key: string]: Cell };

/** A figure is absent when the warehouse does not know it, as for a table with no statistics. */
export interface CostEstimate {
  bytes?: number;
  rows?: number;
  tables: { name: string; bytes?: number; rows?: number }[];
}

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export function byteSize(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${BYTE_UNITS[power]}`;
}
