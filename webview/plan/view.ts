import * as l10n from '@vscode/l10n';
import type { BuildPlan } from '../../server/protocol/plan';
import { element, placeholder } from '../shared';
import { locationLink, type OpenLocation, outcomeCounts, outcomeRemarks, remark, stepItems } from './steps';

export function planView(plan: BuildPlan, isAsking: boolean, open: OpenLocation): HTMLElement[] {
  const { node, materialized, target, steps, problem } = plan;
  if (problem?.code === 'no-plan') {
    const title = l10n.t('No plan for {0}', node.name);
    return [placeholder({ kind: 'empty', icon: 'info', title, detail: problem.message })];
  }
  // That the warehouse has not said is no news while it is being asked.
  const notes = isAsking && plan.exists === undefined ? [] : plan.notes;
  const heading = element(
    'header',
    { class: 'plan-heading' },
    element(
      'h1',
      {},
      node.name,
      element('span', { class: 'muted' }, target ? l10n.t('{0} on {1}', materialized, target) : materialized),
    ),
    element('p', { class: 'muted', role: 'status' }, summaryOf(plan)),
    ...outcomeRemarks(steps, (number, failure) =>
      l10n.t('This build will fail at step {0}: {1}', number, failure),
    ),
    problem &&
      remark(
        'failure',
        problemText(problem, steps.length),
        ' ',
        locationLink(l10n.t('Show'), problem.location, open),
      ),
    ...notes.map((note) => remark('note', note)),
  );
  return [heading, element('ol', { class: 'steps' }, ...stepItems(steps, open))];
}

function problemText({ message, stepsBefore }: NonNullable<BuildPlan['problem']>, stepCount: number): string {
  // The plan goes on to the on-run-end hooks only where dbt itself fails.
  if ((stepsBefore ?? stepCount) < stepCount) return l10n.t('This build will fail: {0}', message);
  return stepCount > 0 ? l10n.t('The plan ends early: {0}', message) : message;
}

function summaryOf({ steps, state, exists }: BuildPlan): string {
  const sent = steps.filter(({ sql, isReached }) => sql !== '' && isReached);
  const existence = exists ? l10n.t('it exists now') : l10n.t('it does not exist yet');
  return [
    sent.length === 1 ? l10n.t('1 statement') : l10n.t('{0} statements', sent.length),
    ...outcomeCounts(sent),
    state === 'now' && exists !== undefined && existence,
    l10n.t('no write has been sent'),
  ]
    .filter(Boolean)
    .join(' · ');
}
