import type { BuildResult } from './build';
import type { TextLocation } from './messages';
import type { BuildPlan, PlanStep } from './plan';

declare module './messages' {
  interface Requests {
    /** The macros that can be run: those of the project and of its packages. */
    'headwater/operations': { params: { root: string }; result: Operation[] };
    /** What a macro gets for a value that was typed as YAML. */
    'headwater/readOperationArgument': { params: { text: string }; result: ArgumentReading };
    /** Follows the macro, sending its reads and none of its writes. */
    'headwater/dryRunOperation': { params: OperationCall; result: DryRun };
    /** Runs `dbt run-operation` on `target`, and reports to `runId` as `headwater/build` does. */
    'headwater/runOperation': {
      params: OperationCall & { runId: string; target: string | undefined };
      result: BuildResult;
    };
  }
}

/** These take `{ root, nodeId }` with a macro's unique id, or else ask which macro is meant. */
export const DRY_RUN_COMMAND = 'headwater.dryRunOperation';
export const RUN_OPERATION_COMMAND = 'headwater.runOperation';

export interface Operation {
  id: string;
  /** As `dbt run-operation` takes it. */
  name: string;
  location: TextLocation;
  parameters: OperationParameter[];
}

export interface OperationParameter {
  name: string;
  /** As the signature has it, in Jinja. */
  defaultSource?: string;
  /** From the macro's properties. */
  description?: string;
}

export type ArgumentReading = { value: string; type: string } | { error: string };

export interface OperationCall {
  root: string;
  macroId: string;
  /** The YAML of `--args`. */
  args: string;
}

export interface DryRun<Where = TextLocation> {
  name: string;
  /** The call as Jinja would write it. */
  call: string;
  target?: string;
  isTargetProtected: boolean;
  steps: PlanStep<Where>[];
  events: DryRunEvent<Where>[];
  /** What the macro returned or wrote out, which dbt throws away. */
  result?: string;
  /** Why the dry run ends early. */
  problem?: BuildPlan<Where>['problem'];
}

/** A log line or a read, between the steps. */
export interface DryRunEvent<Where = TextLocation> {
  /** dbt writes a `debug` line only to its log file. */
  kind: 'log' | 'debug' | 'read';
  text: string;
  /** For a read that was answered. */
  rows?: number;
  stepsBefore: number;
  location: Where;
}

/** Steps and events in the order in which they happened. */
export function inOrder<Where>({ steps, events }: DryRun<Where>): (PlanStep<Where> | DryRunEvent<Where>)[] {
  const eventsAt = (index: number): DryRunEvent<Where>[] =>
    events.filter(({ stepsBefore }) => stepsBefore === index);
  return [...steps.flatMap((step, index) => [...eventsAt(index), step]), ...eventsAt(steps.length)];
}

export type RealRunStatus = 'running' | BuildResult['status'];

export type ToDryRunPage =
  | { kind: 'running' }
  | {
      kind: 'done';
      run: DryRun;
      /** The project or the warehouse has changed since. */ isOutdated: boolean;
      /** Set once dbt has been started for this dry run. */
      realRun?: RealRunStatus;
    }
  | { kind: 'error'; message: string };

export type FromDryRunPage =
  { type: 'again' | 'changeArguments' | 'run' | 'openAsSql' } | { type: 'open'; location: TextLocation };
