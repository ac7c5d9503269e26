import type { NodeResult, SentStatement } from '../protocol/build';

export type { NodeResult, NodeStatus, SentStatement } from '../protocol/build';

export type OutputLevel = 'info' | 'warn' | 'error';

export type DbtEvent =
  /** Another run of this project is ahead. */
  | { kind: 'queued' }
  | { kind: 'started'; args: string[] }
  /** What dbt would have printed, colour codes included. */
  | { kind: 'output'; level: OutputLevel; text: string; at: number }
  | { kind: 'node'; result: NodeResult };

export interface DbtOutcome {
  /** `killed` is a signal that we did not send. */
  status: 'success' | 'failed' | 'cancelled' | 'killed';
  exitCode: number | null;
  nodes: NodeResult[];
  statements: SentStatement[];
  /** Failures that belong to no node, such as a project that does not parse. */
  errors: string[];
  /** dbt exits with 0 when its selection matches nothing. */
  selectedNothing: boolean;
  /** dbt's last line, as in `PASS=2 WARN=0 ERROR=0 SKIP=0 TOTAL=2`. */
  summary?: string;
}

export interface DbtRequest {
  /** The subcommand, as in `['build']` or `['source', 'freshness']`. */
  command: readonly string[];
  /** Write a value that a user typed as `--flag=value`, so that a leading dash stays text. */
  args?: readonly string[];
  /** The project's current target and vars, unless given. */
  target?: string;
  vars?: string;
  /** Masks the secrets in `args`. With it, dbt keeps no log and no run_results.json, which would hold them. */
  mask?(text: string): string;
  signal?: AbortSignal;
  onEvent?(event: DbtEvent): void;
}
