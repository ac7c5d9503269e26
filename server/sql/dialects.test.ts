import { describe, expect, test } from 'vitest';
import { faultsIn } from '../../test/support/sqlCases';
import { adapterOf } from '../adapters';
import { analyse, parseSql, type TableLookup } from './index';

const lookup: TableLookup = (parts) => {
  const columns = { t: 'id a b', u: 'id c' }[parts.join('.')]?.split(' ').map((name) => ({ name }));
  return columns && { id: parts.join(), label: 't', columns, complete: true };
};

/** Each column with what it is made from, then the names that no table has. */
async function describeQuery(sql: string, adapter: string): Promise<string> {
  const { dialect } = adapterOf(adapter);
  const { output, references, parseError, faults } = analyse(await parseSql(sql, dialect), dialect, lookup);
  expect([parseError, faults]).toEqual([undefined, []]);
  const columns = output.columns.map(({ name, value }) => {
    const inputs = value.inputs.flatMap(({ kind, table, column }) =>
      kind === 'filter' ? [] : `${table}.${column}`,
    );
    return [name, ...inputs.sort(), ...(value.unknowns.length > 0 ? ['?'] : [])].join(' ');
  });
  const missing = references.filter(({ status }) => status === 'missing').map(({ name }) => `no ${name}`);
  return [...columns, ...(output.unlisted.length > 0 ? ['...'] : []), ...missing].join(', ');
}

const SPARK = [
  ['select id, x from t lateral view explode(a) e as x', 'id t.id, x t.a'],
  ['select k, y from t lateral view outer explode(a) e as k, v', 'k t.a, y ?, no y'],
  ['select e.col from t lateral view explode(a) e', 'col t.a'],
  ['select explode(a) as (k, v), id from t', 'k t.a, v t.a, id t.id'],
  ['select id, inline(a) from t', 'id t.id, ...'],
  [
    'select transform(a, x -> x + b) as y, filter(a, (x, i) -> i > z) as f from t',
    'y t.a t.b, f t.a ?, no z',
  ],
  ['select `ID`, a.f, _metadata.file_path as p from t distribute by id', 'ID t.id, f t.a, p'],
  ['select a + 1 as x, x * 2 as y from t', 'x t.a, y t.a'],
  ['select a, grouping__id as g from t group by a with rollup', 'a t.a, g'],
  ['select a from t left anti join u on t.id = u.id where c > 0', 'a t.a, no c'],
  ['select col2, dateadd(day, 1, col1) as d from values (1, 2)', 'col2, d'],
  ['with v as (values (1) as r(x)) select x from v', 'x'],
];

