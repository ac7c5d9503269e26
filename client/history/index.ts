import * as vscode from 'vscode';
import type { BuildJob } from '../../server/protocol/build';
import type { RunReference } from '../../server/protocol/history';
import { startBuild } from '../build/start';
import type { Context } from '../context';
import { checkFreshness } from '../freshness';
import { type Entry, HistoryTree, nodeLabel } from './tree';

const SCHEME = 'headwater-run';

export function activate(context: Context): void {
  const { server } = context;
  const tree = new HistoryTree(context);
  context.extension.subscriptions.push(
    vscode.window.createTreeView('headwater.history', { treeDataProvider: tree, showCollapseAll: true }),
    server.onNotification('headwater/runsChanged', () => tree.refresh()),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: async (uri) =>
        (await server.request('headwater/runScript', JSON.parse(uri.query) as RunReference)).text,
    }),
  );

  context.command('headwater.showSentSql', (entry: Entry) => showScript(context, entry));
  context.command('headwater.runAgain', ({ run }: Entry) => runAgain(context, run.job));
  context.command('headwater.copyQueryId', (entry: Entry) => {
    const queryId = entry.kind === 'statement' ? entry.statement.queryId : undefined;
    return queryId && vscode.env.clipboard.writeText(queryId);
  });
  context.command('headwater.clearHistory', async () => {
    const question = vscode.l10n.t('Delete the run history of this workspace?');
    if (await vscode.window.showWarningMessage(question, { modal: true }, vscode.l10n.t('Delete'))) {
      await server.request('headwater/clearRuns', {});
    }
  });
}

function runAgain(context: Context, job: BuildJob): Thenable<unknown> {
  const { root, action, nodeIds, again } = job;
  if (action === 'freshness') return checkFreshness(context, root, nodeIds);
  if (!again) return startBuild(context, job);
  return vscode.commands.executeCommand(again.command, { root, nodeId: again.nodeId });
}

async function showScript({ server }: Context, entry: Entry): Promise<void> {
  const nodeId = entry.kind === 'run' ? undefined : entry.nodeId;
  const reference = { root: entry.run.job.root, id: entry.run.id, nodeId };
  const name = nodeId === undefined ? entry.run.job.title : nodeLabel(nodeId, entry.run);
  const path = `/${vscode.l10n.t('{0} (sent)', name.replaceAll('/', ' '))}.sql`;
  const document = await vscode.workspace.openTextDocument(
    vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify(reference) }),
  );
  const editor = await vscode.window.showTextDocument(document, { preview: true, preserveFocus: true });
  if (entry.kind !== 'statement') return;
  const { offsets } = await server.request('headwater/runScript', reference);
  const start = document.positionAt(offsets[entry.index] ?? 0);
  editor.selection = new vscode.Selection(start, start);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.AtTop);
}
