import * as l10n from '@vscode/l10n';
import type { BuildJob, NodeResult } from '../../protocol/build';
import { BUILD_SKIPPING_COMMAND, type SkippingResult } from '../../protocol/skipping';
import type { FinishedRun } from '../history/store';
import { countsOf } from './report';

/** A skipping build as one entry of the history, however many times it started dbt. */
export function asOneRun(
  job: BuildJob,
  startedAt: number,
  runs: readonly FinishedRun[],
  { status, decisions }: SkippingResult,
  errors: readonly string[],
): FinishedRun {
  const nodes = new Map<string, NodeResult>();
  for (const result of runs.flatMap((run) => run.result.nodes)) {
    // The project's hooks run each time, and a later success must not hide an error.
    if (nodes.get(result.nodeId)?.status !== 'error') nodes.set(result.nodeId, result);
  }
  for (const { nodeId, reason } of decisions) {
    if (!nodes.has(nodeId)) nodes.set(nodeId, { nodeId, status: 'skipped', startedAt, message: reason });
  }
  const [args = [], ...laterArgs] = runs.map((run) => run.args);
  return {
    job: {
      ...job,
      title: l10n.t('{0}, skipping unchanged', job.title),
      again: { command: BUILD_SKIPPING_COMMAND, nodeId: job.nodeIds[0] ?? '' },
    },
    startedAt,
    args,
    laterArgs,
    result: {
      status,
      summary: countsOf(decisions),
      errors: [...runs.flatMap((run) => run.result.errors), ...errors],
      nodes: [...nodes.values()],
    },
    statements: runs.flatMap((run) => run.statements),
  };
}
