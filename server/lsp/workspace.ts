import * as l10n from '@vscode/l10n';
import {
  DidChangeConfigurationNotification,
  type InitializeParams,
  TextDocuments,
  TextDocumentSyncKind,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { readSettings } from '../workspace/settings';
import type { Folder } from '../workspace/workspace';
import type { HostState, InitializationOptions } from '../protocol/workspace';
import { summarize } from './convert';
import type { Server } from './server';

/** Keeps the `Workspace` in step with the editor: its folders, settings, trust and open buffers. */
export function serveWorkspace(server: Server): void {
  const { connection, workspace, convert } = server;
  let folderUris: string[] = [];
  let host: HostState = { trusted: true };

  async function readFolder(uri: string): Promise<Folder> {
    const path = convert.toPath(uri);
    const section: unknown = server.clientCapabilities.workspace?.configuration
      ? await connection.workspace.getConfiguration({ scopeUri: uri, section: 'headwater' })
      : undefined;
    return { path, settings: { ...readSettings(section, path), pythonPath: host.interpreters?.[uri] } };
  }

  function configure(): void {
    server.started = server.started
      .then(async () => {
        convert.setFolders(folderUris);
        await workspace.configure(await Promise.all(folderUris.map(readFolder)), host.trusted);
      })
      .catch((error: unknown) => server.logError(error));
  }

  connection.onInitialize((params) => {
    const options: InitializationOptions = params.initializationOptions ?? {};
    server.clientCapabilities = params.capabilities;
    if (options.translations) l10n.config({ contents: options.translations });
    for (const listener of server.onCapabilities) listener();
    folderUris = initialFolders(params);
    host = { trusted: options.trusted ?? true, interpreters: options.interpreters };
    if (options.storageDir) workspace.storageDir = options.storageDir;
    for (const [uri, target] of Object.entries(options.targets ?? {})) {
      workspace.initialTargets.set(convert.toPath(uri), target);
    }
    return { capabilities: server.capabilities, serverInfo: { name: 'Headwater' } };
  });

  connection.onInitialized(() => {
    const capabilities = server.clientCapabilities.workspace;
    if (capabilities?.didChangeConfiguration?.dynamicRegistration) {
      void connection.client.register(DidChangeConfigurationNotification.type, { section: 'headwater' });
    }
    if (capabilities?.workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const kept = folderUris.filter((uri) => !removed.some((folder) => folder.uri === uri));
        folderUris = [...kept, ...added.map((folder) => folder.uri)];
        configure();
      });
    }
    configure();
  });

  connection.onDidChangeConfiguration(configure);
  connection.onShutdown(() => workspace.close());
  server.onNotification('headwater/hostChanged', (state) => {
    host = state;
    configure();
  });
  server.declare({ workspace: { workspaceFolders: { supported: true, changeNotifications: true } } });
  syncDocuments(server);
  announceChanges(server);
}

function initialFolders({ workspaceFolders, rootUri }: InitializeParams): string[] {
  return workspaceFolders?.map((folder) => folder.uri) ?? (rootUri ? [rootUri] : []);
}

function syncDocuments(server: Server): void {
  const { workspace, convert } = server;
  const documents = new TextDocuments(TextDocument);
  documents.onDidOpen(({ document }) => convert.setOpen(document.uri, true));
  documents.onDidChangeContent(({ document }) => {
    workspace.setBuffer(convert.toPath(document.uri), document.getText());
  });
  documents.onDidSave(({ document }) => workspace.saved(convert.toPath(document.uri)));
  documents.onDidClose(({ document }) => {
    workspace.setBuffer(convert.toPath(document.uri), undefined);
    convert.setOpen(document.uri, false);
  });
  documents.listen(server.connection);
  server.declare({
    textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  });
}

function announceChanges(server: Server): void {
  const { workspace, convert } = server;
  function announceProjects(): void {
    const projectUris = workspace.sessions().map((session) => convert.toUri(session.root));
    server.notify('headwater/projectsChanged', { projectUris });
  }
  workspace.on('opened', announceProjects).on('closed', announceProjects);
  workspace.on('changed', (session, { causes, files }) => {
    server.notify('headwater/projectChanged', {
      projectUri: convert.toUri(session.root),
      causes: [...causes],
      fileUris: [...files].map((file) => convert.toUri(file)),
    });
  });
  server.onRequest('headwater/describeFile', ({ uri }) => {
    const cursor = server.cursor({ textDocument: { uri } });
    if (!cursor) return null;
    const nodes = cursor.session.project.nodesInFile(cursor.file);
    return {
      projectUri: convert.toUri(cursor.session.root),
      root: cursor.session.root,
      nodes: nodes.map(summarize),
    };
  });
}
