import { schemaChangeCheck } from './rules/schemaChange';
import type { Check } from './types';
import { isPlannedByChecks } from '../analysis/plans/planning';
import { duplicateFindings } from './rules/duplicates';
import { missingTableFindings } from './rules/missingTables';
import { partitionChangeCheck } from './rules/partitions';
import { quotedTwiceCheck } from './rules/quoting';
import { runsOf } from './plannedRuns';
import { uncommittedFindings } from './rules/uncommitted';
import { unnamedColumnFindings } from './rules/unnamedColumns';
import { wildcardFreshnessCheck } from './rules/wildcards';
import { windowFindings } from './rules/windows';

/** These share a node's plans. */
const planCheck: Check = {
  codes: [
    'appends-duplicates',
    'uses-dropped-table',
    'uses-unbuilt-table',
    'window-mismatch',
    'unnamed-column',
    'uncommitted-write',
  ],
  ofNode(analysis, node) {
    if (!isPlannedByChecks(node) || analysis.project.configuration.fatalProblem) return [];
    const runs = runsOf(analysis, node);
    return [
      duplicateFindings,
      missingTableFindings,
      windowFindings,
      unnamedColumnFindings,
      uncommittedFindings,
    ].flatMap((find) => find(analysis, node, runs));
  },
};

/** What a build would do that its author is unlikely to want. Each code has a section in docs/checks.md. */
export const BUILD_CHECKS: readonly Check[] = [
  planCheck,
  schemaChangeCheck,
  partitionChangeCheck,
  quotedTwiceCheck,
  wildcardFreshnessCheck,
];
