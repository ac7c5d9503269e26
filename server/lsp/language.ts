import {
  type Command,
  type CompletionItem,
  CompletionItemKind,
  CompletionItemTag,
  CompletionRequest,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  InsertTextFormat,
  type SignatureHelp,
  TextDocumentSyncKind,
} from 'vscode-languageserver';
import { type Choice, completionsAt } from '../ide/completion';
import { columnNamesAt } from '../ide/completion/columnNames';
import { hoverAt } from '../ide/hover';
import { type Locate, Writer } from '../ide/hover/writer';
import { parameterLabel, signatureOf } from '../ide/semantics/entity';
import { type Signature, signatureAt } from '../ide/signatureHelp';
import { type FunctionCall, functionCallAt, functionsAt, overloadLabel } from '../ide/sqlFunctions';
import type { Project } from '../project';
import { serveFixAll } from './fixAll';
import { serveNavigation } from './navigation';
import { atCursor } from './providers';
import type { Server } from './server';
import { serveSqlfluff } from './sqlfluff';

export function register(server: Server): void {
  const { connection, convert, providers } = server;
  const locate: Locate = (span) => ({
    uri: convert.toUri(span.file),
    line: convert.toRange(span).start.line,
  });
  providers.hover.push((cursor) => {
    const hover = hoverAt(cursor.session.analysis, cursor, locate);
    return (
      hover && [{ contents: { kind: 'markdown', value: hover.markdown }, range: convert.toRange(hover.span) }]
    );
  });
  server.declare({
    signatureHelpProvider: { triggerCharacters: ['(', ','], retriggerCharacters: ['=', ')'] },
  });
  connection.onSignatureHelp(
    atCursor(server, (cursor) => {
      const { project, analysis } = cursor.session;
      const signature = signatureAt(project, cursor);
      if (signature) return toSignatureHelp(project, signature);
      const call = functionCallAt(analysis, cursor);
      return call ? toOverloadsHelp(call) : null;
    }),
  );
  serveCompletion(server, locate);
  serveFixtureFiles(server);
  serveFixAll(server);
  serveSqlfluff(server);
  serveNavigation(server);
}

function serveCompletion(server: Server, locate: Locate): void {
  const { connection, convert, providers } = server;
  // An editor asks for documentation only while it shows the latest list.
  let latest: { project: Project; choices: Choice[] } | undefined;
  server.declare({ completionProvider: { triggerCharacters: ['.', "'", '"'], resolveProvider: true } });
  providers.completion.push(async (cursor, _params, signal) => {
    const { project, analysis } = cursor.session;
    const lists = [
      completionsAt(project, cursor),
      functionsAt(analysis, cursor),
      await columnNamesAt(analysis, cursor, signal),
    ];
    const offered = lists.flatMap((list) => {
      const range = list && convert.toRange(list.span);
      return range ? list.choices.map((choice) => ({ choice, range })) : [];
    });
    latest = { project, choices: offered.map(({ choice }) => choice) };
    const hasSnippets = server.clientCapabilities.textDocument?.completion?.completionItem?.snippetSupport;
    return offered.map(({ choice, range }, index): CompletionItem => {
      const { label, suffix, note, rank = 0 } = choice;
      const snippet = hasSnippets ? choice.snippet : undefined;
      const opens = snippet || !choice.snippet ? choice.opens : undefined;
      return {
        label,
        kind: ITEM_KINDS[choice.kind],
        labelDetails: { detail: suffix, description: note },
        textEdit: { range, newText: snippet ?? choice.text ?? label },
        insertTextFormat: snippet ? InsertTextFormat.Snippet : undefined,
        sortText: `${rank + RANK_BIAS} ${label}`,
        tags: choice.isDisabled ? [CompletionItemTag.Deprecated] : undefined,
        command: opens && FOLLOW_UPS[opens],
        data: index,
      };
    });
  });
  connection.onCompletionResolve(
    server.handler((item: CompletionItem): CompletionItem => {
      const choice = typeof item.data === 'number' ? latest?.choices[item.data] : undefined;
      const value =
        latest && choice?.label === item.label && choice.describe?.(new Writer(latest.project, locate));
      return value ? { ...item, documentation: { kind: 'markdown', value } } : item;
    }),
  );
}

