import * as vscode from 'vscode';
import { COMPARE_DATA_COMMAND, type CompareDataSubject } from '../../server/protocol/compareData';
import { isSubject } from '../build/subject';
import { chosenRef } from '../changes/base';
import type { Context } from '../context';
import { ComparePanel } from './panel';

const COMPARED_TYPES = ['model', 'seed', 'snapshot', 'analysis'];

export function activate(context: Context): void {
  const panel = new ComparePanel(context);
  context.command(COMPARE_DATA_COMMAND, async (argument?: unknown) =>
    panel.show(await subjectOf(context, argument)),
  );
}

/** A tree passes its own item, so only the subject's fields are taken from it. */
async function subjectOf({ active }: Context, argument: unknown): Promise<CompareDataSubject> {
  if (isSubject(argument) && argument.nodeId !== undefined) {
    const { root, nodeId, ref, baseTarget } = argument as CompareDataSubject;
    return { root, nodeId, ref, baseTarget };
  }
  const file = await active.fileFor(argument);
  const nodes = file?.nodes.filter(({ resourceType }) => COMPARED_TYPES.includes(resourceType)) ?? [];
  if (!file || nodes.length === 0) throw new Error(vscode.l10n.t('Open a model of a dbt project first.'));
  const items = nodes.map(({ id, name }) => ({ id, label: name }));
  const chosen =
    items.length > 1
      ? await vscode.window.showQuickPick(items, { title: vscode.l10n.t('Compare Data') })
      : items[0];
  if (!chosen) throw new vscode.CancellationError();
  return { root: file.root, nodeId: chosen.id, ref: chosenRef(file.root) };
}
