import * as vscode from 'vscode';
import {
  type ExecuteSubject,
  type InlineParents,
  MAX_RESULT_ROWS,
  type Table,
} from '../../server/protocol/execute';
import type { ExportFormat } from '../../server/protocol/resultExport';
import type { FromResultsPage, ToResultsPage } from '../../server/protocol/results';
import { startBuild } from '../build/start';
import type { Context } from '../context';
import { PanelView } from '../webview';
import { ErrorMarker } from './errorMarker';
import { Execution } from './execution';
import { askWhichRows, copyTable, copyText, saveTable } from './export';
import { QueryHistory } from './history';
import { configuredInlining, configuredLimit } from './settings';
import { fixedSource, type QuerySource } from './source';

const FETCH_MORE_FACTOR = 10;

/** The Query Results panel, and the one execution that it shows. */
export class ResultsView {
  private readonly panel: PanelView<ToResultsPage, FromResultsPage>;
  private readonly history: QueryHistory;
  private readonly errorMarker: ErrorMarker;
  private current: Execution | undefined;
  /** What `current` was made from. */
  private source: QuerySource | undefined;

  constructor(private readonly context: Context) {
    this.history = new QueryHistory(context.extension.workspaceState);
    this.errorMarker = new ErrorMarker(context.extension.subscriptions);
    this.panel = new PanelView(context.extension, {
      viewId: 'headwater.results',
      bundle: 'results',
      onMessage: (message) => this.receive(message),
      replay: () => [{ kind: 'history', entries: this.history.entries() }, ...(this.current?.messages ?? [])],
    });
    context.extension.subscriptions.push(
      vscode.workspace.onDidChangeTextDocument((event) => this.source?.onDidChangeDocument?.(event)),
    );
  }

  async execute(source: QuerySource, limit?: number, inlineParents?: InlineParents): Promise<void> {
    await this.run(source, await source.subject(), limit, inlineParents);
  }

  cancel(): void {
    this.current?.cancel();
  }

  /** Cancels the execution before it, unless that one is writing. */
  private async run(
    source: QuerySource,
    subject: ExecuteSubject,
    limit = configuredLimit(subject),
    inlineParents = configuredInlining(subject),
  ): Promise<Execution> {
    if (this.current?.query?.writes && !this.current.outcome) {
      throw new Error(vscode.l10n.t('SQL that writes is still running. Wait for it, or cancel it.'));
    }
    this.cancel();
    this.errorMarker.clear();
    const execution: Execution = new Execution(
      this.context.server,
      subject,
      limit,
      inlineParents,
      (message) => {
        if (this.current === execution) this.panel.post(message);
      },
    );
    this.current = execution;
    this.source = source;
    void this.panel.show({ preserveFocus: true });
    const outcome = await execution.run();
    if (this.current === execution && outcome.status === 'failed') this.errorMarker.mark(outcome);
    if (execution.query) await this.history.add(execution.query, outcome);
    this.postHistory();
    return execution;
  }

  private async runAgain(limit: number, inlineParents = this.current?.inlineParents): Promise<void> {
    if (this.source) await this.execute(this.source, limit, inlineParents);
  }

  private async receive(message: FromResultsPage): Promise<void> {
    const { current } = this;
    switch (message.kind) {
      case 'executeActive':
        return vscode.commands.executeCommand('headwater.executeSql');
      case 'runAgain':
        return current && this.runAgain(current.limit);
      case 'fetchMore':
        return current && this.runAgain(Math.min(current.limit * FETCH_MORE_FACTOR, MAX_RESULT_ROWS));
      case 'inlineParents':
        return current && this.runAgain(current.limit, 'always');
      case 'readTables':
        return current && this.runAgain(current.limit, 'never');
      case 'runPast': {
        const subject = this.history.entries().find(({ id }) => id === message.id)?.replay;
        return subject && this.execute(fixedSource(subject));
      }
      case 'cancel':
        return this.cancel();
      case 'revealError':
        return this.errorMarker.reveal();
      case 'buildMissing':
        return current && this.buildMissing(current);
      case 'clearHistory':
        await this.history.clear();
        return this.postHistory();
      case 'copyText':
        return copyText(message.text);
      case 'copyTable':
        return copyTable(message.table, message.format, message.header);
      case 'export':
        return this.export(message.table, message.format);
    }
  }

  /** The page filters and sorts, so after more rows are fetched it is asked to export again. */
  private async export(table: Table, format: ExportFormat): Promise<void> {
    const { current, source } = this;
    const { query, outcome } = current ?? {};
    const isDone = outcome?.status === 'done';
    const hasMore = isDone && outcome.cut === 'rows' && outcome.rowCount < MAX_RESULT_ROWS;
    if (!source || !hasMore || query?.writes || (await askWhichRows(outcome.rowCount)) === 'fetched') {
      return saveTable(table, format, query?.label ?? 'results', isDone && !outcome.cut);
    }
    // The rows are those of the result on screen, even if the model has been edited since.
    const all = await this.run(
      source,
      query?.replay ?? (await source.subject()),
      MAX_RESULT_ROWS,
      current?.inlineParents,
    );
    if (this.current === all && all.outcome?.status === 'done')
      this.panel.post({ kind: 'exportShown', format });
  }

  /** Runs the query again afterwards, unless the user has moved on to another. */
  private async buildMissing(execution: Execution): Promise<void> {
    const { outcome } = execution;
    if (outcome?.status !== 'failed' || !outcome.unbuilt) return;
    const { root, nodeIds } = outcome.unbuilt;
    const result = await startBuild(this.context, { root, action: 'upstream', nodeIds });
    if (result?.status !== 'success' || this.current !== execution) return;
    await this.runAgain(execution.limit);
  }

  private postHistory(): void {
    this.panel.post({ kind: 'history', entries: this.history.entries() });
  }
}