const CASES = {
  snowflake: [
    ['select a from t qualify row_number() over (partition by id order by z) = 1', 'a t.a, no z'],
    ['select a, row_number() over (order by b) as n from t qualify n = 1', 'a t.a, n t.b'],
    ['select f.value:name::string as n, f.index from t, lateral flatten(input => t.a) f', 'n t.a, index t.a'],
    ['select f.valeu from t, table(flatten(a, outer => true)) f', 'valeu ?, no valeu'],
    [
      "select a:x.y[0]::int as p, b['k'] as q, z:x as r, a:from as s from t",
      'p t.a, q t.b, r ?, s t.a, no z',
    ],
    ['select * exclude a replace (b + 1 as b) rename id as k from t', 'k t.id, b t.b'],
    ['select transform(a, x int -> x + b) as y from t', 'y t.a t.b'],
    ['select A, "B", metadata$filename as f, dateadd(mons, 1, a) as d from t', 'A t.a, B t.b, f, d t.a'],
    ['select iff(a > 0, b, null) as x, x + 1 as y from t sample (10) where y > 0', 'x t.a t.b, y t.a t.b'],
    ['select column1, $2 as p from values (1, 2)', 'column1, p'],
  ],
  bigquery: [
    ['select * except (a) replace (b + 1 as b) from t', 'id t.id, b t.b'],
    ['select x, n from t, unnest(a) as x with offset n', 'x t.a, n t.a'],
    [
      'select a, from t where _partitiontime > _dbt_max_partition qualify rank() over (order by b) = 1',
      'a t.a',
    ],
    ['select date_trunc(a, week(monday)) as w, date_diff(a, z, day) as d from t', 'w t.a, d t.a ?, no z'],
    ['select array(select as struct x from unnest(a) x) as s, A from t', 's t.a, A t.a'],
  ],
  redshift: [
    ['select a + 1 as x, x * 2 as y, z from t', 'x t.a, y t.a, z ?, no z'],
    ['select dateadd(hrs, 1, a) as d, datediff(qtr, a, b) as q, sysdate as n from t', 'd t.a, q t.a t.b, n'],
    ['select top 5 "A", convert(int, b) as c, "$path" as p from t', 'A t.a, c t.b, p'],
    ['select item.price from t, t.a as item', 'price t.a'],
    [
      "select listagg(a, ',') within group (order by b) as l, approximate count(distinct id) as n from t",
      'l t.a t.b, n t.id',
    ],
    ['select * exclude (a) from t qualify row_number() over (order by b) = 1', 'id t.id, b t.b'],
  ],
  spark: SPARK,
  databricks: [
    ...SPARK,
    ['select a:x.y::string as p, z:x as q from t qualify rank() over (order by b) = 1', 'p t.a, q ?, no z'],
    ['select * except (a) from t', 'id t.id, b t.b'],
  ],
  athena: [
    ['select x, "$path" as p, z from t cross join unnest(a) as e (x)', 'x t.a, p, z ?, no z'],
    ['select "A", transform(b, x -> x + id) as y from t', 'a t.a, y t.b t.id'],
  ],
  clickhouse: [
    ['select id, x, z from t array join a as x', 'id t.id, x t.a, z ?, no z'],
    ['select * from t left array join a as x, b', 'id t.id, a t.a, b t.b'],
    ['with a + 1 as k select k * 2 as y from t final', 'y t.a'],
    ['select y + 1 as x, b * 2 as y from t', 'x t.b, y t.b'],
    ['select (a + 1 as p) + 1 as x, p as y from t', 'x t.a, y ?'],
    ['select arrayMap(x -> x + b, a) as m, a.1 as f, a.size0 as n from t', 'm t.a t.b, f t.a, n t.a'],
    ['select * except (a) replace (b + 1 as b) from t prewhere id in u', 'id t.id, b t.b'],
    [
      'select quantile(0.5)(a) as q, sumIf(a, b > 0) as s, id from t group by id',
      'q t.a, s t.a t.b, id t.id',
    ],
    [
      "select _part as p, dictGet(d.names, 'n', id) as n from t limit 1 by id settings max_threads = 1",
      'p, n t.id',
    ],
  ],
};

describe.each(Object.entries(CASES))('%s', (adapter, cases) => {
  test.each(cases)('%s', async (sql, expected) => {
    expect(await describeQuery(sql, adapter)).toBe(expected);
  });

  test('a plain slip is a syntax error', async () => {
    expect(await faultsIn('select a from t where b > > 0', adapter)).toEqual(['syntax']);
    expect(await faultsIn('selec a from t', adapter)).toEqual(['syntax']);
  });
});

test.each([
  ['snowflake', 'select "a" from t', ['wrong-case']],
  ['snowflake', 'select id, "id" from (select a as id, b as "id" from t)', []],
  ['postgres', 'select "A" from t', ['wrong-case']],
  ['postgres', 'select A, "b" from t', []],
  ['clickhouse', 'select A from t', ['wrong-case']],
  ['clickhouse', 'select A, a from (select a as A, b as a from t)', []],
  ...['bigquery', 'spark', 'databricks'].map((adapter) => [adapter, 'select `A`, B from t', []]),
  ...['redshift', 'athena', 'duckdb'].map((adapter) => [adapter, 'select "A", B from t', []]),
])('case on %s: %s', async (adapter, sql, faults) => {
  expect(await faultsIn(sql, adapter)).toEqual(faults);
});

test('nothing is said of a dialect whose rules are not known', async () => {
  for (const sql of ['selec a from t', 'select a, count(*) from t', 'select z from t'])
    expect(await faultsIn(sql, 'sqlserver')).toEqual([]);
});