/** An editor sends us no CSV unless it is asked to, and only the header of a fixture has completions. */
function serveFixtureFiles(server: Server): void {
  server.workspace.once('opened', () => {
    const { synchronization, completion } = server.clientCapabilities.textDocument ?? {};
    if (!synchronization?.dynamicRegistration || !completion?.dynamicRegistration) return;
    const documentSelector = [{ scheme: 'file', pattern: '**/fixtures/**/*.csv' }];
    const { client } = server.connection;
    const syncKind = TextDocumentSyncKind.Incremental;
    void client.register(DidChangeTextDocumentNotification.type, { documentSelector, syncKind });
    void client.register(DidCloseTextDocumentNotification.type, { documentSelector });
    void client.register(DidOpenTextDocumentNotification.type, { documentSelector });
    void client.register(CompletionRequest.type, { documentSelector, triggerCharacters: [','] });
  });
}

function toSignatureHelp(project: Project, { entity, active }: Signature): SignatureHelp {
  let end = entity.name.length - 1;
  const parameters = (entity.parameters ?? []).map((parameter) => {
    const start = end + ', '.length;
    end = start + project.redact(parameterLabel(parameter)).length;
    return {
      label: [start, end] as [number, number],
      documentation: parameter.summary && project.redact(parameter.summary),
    };
  });
  const documentation = entity.summary && project.redact(entity.summary);
  const signatures = [{ label: project.redact(signatureOf(entity)), documentation, parameters }];
  // An index past the last parameter marks none.
  return { signatures, activeSignature: 0, activeParameter: active ?? parameters.length };
}

function toOverloadsHelp({ overloads, index }: FunctionCall): SignatureHelp {
  const signatures = overloads.map((overload) => {
    let end = overload.name.length - 1;
    const parameters = (overload.parameters ?? []).map((parameter) => {
      const start = end + ', '.length;
      end = start + parameter.length;
      return { label: [start, end] as [number, number] };
    });
    const activeParameter = overload.isVariadic ? Math.min(index, parameters.length - 1) : index;
    return {
      label: overloadLabel(overload),
      documentation: overload.description,
      parameters,
      activeParameter,
    };
  });
  const fitting = signatures.findIndex(
    ({ parameters, activeParameter }) => activeParameter < parameters.length,
  );
  return { signatures, activeSignature: Math.max(0, fitting), activeParameter: index };
}

/** Gives every rank the same number of digits, so that they sort as text. */
const RANK_BIAS = 2000;

const FOLLOW_UPS: Record<NonNullable<Choice['opens']>, Command> = {
  suggestions: { title: '', command: 'editor.action.triggerSuggest' },
  signature: { title: '', command: 'editor.action.triggerParameterHints' },
};

const ITEM_KINDS: Record<Choice['kind'], CompletionItemKind> = {
  model: CompletionItemKind.Class,
  source: CompletionItemKind.Module,
  table: CompletionItemKind.Struct,
  package: CompletionItemKind.Module,
  macro: CompletionItemKind.Function,
  function: CompletionItemKind.Function,
  filter: CompletionItemKind.Function,
  test: CompletionItemKind.Function,
  method: CompletionItemKind.Method,
  property: CompletionItemKind.Property,
  variable: CompletionItemKind.Constant,
  local: CompletionItemKind.Variable,
  var: CompletionItemKind.Variable,
  doc: CompletionItemKind.Text,
  column: CompletionItemKind.Field,
  key: CompletionItemKind.Property,
  value: CompletionItemKind.EnumMember,
  keyword: CompletionItemKind.Keyword,
};
