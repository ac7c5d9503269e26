import * as vscode from 'vscode';

/** The revision that the user chose for each project, by its folder. It lasts until the window closes. */
const refs = new Map<string, string>();
const didChoose = new vscode.EventEmitter<void>();
export const onDidChooseRef = didChoose.event;

/** Undefined for the merge base with the default branch. */
export function chosenRef(root: string): string | undefined {
  return refs.get(root);
}

export async function chooseRef(root: string): Promise<void> {
  const answer = await vscode.window.showInputBox({
    title: vscode.l10n.t('Compare With'),
    prompt: vscode.l10n.t(
      'A branch, a tag or a commit. Leave it empty for the merge base with the default branch.',
    ),
    value: refs.get(root),
  });
  if (answer === undefined) return;
  if (answer.trim()) refs.set(root, answer.trim());
  else refs.delete(root);
  didChoose.fire();
}
