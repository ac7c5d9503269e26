import { WarehouseError } from '../error';
import type { AbandonedQueries, CostEstimate, QueryResult } from '../types';

/** Trino's estimate of what a query reads, from its tables' statistics. */
export async function estimateInput(
  explain: (prefix: string) => Promise<QueryResult>,
): Promise<CostEstimate> {
  const { rows } = await explain('EXPLAIN (TYPE IO, FORMAT JSON)\n');
  const tables = inputTables(String(rows[0]?.[0]));
  const total = (key: 'bytes' | 'rows'): number | undefined =>
    known(tables.reduce((sum, table) => sum + (table[key] ?? NaN), 0));
  return { bytes: total('bytes'), rows: total('rows'), tables };
}

export async function killQueries(
  query: (sql: string) => Promise<QueryResult>,
  { statements = [], ids = [] }: AbandonedQueries,
): Promise<number> {
  const wanted = new Set(statements.map(comparable));
  const { rows } = await query(
    `select query_id, query from system.runtime.queries
     where "user" = current_user and state not in ('FINISHED', 'FAILED')`,
  );
  let killed = 0;
  for (const [id, text] of rows) {
    if (!ids.includes(String(id)) && !wanted.has(comparable(String(text)))) continue;
    try {
      await query(
        `call system.runtime.kill_query('${String(id).replaceAll("'", "''")}', 'Cancelled by Headwater')`,
      );
      killed++;
    } catch (error) {
      const hasEnded = error instanceof WarehouseError && /not running|not found/.test(error.message);
      if (!hasEnded) throw error;
    }
  }
  return killed;
}

interface InputPlan {
  inputTableColumnInfos?: {
    table: { catalog: string; schemaTable: { schema: string; table: string } };
    estimate?: { outputRowCount: number | 'NaN'; outputSizeInBytes: number | 'NaN' };
  }[];
}

function inputTables(plan: string): CostEstimate['tables'] {
  try {
    return ((JSON.parse(plan) as InputPlan).inputTableColumnInfos ?? []).map(({ table, estimate }) => ({
      name: [table.catalog, table.schemaTable.schema, table.schemaTable.table].join('.'),
      bytes: known(estimate?.outputSizeInBytes),
      rows: known(estimate?.outputRowCount),
    }));
  } catch {
    throw new WarehouseError('connection', 'Trino sent a plan that cannot be read.');
  }
}

function known(figure: number | 'NaN' | undefined): number | undefined {
  return typeof figure === 'number' && Number.isFinite(figure) ? Math.round(figure) : undefined;
}

function comparable(statement: string): string {
  return statement.trim().replace(/;$/, '').trimEnd();
}
