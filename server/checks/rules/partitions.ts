import { warningAt } from '../../project';
import type { Check } from '../types';
import { placeInModel } from '../../analysis/plans/places';
import { askPlanner, isPlannedByChecks } from '../../analysis/plans/planning';
import { showPlanFix } from '../plannedRuns';

/** BigQuery cannot replace a table with one that is laid out differently, so dbt drops it first. */
export const partitionChangeCheck: Check = {
  codes: ['partition-change'],
  async inDepth(analysis, node, asking) {
    const { project } = analysis;
    const materialized = node.config.get('materialized');
    if (!project.configuration.adapter.methods.has('is_replaceable') || !isPlannedByChecks(node)) return [];
    if (materialized !== 'table' && materialized !== 'incremental') return [];
    if ((await askPlanner(analysis, node, asking, (planner) => planner.isReplaceable())) !== false) return [];
    const outcome =
      materialized === 'table'
        ? 'The next build drops the table first'
        : 'An incremental run leaves the table as it is. A full refresh drops it first';
    const message = `partition_by or cluster_by differs from the existing table's. ${outcome}, and if the model then fails, the table is gone.`;
    const place = placeInModel(
      project,
      node,
      node.config.has('partition_by') ? 'partition_by' : 'cluster_by',
    );
    const fixes = [showPlanFix(materialized === 'table' ? 'now' : 'full-refresh')];
    return [{ ...warningAt(place, 'partition-change', message), fixes }];
  },
};
