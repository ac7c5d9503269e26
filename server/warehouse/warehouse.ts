import { adapterOf, type AdapterRecord } from '../adapters';
import { nativeDriverFor } from './trino';
import type { Json } from '../project/types';
import type { AdapterBackend } from './adapter/backend';
import type { Backend, BackendOptions, NativeDriver } from './backend';
import { cancelledError, messageOf, WarehouseError } from './error';
import { withPrefix } from './locations';
import { headerStatements, isQuery, requireNoWrite, requireRead, singleStatement } from './prepare';
import type {
  AbandonedQueries,
  AdapterCall,
  CostEstimate,
  QueryOptions,
  QueryResult,
  SessionOptions,
  Warehouse,
  WarehouseOptions,
} from './types';

/** Loads, starts and connects nothing until the first question. */
export function openWarehouse(options: WarehouseOptions): Warehouse {
  return new LazyWarehouse(options);
}

/** Checks what is about to be sent, picks the back end, and takes the secrets out of errors. */
class LazyWarehouse implements Warehouse {
  private readonly record: AdapterRecord;
  private readonly native: NativeDriver | undefined;
  private nativeBackend?: Promise<Backend>;
  private adapterBackend?: Promise<AdapterBackend>;
  private readonly running = new Map<AbortController, Promise<unknown>>();
  private closed = false;

  constructor(private readonly options: WarehouseOptions) {
    this.record = adapterOf(options.profile.adapterType);
    this.native = nativeDriverFor(options);
  }

  query(sql: string, options: QueryOptions = {}): Promise<QueryResult> {
    return this.guarded(options, async (session) => {
      const statement = singleStatement(sql, this.record.dialect);
      if (options.readOnly) requireNoWrite(statement, session.header, this.record.dialect);
      return (await this.backend()).query(statement, { ...options, ...session });
    });
  }

  callAdapter(call: AdapterCall): Promise<Json> {
    return this.guarded({}, async ({ signal }) => (await this.adapter()).call(call, signal));
  }

  validate(sql: string, options: SessionOptions = {}): Promise<void> {
    return this.guarded(options, async (session) => {
      const query = this.explainable(sql, session);
      const prefix = this.record.validationPrefix;
      if (prefix) await this.explain(prefix, query, session);
      else await (await this.adapter()).dryRun(query, session);
    });
  }

  estimateCost(sql: string, options: SessionOptions = {}): Promise<CostEstimate | undefined> {
    return this.guarded(options, async (session) => {
      if (!this.record.estimatesCost) return undefined;
      const query = this.explainable(sql, session);
      return this.native
        ? this.native.estimateInput((prefix) => this.explain(prefix, query, session))
        : (await this.adapter()).dryRun(query, session);
    });
  }

  async killQueries(which: AbandonedQueries): Promise<number> {
    return this.native?.killQueries((sql) => this.query(sql), which) ?? 0;
  }

  async release(): Promise<void> {
    await (await this.adapterBackend)?.release();
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const controller of this.running.keys()) controller.abort();
    await Promise.allSettled(this.running.values());
    const backends = [this.nativeBackend, this.adapterBackend];
    await Promise.allSettled(backends.map(async (backend) => (await backend)?.close()));
  }

  private explainable(sql: string, { header }: BackendOptions): string {
    const statement = singleStatement(sql, this.record.dialect);
    requireRead(statement, this.record.dialect);
    requireNoWrite(statement, header, this.record.dialect);
    if (isQuery(statement, this.record.dialect)) return statement;
    throw new WarehouseError('refused', 'Only a query can be checked without running it.');
  }

  private async explain(prefix: string, sql: string, session: BackendOptions): Promise<QueryResult> {
    const backend = await this.backend();
    return withPrefix(prefix, sql, (text) => backend.query(text, { ...session, readOnly: true }));
  }

  private async guarded<T>(
    { signal, header = [] }: SessionOptions,
    work: (session: BackendOptions) => Promise<T>,
  ): Promise<T> {
    if (this.closed || signal?.aborted) throw cancelledError();
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    signal?.addEventListener('abort', abort);
    try {
      const done = work({ signal: controller.signal, header: headerStatements(header, this.record.dialect) });
      this.running.set(controller, done);
      return await done;
    } catch (error) {
      if (controller.signal.aborted) throw cancelledError();
      const known = error instanceof WarehouseError ? error : undefined;
      const message = this.options.redact(messageOf(error));
      const kind = known?.kind ?? 'connection';
      if (kind === 'connection' || kind === 'authentication') this.options.onConnectionFailure?.();
      throw new WarehouseError(kind, message, known?.offset);
    } finally {
      this.running.delete(controller);
      signal?.removeEventListener('abort', abort);
    }
  }

  private backend(): Promise<Backend> {
    return this.native?.open ? (this.nativeBackend ??= this.native.open()) : this.adapter();
  }

  private adapter(): Promise<AdapterBackend> {
    return (this.adapterBackend ??= import('./adapter/backend').then(
      ({ AdapterBackend }) => new AdapterBackend(this.options),
    ));
  }
}
