import { expect } from 'vitest';
import { adapterOf } from '../../server/adapters';
import { analyse, findColumn, parseSql } from '../../server/sql';

/** `s` is a struct and `l` a list where the warehouse has them, but their types are not told. */
const TABLES = { t: ['id', 'a', 'b'], u: ['id', 'c', 'd'], nested: ['s', 'l'] };

/** The plain tables as CTEs, for a warehouse to run a case on. */
export const PLAIN_TABLES = 't as (select 1 as id, 2 as a, 3 as b), u as (select 1 as id, 2 as c, 3 as d)';

/**
 * Compares the inferred columns of a query with the warehouse's. A `partial` list must admit that it is,
 * and deny none of the real columns. No name in the query may be called unknown.
 */
export async function expectColumns(adapter: string, [kind, sql]: string[], real: string[]): Promise<void> {
  const dialect = adapterOf(adapter).dialect;
  const { output, references } = analyse(await parseSql(sql, dialect), dialect, ([id]) =>
    !TABLES[id]
      ? undefined
      : { id, label: id, columns: TABLES[id].map((name) => ({ name })), complete: true },
  );
  expect(references.filter(({ status }) => status === 'missing')).toEqual([]);
  expect(output.unlisted.length > 0 ? 'partial' : 'exact').toBe(kind);
  if (kind === 'exact') expect(output.columns.map(({ name }) => name)).toEqual(real);
  else expect(real.filter((name) => !findColumn(output, name))).toEqual([]);
}
