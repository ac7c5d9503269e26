import { expect, test } from 'vitest';
import { dbtPath, runDbt } from '../support';
import { execute, failureOf, inline } from '../support/execute';
import { openFixture } from '../support/workspace';

// One test, because each fixture starts a Python of its own.
test('Execute SQL on DuckDB', async () => {
  const fixture = await openFixture(
    `
    //- profiles.yml
    shop: { target: dev, outputs: { dev: { type: duckdb, path: shop.duckdb } } }
    //- seeds/numbers.csv
    n
    2
    9
    4
    //- models/sorted.sql
    select n from {{ ref('numbers') }} order by n desc; -- the end
    //- models/doubled.sql
    {% call set_sql_header(config) %}create temp macro twice(x) as x * {{ var('factor', 2) }};{% endcall %}
    select twice(21)
    //- models/wrong.sql
    select n,
      nope from {{ ref('numbers') }}
    //- models/schema.yml
    seeds: [{ name: numbers, columns: [{ name: n, tests: [{ accepted_values: { name: known, arguments: { values: [2, 4] } } }] }] }]
    `,
    { trusted: true, settings: { dbtPath: dbtPath() } },
  );
  expect((await failureOf(fixture, execute(fixture, 'sorted'))).unbuilt).toEqual(['numbers']);
  await fixture.session.warehouse().query("create table numbers as from 'seeds/numbers.csv'");

  expect(await execute(fixture, 'sorted', { limit: 2 })).toMatchObject({ rows: [[9], [4]], cut: 'rows' });
  expect((await execute(fixture, 'numbers')).rows).toEqual([[2], [9], [4]]);
  expect((await execute(fixture, 'known')).rows).toEqual([[9, 1]]);
  expect(await execute(fixture, 'doubled')).toMatchObject({ rows: [[42]], query: { writes: false } });

  const exact = await execute(fixture, inline(`select 9007199254740993 z, '9007199254740993' z, 9 "a.b"`));
  expect(exact.columns.map(({ name }) => name)).toEqual(['z', 'z', 'a.b']);
  expect(exact.rows).toEqual([['9007199254740993', '9007199254740993', 9]]);

  expect((await failureOf(fixture, execute(fixture, 'wrong'))).source).toBe("nope from {{ ref('numbers') }}");

  const script = inline('delete from numbers where n = 9; select count(*) from numbers');
  await expect(execute(fixture, script)).rejects.toThrow('may write');
  expect((await execute(fixture, 'numbers')).rows).toHaveLength(3);
  expect((await execute(fixture, script, { confirmed: true })).rows).toEqual([[2]]);
  expect((await execute(fixture, 'numbers')).rows).toEqual([[2], [4]]);

  // The adapter parses a STRUCT's type on a connection of its own, which must not hold the file.
  await execute(fixture, inline("create table nested as select {'a': 1} as s"), { confirmed: true });
  const nested = "api.Relation.create('shop', 'main', 'nested')";
  const counted = inline(`select {{ adapter.get_columns_in_relation(${nested}) | length }}`);
  expect((await execute(fixture, counted)).rows).toEqual([[1]]);
  await runDbt(fixture.session.root, ['seed']);
  expect((await execute(fixture, 'numbers')).rows).toEqual([[2], [9], [4]]);
}, 120_000);
