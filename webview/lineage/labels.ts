import * as l10n from '@vscode/l10n';
import type { ChangeKind } from '../../server/protocol/changes';
import type {
  ColumnEdgeKind,
  LineageGroup,
  LineageKind,
  LineageMatch,
  NodeActivity,
} from '../../server/protocol/lineage';

/** `orders v2` for a version of a model. */
export function titleOf(node: LineageMatch): string {
  return node.version ? `${node.name} v${node.version.name}` : node.name;
}

/** The kind in words, so that no kind is told by its colour alone. */
export function subtitleOf(node: LineageMatch): string {
  const kind = node.kind === 'model' && node.variety ? undefined : kindLabel(node.kind);
  return [kind, node.variety, node.version?.isLatest && l10n.t('latest'), node.packageName]
    .filter(Boolean)
    .join(' · ');
}

export function groupTitle({ side, members }: LineageGroup): string {
  return side === 'upstream' ? l10n.t('{0} parents', members.length) : l10n.t('{0} children', members.length);
}

export function testCountLabel(count: number): string {
  return count === 1 ? l10n.t('1 test') : l10n.t('{0} tests', count);
}

export function activityLabel({ state, isFreshness }: NodeActivity): string {
  const labels: Record<NodeActivity['state'], string> = {
    running: l10n.t('Running'),
    passed: isFreshness ? l10n.t('Fresh') : l10n.t('Succeeded'),
    warned: isFreshness ? l10n.t('Getting stale') : l10n.t('Warning'),
    failed: isFreshness ? l10n.t('Stale') : l10n.t('Failed'),
    skipped: l10n.t('Skipped'),
  };
  return labels[state];
}

export function changeLabel(change: ChangeKind): string {
  const labels = {
    added: l10n.t('added'),
    removed: l10n.t('removed'),
    modified: l10n.t('changed'),
    affected: l10n.t('affected'),
  };
  return labels[change];
}

export function edgeKindLabel(kind: ColumnEdgeKind): string {
  return { copy: l10n.t('copy'), derived: l10n.t('derived'), filter: l10n.t('filter') }[kind];
}

function kindLabel(kind: LineageKind): string {
  const labels: Record<LineageKind, string> = {
    model: l10n.t('model'),
    seed: l10n.t('seed'),
    snapshot: l10n.t('snapshot'),
    analysis: l10n.t('analysis'),
    test: l10n.t('test'),
    unit_test: l10n.t('unit test'),
    function: l10n.t('function'),
    operation: l10n.t('hook'),
    source: l10n.t('source'),
    exposure: l10n.t('exposure'),
    metric: l10n.t('metric'),
    semantic_model: l10n.t('semantic model'),
    saved_query: l10n.t('saved query'),
  };
  return labels[kind];
}
