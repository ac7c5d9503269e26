import { ADAPTERS } from '../../adapters';
import type { CostEstimate, ExecuteEvent, Table } from '../../protocol/execute';
import { MAX_RESULT_ROWS } from '../../protocol/execute';
import { WarehouseError } from '../../warehouse';
import { QueryError } from './error';
import type { PreparedQuery } from './prepare';
import { unbuiltAmong } from './unbuilt';

export interface RunOptions {
  limit: number;
  /** The user has seen that this query may write, and agreed. */
  confirmed?: boolean;
  signal?: AbortSignal;
  onEvent?(event: ExecuteEvent): void;
}

export interface RunResult extends Table {
  elapsedMs: number;
  cut?: 'rows' | 'size';
  queryId?: string;
}

/** The rows also go to `onEvent` as they arrive, and the columns do even when there are none. */
export async function runQuery(query: PreparedQuery, options: RunOptions): Promise<RunResult> {
  const { description, header } = query;
  const { confirmed, signal, onEvent } = options;
  if (description.writes && !confirmed) {
    throw new QueryError('This SQL, or its sql_header, may write to the warehouse, so it was not run.');
  }
  onEvent?.({ kind: 'started', query: description });
  const startedAt = performance.now();
  const streamed: Table = { columns: [], rows: [] };
  try {
    const { columns, rows, truncated, elapsedMs, queryId } = await query.warehouse.query(query.sql, {
      limit: Math.min(options.limit, MAX_RESULT_ROWS),
      header,
      readOnly: !description.writes,
      signal,
      onProgress: (progress) => onEvent?.({ kind: 'progress', progress }),
      onRows: (columns, rows) => {
        streamed.columns = columns;
        for (const row of rows) streamed.rows.push(row);
        onEvent?.({ kind: 'rows', columns, rows });
      },
    });
    if (rows.length === 0) onEvent?.({ kind: 'rows', columns, rows });
    return { columns, rows, elapsedMs, queryId, cut: truncated ? 'rows' : undefined };
  } catch (error) {
    if (error instanceof WarehouseError && error.kind === 'too-large' && streamed.rows.length > 0) {
      return { ...streamed, elapsedMs: Math.round(performance.now() - startedAt), cut: 'size' };
    }
    throw located(query, error);
  } finally {
    // Even a script that failed may have got part of the way.
    if (description.writes) query.session.noteBuilt();
  }
}

/** What the query would read. Nothing is run but its header, so a header that writes is refused. */
export async function estimateQuery(query: PreparedQuery, signal?: AbortSignal): Promise<CostEstimate> {
  if (query.description.writes) throw new QueryError('Only the cost of SQL that reads can be estimated.');
  const estimate = await query.warehouse
    .estimateCost(query.sql, { header: query.header, signal })
    .catch((error: unknown) => Promise.reject(located(query, error)));
  if (estimate) return estimate;
  const { adapterType } = query.session.project.profile();
  const able = ADAPTERS.filter(({ estimatesCost }) => estimatesCost).map(({ title }) => title);
  throw new QueryError(`${able.join(' and ')} can estimate the cost of a query, but ${adapterType} cannot.`);
}

function located(query: PreparedQuery, error: unknown): unknown {
  if (!(error instanceof WarehouseError)) return error;
  const span = error.offset === undefined ? undefined : query.locate(error.offset);
  return new QueryError(error.message, span, unbuiltAmong(query.session.project, query.reads, error.message));
}
