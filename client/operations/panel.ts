import * as vscode from 'vscode';
import type { DryRun, FromDryRunPage, RealRunStatus, ToDryRunPage } from '../../server/protocol/operations';
import { dryRunScript } from '../../server/protocol/planScript';
import type { Cause } from '../../server/protocol/workspace';
import type { Context } from '../context';
import { VirtualDocuments } from '../documents';
import { describeLocation, openOrigin } from '../plan/places';
import { Page } from '../webview';
import { askArguments, type Invocation } from './arguments';
import { runOperation } from './run';

/** The latest dry run. It never repeats by itself, as its reads can cost money. */
export class DryRunPanel {
  private readonly documents: VirtualDocuments;
  private opened: { panel: vscode.WebviewPanel; page: Page<ToDryRunPage, FromDryRunPage> } | undefined;
  private invocation: Invocation | undefined;
  private state: ToDryRunPage = { kind: 'running' };
  private running: vscode.CancellationTokenSource | undefined;
  /** Both count from the start of the dry run, since a change may come while it waits for the warehouse. */
  private isTextEdited = false;
  private isOutdated = false;

  constructor(private readonly context: Context) {
    const { server, extension } = context;
    this.documents = new VirtualDocuments('headwater-dry-run', extension.subscriptions);
    extension.subscriptions.push(
      server.onNotification('headwater/projectChanged', ({ causes, fileUris }) => {
        if (causes.some((cause) => this.outdates(cause, fileUris))) this.markOutdated();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        this.isTextEdited ||= document.uri.scheme === 'file' && contentChanges.length > 0;
      }),
    );
  }

  /** Undefined when the dry run could not be made, or was given up. */
  async show(invocation: Invocation): Promise<DryRun | undefined> {
    this.invocation = invocation;
    this.opened ??= this.open();
    this.opened.panel.title = vscode.l10n.t('Dry Run: {0}', invocation.operation.name);
    this.opened.panel.reveal(undefined, true);
    this.running?.cancel();
    const { token } = (this.running = new vscode.CancellationTokenSource());
    this.isTextEdited = this.isOutdated = false;
    this.setState({ kind: 'running' });
    const state = await this.context.server.request('headwater/dryRunOperation', invocation.call, token).then(
      (run): ToDryRunPage => ({ kind: 'done', run, isOutdated: this.isOutdated }),
      (error: Error): ToDryRunPage => ({ kind: 'error', message: error.message }),
    );
    if (token.isCancellationRequested) return undefined;
    this.setState(state);
    return state.kind === 'done' ? state.run : undefined;
  }

  markOutdated(): void {
    this.isOutdated = true;
    if (this.state.kind === 'done' && !this.state.isOutdated)
      this.setState({ ...this.state, isOutdated: true });
  }

  /** Does nothing once the panel shows another dry run. */
  markRealRun(run: DryRun, realRun: RealRunStatus): void {
    if (this.state.kind === 'done' && this.state.run === run) this.setState({ ...this.state, realRun });
  }

  /** The server also announces a file that is only opened, closed or saved, whose text the dry run has read already. */
  private outdates(cause: Cause, fileUris: readonly string[]): boolean {
    // The dry run's own questions bring new answers.
    if (cause === 'answers') return false;
    if (this.isTextEdited || cause === 'options' || cause === 'built' || cause === 'building') return true;
    if (cause !== 'disk') return false;
    const open = new Set(vscode.workspace.textDocuments.map(({ uri }) => uri.toString()));
    return fileUris.some((uri) => !open.has(vscode.Uri.parse(uri).toString()));
  }

  private open(): NonNullable<DryRunPanel['opened']> {
    const panel = vscode.window.createWebviewPanel(
      'headwater.dryRun',
      '',
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableFindWidget: true, retainContextWhenHidden: true },
    );
    panel.onDidDispose(() => {
      this.running?.cancel();
      this.opened = undefined;
    });
    const page = new Page<ToDryRunPage, FromDryRunPage>(this.context.extension, panel, {
      bundle: 'operation',
      onMessage: (message) => this.receive(message, panel),
      replay: () => [this.state],
    });
    return { panel, page };
  }

  private async receive(message: FromDryRunPage, panel: vscode.WebviewPanel): Promise<void> {
    const { context, invocation, state } = this;
    if (!invocation) return;
    if (message.type === 'open') await openOrigin(message.location, panel);
    else if (message.type === 'again') await this.show(invocation);
    else if (message.type === 'run') await runOperation(context, this, invocation);
    else if (message.type === 'changeArguments')
      await this.show(await askArguments(context, invocation.call.root, invocation.operation));
    else if (state.kind === 'done') {
      const uri = this.documents.uri(`${state.run.name}.dry-run.sql`);
      this.documents.set(uri, dryRunScript(state.run, describeLocation));
      await vscode.window.showTextDocument(uri, { viewColumn: panel.viewColumn });
    }
  }

  private setState(state: ToDryRunPage): void {
    this.state = state;
    this.opened?.page.post(state);
  }
}
