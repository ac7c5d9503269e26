import {
  type CallHierarchyItem,
  DocumentHighlightKind,
  type DocumentSymbol,
  type SymbolInformation,
  SymbolKind,
} from 'vscode-languageserver';
import { type Callable, callableAt, calleesOf, callersOf } from '../ide/navigation/callHierarchy';
import { declarationsAt, definitionsAt, implementationsAt } from '../ide/navigation/definition';
import { foldsIn } from '../ide/navigation/folding';
import { type ItemKind, type OutlineItem, outlineOf } from '../ide/navigation/outline';
import { highlightsAt, referencesAt } from '../ide/navigation/references';
import { search } from '../ide/navigation/search';
import type { ProjectSession } from '../workspace/session';
import { atCursor } from './providers';
import type { Server } from './server';

export function serveNavigation(server: Server): void {
  serveLocations(server);
  serveCallHierarchy(server);
  serveSymbols(server);
}

function serveLocations(server: Server): void {
  const { providers, convert, connection } = server;
  server.declare({
    declarationProvider: true,
    implementationProvider: true,
    documentHighlightProvider: true,
  });
  providers.definition.push((cursor) =>
    definitionsAt(cursor.session.project, cursor).map(({ origin, target }) => convert.toLink(origin, target)),
  );
  providers.references.push(async (cursor, { context }, signal) =>
    (await referencesAt(cursor.session.project, cursor, signal))
      .filter(({ isDefinition }) => context.includeDeclaration || !isDefinition)
      .map(({ span }) => convert.toLocation(span)),
  );
  connection.onDeclaration(
    atCursor(server, (cursor) =>
      declarationsAt(cursor.session.project, cursor).map((span) => convert.toLocation(span)),
    ),
  );
  connection.onImplementation(
    atCursor(server, (cursor) =>
      implementationsAt(cursor.session.project, cursor).map((span) => convert.toLocation(span)),
    ),
  );
  connection.onDocumentHighlight(
    atCursor(server, (cursor) => {
      const highlights = highlightsAt(cursor.session.project, cursor).map(({ span, isDefinition }) => ({
        range: convert.toRange(span),
        kind: isDefinition ? DocumentHighlightKind.Write : DocumentHighlightKind.Read,
      }));
      // Null lets the editor mark the same word, as it does with no server.
      return highlights.length > 0 ? highlights : null;
    }),
  );
}

/** dbt's own macros belong to every project, so an item remembers which one it was found in. */
interface ItemData {
  id: string;
  projectUri: string;
}

function serveCallHierarchy(server: Server): void {
  const { convert } = server;
  const { callHierarchy } = server.connection.languages;
  const toItem = (
    { root }: ProjectSession,
    { id, name, kind, detail, span, nameSpan }: Callable,
  ): CallHierarchyItem => ({
    name,
    detail,
    kind: SYMBOL_KINDS[kind],
    uri: convert.toUri(span.file),
    range: convert.toRange(span),
    selectionRange: convert.toRange(nameSpan),
    data: { id, projectUri: convert.toUri(root) } satisfies ItemData,
  });
  server.declare({ callHierarchyProvider: true });
  callHierarchy.onPrepare(
    atCursor(server, (cursor) => {
      const callable = callableAt(cursor.session.project, cursor);
      return callable ? [toItem(cursor.session, callable)] : null;
    }),
  );
  callHierarchy.onIncomingCalls(
    server.handler(async ({ item }, signal) => {
      const { id, projectUri } = item.data as ItemData;
      const session = server.session(projectUri);
      return (await callersOf(session.project, id, signal)).map(({ other, spans }) => ({
        from: toItem(session, other),
        fromRanges: spans.map((span) => convert.toRange(span)),
      }));
    }),
  );
  callHierarchy.onOutgoingCalls(
    server.handler(({ item }) => {
      const { id, projectUri } = item.data as ItemData;
      const session = server.session(projectUri);
      return calleesOf(session.project, id).map(({ other, spans }) => ({
        to: toItem(session, other),
        fromRanges: spans.map((span) => convert.toRange(span)),
      }));
    }),
  );
}

function serveSymbols(server: Server): void {
  const { connection, convert, workspace } = server;
  const toSymbol = ({ name, kind, detail, span, nameSpan, children }: OutlineItem): DocumentSymbol => ({
    name,
    detail,
    kind: SYMBOL_KINDS[kind],
    range: convert.toRange(span),
    selectionRange: convert.toRange(nameSpan),
    children: children.map(toSymbol),
  });
  const flattened = (items: OutlineItem[], containerName?: string): SymbolInformation[] =>
    items.flatMap(({ name, kind, span, children }) => [
      { name, kind: SYMBOL_KINDS[kind], location: convert.toLocation(span), containerName },
      ...flattened(children, name),
    ]);
  server.declare({ documentSymbolProvider: true, workspaceSymbolProvider: true, foldingRangeProvider: true });
  connection.onDocumentSymbol(
    atCursor(server, ({ session, file }) => {
      const items = outlineOf(session.analysis, file);
      const { documentSymbol } = server.clientCapabilities.textDocument ?? {};
      return documentSymbol?.hierarchicalDocumentSymbolSupport ? items.map(toSymbol) : flattened(items);
    }),
  );
  connection.onWorkspaceSymbol(
    server.handler(({ query }) => {
      const found = workspace.sessions().flatMap(({ project }) => search(project, query));
      // Projects share dbt's own macros, and may share packages.
      const distinct = new Map(found.map((each) => [`${each.span.file} ${each.span.start}`, each]));
      return [...distinct.values()].map(({ name, kind, packageName, span }) => ({
        name,
        kind: SYMBOL_KINDS[kind],
        containerName: packageName,
        location: convert.toLocation(span),
      }));
    }),
  );
  connection.onFoldingRanges(atCursor(server, ({ session, file }) => foldsIn(session.project, file) ?? null));
}

const SYMBOL_KINDS: Record<ItemKind, SymbolKind> = {
  model: SymbolKind.Class,
  source: SymbolKind.Namespace,
  table: SymbolKind.Struct,
  column: SymbolKind.Field,
  macro: SymbolKind.Function,
  var: SymbolKind.Variable,
  doc: SymbolKind.String,
  cte: SymbolKind.Struct,
  config: SymbolKind.Object,
  file: SymbolKind.File,
};
