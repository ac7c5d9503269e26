import type {
  CancellationToken,
  CodeAction,
  CodeActionParams,
  CodeLens,
  CodeLensParams,
  CompletionItem,
  CompletionParams,
  DefinitionParams,
  Hover,
  HoverParams,
  LocationLink,
  Location,
  MarkupContent,
  ReferenceParams,
} from 'vscode-languageserver';
import type { Cursor, DocumentParams, Server } from './server';

export type Provider<Params, Item> = (
  cursor: Cursor,
  params: Params,
  signal: AbortSignal,
) => readonly Item[] | undefined | Promise<readonly Item[] | undefined>;

export interface MarkdownHover extends Hover {
  contents: MarkupContent;
}

/** The requests that several features answer. Push a provider; the answers are joined in order. */
export class Providers {
  readonly hover: Provider<HoverParams, MarkdownHover>[] = [];
  readonly completion: Provider<CompletionParams, CompletionItem>[] = [];
  readonly definition: Provider<DefinitionParams, LocationLink>[] = [];
  readonly references: Provider<ReferenceParams, Location>[] = [];
  readonly codeLens: Provider<CodeLensParams, CodeLens>[] = [];
  readonly codeAction: Provider<CodeActionParams, CodeAction>[] = [];
}

/** Call once every feature has added its providers. */
export function serveProviders(server: Server): void {
  const { connection, providers } = server;
  server.declare({
    hoverProvider: providers.hover.length > 0,
    definitionProvider: providers.definition.length > 0,
    referencesProvider: providers.references.length > 0,
    codeActionProvider: providers.codeAction.length > 0,
    ...(providers.completion.length > 0 && { completionProvider: {} }),
    ...(providers.codeLens.length > 0 && { codeLensProvider: {} }),
  });
  connection.onCompletion(server.handler(askAll(server, providers.completion)));
  connection.onReferences(server.handler(askAll(server, providers.references)));
  connection.onCodeLens(server.handler(askAll(server, providers.codeLens)));
  connection.onCodeAction(server.handler(askAll(server, providers.codeAction)));
  connection.onDefinition(
    server.handler(async (params, signal) => {
      const links = await askAll(server, providers.definition)(params, signal);
      if (server.clientCapabilities.textDocument?.definition?.linkSupport) return links;
      return links.map((link) => ({ uri: link.targetUri, range: link.targetSelectionRange }));
    }),
  );
  connection.onHover(
    server.handler(async (params, signal): Promise<Hover | null> => {
      const hovers = await askAll(server, providers.hover)(params, signal);
      if (hovers.length === 0) return null;
      const value = server.workspace.redact(hovers.map((hover) => hover.contents.value).join('\n\n---\n\n'));
      return { contents: { kind: 'markdown', value }, range: hovers[0]?.range };
    }),
  );
}

/** Handles a request that one feature answers alone. A file outside every project gets null. */
export function atCursor<Result>(
  server: Server,
  answer: (cursor: Cursor) => Result,
): (params: DocumentParams, token: CancellationToken) => Promise<Result | null> {
  return server.handler((params: DocumentParams) => {
    const cursor = server.cursor(params);
    return cursor ? answer(cursor) : null;
  });
}

function askAll<Params extends DocumentParams, Item>(
  server: Server,
  providers: readonly Provider<Params, Item>[],
): (params: Params, signal: AbortSignal) => Promise<Item[]> {
  return async (params, signal) => {
    const cursor = server.cursor(params);
    if (!cursor) return [];
    // One provider's error must not discard the answers of the others.
    const answers = await Promise.allSettled(providers.map(async (ask) => ask(cursor, params, signal)));
    return answers.flatMap((answer) => {
      if (answer.status === 'fulfilled') return answer.value ?? [];
      if (!signal.aborted) server.logError(answer.reason);
      return [];
    });
  };
}
