import { stripVTControlCharacters } from 'node:util';
import { ADAPTERS } from '../adapters';
import type { DbtEvent, NodeResult, NodeStatus, OutputLevel, SentStatement } from './types';

/** Turns the lines of one dbt process (`--log-format json`, 1.4 and later) into events and results. */
export class EventReader {
  readonly nodes = new Map<string, NodeResult>();
  readonly statements: SentStatement[] = [];
  readonly errors: string[] = [];
  selectedNothing = false;
  summary: string | undefined;
  /** A thread sends one statement at a time. The raw text is what the warehouse knows it by. */
  private readonly inFlight = new Map<string, { statement: SentStatement; rawSql: string }>();
  private cancelled = false;

  constructor(
    private readonly redact: (text: string) => string,
    private readonly emit: (event: DbtEvent) => void,
  ) {}

  read(line: string): void {
    const event = parseLine(line);
    if (!event) {
      this.emit({ kind: 'output', level: 'info', text: this.redact(line), at: Date.now() });
      return;
    }
    // Current dbt answers SIGINT with an empty error and a traceback.
    if (this.cancelled && INTERRUPTION_EVENTS.has(event.info.name)) return;
    const at = Date.parse(event.info.ts ?? '') || Date.now();
    this.record(event, at);
    const { level, msg } = event.info;
    if (level !== 'debug' && level !== 'test')
      this.emit({ kind: 'output', level, text: this.redact(msg), at });
  }

  /** From here on a node's error is the cancellation's doing, not the node's. */
  markCancelled(): void {
    this.cancelled = true;
  }

  /** Ends the nodes that dbt never reported on, and gives the statements that may still be running. */
  finish(): string[] {
    for (const node of this.nodes.values()) {
      if (node.status !== 'running') continue;
      const message = this.cancelled ? undefined : 'dbt ended before this finished.';
      this.update({ ...node, status: this.cancelled ? 'cancelled' : 'error', message });
    }
    return [...this.inFlight.values()].map(({ rawSql }) => rawSql);
  }

  private record({ info, data = {} }: RawEvent, at: number): void {
    const nodeId = data.node_info?.unique_id || undefined;
    switch (info.name) {
      case 'NodeStart':
      case 'LogHookStartLine':
        if (nodeId) this.update({ nodeId, status: 'running', startedAt: at });
        break;
      case 'NodeFinished':
      case 'LogHookEndLine':
        if (nodeId) this.finishNode(nodeId, info.thread, data, at);
        break;
      case 'RunResultError': {
        // A project hook's error comes only here, in the summary.
        const node = nodeId === undefined ? undefined : this.nodes.get(nodeId);
        if (node && !node.message) this.update({ ...node, message: this.plain(data.msg ?? info.msg) });
        break;
      }
      case 'SQLQuery':
        this.startStatement(info.thread, nodeId, data.sql ?? '', at);
        break;
      case 'SQLQueryStatus':
        this.endStatement(info.thread, at, {
          status: 'success',
          queryId: data.query_id || undefined,
          rows: count(
            /(?:\(|^(?:SELECT|INSERT|UPDATE|DELETE|MERGE)(?: 0)? )(\d+)(?: rows?\)|$)/.exec(
              data.status ?? '',
            )?.[1],
          ),
        });
        break;
      case 'AdapterEventDebug': {
        const [queryId] = ADAPTERS.flatMap(
          ({ failedQueryId }) => failedQueryId?.exec(data.base_msg ?? '')?.[1] ?? [],
        );
        if (queryId) this.endStatement(info.thread, at, { status: 'error', queryId });
        const [sql] = ADAPTERS.flatMap(
          ({ loggedStatement }) => loggedStatement?.exec(data.base_msg ?? '')?.[1] ?? [],
        );
        if (sql) this.startStatement(info.thread, nodeId, sql, at);
        break;
      }
      case 'NothingToDo':
      case 'NoNodesSelected':
        this.selectedNothing = true;
        break;
      case 'StatsLine':
        this.summary = this.plain(info.msg).replace(/^Done\. /, '');
        break;
      default:
        if (!FATAL_EVENTS.has(info.name)) break;
        this.errors.push(this.plain(data.exc ?? info.msg));
        for (const thread of this.inFlight.keys()) this.endStatement(thread, at, { status: 'error' });
    }
  }

