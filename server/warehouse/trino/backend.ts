import type { Backend, BackendOptions } from '../backend';
import { headerError, WarehouseError } from '../error';
import { RowCollector } from '../rows';
import type { QueryResult, WarehouseOptions } from '../types';
import { CLEAN_UP_MS, TrinoClient } from './client';
import { openNetwork, type Network } from './network';
import { readSettings, type TrinoSettings } from './settings';
import { rowConverter } from './values';

export class TrinoBackend implements Backend {
  private connection?: { settings: TrinoSettings; network: Network };
  private readonly cleanUps = new Set<Promise<void>>();

  constructor(private readonly options: WarehouseOptions) {}

  async query(sql: string, options: BackendOptions): Promise<QueryResult> {
    const { settings, network } = this.connect();
    const client = new TrinoClient(settings, network);
    try {
      return await runWithHeader(client, sql, options);
    } finally {
      // The rows do not wait for this round trip; `close` does.
      const cleanUp = endSession(client).finally(() => this.cleanUps.delete(cleanUp));
      this.cleanUps.add(cleanUp);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.cleanUps);
    this.connection?.network.httpAgent.destroy();
    this.connection?.network.httpsAgent.destroy();
  }

  /** A failure is not remembered, so that putting a missing certificate in place is enough. */
  private connect(): { settings: TrinoSettings; network: Network } {
    if (this.connection) return this.connection;
    const settings = readSettings(this.options);
    return (this.connection = { settings, network: openNetwork(settings, this.options.env) });
  }
}

async function runWithHeader(
  client: TrinoClient,
  sql: string,
  options: BackendOptions,
): Promise<QueryResult> {
  const { header, signal } = options;
  const collector = new RowCollector(options);
  // A lone query cannot write in Trino, so only a header is worth the transaction's round trips.
  if (options.readOnly && header.length > 0) await client.run('START TRANSACTION READ ONLY', signal);
  for (const statement of header) {
    await client.run(statement, signal).catch((error: unknown) => {
      throw error instanceof WarehouseError ? headerError(error) : error;
    });
  }
  let queryId: string | undefined;
  await client.run(sql, signal, ({ id, stats, columns, data, updateType }) => {
    queryId = id;
    if (stats) {
      const percentage = stats.progressPercentage;
      const fraction = typeof percentage === 'number' ? percentage / 100 : undefined;
      options.onProgress?.({ queryId, state: stats.state, fraction });
    }
    if (columns) collector.setColumns(columns);
    if (columns && data) collector.add(data, rowConverter(columns));
    // Cancelling a write at the row limit could undo it.
    return collector.truncated && !updateType ? 'stop' : 'continue';
  });
  return collector.result(queryId);
}

async function endSession(client: TrinoClient): Promise<void> {
  await client.cancel();
  if (!client.session.inTransaction) return;
  // Trino ends an idle transaction itself, so a failure here costs nothing.
  await client.run('ROLLBACK', AbortSignal.timeout(CLEAN_UP_MS)).catch(() => {});
}
