import './messages';

declare module './messages' {
  interface Requests {
    /** Checks that a job can start, and tells what to ask the user first. */
    'headwater/prepareBuild': { params: BuildRequest; result: PreparedBuild };
    /** Runs dbt. A cancelled request still gives its result, once dbt has stopped. */
    'headwater/build': { params: { runId: string; job: BuildJob }; result: BuildResult };
    /** What this session's builds did to each node on the current target. */
    'headwater/buildStatuses': { params: { root: string }; result: NodeResult[] };
  }
  interface Notifications {
    /** Nodes that started or ended. With `replace`, as after a switch of target, forget all the others. */
    'headwater/buildStatus': { root: string; results: NodeResult[]; replace: boolean };
    /** A line for the run's terminal, or a node of that run that started or ended. */
    'headwater/runProgress': { runId: string; line?: string; result?: NodeResult };
  }
}

/** Editor commands that act on the active file, on a file's URI, or on `{ root, nodeId }`. */
export const NODE_BUILD_COMMANDS = {
  build: 'headwater.buildModel',
  upstream: 'headwater.buildUpstream',
  downstream: 'headwater.buildDownstream',
  both: 'headwater.buildUpstreamAndDownstream',
  run: 'headwater.runModel',
  test: 'headwater.testModel',
  fullRefresh: 'headwater.fullRefresh',
} as const;

/** Editor commands that act on the project of the active file, of a URI, or of `{ root }`. */
export const PROJECT_BUILD_COMMANDS = {
  build: 'headwater.buildProject',
  deps: 'headwater.deps',
  seed: 'headwater.seed',
  snapshot: 'headwater.snapshot',
  clean: 'headwater.clean',
  docs: 'headwater.docsGenerate',
} as const;

export type BuildAction =
  keyof typeof NODE_BUILD_COMMANDS | keyof typeof PROJECT_BUILD_COMMANDS | 'freshness';

export interface BuildRequest {
  /** The project's folder, as a path. */
  root: string;
  action: BuildAction;
  /** Empty for the whole project. */
  nodeIds: string[];
}

/** A request with its target fixed, so that a switch while it waits cannot send it somewhere else. */
export interface BuildJob extends BuildRequest {
  /** Absent when the profile cannot be read. */
  target?: string;
  /** As in `dbt build +orders`. */
  title: string;
  /** The editor command that runs this again, given `{ root, nodeId }`, where the action cannot. */
  again?: { command: string; nodeId: string };
}

export interface PreparedBuild {
  job: BuildJob;
  projectName: string;
  /** The job writes to a protected target. */
  needsConfirmation: boolean;
}

export interface BuildResult {
  status: 'success' | 'failed' | 'cancelled';
  /** dbt's counts, as in `PASS=2 WARN=0 ERROR=0 SKIP=0 TOTAL=2`. */
  summary?: string;
  /** Failures that belong to no node. */
  errors: string[];
  nodes: NodeResult[];
}

export const NODE_STATUSES = [
  'running',
  'success',
  'pass',
  'warn',
  'fail',
  'error',
  'skipped',
  'cancelled',
] as const;
export type NodeStatus = (typeof NODE_STATUSES)[number];

export interface NodeResult {
  nodeId: string;
  status: NodeStatus;
  /** Milliseconds since the epoch, by dbt's clock. */
  startedAt: number;
  elapsedMs?: number;
  /** The adapter's answer, or the error. */
  message?: string;
  rows?: number;
  /** For a data test, the failing rows counted. */
  failures?: number;
  queryId?: string;
}

/** A statement as dbt logged it. dbt leaves out bound values and shortens a seed's inserts. */
export interface SentStatement {
  /** Absent for dbt's own questions, such as listing a schema. */
  nodeId?: string;
  sql: string;
  /** `unfinished` when dbt ended without hearing back. */
  status: 'success' | 'error' | 'unfinished';
  startedAt: number;
  elapsedMs?: number;
  rows?: number;
  queryId?: string;
}