  private startStatement(thread: string, nodeId: string | undefined, rawSql: string, at: number): void {
    // Not every adapter logs a statement's end, but dbt sends no other after one has failed.
    this.endStatement(thread, at, { status: 'success' });
    const statement: SentStatement = {
      nodeId,
      sql: this.redact(rawSql),
      status: 'unfinished',
      startedAt: at,
    };
    this.statements.push(statement);
    this.inFlight.set(thread, { statement, rawSql });
  }

  private finishNode(nodeId: string, thread: string, data: RawData, at: number): void {
    const { message, adapter_response: response, num_failures: failures } = data.run_result ?? {};
    const reported = STATUSES[data.node_info?.node_status ?? ''] ?? 'error';
    const status = reported === 'error' && this.cancelled ? 'cancelled' : reported;
    // A statement broken off by the cancellation may live on in the warehouse, so it stays unfinished.
    if (status !== 'cancelled')
      this.endStatement(thread, at, { status: status === 'error' ? 'error' : 'success' });
    const startedAt = this.nodes.get(nodeId)?.startedAt ?? at;
    this.update({
      nodeId,
      status,
      startedAt,
      elapsedMs: at - startedAt,
      message: message ? this.plain(message) : undefined,
      rows: nodeId.startsWith('test.') ? undefined : count(response?.rows_affected),
      failures: status === 'fail' || status === 'warn' ? count(failures) : undefined,
      queryId: response?.query_id ?? response?.job_id ?? /query_id=(\w+)/.exec(message ?? '')?.[1],
    });
  }

  private endStatement(thread: string, at: number, ending: Partial<SentStatement>): void {
    const statement = this.inFlight.get(thread)?.statement;
    if (!statement) return;
    Object.assign(statement, ending, { elapsedMs: at - statement.startedAt });
    this.inFlight.delete(thread);
  }

  private update(result: NodeResult): void {
    this.nodes.set(result.nodeId, result);
    this.emit({ kind: 'node', result });
  }

  private plain(text: string): string {
    return this.redact(stripVTControlCharacters(text)).trim();
  }
}

interface RawEvent {
  info: { name: string; level: OutputLevel | 'debug' | 'test'; msg: string; thread: string; ts?: string };
  data?: RawData;
}

interface RawData {
  node_info?: { unique_id?: string; node_status?: string };
  run_result?: {
    message?: string;
    num_failures?: number;
    // dbt 1.4 writes every value of the response as a string.
    adapter_response?: { rows_affected?: number | string; query_id?: string; job_id?: string };
  };
  sql?: string;
  status?: string;
  query_id?: string;
  base_msg?: string;
  msg?: string;
  exc?: string;
}

const STATUSES: Partial<Record<string, NodeStatus>> = {
  success: 'success',
  'no-op': 'success',
  reused: 'success',
  pass: 'pass',
  warn: 'warn',
  fail: 'fail',
  skipped: 'skipped',
};

const INTERRUPTION_EVENTS = new Set(['MainEncounteredError', 'MainStackTrace']);

const FATAL_EVENTS = new Set([
  'MainEncounteredError',
  'LogDbtProjectError',
  'LogDbtProfileError',
  'RunningOperationCaughtError',
  'RunningOperationUncaughtError',
]);

/** Undefined for anything else that reaches stdout, such as a macro's `print`. */
function parseLine(line: string): RawEvent | undefined {
  if (!line.startsWith('{')) return undefined;
  try {
    const event = JSON.parse(line) as Partial<RawEvent>;
    return typeof event.info?.name === 'string' && typeof event.info.msg === 'string'
      ? (event as RawEvent)
      : undefined;
  } catch {
    return undefined;
  }
}

/** Adapters write -1 when they do not know. */
function count(value: number | string | undefined): number | undefined {
  const number = Number(value ?? Number.NaN);
  return number >= 0 ? number : undefined;
}
