import * as l10n from '@vscode/l10n';
import {
  type CodeAction,
  CodeActionKind,
  DocumentFormattingRequest,
  MessageType,
  ShowMessageNotification,
  type TextEdit,
} from 'vscode-languageserver';
import { extensionOf } from '../base/files';
import type { TextChange } from '../base/textChange';
import type * as Authoring from '../ide/authoring';
import { formatFile, NoFormatter } from '../runs/format';
import { possibleReplacements } from '../checks/rules/hardCoded';
import type { ProjectSession } from '../workspace/session';
import { nodeAt } from '../ide/sidebar';
import { displayName, isReferable, type Node } from '../project';
import { type AuthoringEdit, GENERATE_STAGING_COMMAND, type NodeChoice } from '../protocol/authoring';
import type { NodeReference } from '../protocol/sidebar';
import { asText } from '../protocol/text';
import { sessionAt } from './build';
import { lineIndex, rangeIn } from './convert';
import type { Cursor, Server } from './server';
import { lookUp } from './sidebar';

/** Loaded on first use, since nothing else needs the authoring code. */
const load = (): Promise<typeof Authoring> => import('../ide/authoring');

export function register(server: Server): void {
  serveEdits(server);
  serveFormatting(server);
  server.providers.codeAction.push((cursor, _, signal) => actionsAt(server, cursor, signal));
}

function serveEdits(server: Server): void {
  async function subject(reference: NodeReference): Promise<[typeof Authoring, ProjectSession, Node]> {
    const authoring = await load();
    const { session, node } = lookUp(server, reference);
    if (!node) throw new Error(l10n.t('{0} is no longer in the project.', reference.nodeId));
    return [authoring, session, node];
  }

  async function choices(
    root: string,
    fits: (node: Node) => boolean,
    signal: AbortSignal,
  ): Promise<NodeChoice[]> {
    const { project } = sessionAt(server, root);
    await project.index({ signal });
    return project
      .nodes()
      .filter(fits)
      .map((node) => ({ nodeId: node.id, name: displayName(node), detail: node.originalFilePath }))
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  server.onRequest('headwater/authoringEdit', async (params, signal) => {
    const [{ editFor, textAfter }, session, node] = await subject(params);
    if (params.action.kind.startsWith('generate')) session.consent.give();
    const edit = await editFor(session.analysis, node, params.action, signal);
    return edit ? toClientEdit(server, edit, textAfter(session.project, edit)) : null;
  });
  server.onRequest('headwater/description', async (params) => {
    const [{ descriptionToEdit }, { project }, node] = await subject(params);
    const found = descriptionToEdit(project, node, params.column);
    return 'span' in found ? { location: server.convert.toLocation(found.span) } : found;
  });
  server.onRequest('headwater/inheritableDescriptions', async (params, signal) => {
    const [{ inheritances }, session, node] = await subject(params);
    return (await inheritances(session.analysis, node, signal)).map(({ written, ...shown }) => shown);
  });
  server.onRequest('headwater/testChoices', async (params) => {
    const [{ testChoices }, { project }, node] = await subject(params);
    return testChoices(project, node, params.column);
  });
  server.onRequest('headwater/stagingPath', async (params, signal) => {
    await sessionAt(server, params.root).project.index({ signal });
    const [{ stagingPath }, { project }, node] = await subject(params);
    return stagingPath(project, node);
  });
  server.onRequest('headwater/referableNodes', ({ root }, signal) =>
    choices(root, (node) => isReferable(node) || node.resourceType === 'source', signal),
  );
  server.onRequest('headwater/sourceTables', ({ root }, signal) =>
    choices(root, (node) => node.resourceType === 'source', signal),
  );
}

function serveFormatting(server: Server): void {
  const { connection } = server;
  server.onCapabilities.push(() => {
    // Declared for every document, it would compete with the user's YAML formatter.
    if (!server.clientCapabilities.textDocument?.formatting?.dynamicRegistration) {
      return server.declare({ documentFormattingProvider: true });
    }
    const documentSelector = ['sql', 'jinja-sql'].map((language) => ({ scheme: 'file', language }));
    server.workspace.once('opened', () => {
      void connection.client.register(DocumentFormattingRequest.type, { documentSelector });
    });
  });
  connection.onDocumentFormatting(
    server.handler(async (params, signal) => {
      const cursor = server.cursor(params);
      if (!cursor || extensionOf(cursor.file) !== '.sql') return null;
      try {
        return toTextEdits(server, cursor.file, await formatFile(cursor.session, cursor.file, signal));
      } catch (error) {
        if (!signal.aborted) explain(error as Error);
        return null;
      }
    }),
  );

  const shown = new Set<string>();
  /** Shows the error as a message, since an editor would report a failed request without its reason. */
  function explain(error: Error): void {
    // Format on save would otherwise repeat this at each save.
    if (shown.has(error.message)) return server.log(error.message);
    if (error instanceof NoFormatter) shown.add(error.message);
    const message = asText(server.workspace.redact(error.message));
    void connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Warning, message });
  }
}

async function actionsAt(
  server: Server,
  { session, file, offset }: Cursor,
  signal: AbortSignal,
): Promise<CodeAction[]> {
  if (/\.ya?ml$/i.test(file)) {
    const node = nodeAt(session.project, file, offset);
    if (node?.resourceType !== 'source') return [];
    const title = l10n.t('Generate a staging model from {0}', displayName(node));
    const table: NodeReference = { root: session.root, nodeId: node.id };
    return [
      {
        title,
        kind: CodeActionKind.Refactor,
        command: { title, command: GENERATE_STAGING_COMMAND, arguments: [table] },
      },
    ];
  }
  return (await possibleReplacements(session.analysis, file, offset, signal)).map(
    ({ title, edits = [] }) => ({
      title,
      kind: CodeActionKind.QuickFix,
      edit: { changes: { [server.convert.toUri(file)]: toTextEdits(server, file, edits) } },
    }),
  );
}

export function toClientEdit(server: Server, edit: Authoring.FileEdit, after: string): AuthoringEdit {
  const { file, isNew, changes, sharedAnchors, incompleteReason } = edit;
  const [{ start, text } = { start: 0, text: '' }] = changes;
  const changed = { start: start + text.length - text.trimStart().length, end: start + text.length };
  return {
    uri: server.convert.toUri(file),
    contents: isNew ? after : undefined,
    edits: isNew ? [] : toTextEdits(server, file, changes),
    changed: rangeIn(lineIndex(after), changed),
    sharedAnchors,
    doubt: incompleteReason,
  };
}

function toTextEdits({ convert }: Server, file: string, changes: readonly TextChange[]): TextEdit[] {
  return changes.map(({ start, end, text }) => ({
    range: convert.toRange({ file, start, end }),
    newText: text,
  }));
}
