import * as l10n from '@vscode/l10n';
import { type Action, placeholder } from '../../shared';
import type { Post, Run } from '../run';

/** What stands in for rows: before any query, while one runs, and when one gave none. */
export function stateView(run: Run | undefined, post: Post): HTMLElement {
  const action = (
    label: string,
    kind: 'executeActive' | 'runAgain' | 'cancel' | 'revealError' | 'buildMissing' | 'inlineParents',
  ): Action => ({
    label,
    run: () => post({ kind }),
  });
  if (!run) {
    const keys = navigator.userAgent.includes('Mac') ? '⌘Enter' : 'Ctrl+Enter';
    return placeholder({
      kind: 'empty',
      icon: 'table',
      title: l10n.t('No results yet'),
      detail: l10n.t('Open a model and press {0} to run it, or select some SQL to run only that.', keys),
      actions: [action(l10n.t('Execute SQL'), 'executeActive')],
    });
  }
  const runAgain = action(l10n.t('Run Again'), 'runAgain');
  switch (run.outcome?.status) {
    case undefined: {
      const running = placeholder({
        kind: 'empty',
        icon: 'loading codicon-modifier-spin',
        title: run.query ? l10n.t('Running {0}…', run.query.label) : l10n.t('Compiling…'),
        actions: [action(l10n.t('Cancel'), 'cancel')],
      });
      running.classList.add('delayed');
      return running;
    }
    case 'failed': {
      const { message, location, unbuilt } = run.outcome;
      const names = unbuilt?.names.join(', ');
      const failed = run.query ? l10n.t('The query failed') : l10n.t('The query was not run');
      const line = location && l10n.t('Go to Line {0}', location.range.start.line + 1);
      return placeholder({
        kind: 'error',
        icon: 'error',
        title: names ? l10n.t('Not built on this target: {0}', names) : failed,
        detail: message,
        actions: [
          ...(names ? [action(l10n.t('Build and Run Again'), 'buildMissing')] : []),
          ...(names && run.query?.declinedInlining
            ? [action(l10n.t('Run Without Building'), 'inlineParents')]
            : []),
          ...(line ? [action(line, 'revealError')] : []),
          runAgain,
        ],
      });
    }
    case 'cancelled':
      return placeholder({
        kind: 'empty',
        icon: 'circle-slash',
        title: l10n.t('Cancelled'),
        actions: [runAgain],
      });
    case 'done':
      return placeholder({
        kind: 'empty',
        icon: 'pass',
        title: l10n.t('The statement ran and returned no rows'),
      });
  }
}
