import * as vscode from 'vscode';
import type { Context } from '../context';
import { VirtualDocuments } from '../documents';
import { chosenRef } from './base';

export interface DiffSubject {
  root: string;
  nodeId: string;
  name: string;
}

/** The diffs of compiled SQL. Those that are open follow the edits. */
export class SqlDiffs {
  private readonly documents: VirtualDocuments;
  /** By the path of the head's document. */
  private readonly subjects = new Map<string, DiffSubject>();
  private request: vscode.CancellationTokenSource | undefined;

  constructor(private readonly context: Context) {
    const { extension, server } = context;
    this.documents = new VirtualDocuments('headwater-changes', extension.subscriptions);
    extension.subscriptions.push(
      server.onNotification('headwater/projectChanged', ({ causes }) =>
        this.refresh(causes.every((cause) => cause === 'edit')),
      ),
      vscode.workspace.onDidCloseTextDocument(
        ({ uri }) => uri.scheme === this.documents.scheme && this.subjects.delete(uri.path),
      ),
    );
  }

  async show(subject: DiffSubject): Promise<void> {
    const [base, head] = this.urisOf(subject);
    await this.load(subject, true);
    this.subjects.set(head.path, subject);
    const title = vscode.l10n.t('{0}: compiled SQL, before ↔ after', subject.name);
    await vscode.commands.executeCommand('vscode.diff', base, head, title);
  }

  refresh(isTyping = false): void {
    this.request?.cancel();
    const { token } = (this.request = new vscode.CancellationTokenSource());
    for (const subject of this.subjects.values())
      this.load(subject, isTyping, token).catch(
        (error: Error) => token.isCancellationRequested || this.replace(subject, error.message),
      );
  }

  private async load(
    subject: DiffSubject,
    isTyping: boolean,
    token?: vscode.CancellationToken,
  ): Promise<void> {
    const { root, nodeId } = subject;
    const sql = await this.context.server.request(
      'headwater/changedSql',
      { root, nodeId, isTyping, ref: chosenRef(root) },
      token,
    );
    if (token?.isCancellationRequested) return;
    if (!sql) return this.replace(subject, vscode.l10n.t('{0} no longer differs.', subject.name));
    const [base, head] = this.urisOf(subject);
    this.documents.set(base, sql.base);
    this.documents.set(head, sql.head);
  }

  private replace(subject: DiffSubject, message: string): void {
    for (const uri of this.urisOf(subject)) this.documents.set(uri, message.replace(/^/gm, '-- '));
  }

  private urisOf({ nodeId, name }: DiffSubject): [base: vscode.Uri, head: vscode.Uri] {
    const uri = (side: string): vscode.Uri => this.documents.uri(`${nodeId}/${side}/${name}.sql`);
    return [uri('before'), uri('after')];
  }
}
