import * as l10n from '@vscode/l10n';
import type { DataComparisonPlan, DataDiff } from '../../server/protocol/compareData';
import { count } from '../results/format';
import { inlinedText, nameList, notice, notInlinedText } from '../results/parents';
import { element } from '../shared';

/** What the counts do not say. Warnings are the reasons that they may mislead. */
export function planNotices(plan: DataComparisonPlan, diff?: DataDiff): HTMLElement {
  const { nondeterministic, notInlined, inlined, asFullRefresh, withoutHooks, missingIn } = plan;
  const { base = 0, head = 0 } = diff?.duplicateKeys ?? {};
  const warnings = [
    nondeterministic.length > 0 &&
      l10n.t(
        'Not deterministic, so rows may differ with no edit: {0}.',
        nameList(nondeterministic.map(({ name, construct }) => `${name} (${construct})`)),
      ),
    base + head > 0 &&
      l10n.t(
        'The key is not unique. Rows that share one: {0} before, {1} after. Where several of them differ, they count as removed and added.',
        count(base),
        count(head),
      ),
    notInlined.length > 0 && notInlinedText(notInlined),
  ];
  const facts = [
    missingIn === 'base' && l10n.t('The model is new, so every row is added.'),
    missingIn === 'head' && l10n.t('The model is gone, so every row is removed.'),
    inlined.length > 0 && inlinedText(inlined),
    asFullRefresh.length > 0 && l10n.t('Run as a full refresh: {0}.', nameList(asFullRefresh)),
    withoutHooks.length > 0 && l10n.t('Run without hooks: {0}.', nameList(withoutHooks)),
    !!diff?.withinTolerance &&
      l10n.t(
        'Rows that count as unchanged, with floats that differ only in the last digits: {0}.',
        count(diff.withinTolerance),
      ),
  ].filter((text) => text !== false);
  return element(
    'div',
    { class: 'parents' },
    ...warnings.map((text) => text && notice('warning', text)).filter((each) => each !== ''),
    facts.length > 0 && notice('info', facts.join(' ')),
  );
}
