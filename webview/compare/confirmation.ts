import * as l10n from '@vscode/l10n';
import type { DataComparisonPlan, FromComparePage } from '../../server/protocol/compareData';
import { byteSize, type CostEstimate } from '../../server/protocol/execute';
import { rowCount } from '../results/format';
import { placeholder } from '../shared';
import { planNotices } from './notices';

/** Shown before any row is read: what the comparison would cost, and the question of its key. */
export function confirmationView(
  plan: DataComparisonPlan,
  post: (message: FromComparePage) => void,
): HTMLElement[] {
  const { cost, key, keySource, name } = plan;
  const chooseKey = { label: l10n.t('Choose a Key…'), run: () => post({ kind: 'chooseKey' }) };
  const confirm = {
    label: key.length > 0 ? l10n.t('Compare') : l10n.t('Compare Whole Rows'),
    run: () => post({ kind: 'confirm' }),
  };
  const matching =
    key.length > 0
      ? l10n.t('Rows will be matched by {0}.', key.join(', '))
      : l10n.t(
          'With a key, a changed row is shown with its old and new values. Without one, it counts as removed and added.',
        );
  return [
    planNotices(plan),
    placeholder({
      kind: 'empty',
      icon: cost ? 'dashboard' : 'key',
      title: cost
        ? l10n.t('The comparison reads about {0}', amount(cost))
        : l10n.t('{0} has no unique_key and no uniqueness test', name),
      detail: matching,
      actions: keySource ? [confirm, chooseKey] : [chooseKey, confirm],
    }),
  ];
}

function amount({ bytes, rows }: CostEstimate): string {
  return [bytes && byteSize(bytes), rows && rowCount(Math.round(rows))].filter(Boolean).join(', ');
}
