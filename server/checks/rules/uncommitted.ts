import type { Analysis } from '../../analysis';
import { locateOrigin } from '../../analysis/plans/places';
import { type Node, warningAt } from '../../project';
import { placeOfStep, type Run, showPlanFix } from '../plannedRuns';
import type { Finding } from '../types';

/** A hook or a materialization that leaves its writes in a transaction which dbt rolls back. */
export function uncommittedFindings({ project }: Analysis, node: Node, runs: readonly Run[]): Finding[] {
  for (const { steps, state } of runs) {
    const step = steps.find(({ warning }) => warning?.kind === 'uncommitted');
    if (!step?.warning) continue;
    const statement = [step.effect.keyword, step.effect.targets[0]?.at(-1)].filter(Boolean).join(' … ');
    const message = `The build's "${statement}" is lost. ${step.warning.message}`;
    const related = [{ place: locateOrigin(project, step.origin), message: 'This sends it.' }];
    const finding = warningAt(placeOfStep(project, node, step), 'uncommitted-write', message);
    return [{ ...finding, related, fixes: [showPlanFix(state)] }];
  }
  return [];
}
