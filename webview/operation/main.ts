import { connectToHost, element, placeholder, setChildren, textButton, toolbarButton } from '../shared';
import * as l10n from '@vscode/l10n';
import type { FromDryRunPage, ToDryRunPage } from '../../server/protocol/operations';
import { dryRunView } from './view';
import '../plan/page.css';
import './events.css';

const post = connectToHost<ToDryRunPage, FromDryRunPage>(receive);
const again = (): void => post({ type: 'again' });
const run = textButton({ label: l10n.t('Run Operation…'), run: () => post({ type: 'run' }) }, 'secondary');
const openAsSql = toolbarButton('go-to-file', l10n.t('Open as SQL'), () => post({ type: 'openAsSql' }));
const progress = element('div', {
  class: 'progress',
  role: 'progressbar',
  'aria-label': l10n.t('Asking the warehouse'),
});
const content = element('main', { class: 'plan' });

document.body.append(
  element(
    'div',
    { class: 'toolbar' },
    run,
    element('span', { class: 'spacer' }),
    toolbarButton('edit', l10n.t('Change Arguments'), () => post({ type: 'changeArguments' })),
    toolbarButton('refresh', l10n.t('Dry Run Again'), again),
    openAsSql,
  ),
  progress,
  content,
);

function receive(state: ToDryRunPage): void {
  progress.hidden = state.kind !== 'running';
  content.setAttribute('aria-busy', String(!progress.hidden));
  run.disabled = openAsSql.disabled = state.kind !== 'done';
  setChildren(content, ...viewOf(state));
}

function viewOf(state: ToDryRunPage): HTMLElement[] {
  if (state.kind === 'running') return [];
  if (state.kind === 'done') return dryRunView(state, (location) => post({ type: 'open', location }));
  return [
    placeholder({
      kind: 'error',
      icon: 'error',
      title: l10n.t('The dry run could not be made'),
      detail: state.message,
      actions: [{ label: l10n.t('Try Again'), run: again }],
    }),
  ];
}
