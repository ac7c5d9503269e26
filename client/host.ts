import * as vscode from 'vscode';
import type { HostState, InitializationOptions } from '../server/protocol/workspace';
import type { Context } from './context';
import { rememberedTargets } from './targets';

/** The part of the Python extension's API that names the chosen interpreter. */
interface PythonApi {
  environments?: {
    getActiveEnvironmentPath(resource: vscode.Uri): { path: string };
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

/** All that a server needs to carry on where the last one stopped. */
export function initializationOptions(extension: vscode.ExtensionContext): InitializationOptions {
  return {
    ...hostState(),
    storageDir: (extension.storageUri ?? extension.globalStorageUri).fsPath,
    targets: rememberedTargets(extension),
    translations: vscode.l10n.bundle,
  };
}

/** Tells the server when trust is granted or the Python interpreter changes. */
export function activate(context: Context): void {
  const { server, extension, log } = context;
  const tell = (): void => server.notify('headwater/hostChanged', hostState());

  async function followPython(): Promise<void> {
    const environments = (await pythonExtension()?.activate())?.environments;
    if (!environments) return;
    extension.subscriptions.push(environments.onDidChangeActiveEnvironmentPath(tell));
    tell();
  }

  extension.subscriptions.push(
    vscode.workspace.onDidGrantWorkspaceTrust(tell),
    vscode.workspace.onDidChangeWorkspaceFolders(tell),
  );
  followPython().catch((error: unknown) =>
    log.warn(`The Python extension gave no interpreter: ${String(error)}`),
  );
  context.command('headwater.restartServer', () => server.restart());
}

function hostState(): HostState {
  const python = pythonExtension();
  const environments = python?.isActive ? python.exports.environments : undefined;
  const interpreters = (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
    environments ? [[uri.toString(), environments.getActiveEnvironmentPath(uri).path] as const] : [],
  );
  return { trusted: vscode.workspace.isTrusted, interpreters: Object.fromEntries(interpreters) };
}

function pythonExtension(): vscode.Extension<PythonApi> | undefined {
  return vscode.extensions.getExtension<PythonApi>('ms-python.python');
}
