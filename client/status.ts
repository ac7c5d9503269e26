import * as vscode from 'vscode';
import type { Status } from '../server/protocol/status';
import { showConnection } from './connection';
import type { Context } from './context';
import { rememberTarget } from './targets';

/** The status bar item: the project, its target and its dbt. A click switches the target. */
export function activate(context: Context): void {
  const { server, active, extension } = context;
  const item = vscode.window.createStatusBarItem('headwater.status', vscode.StatusBarAlignment.Left, 10);
  item.name = 'Headwater';
  const connection = vscode.window.createStatusBarItem(
    'headwater.connection',
    vscode.StatusBarAlignment.Left,
    9,
  );
  let latestRefresh = 0;

  async function refresh(): Promise<void> {
    const thisRefresh = ++latestRefresh;
    const uri = active.current?.projectUri ?? active.projectUris[0];
    // A request fails when its project has just gone, and then another refresh follows.
    const status = uri && (await server.request('headwater/status', { uri }).catch(() => undefined));
    if (thisRefresh !== latestRefresh) return;
    showConnection(connection, status || undefined);
    if (!status) return item.hide();
    // With arguments, VS Code would register the command anew each time, and lose a click made meanwhile.
    item.command = status.targets.length > 0 ? 'headwater.switchTarget' : 'headwater.checkSetup';
    render(item, status);
  }

  function showStopped(): void {
    latestRefresh++;
    connection.hide();
    item.text = `$(debug-disconnect) ${vscode.l10n.t('Headwater stopped')}`;
    item.tooltip = vscode.l10n.t('The language server has stopped. Click to start it again.');
    item.command = 'headwater.restartServer';
  }

  extension.subscriptions.push(
    item,
    connection,
    active.onDidChange(refresh),
    server.onDidStop(showStopped),
    server.onNotification('headwater/projectsChanged', refresh),
    server.onNotification('headwater/projectChanged', ({ causes }) => {
      const isInSettings = /\.(ya?ml|env)$/.test(active.current?.uri.path ?? '');
      if (isInSettings || causes.some((cause) => cause !== 'edit' && cause !== 'answers')) void refresh();
    }),
    // dbt may have been installed meanwhile, in another window.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
  );
  context.command('headwater.switchTarget', (argument?: unknown) => switchTarget(context, argument));
}

async function switchTarget({ server, active, extension }: Context, argument: unknown): Promise<void> {
  const uri = await active.projectFor(argument);
  if (!uri) return;
  const { projectName, target, targets, problem } = await server.request('headwater/status', { uri });
  if (targets.length === 0) throw new Error(problem?.message ?? vscode.l10n.t('The profile has no targets.'));
  const items = targets.map(({ name, isProtected }) => ({
    label: name,
    description: isProtected ? vscode.l10n.t('protected: builds ask first') : undefined,
    iconPath: new vscode.ThemeIcon(name === target ? 'check' : 'blank'),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: vscode.l10n.t('Choose the target of {0}', projectName),
  });
  if (!picked) return;
  await server.request('headwater/setTarget', { uri, target: picked.label });
  await rememberTarget(extension, uri, picked.label);
}

function render(item: vscode.StatusBarItem, status: Status): void {
  const { projectName, target, targets, adapter, problem } = status;
  const isProtected = targets.some(({ name, isProtected }) => isProtected && name === target);
  const parts = [
    projectName,
    problem ? problemLabel(problem.code) : target,
    status.newestComparedDbt ? vscode.l10n.t('{0} not verified', dbtLabel(status.dbt)) : dbtLabel(status.dbt),
    adapter && !adapter.isVerified && vscode.l10n.t('{0} not verified', adapter.type),
    !vscode.workspace.isTrusted && vscode.l10n.t('restricted'),
  ];
  const icon = problem
    ? 'error'
    : isProtected
      ? 'shield'
      : status.dbt.kind === 'none'
        ? 'warning'
        : 'database';
  item.text = `$(${icon}) ${parts.filter(Boolean).join(' · ')}`;
  const color = problem ? 'statusBarItem.errorBackground' : isProtected && 'statusBarItem.warningBackground';
  item.backgroundColor = color ? new vscode.ThemeColor(color) : undefined;
  // A plain string, so that names and paths stay text.
  item.tooltip = explanations(status, isProtected).filter(Boolean).join('\n\n');
  item.show();
}

function problemLabel(code: string): string {
  const labels: Record<string, string> = {
    'missing-profile': vscode.l10n.t('no profile'),
    'unknown-target': vscode.l10n.t('unknown target'),
    'missing-env-var': vscode.l10n.t('variable not set'),
  };
  return labels[code] ?? vscode.l10n.t('configuration error');
}

function dbtLabel({ kind, version }: Status['dbt']): string {
  if (kind === 'none') return vscode.l10n.t('no dbt');
  const name = {
    python: 'dbt',
    fusion: 'dbt Fusion',
    cloud: 'dbt Cloud CLI',
    wrapper: vscode.l10n.t('dbt script'),
  }[kind];
  return version ? `${name} ${version}` : name;
}

function explanations(
  { dbt, newestComparedDbt, adapter, problem, targets }: Status,
  isProtected: boolean,
): (string | false | undefined)[] {
  return [
    problem?.message,
    dbt.executable,
    newestComparedDbt &&
      vscode.l10n.t(
        'dbt {0} is newer than {1}, the newest that Headwater has been compared with. Previews may differ from what it compiles.',
        dbt.version ?? '',
        newestComparedDbt,
      ),
    dbt.kind === 'none' &&
      vscode.l10n.t(
        'dbt was not found. Preview, lineage and Execute SQL on Trino work, with only the commonest built-in macros. Builds need dbt: see Headwater: Check Setup.',
      ),
    dbt.kind !== 'none' &&
      dbt.kind !== 'python' &&
      vscode.l10n.t(
        'This is not the Python dbt. Builds work, with no live status. Preview, lineage and Execute SQL on Trino work, with only the commonest built-in macros.',
      ),
    adapter?.isVerified === false &&
      vscode.l10n.t("Previews for {0} have not been compared with dbt's own.", adapter.type),
    !vscode.workspace.isTrusted &&
      vscode.l10n.t('The workspace is not trusted: preview and lineage work, but nothing runs or connects.'),
    isProtected && vscode.l10n.t('This target is protected: builds ask first.'),
    targets.length > 0
      ? vscode.l10n.t('Click to switch the target.')
      : vscode.l10n.t('Click to check the setup.'),
  ];
}
