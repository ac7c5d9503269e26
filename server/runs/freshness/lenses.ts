import * as l10n from '@vscode/l10n';
import type { Project, Span } from '../../project';
import { isInFuture, roundedAge, type SourceFreshness } from '../../protocol/freshness';
import { declarationOf } from '../../project/spans';

export interface FreshnessLens {
  nodeId: string;
  span: Span;
  title: string;
  tooltip: string;
}

/** One lens for each source table in the file. */
export function freshnessLenses(
  project: Project,
  file: string,
  known: readonly SourceFreshness[],
): FreshnessLens[] {
  return project
    .nodesInFile(file)
    .filter((node) => node.resourceType === 'source' && node.enabled)
    .map((node) => {
      const result = known.find(({ nodeId }) => nodeId === node.id);
      const checked =
        result &&
        l10n.t('Checked at {0}. Click to check again.', new Date(result.checkedAt).toLocaleTimeString());
      return {
        nodeId: node.id,
        span: declarationOf(project, node),
        title: result ? titleOf(result) : l10n.t('Check Freshness'),
        tooltip: [result?.message, checked ?? l10n.t('Run dbt source freshness for this table.')]
          .filter(Boolean)
          .join('\n'),
      };
    });
}

/** A lens drops a plain space beside an icon. */
function titleOf({ status, ageSeconds }: SourceFreshness): string {
  const age = ageSeconds === undefined ? l10n.t('no rows') : ageOf(ageSeconds);
  return {
    // dbt passes a time in the future, which says nothing of when the table was loaded.
    pass: `$(${isInFuture(ageSeconds ?? 0) ? 'warning' : 'pass'})\u00a0${l10n.t('Fresh')} · ${age}`,
    warn: `$(warning)\u00a0${l10n.t('Stale (warn)')} · ${age}`,
    error: `$(error)\u00a0${l10n.t('Stale (error)')} · ${age}`,
    failed: `$(error)\u00a0${l10n.t('Freshness check failed')}`,
  }[status];
}

function ageOf(seconds: number): string {
  const { unit, count } = roundedAge(seconds);
  if (isInFuture(seconds) && unit !== 'second') {
    return {
      day: l10n.t('newest row is {0} days in the future', count),
      hour: l10n.t('newest row is {0} hours in the future', count),
      minute: l10n.t('newest row is {0} minutes in the future', count),
    }[unit];
  }
  return {
    day: l10n.t('{0} days old', count),
    hour: l10n.t('{0} hours old', count),
    minute: l10n.t('{0} minutes old', count),
    second: l10n.t('just now'),
  }[unit];
}
