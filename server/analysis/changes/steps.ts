import type { Node } from '../../project';
import { keepsOldRows } from './settings';
import type { Comparison } from './types';

/** One `dbt build`. */
export interface BuildStep {
  nodes: Node[];
  fullRefresh: boolean;
}

/**
 * The commands that build the changes, in order. Mostly there is one. `--full-refresh` applies to all of a
 * command's nodes, so an incremental model that needs none never shares a command with one that does.
 */
export function buildSteps({ rebuild, tests }: Pick<Comparison, 'rebuild' | 'tests'>): BuildStep[] {
  const steps: BuildStep[] = [];
  for (const { node, needsFullRefresh, after } of rebuild) {
    const last = steps.at(-1);
    const conflicts = needsFullRefresh
      ? !last?.fullRefresh && last?.nodes.some(keepsOldRows)
      : last?.fullRefresh && keepsOldRows(node);
    if (!last || conflicts || after.some((maker) => last.nodes.includes(maker)))
      steps.push({ nodes: [node], fullRefresh: needsFullRefresh });
    else {
      last.nodes.push(node);
      last.fullRefresh ||= needsFullRefresh;
    }
  }
  if (steps.length === 0 && tests.length > 0) steps.push({ nodes: [], fullRefresh: false });
  steps.at(-1)?.nodes.push(...tests);
  return steps;
}
