import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compileWithDbt } from '../../server/runs/compileWithDbt';
import { checkSetup } from '../../server/workspace/setup';
import { dbtPath } from '../support';
import { execute } from '../support/execute';
import { openFixture } from '../support/workspace';

const PROJECT = `
//- profiles.yml
shop: { target: dev, outputs: { dev: { type: duckdb, path: shop.duckdb } } }
//- models/plain.sql
select {{ 1 + 1 }}
//- models/asking.sql
select {{ run_query('select 42')[0][0] if execute }}
`;
const WITH_DBT = { trusted: true, settings: { dbtPath: dbtPath() } };

test('Compile with dbt connects only once it is allowed to', async () => {
  const { session, node, path } = await openFixture(PROJECT, WITH_DBT);
  const [plain, asking] = await Promise.all(
    ['plain', 'asking'].map((name) => compileWithDbt(session, node(name), false)),
  );
  expect(plain).toMatchObject({ kind: 'compiled', sql: 'select 2' });
  expect(asking).toEqual({ kind: 'needsConnection', target: 'dev' });
  expect(existsSync(path('shop.duckdb'))).toBe(false);
  expect(await compileWithDbt(session, node('asking'), true)).toMatchObject({ sql: 'select 42' });
  expect(existsSync(path('target'))).toBe(false);
});

test.each(["interval '2' month", "'a'::blob", '[1.50]', '[9007199254740993]', "'nan'::double"])(
  'a query value that dbt would write in another way is refused: %s',
  async (value) => {
    const model = `//- models/odd.sql\n{{ run_query("select ${value}")[0][0] if execute }}`;
    const { session, node } = await openFixture(PROJECT + model, WITH_DBT);
    const { problem } = await session.analysis.compiler.compileAsking(node('odd'));
    expect(problem).toMatchObject({ code: 'unsupported', message: expect.stringContaining('from a query') });
  },
);

test('SQL that is run rests on no earlier answer, and types are spelt as DuckDB spells them', async () => {
  const fixture = await openFixture(
    `${PROJECT}//- models/late.sql
select 5 as z
//- models/dyn.sql
select {{ adapter.get_columns_in_relation(ref('late')) | map(attribute='name') | join(',') or 'nothing' }} from {{ ref('late') }}
//- models/sources.yml
sources: [{ name: main, tables: [{ name: typed }] }]`,
    WITH_DBT,
  );
  const { session, node } = fixture;
  const { compiler, columns } = session.analysis;
  // The session is not told of these statements.
  const elsewhere = (sql: string) => session.warehouse().query(sql);
  await elsewhere('create table typed (a varchar, b decimal(9, 2), c struct(x integer), d varchar[])');
  expect((await compiler.compileAsking(node('dyn'))).sql).toMatch(/^select nothing /);
  await elsewhere('create table late as select 5 as z');
  expect((await execute(fixture, 'dyn')).rows).toEqual([[5]]);

  await columns.readCatalog([node('main.typed')]);
  const types = (await columns.of(node('main.typed'))).columns.map(({ type }) => type);
  expect(types).toEqual(['VARCHAR', 'DECIMAL(9,2)', 'STRUCT(x INTEGER)', 'VARCHAR[]']);
});

test('Check Setup passes on a working project', async () => {
  const { session } = await openFixture(PROJECT, WITH_DBT);
  const { checks } = await checkSetup(session);
  expect(checks.filter(({ outcome }) => outcome !== 'passed')).toEqual([]);
  expect(checks).toHaveLength(6);
});

test('Check Setup gives a fix for each failure', async () => {
  const { session } = await openFixture(
    `
    //- profiles.yml
    shop: { target: dev, outputs: { dev: { type: "{{ env_var('KIND') }}" } } }
    //- packages.yml
    packages: [{ local: ../tools }]
    `,
    { settings: { dbtPath: 'no-such-dbt' } },
  );
  const { checks } = await checkSetup(session);
  expect(checks.filter(({ outcome }) => outcome === 'failed')).toMatchObject([
    { topic: 'dbt', fix: expect.stringContaining('pip install') },
    { topic: 'profile', finding: expect.stringContaining('KIND'), fix: expect.stringContaining('.env') },
    { topic: 'packages', fix: expect.stringContaining('Install Packages') },
  ]);
});
