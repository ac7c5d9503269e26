import { basename, dirname, join } from 'node:path';
import * as l10n from '@vscode/l10n';
import { type FileRename, type TextDocumentPositionParams, type WorkspaceEdit } from 'vscode-languageserver';
import { URI } from 'vscode-uri';
import { followMove, type Leftover, RenameRefusal, type Renaming, subjectAtCursor } from '../ide/rename';
import { groupBy } from '../project';
import type { Server } from './server';

export function register(server: Server): void {
  const { connection, convert } = server;
  /** The moves in our last rename, which the editor reports just like the user's own. */
  let ownMoves = new Map<string, string>();

  function subjectOf(
    params: TextDocumentPositionParams,
    signal: AbortSignal,
  ): ReturnType<typeof subjectAtCursor> {
    const { file, start } = convert.toSpan(params.textDocument.uri, {
      start: params.position,
      end: params.position,
    });
    return subjectAtCursor(server.session(params.textDocument.uri).analysis, { file, offset: start }, signal);
  }

  function answer(renamings: readonly Renaming[]): WorkspaceEdit {
    const edit = toWorkspaceEdit(server, renamings);
    ownMoves = new Map(renamings.flatMap(({ moves }) => moves.map(({ from, to }) => [from, to])));
    const leftovers = renamings.flatMap((renaming) => renaming.leftovers);
    report(server, leftovers).catch((error: unknown) => server.logError(error));
    const models = renamings.flatMap(({ fullRefresh = [] }) => fullRefresh).join(', ');
    if (models)
      void connection.window.showWarningMessage(
        l10n.t('These tables keep the old column until you build them with a full refresh: {0}.', models),
      );
    return edit;
  }

  async function follow({ oldUri, newUri }: FileRename, signal: AbortSignal): Promise<Renaming | undefined> {
    const from = convert.toPath(oldUri);
    // Resolve only the folder: on a case-insensitive disk, the file's real path may be the old name.
    const { fsPath } = URI.parse(newUri);
    const to = join(server.workspace.files.real(dirname(fsPath)), basename(fsPath));
    const session = server.workspace.sessionFor(from);
    if (!session || (ownMoves.get(from) === to && ownMoves.delete(from))) return undefined;
    try {
      return await followMove(session.project, { from, to }, signal);
    } catch (error) {
      if (!(error instanceof RenameRefusal)) throw error;
      const message = l10n.t('The refs to {0} were not updated. {1}', basename(from), error.message);
      void connection.window.showWarningMessage(server.workspace.redact(message));
      return undefined;
    }
  }

  const filters = [
    { scheme: 'file', pattern: { glob: '**/*.{sql,py,csv,j2,jinja,jinja2}', matches: 'file' as const } },
  ];
  server.declare({ workspace: { fileOperations: { willRename: { filters }, didRename: { filters } } } });
  server.onCapabilities.push(() => {
    const canPrepare = server.clientCapabilities.textDocument?.rename?.prepareSupport;
    server.declare({ renameProvider: canPrepare ? { prepareProvider: true } : true });
  });
  connection.onPrepareRename(
    server.handler(async (params, signal) => {
      const { span, name } = await subjectOf(params, signal);
      return { range: convert.toRange(span), placeholder: name };
    }),
  );
  connection.onRenameRequest(
    server.handler(async (params, signal) =>
      answer([await (await subjectOf(params, signal)).rename(params.newName.trim(), signal)]),
    ),
  );
  // Do not wait for the file watcher, or every new ref would be marked as unknown until it reports.
  connection.workspace.onDidRenameFiles(({ files }) =>
    server.workspace.changedOnDisk(
      files.flatMap(({ oldUri, newUri }) => [oldUri, newUri].map((uri) => convert.toPath(uri))),
    ),
  );
  connection.workspace.onWillRenameFiles(
    server.handler(async ({ files }, signal) => {
      const renamings: Renaming[] = [];
      for (const file of files) renamings.push(...[(await follow(file, signal)) ?? []].flat());
      return renamings.length > 0 ? answer(renamings) : null;
    }),
  );
}

function toWorkspaceEdit(
  { convert, clientCapabilities }: Server,
  renamings: readonly Renaming[],
): WorkspaceEdit {
  const byFile = groupBy(
    renamings.flatMap(({ edits }) => edits),
    ({ file }) => file,
  );
  const changes = [...byFile].map(([file, edits]) => ({
    textDocument: { uri: convert.toUri(file), version: null },
    edits: edits.map((edit) => ({ range: convert.toRange(edit), newText: edit.text })),
  }));
  const moves = renamings.flatMap((renaming) => renaming.moves);
  if (moves.length === 0)
    return {
      changes: Object.fromEntries(changes.map(({ textDocument, edits }) => [textDocument.uri, edits])),
    };
  if (!clientCapabilities.workspace?.workspaceEdit?.resourceOperations?.includes('rename'))
    throw new RenameRefusal(l10n.t('This editor cannot rename files for a language server.'));
  const renames = moves.map(({ from, to }) => {
    const old = URI.parse(convert.toUri(from));
    const newUri = URI.file(join(dirname(old.fsPath), basename(to))).toString();
    return { kind: 'rename' as const, oldUri: old.toString(), newUri };
  });
  return { documentChanges: [...changes, ...renames] };
}

/** A notification has room for about this many buttons. */
const SHOWN = 3;

/** Each of the first few places gets a button that opens it. The log has them all. */
async function report(server: Server, leftovers: readonly Leftover[]): Promise<void> {
  const [first] = leftovers;
  if (!first) return;
  for (const { file, line, message } of leftovers) server.log(`${file}:${line} ${message}`);
  const actions = leftovers.slice(0, SHOWN).map(({ file, line }) => ({ title: `${basename(file)}:${line}` }));
  const message =
    leftovers.length === 1
      ? l10n.t('Rename left one place for you to check. {0}', first.message)
      : l10n.t('Rename left {0} places for you to check. The Headwater output lists them.', leftovers.length);
  const chosen = await server.connection.window.showWarningMessage(message, ...actions);
  const place = leftovers[actions.findIndex(({ title }) => title === chosen?.title)];
  if (!place || !server.clientCapabilities.window?.showDocument?.support) return;
  const start = { line: place.line - 1, character: 0 };
  const uri = server.convert.toUri(place.file);
  await server.connection.window.showDocument({ uri, selection: { start, end: start }, takeFocus: true });
}
