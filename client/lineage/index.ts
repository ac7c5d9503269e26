import * as vscode from 'vscode';
import { type NodeOrColumn, SHOW_LINEAGE_COMMAND } from '../../server/protocol/lineage';
import type { Context } from '../context';
import { fromRange } from '../convert';
import { LineagePanel, subjectOf } from './panel';

export function activate(context: Context): void {
  const panel = new LineagePanel(context);

  context.command(SHOW_LINEAGE_COMMAND, async (argument?: vscode.Uri | NodeOrColumn) => {
    if (argument && 'nodeId' in argument) {
      return panel.show({ root: argument.root, focusId: argument.nodeId }, argument.column);
    }
    const file = await context.active.fileFor(argument);
    return panel.show(file && (await subjectOf(context, file)));
  });

  context.command('headwater.showChangesLineage', () => panel.showChanges());

  context.command('headwater.showColumnLineage', async () => {
    const editor = vscode.window.activeTextEditor;
    const cursor = editor && {
      uri: editor.document.uri.toString(),
      position: fromRange(editor.selection).start,
    };
    const found = cursor && (await context.server.request('headwater/lineageColumnAt', cursor));
    if (found) await panel.show({ root: found.root, focusId: found.nodeId }, found.column);
    else void vscode.window.showInformationMessage(vscode.l10n.t('Put the cursor on a column to follow it.'));
  });
}
