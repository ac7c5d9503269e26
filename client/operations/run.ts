import * as vscode from 'vscode';
import type { BuildResult } from '../../server/protocol/build';
import type { DryRun } from '../../server/protocol/operations';
import type { PlanStep } from '../../server/protocol/plan';
import { saveProject } from '../build/start';
import { runInTask } from '../build/task';
import type { Context } from '../context';
import type { Invocation } from './arguments';
import type { DryRunPanel } from './panel';

const LISTED_STEPS = 12;

/** Makes a dry run, asks if that writes, and then runs dbt in a task. */
export async function runOperation(
  context: Context,
  panel: DryRunPanel,
  invocation: Invocation,
): Promise<BuildResult | undefined> {
  const { call, operation } = invocation;
  const agreedRun = async (): Promise<DryRun> => {
    await saveProject(context, call.root);
    const run = await panel.show(invocation);
    if (!run) throw new vscode.CancellationError();
    await confirm(run);
    return run;
  };
  const first = await agreedRun();
  let isRerun = false;
  const title = `dbt run-operation ${operation.name}`;
  return runInTask(context, { title, root: call.root }, async (runId, token) => {
    // Rerun Last Task starts here, when the macro may have other things to drop.
    const run = isRerun ? await agreedRun() : first;
    isRerun = true;
    let result: BuildResult | undefined;
    panel.markRealRun(run, 'running');
    try {
      const params = { ...call, runId, target: run.target };
      return (result = await context.server.request('headwater/runOperation', params, token));
    } finally {
      panel.markRealRun(run, result?.status ?? (token.isCancellationRequested ? 'cancelled' : 'failed'));
      panel.markOutdated();
    }
  });
}

async function confirm({ name, target = '', isTargetProtected, steps, problem }: DryRun): Promise<void> {
  if (steps.length === 0 && !problem && !isTargetProtected) return;
  const writes = steps.filter(({ sql, isReached }) => sql !== '' && isReached);
  const rest = writes.slice(LISTED_STEPS);
  const destructive = rest.filter(({ isDestructive }) => isDestructive).length;
  const isCertain = !problem && steps.every(({ unknowns }) => unknowns.length === 0);
  const paragraphs = [
    writes.slice(0, LISTED_STEPS).map(lineOf).join('\n'),
    destructive > 0
      ? vscode.l10n.t('…and {0} more, of which {1} destructive.', rest.length, destructive)
      : rest.length > 0 && vscode.l10n.t('…and {0} more.', rest.length),
    ...steps.map(({ failure, warning }) => failure ?? warning),
    !isCertain && vscode.l10n.t('The dry run could not follow everything, so dbt may write more than this.'),
    steps.length === 0 && isCertain && vscode.l10n.t('The dry run found no write.'),
  ];
  const answer = await vscode.window.showWarningMessage(
    isTargetProtected
      ? vscode.l10n.t('Run {0} on the protected target "{1}"?', name, target)
      : vscode.l10n.t('Run {0} on "{1}"?', name, target),
    { modal: true, detail: paragraphs.filter(Boolean).join('\n\n') },
    vscode.l10n.t('Run on {0}', target),
  );
  if (!answer) throw new vscode.CancellationError();
}

function lineOf({ action, qualifiedSubject, isDestructive, isRolledBack, failure }: PlanStep): string {
  const marks = [
    isDestructive && vscode.l10n.t('destructive'),
    isRolledBack && vscode.l10n.t('rolled back'),
    failure !== undefined && vscode.l10n.t('fails'),
  ].filter(Boolean);
  return `${action} ${qualifiedSubject}${marks.length > 0 ? ` (${marks.join(', ')})` : ''}`;
}
