import * as vscode from 'vscode';
import type { AuthoringAction, AuthoringEdit } from '../../server/protocol/authoring';
import type { NodeReference } from '../../server/protocol/sidebar';
import type { Context } from '../context';
import { toRange } from '../convert';
import { asText } from '../../server/protocol/text';

/** Makes the edit and puts the cursor on it, so that Undo takes it back. False when there was nothing to change. */
export async function perform(
  { server }: Context,
  { root, nodeId }: NodeReference,
  action: AuthoringAction,
): Promise<boolean> {
  const edit = await withProgress((token) =>
    server.request('headwater/authoringEdit', { root, nodeId, action }, token),
  );
  if (edit) await applyEdit(edit);
  return edit !== null;
}

export async function applyEdit(edit: AuthoringEdit): Promise<void> {
  if (edit.sharedAnchors.length > 0) await confirmShared(edit.sharedAnchors);

  const uri = vscode.Uri.parse(edit.uri);
  const workspaceEdit = new vscode.WorkspaceEdit();
  if (edit.contents !== undefined) workspaceEdit.createFile(uri, { contents: Buffer.from(edit.contents) });
  for (const { range, newText } of edit.edits) workspaceEdit.replace(uri, toRange(range), newText);
  if (!(await vscode.workspace.applyEdit(workspaceEdit))) {
    throw new Error(vscode.l10n.t('{0} could not be changed.', vscode.workspace.asRelativePath(uri)));
  }
  const changed = toRange(edit.changed);
  const cursor = edit.contents === undefined ? changed.end : changed.start;
  await reveal(uri, new vscode.Range(cursor, cursor));
  if (edit.doubt)
    void vscode.window.showWarningMessage(
      vscode.l10n.t('Some columns may be missing. {0}', asText(edit.doubt)),
    );
}

/** In the group that shows the file already, if one does. */
export async function reveal(uri: vscode.Uri, selection: vscode.Range): Promise<void> {
  const shown = vscode.window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === uri.toString(),
  );
  await vscode.window.showTextDocument(uri, { selection, viewColumn: shown?.viewColumn, preview: false });
}

/** In the status bar, since only a slow warehouse makes it last. */
export function withProgress<Result>(
  work: (token: vscode.CancellationToken) => Promise<Result>,
): Thenable<Result> {
  const options = { location: vscode.ProgressLocation.Window, title: vscode.l10n.t('Reading columns') };
  return vscode.window.withProgress(options, (_, token) => work(token));
}

/** The answer to a prompt. Escape ends the whole command. */
export async function answered<Answer>(prompt: Thenable<Answer | undefined>): Promise<Answer> {
  const answer = await prompt;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

async function confirmShared(anchors: readonly string[]): Promise<void> {
  const question = vscode.l10n.t('This part of the YAML is shared. Change it everywhere?');
  const detail = vscode.l10n.t(
    'The change will also show wherever {0} is used.',
    anchors.map((it) => `*${it}`).join(', '),
  );
  await answered(
    vscode.window.showWarningMessage(question, { modal: true, detail }, vscode.l10n.t('Change Everywhere')),
  );
}
