import * as vscode from 'vscode';
import { DEFER_COMMAND } from '../../server/protocol/defer';
import { rootFor } from '../build/subject';
import type { Context } from '../context';

interface Choice extends vscode.QuickPickItem {
  apply(): PromiseLike<void>;
}

export function activate(context: Context): void {
  context.command(DEFER_COMMAND, async (argument?: unknown) => {
    const root = await rootFor(context, argument);
    if (root === undefined) return;
    const state = settingsOf(root).get<string>('deferState');
    if (!state) return chooseManifest(context, root);
    const title = vscode.l10n.t('Deferring to {0}', state);
    await (await vscode.window.showQuickPick(choices(context, root), { title }))?.apply();
  });
}

function choices(context: Context, root: string): Choice[] {
  const favorsState = settingsOf(root).get<boolean>('favorState');
  return [
    {
      label: `$(debug-disconnect) ${vscode.l10n.t('Stop Deferring')}`,
      detail: vscode.l10n.t('Read every parent from this target.'),
      async apply() {
        await update(root, 'deferState', '');
        if (favorsState) await update(root, 'favorState', false);
      },
    },
    favorsState
      ? {
          label: `$(home) ${vscode.l10n.t('Favor This Target')}`,
          detail: vscode.l10n.t('Read a parent from production only when it is not built here.'),
          apply: () => update(root, 'favorState', false),
        }
      : {
          label: `$(cloud) ${vscode.l10n.t('Favor Production')}`,
          detail: vscode.l10n.t('Read a parent from production even when it is built here.'),
          apply: () => update(root, 'favorState', true),
        },
    {
      label: `$(folder-opened) ${vscode.l10n.t('Choose Another Manifest…')}`,
      detail: vscode.l10n.t('The manifest.json of a production run.'),
      apply: () => chooseManifest(context, root),
    },
  ];
}

async function chooseManifest({ server }: Context, root: string): Promise<void> {
  const [chosen] =
    (await vscode.window.showOpenDialog({
      title: vscode.l10n.t('Choose the manifest.json of a production run'),
      openLabel: vscode.l10n.t('Defer'),
      defaultUri: vscode.Uri.file(root),
      filters: { JSON: ['json'] },
    })) ?? [];
  if (!chosen) return;
  await server.request('headwater/checkManifest', { root, file: chosen.fsPath });
  const folder = vscode.Uri.joinPath(chosen, '..');
  const isInSameFolder =
    vscode.workspace.getWorkspaceFolder(folder) ===
    vscode.workspace.getWorkspaceFolder(vscode.Uri.file(root));
  await update(
    root,
    'deferState',
    isInSameFolder ? vscode.workspace.asRelativePath(folder, false) : folder.fsPath,
  );
}

function settingsOf(root: string): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('headwater', vscode.Uri.file(root));
}

function update(root: string, key: string, value: string | boolean): PromiseLike<void> {
  return settingsOf(root).update(key, value, vscode.ConfigurationTarget.WorkspaceFolder);
}
