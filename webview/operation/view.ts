import * as l10n from '@vscode/l10n';
import {
  type DryRun,
  type DryRunEvent,
  inOrder,
  type RealRunStatus,
  type ToDryRunPage,
} from '../../server/protocol/operations';
import {
  locationLink,
  type OpenLocation,
  outcomeCounts,
  outcomeRemarks,
  remark,
  statement,
  stepItems,
} from '../plan/steps';
import { element, icon } from '../shared';

export function dryRunView(
  { run, isOutdated, realRun }: Extract<ToDryRunPage, { kind: 'done' }>,
  open: OpenLocation,
): HTMLElement[] {
  const { call, target, steps, result, problem } = run;
  const heading = element(
    'header',
    { class: 'plan-heading' },
    element('h1', {}, call, target && element('span', { class: 'muted' }, l10n.t('on {0}', target))),
    element('p', { class: 'muted', role: 'status' }, summaryOf(run, realRun)),
    isOutdated && remark('unknown', l10n.t('The project or the warehouse has changed since this dry run.')),
    ...outcomeRemarks(steps, (number, failure) =>
      l10n.t('This operation will fail at step {0}: {1}', number, failure),
    ),
    problem &&
      remark(
        'failure',
        l10n.t('The dry run ends early: {0}', problem.message),
        ' ',
        locationLink(l10n.t('Show'), problem.location, open),
      ),
    result !== undefined && remark('note', l10n.t('dbt will not run what the macro gives back: {0}', result)),
  );
  const items = new Map(stepItems(steps, open).map((item, index) => [steps[index], item]));
  const entries = inOrder(run).map((entry) => ('kind' in entry ? eventItem(entry, open) : items.get(entry)));
  return [heading, element('ol', { class: 'steps' }, ...entries)];
}

function summaryOf({ steps }: DryRun, realRun: RealRunStatus | undefined): string {
  const writes = steps.filter(({ sql, isReached }) => sql !== '' && isReached);
  const statuses = {
    running: l10n.t('dbt is running the operation'),
    success: l10n.t('dbt has run the operation'),
    failed: l10n.t('the real run failed, and may have sent some of these'),
    cancelled: l10n.t('the real run was stopped, and may have sent some of these'),
  };
  return [
    writes.length === 1 ? l10n.t('1 write') : l10n.t('{0} writes', writes.length),
    ...outcomeCounts(writes),
    realRun ? statuses[realRun] : l10n.t('no write has been sent'),
  ]
    .filter(Boolean)
    .join(' · ');
}

function eventItem({ kind, text, rows, location }: DryRunEvent, open: OpenLocation): HTMLElement {
  const label = { read: l10n.t('read'), log: l10n.t('log'), debug: l10n.t('log file only') }[kind];
  const answer = rows === 1 ? l10n.t('1 row') : l10n.t('{0} rows', rows ?? 0);
  const title = kind !== 'read' ? text : rows === undefined ? l10n.t('No answer') : answer;
  return element(
    'li',
    { class: `step event ${kind}` },
    element('span', { class: 'step-number' }, icon(kind === 'read' ? 'eye' : 'output')),
    element(
      'div',
      { class: 'step-summary' },
      element('span', { class: 'event-text' }, title),
      element('span', { class: 'step-origin' }, locationLink(label, location, open)),
    ),
    ...(kind === 'read' ? statement(text) : []),
  );
}
