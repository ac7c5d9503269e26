import * as vscode from 'vscode';
import type {
  CompareDataSubject,
  ComparePageState,
  FromComparePage,
  ToComparePage,
} from '../../server/protocol/compareData';
import type { Context } from '../context';
import { VirtualDocuments } from '../documents';
import { copyTable, copyText } from '../results/export';
import { Page } from '../webview';
import { chooseBase, chooseKey } from './choices';

/** The one Compare Data panel. It queries the warehouse only when asked, and never follows an edit. */
export class ComparePanel {
  private opened: { panel: vscode.WebviewPanel; page: Page<ToComparePage, FromComparePage> } | undefined;
  private subject: CompareDataSubject | undefined;
  /** The key that the user chose for the subject's model. */
  private key: string[] | undefined;
  private shown: ToComparePage | undefined;
  private running: { runId: number; cancellation: vscode.CancellationTokenSource } | undefined;
  private lastRunId = 0;
  private readonly documents: VirtualDocuments;

  constructor(private readonly context: Context) {
    const { server, extension } = context;
    this.documents = new VirtualDocuments('headwater-compare', extension.subscriptions);
    extension.subscriptions.push(
      server.onNotification('headwater/compareDataProgress', ({ runId, progress }) => {
        const { state } = this.shown ?? {};
        if (runId === this.running?.runId && state?.status === 'running')
          this.setState({ ...state, progress });
      }),
      server.onNotification('headwater/projectChanged', ({ causes }) => {
        const mayChangeRows = causes.some((cause) => ['edit', 'disk', 'built', 'building'].includes(cause));
        if (this.shown && !this.shown.isOutdated && mayChangeRows) this.setState(this.shown.state, true);
      }),
    );
  }

  async show(subject: CompareDataSubject): Promise<void> {
    if (subject.root !== this.subject?.root || subject.nodeId !== this.subject.nodeId) this.key = undefined;
    this.subject = subject;
    if (this.opened) this.opened.panel.reveal(undefined, true);
    else this.open();
    await this.run();
  }

  private open(): void {
    const panel = vscode.window.createWebviewPanel(
      'headwater.compare',
      vscode.l10n.t('Compare Data'),
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { retainContextWhenHidden: true },
    );
    const page = new Page<ToComparePage, FromComparePage>(this.context.extension, panel, {
      bundle: 'compare',
      onMessage: (message) => this.receive(message, panel),
      replay: () => (this.shown ? [this.shown] : []),
    });
    panel.onDidDispose(() => {
      this.running?.cancellation.cancel();
      this.opened = this.shown = this.running = undefined;
    });
    this.opened = { panel, page };
  }

  private async run(isConfirmed = false): Promise<void> {
    const { subject, key } = this;
    if (!subject || !this.opened) return;
    this.running?.cancellation.cancel();
    const running = (this.running = {
      runId: ++this.lastRunId,
      cancellation: new vscode.CancellationTokenSource(),
    });
    const name = subject.nodeId.split('.').slice(2).join('.');
    this.setState({ status: 'running', name }, false);
    const state = await this.context.server
      .request(
        'headwater/compareData',
        { ...subject, runId: running.runId, key, isConfirmed },
        running.cancellation.token,
      )
      .catch((error: Error): ComparePageState =>
        error instanceof vscode.CancellationError
          ? { status: 'cancelled', name }
          : { status: 'failed', name, message: error.message },
      );
    if (this.running !== running) return;
    this.running = undefined;
    this.setState(state);
  }

  private async receive(message: FromComparePage, panel: vscode.WebviewPanel): Promise<void> {
    const { subject, shown } = this;
    const plan = shown && 'plan' in shown.state ? shown.state.plan : undefined;
    switch (message.kind) {
      case 'confirm':
        if (plan?.key.length === 0) this.key = [];
        // After an edit the query may cost more than the user has seen.
        return this.run(!shown?.isOutdated);
      case 'again':
        return this.run();
      case 'cancel':
        return this.running?.cancellation.cancel();
      case 'chooseKey': {
        const key = plan && (await chooseKey(plan));
        if (!key || this.subject !== subject) return;
        this.key = key;
        return this.run();
      }
      case 'chooseBase': {
        const chosen = subject && (await chooseBase(this.context.server, subject));
        return chosen && this.show(chosen);
      }
      case 'openSql': {
        if (!plan) return;
        const uri = this.documents.uri(`${plan.name}.compare.sql`);
        this.documents.set(uri, plan.sql);
        return void (await vscode.window.showTextDocument(uri, { viewColumn: panel.viewColumn }));
      }
      case 'copyText':
        return copyText(message.text);
      case 'copyTable':
        return copyTable(message.table, message.format, message.header);
    }
  }

  private setState(state: ComparePageState, isOutdated = this.shown?.isOutdated ?? false): void {
    this.shown = { state, isOutdated };
    this.opened?.page.post(this.shown);
  }
}
