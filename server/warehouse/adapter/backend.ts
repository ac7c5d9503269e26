import { once } from 'node:events';
import { adapterOf, type AdapterRecord, READING_METHODS } from '../../adapters';
import type { Json } from '../../project/types';
import { isRead } from '../../sql/statements';
import type { Backend, BackendOptions } from '../backend';
import { cancelledError, headerError, WarehouseError } from '../error';
import { locatedByMessage, offsetAt, withPrefix } from '../locations';
import { isQuery, requireRead } from '../prepare';
import { RowCollector, tooLargeError } from '../rows';
import { rowConverter } from '../trino/values';
import type { AdapterCall, CostEstimate, QueryResult, WarehouseOptions } from '../types';
import { Helper, type HelperFailure, type HelperMessage } from './helper';

/** Asks the user's own dbt adapter, in a helper that starts on first use and again if it dies. */
export class AdapterBackend implements Backend {
  private readonly adapter: AdapterRecord;
  /** While one process has an embedded database's file open, no other can write to it. */
  private readonly locksFile: boolean;
  private helper?: Helper;

  constructor(private readonly options: WarehouseOptions) {
    this.adapter = adapterOf(options.profile.adapterType);
    this.locksFile = this.adapter.embedded?.locksFile(options.profile.credentials) ?? false;
  }

  async query(sql: string, options: BackendOptions): Promise<QueryResult> {
    const { limit, readOnly = false, signal } = options;
    let collector = new RowCollector(options);
    let convert = rowConverter([]);
    const onMessage = ({ columns, rows }: HelperMessage): void => {
      if (columns) {
        collector.setColumns(columns);
        convert = rowConverter(columns);
      } else if (rows) collector.add(rows, convert);
      else {
        // The helper has started and connected, which is no part of the query's time.
        collector = new RowCollector(options);
        options.onProgress?.({ state: 'RUNNING' });
      }
    };
    options.onProgress?.({ state: this.dbtInTheWay() ? 'WAITING_FOR_DBT' : 'CONNECTING' });
    const reads = isRead(sql, this.adapter.dialect);
    const queryId = await this.withHeader(sql, options.header, (statement) => {
      const flags = { readOnly, reads, isQuery: reads && isQuery(sql, this.adapter.dialect) };
      const request = { method: 'query', ...statement, ...flags, limit };
      return this.ask(request, signal, onMessage);
    });
    return collector.result(typeof queryId === 'string' ? queryId : undefined);
  }

  /** Has the adapter check a query. Only BigQuery says what it would read. */
  async dryRun(sql: string, { header, signal }: BackendOptions): Promise<CostEstimate> {
    const estimate = await this.withHeader(sql, header, (statement) =>
      this.ask({ method: 'dry_run', ...statement }, signal),
    );
    return { tables: [], ...(estimate as Partial<CostEstimate> | null) };
  }

  async call(call: AdapterCall, signal: AbortSignal): Promise<Json> {
    const { name, args = [], kwargs = {} } = call;
    const { readingMethods, dialect } = this.adapter;
    if (!READING_METHODS.includes(name) && !readingMethods.includes(name))
      throw new WarehouseError(
        'refused',
        `adapter.${name} was not called, because it is not known to only read.`,
      );
    if (METHODS_TAKING_SQL.includes(name))
      requireRead(String(args[0] ?? kwargs.sql ?? kwargs.select_sql), dialect);
    // The adapter writes names into its own SQL, where one could start a second statement.
    else if (JSON.stringify([args, kwargs], withoutOwnFields).includes(';'))
      throw new WarehouseError(
        'refused',
        `adapter.${name} was not called, because a name holds a semicolon.`,
      );
    return this.ask({ method: 'call', call }, signal);
  }

  async release(): Promise<void> {
    if (!this.adapter.embedded || !this.helper || this.helper.hasEnded) return;
    const { helper } = this;
    const { result: isFree } = await helper.request({ method: 'release' }, new AbortController().signal);
    // A query that cannot be interrupted gives up its lock only with its process.
    if (isFree) return;
    if (this.helper === helper) this.helper = undefined;
    await helper.close();
  }

  async close(): Promise<void> {
    await this.helper?.close();
  }

  private withHeader(
    sql: string,
    header: readonly string[],
    send: (statement: { sql: string; header: readonly string[] }) => Promise<Json>,
  ): Promise<Json> {
    if (this.adapter.hasSessions) return send({ sql, header });
    const script = header.map((statement) => `${statement}\n;\n`).join('');
    return withPrefix(script, sql, (text) => send({ sql: text, header: [] }));
  }

  private async ask(
    request: { method: string; sql?: string; call?: AdapterCall },
    signal: AbortSignal,
    onMessage?: (message: HelperMessage) => void,
  ): Promise<Json> {
    for (let dbt; (dbt = this.dbtInTheWay()) && !signal.aborted;) {
      await Promise.race([dbt, once(signal, 'abort')]);
    }
    if (signal.aborted) throw cancelledError();
    const { result, failure } = await this.runningHelper().request(request, signal, onMessage);
    if (!failure) return result ?? null;
    if (failure.kind === 'setup') {
      // A new process will see an adapter that has been installed since.
      void this.helper?.close();
      this.helper = undefined;
    }
    throw toError(failure, request.sql);
  }

  /** dbt fails at once on a locked file, and opens it whenever it likes. */
  private dbtInTheWay(): Promise<unknown> | undefined {
    return this.locksFile ? this.options.runningDbt?.() : undefined;
  }

  private runningHelper(): Helper {
    if (this.helper && !this.helper.hasEnded) return this.helper;
    if (this.options.dbt) return (this.helper = new Helper(this.options.dbt.python, this.options));
    throw new WarehouseError(
      'setup',
      `This needs dbt and its ${this.adapter.type} adapter, and no dbt was found. Install them with: pip install dbt-core dbt-${this.adapter.type}`,
    );
  }
}

const METHODS_TAKING_SQL = ['get_column_schema_from_query', 'get_columns_in_select_sql'];

/** Such fields hold what the warehouse said of a relation, as its comment. */
function withoutOwnFields(key: string, value: unknown): unknown {
  return key === 'own' ? undefined : value;
}

function toError({ kind, message, position, inHeader }: HelperFailure, sql?: string): WarehouseError {
  if (kind === 'too-large') return tooLargeError();
  if (kind !== 'query' || sql === undefined) return new WarehouseError(kind, message);
  const error =
    typeof position === 'number'
      ? new WarehouseError(kind, message, offsetAt(sql, 1, position))
      : locatedByMessage(message, sql);
  return inHeader ? headerError(error) : error;
}
