import { join, sep } from 'node:path';
import {
  DidChangeWatchedFilesNotification,
  type Disposable,
  type FileSystemWatcher,
} from 'vscode-languageserver';
import { URI } from 'vscode-uri';
import type { Server } from './server';

/** Has the editor watch its folders, and what the projects read from outside them. */
export function watchFiles(server: Server): void {
  const { connection, workspace, convert } = server;
  const registrations = new Map<string, Promise<Disposable>>();

  function wantedWatchers(): FileSystemWatcher[] {
    const support = server.clientCapabilities.workspace?.didChangeWatchedFiles;
    if (!support?.dynamicRegistration) return [];
    const outside = workspace.watchedOutsideFolders().map(({ folder, pattern }) => ({
      globPattern: support.relativePatternSupport
        ? { baseUri: URI.file(folder).toString(), pattern }
        : join(folder, pattern).replaceAll(sep, '/'),
    }));
    // Watch every path, since a moved or deleted folder is reported only by its own name.
    return [{ globPattern: '**/*' }, ...outside];
  }

  function update(): void {
    const wanted = new Map(wantedWatchers().map((watcher) => [JSON.stringify(watcher), watcher]));
    for (const [key, registration] of registrations) {
      if (wanted.has(key)) continue;
      registrations.delete(key);
      void registration.then((registered) => registered.dispose());
    }
    for (const [key, watcher] of wanted) {
      if (registrations.has(key)) continue;
      registrations.set(
        key,
        connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: [watcher] }),
      );
    }
  }

  workspace.on('configured', update).on('opened', update);
  workspace.on('changed', (_session, { causes }) => {
    if (causes.has('disk') || causes.has('save') || causes.has('options')) update();
  });
  connection.onDidChangeWatchedFiles(({ changes }) => {
    // Report both paths of a symbolic link: its own, and that of its new target.
    workspace.changedOnDisk(
      changes.flatMap(({ uri }) => [...new Set([URI.parse(uri).fsPath, convert.toPath(uri)])]),
    );
  });
}
