import type { Warehouse } from '../../warehouse';

/** The functions whose result their arguments do not settle, as far as the warehouse knows: the user's own, and volatile ones. */
export async function doubtfulFunctions(
  warehouse: Warehouse,
  adapterType: string,
  signal?: AbortSignal,
): Promise<Set<string>> {
  const ask = async (sql: string): Promise<unknown[][]> =>
    (await warehouse.query(sql, { readOnly: true, signal })).rows;
  const sql = FUNCTION_QUERIES.get(adapterType);
  const rows = sql ? await ask(sql) : [];
  if (adapterType === 'trino') {
    const volatile =
      volatileBuiltIns.get(warehouse) ??
      (await ask('show functions')).filter((row) => row[TRINO_DETERMINISTIC] === false);
    volatileBuiltIns.set(warehouse, volatile);
    rows.push(...volatile);
    const [[path] = []] = await ask('select current_path');
    for (const schema of String(path).split(',').filter(Boolean))
      rows.push(...(await ask(`show functions from ${schema}`)));
  }
  return new Set(rows.map(([name]) => String(name).toLowerCase()));
}

const TRINO_DETERMINISTIC = 4;

/** Trino takes seconds to list its own functions, which change only with its version. */
const volatileBuiltIns = new WeakMap<Warehouse, unknown[][]>();

// BigQuery needs none: its users' functions are always called by a dotted name.
const FUNCTION_QUERIES = new Map([
  ['duckdb', 'select distinct function_name from duckdb_functions() where not internal or has_side_effects'],
  [
    'postgres',
    "select distinct proname from pg_catalog.pg_proc where provolatile = 'v' or pronamespace <> 'pg_catalog'::regnamespace",
  ],
]);
