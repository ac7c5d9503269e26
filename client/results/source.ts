import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { ExecuteSubject } from '../../server/protocol/execute';
import { editorOf } from '../active';
import type { Context } from '../context';
import { fromRange } from '../convert';
import { afterChange, type Offsets, onlyOccurrence } from './selection';

/** What the user asked to run. Each run asks it anew, so that Run Again follows edits. */
export interface QuerySource {
  subject(): Promise<ExecuteSubject>;
  onDidChangeDocument?(event: vscode.TextDocumentChangeEvent): void;
}

export function fixedSource(subject: ExecuteSubject): QuerySource {
  return { subject: async () => subject };
}

/** The source for a command: the document that a menu passed, or else the active one. */
export async function sourceFor({ active }: Context, argument: unknown): Promise<QuerySource> {
  const file = await active.fileFor(argument);
  const editor = argument instanceof vscode.Uri ? editorOf(argument) : vscode.window.activeTextEditor;
  if (editor && editor.document.uri.toString() !== file?.uri.toString() && holdsQuery(editor)) {
    const root = await active.projectFor();
    if (root === undefined) throw new vscode.CancellationError();
    return isGenerated(editor.document) ? compiledSource(active, editor, root) : textSource(editor, root);
  }
  if (!file) throw new Error(vscode.l10n.t('Open a model of a dbt project first.'));
  const uri = file.uri.toString();
  const fileEditor = editorOf(file.uri);
  if (!fileEditor) return fixedSource({ uri });
  return new EditorSource(fileEditor, (_, range) => ({ uri, range: fromRange(range) }));
}

/** With nothing selected, a document such as the Compiled Preview stands for the model. */
function holdsQuery({ document, selection }: vscode.TextEditor): boolean {
  if (isGenerated(document))
    return /\.sql(\.j2|\.jinja2?)?$/.test(document.uri.path) && document.getText(selection).trim() !== '';
  return document.isUntitled || document.languageId.includes('sql');
}

function isGenerated({ uri }: vscode.TextDocument): boolean {
  return uri.scheme.startsWith('headwater-');
}

/** A document of no project, such as an untitled one. It may hold Jinja. */
function textSource(editor: vscode.TextEditor, root: string): QuerySource {
  return new EditorSource(editor, (document, range) => ({
    root,
    documentUri: document.uri.toString(),
    name: posix.basename(document.uri.path),
    text: document.getText(),
    range: fromRange(range),
  }));
}

/** SQL that is compiled already. In the Compiled Preview, its node's `sql_header` applies. */
function compiledSource(active: Context['active'], editor: vscode.TextEditor, root: string): QuerySource {
  const { uri } = editor.document;
  const shown = active.previewed?.documentUri === uri.toString() ? active.previewed : undefined;
  const label = `${shown?.node.name ?? posix.basename(uri.path, '.sql')} (selection)`;
  return new EditorSource(editor, (document, range) => {
    const sql = document.getText(range);
    if (!shown) return { root, label, sql };
    // A preview that is hidden does not follow edits.
    if (!editorOf(uri) || active.previewed?.node.id !== shown.node.id) throw selectionLostError();
    return { root: shown.sourceUri, nodeId: shown.node.id, target: active.previewed.target, label, sql };
  });
}

/** A selection or a cursor, which moves with the edits around it and takes in those inside it. */
class EditorSource implements QuerySource {
  private document: vscode.TextDocument;
  private version: number;
  /** Undefined once an edit that could not be followed has been made. */
  private offsets: Offsets | undefined;
  private selectedText: string;
  private readonly cursor: vscode.Position | undefined;

  constructor(
    { document, selection }: vscode.TextEditor,
    private readonly toSubject: (document: vscode.TextDocument, range: vscode.Range) => ExecuteSubject,
  ) {
    this.document = document;
    this.version = document.version;
    this.selectedText = document.getText(selection);
    this.cursor = this.selectedText.trim() === '' ? selection.start : undefined;
    this.offsets = {
      start: document.offsetAt(selection.start),
      end: document.offsetAt(this.cursor ?? selection.end),
    };
  }

  onDidChangeDocument({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (document !== this.document || contentChanges.length === 0) return;
    if (document.version !== this.version + 1) this.offsets = undefined;
    this.version = document.version;
    for (const change of contentChanges) this.offsets &&= afterChange(this.offsets, change);
    if (this.offsets) this.selectedText = document.getText().slice(this.offsets.start, this.offsets.end);
  }

  async subject(): Promise<ExecuteSubject> {
    if (this.document.isClosed && this.document.uri.scheme === 'file') {
      this.document = await vscode.workspace.openTextDocument(this.document.uri);
      this.offsets = undefined;
    }
    const { document, cursor } = this;
    if (document.version !== this.version) this.offsets = undefined;
    this.version = document.version;
    if (cursor) {
      const position = this.offsets ? document.positionAt(this.offsets.start) : cursor;
      return this.toSubject(document, new vscode.Range(position, position));
    }
    this.offsets ??= onlyOccurrence(document.getText(), this.selectedText);
    if (!this.offsets || this.selectedText.trim() === '') throw selectionLostError();
    const { start, end } = this.offsets;
    return this.toSubject(document, new vscode.Range(document.positionAt(start), document.positionAt(end)));
  }
}

function selectionLostError(): Error {
  return new Error(vscode.l10n.t('The SQL that was selected is no longer there. Select it again.'));
}
