import type { BuildJob, BuildResult, NodeResult, SentStatement } from './build';
import './messages';

declare module './messages' {
  interface Requests {
    /** The runs of every open project, newest first. */
    'headwater/runs': { params: Record<string, never>; result: RunSummary[] };
    /** Null when the run is no longer kept. */
    'headwater/runDetails': { params: RunReference; result: RunDetails | null };
    /** What a run, or one node of it, sent, as a SQL script with a comment above each statement. */
    'headwater/runScript': { params: RunReference & { nodeId?: string }; result: RunScript };
    'headwater/clearRuns': { params: Record<string, never>; result: null };
  }
  interface Notifications {
    'headwater/runsChanged': Record<string, never>;
  }
}

export interface RunReference {
  root: string;
  id: string;
}

export interface RunSummary {
  id: string;
  job: BuildJob;
  /** dbt's arguments. */
  args: string[];
  /** For a job that starts dbt several times, the arguments of each start after the first. */
  laterArgs?: string[][];
  startedAt: number;
  elapsedMs: number;
  status: BuildResult['status'];
  summary?: string;
  errors: string[];
}

export interface RunDetails {
  nodes: NodeResult[];
  statements: KeptStatement[];
}

export interface KeptStatement extends SentStatement {
  /** Only the start of the text was kept. */
  shortened?: boolean;
}

export interface RunScript {
  text: string;
  /** Where each statement's comment starts. */
  offsets: number[];
}

/** The `nodeId` that asks for the statements of no node, such as dbt's listing of schemas. */
export const NO_NODE = '';

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60
    ? `${(milliseconds / 1000).toFixed(1)} s`
    : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
