import * as vscode from 'vscode';
import type { CompareDataSubject, DataComparisonPlan } from '../../server/protocol/compareData';
import type { ServerConnection } from '../server';

/** Empty compares whole rows. Undefined when the user would not choose. */
export async function chooseKey({ columns, key }: DataComparisonPlan): Promise<string[] | undefined> {
  const items = columns.map(({ name, type }) => ({
    label: name,
    description: type,
    picked: key.includes(name),
  }));
  const chosen = await vscode.window.showQuickPick(items, {
    title: vscode.l10n.t('Match Rows By'),
    placeHolder: vscode.l10n.t('Choose the columns that identify a row, or none to compare whole rows'),
    canPickMany: true,
  });
  return chosen?.map(({ label }) => label);
}

/** The same model, with another base. Undefined when the user would not choose. */
export async function chooseBase(
  server: ServerConnection,
  { root, nodeId, ref }: CompareDataSubject,
): Promise<CompareDataSubject | undefined> {
  const { target, targets } = await server.request('headwater/status', {
    uri: vscode.Uri.file(root).toString(),
  });
  const revision = { label: `$(git-commit) ${vscode.l10n.t('Another Revision…')}` };
  const chosen = await vscode.window.showQuickPick<vscode.QuickPickItem & { baseTarget?: string }>(
    [
      { label: vscode.l10n.t('SQL, without building'), kind: vscode.QuickPickItemKind.Separator },
      { label: `$(git-branch) ${vscode.l10n.t('The Merge Base with the Default Branch')}` },
      revision,
      { label: vscode.l10n.t('Built tables'), kind: vscode.QuickPickItemKind.Separator },
      ...targets
        .filter(({ name }) => name !== target)
        .map(({ name }) => ({
          label: `$(database) ${name}`,
          description: vscode.l10n.t('Target'),
          baseTarget: name,
        })),
    ],
    { title: vscode.l10n.t('Compare With') },
  );
  if (chosen !== revision) return chosen && { root, nodeId, baseTarget: chosen.baseTarget };
  const named = await vscode.window.showInputBox({
    title: vscode.l10n.t('Compare With'),
    prompt: vscode.l10n.t('A branch, a tag or a commit'),
    value: ref ?? 'HEAD',
  });
  return named?.trim() ? { root, nodeId, ref: named.trim() } : undefined;
}
