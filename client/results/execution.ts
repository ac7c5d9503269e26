import * as vscode from 'vscode';
import type {
  ExecuteOutcome,
  ExecuteSubject,
  InlineParents,
  QueryDescription,
} from '../../server/protocol/execute';
import type { ToResultsPage } from '../../server/protocol/results';
import { type ServerConnection, ServerStoppedError } from '../server';

/** A dialog does not scroll, so it shows only this much of the SQL. */
const CONFIRMED_SQL_LENGTH = 1200;

let lastRunId = 0;

/** One run of a query, from its compilation to its outcome. */
export class Execution {
  /** All that the page has been told, to tell a page that loads later. */
  readonly messages: ToResultsPage[] = [];
  query: QueryDescription | undefined;
  outcome: ExecuteOutcome | undefined;
  private queryId: string | undefined;
  private readonly runId = ++lastRunId;
  private readonly cancellation = new vscode.CancellationTokenSource();

  constructor(
    private readonly server: ServerConnection,
    private readonly subject: ExecuteSubject,
    readonly limit: number,
    readonly inlineParents: InlineParents,
    private readonly onMessage: (message: ToResultsPage) => void,
  ) {}

  async run(): Promise<ExecuteOutcome> {
    const listener = this.server.onNotification('headwater/executeEvent', ({ runId, event }) => {
      if (runId !== this.runId) return;
      if (event.kind === 'started') this.query = event.query;
      if (event.kind !== 'progress') return this.tell(event);
      this.queryId = event.progress.queryId;
      this.onMessage(event);
    });
    this.tell({ kind: 'began' });
    this.outcome = await this.request().catch((error: unknown): ExecuteOutcome => {
      if (error instanceof vscode.CancellationError) return { status: 'cancelled' };
      if (error instanceof ServerStoppedError) this.stopAfterRestart();
      return { status: 'failed', message: error instanceof Error ? error.message : String(error) };
    });
    listener.dispose();
    this.tell({ kind: 'ended', outcome: this.outcome });
    return this.outcome;
  }

  cancel(): void {
    this.cancellation.cancel();
  }

  private async request(): Promise<ExecuteOutcome> {
    const { runId, subject, limit, inlineParents } = this;
    const { token } = this.cancellation;
    const answer = await this.server.request(
      'headwater/execute',
      { runId, subject, limit, inlineParents },
      token,
    );
    if (answer.status !== 'unconfirmed') return answer;
    if (token.isCancellationRequested || !(await confirmWrite(answer.query))) return { status: 'cancelled' };
    return this.server.request('headwater/executeConfirmed', { runId }, token);
  }

  /** A server that was killed cancelled nothing, and Trino would go on for minutes. The next one can stop it. */
  private stopAfterRestart(): void {
    const { subject, queryId } = this;
    if (queryId === undefined) return;
    const started = this.server.onDidStart(() => {
      started.dispose();
      // Trino drops a query that no one polls in the end, so a failure here needs no message.
      this.server.request('headwater/stopAbandonedQuery', { subject, queryId }).catch(() => undefined);
    });
  }

  private tell(message: ToResultsPage): void {
    this.messages.push(message);
    this.onMessage(message);
  }
}

async function confirmWrite({ target, sql }: QueryDescription): Promise<boolean> {
  const half = CONFIRMED_SQL_LENGTH / 2;
  const detail = sql.length > CONFIRMED_SQL_LENGTH ? `${sql.slice(0, half)}\n…\n${sql.slice(-half)}` : sql;
  const question = vscode.l10n.t('This SQL may write to the warehouse. Run it on the target "{0}"?', target);
  const run = vscode.l10n.t('Run');
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, run)) === run;
}
