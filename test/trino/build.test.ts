import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { DbtRunner } from '../../server/dbt';
import { buildsOf } from '../../server/runs/build/builds';
import { type DbtName, dbtPath, plainDbtPath, queryTrino, trinoUrl, uniqueName } from '../support';
import { build, failurePlaces } from '../support/builds';
import { openFixture } from '../support/workspace';

const API_KEY = '1234/0123456789abcdef0123456789abcdef01234567';

async function open(
  dbt: DbtName,
  files: string,
  { database = 'memory', name = 'shop', pathOf = dbtPath } = {},
) {
  const schema = uniqueName('build');
  onTestFinished(async () => {
    const tables = await queryTrino(
      `select table_name from memory.information_schema.tables where table_schema = '${schema}'`,
    );
    for (const [table] of tables) await queryTrino(`drop table memory.${schema}.${table}`);
    await queryTrino(`drop schema if exists memory.${schema}`);
  });
  const shared = `
    //- dbt_project.yml
    name: ${name}
    profile: shop
    version: 1.0.0
    config-version: 2
    models: { +materialized: table }
    //- profiles.yml
    shop:
      target: dev
      outputs:
        dev:
          { type: trino, method: none, host: 127.0.0.1, port: ${new URL(trinoUrl()).port}, user: ${API_KEY},
            database: ${database}, schema: ${schema}, threads: 4 }`;
  return {
    schema,
    fixture: await openFixture(shared + files, { trusted: true, settings: { dbtPath: pathOf(dbt) } }),
  };
}

const ENDLESS = `
    //- models/endless.sql
    select count(*) as n from tpch.sf100000.lineitem where comment like '%never%'
`;

/** The states of the endless model's queries in this schema. */
async function endlessStates(schema: string): Promise<unknown[]> {
  const rows = await queryTrino(
    `select state from system.runtime.queries where query like '%${schema}%sf1' || '00000%' and "user" = '${API_KEY}'`,
  );
  return rows.flat();
}

function untilRunning(schema: string) {
  return expect.poll(() => endlessStates(schema), { timeout: 120_000, interval: 300 }).toEqual(['RUNNING']);
}

function expectStopped(schema: string) {
  return expect.poll(() => endlessStates(schema), { timeout: 20_000 }).toEqual(['FAILED']);
}

test.each(['dbt', 'dbt14'] as const)(
  '%s: cancelling stops the query, and keeps what had happened',
  async (dbt) => {
    const { fixture, schema } = await open(
      dbt,
      `${ENDLESS}
    //- models/good.sql
    {{ config(pre_hook="select '${API_KEY}' as hook") }}
    select * from tpch.tiny.region
    //- models/bad.sql
    {# 売上 #}
    select
      '😀' as face, missing_column
    from {{ ref('good') }}
    `,
      { pathOf: plainDbtPath },
    );
    const abort = new AbortController();
    const building = build(fixture, 'build', [], { signal: abort.signal });
    const statuses = () =>
      Object.fromEntries(
        buildsOf(fixture.session)
          .statuses()
          .map((each) => [each.nodeId, each.status]),
      );
    await expect.poll(statuses, { timeout: 120_000 }).toMatchObject({ 'model.shop.bad': 'error' });
    await untilRunning(schema);
    abort.abort();

    expect(await building).toMatchObject({ status: 'cancelled', errors: [] });
    await expectStopped(schema);
    expect(statuses()).toEqual({
      'model.shop.good': 'success',
      'model.shop.bad': 'error',
      'model.shop.endless': 'cancelled',
    });
    expect(failurePlaces(fixture)).toEqual(['models/bad.sql: missing_column']);
    expect(buildsOf(fixture.session).failures()[0].message).toBe(
      "Column 'missing_column' cannot be resolved",
    );

    const { history } = buildsOf(fixture.session);
    const run = (await history.find((await history.list())[0]!.id))!;
    const sent = run.statements.filter(({ nodeId }) => nodeId === 'model.shop.good');
    expect(sent[0]?.sql).toContain('as hook');
    expect(JSON.stringify(run)).not.toContain(API_KEY);
    // dbt-trino 1.4 reports neither row counts nor the ids of queries that worked.
    if (dbt === 'dbt14') return;
    const created = sent.find(({ sql }) => sql.includes('create table'))!;
    expect(created.rows).toBe(5);
    expect(
      await queryTrino(`select query from system.runtime.queries where query_id = '${created.queryId}'`),
    ).toEqual([[created.sql]]);
  },
);

test('where there are no signals, cancelling kills dbt and then its query', async () => {
  const { fixture, schema } = await open('dbt14', ENDLESS);
  const { project, dbt } = fixture.session;
  const runner = new DbtRunner({ project, dbt: () => dbt, platform: 'win32' });
  const running = runner.run({ command: ['run'] });
  await untilRunning(schema);
  await runner.close();
  expect(await running).toMatchObject({ status: 'cancelled', errors: [] });
  await expectStopped(schema);
});

test('a dbt that is killed leaves no query behind, and says so', async () => {
  const { fixture, schema } = await open('dbt14', ENDLESS);
  const building = build(fixture, 'run', ['endless']);
  await untilRunning(schema);
  process.kill(
    Number(/"pid": (\d+)/.exec(fs.readFileSync(fixture.path('logs/dbt.log'), 'utf8'))![1]),
    'SIGKILL',
  );
  expect(await building).toMatchObject({
    status: 'failed',
    output: expect.stringContaining('dbt was killed by SIGKILL'),
  });
  await expectStopped(schema);
});

const ONE = `
    //- models/one.sql
    select 1 as n
`;

test('explains a project that is named dbt', async () => {
  const { fixture } = await open('dbt', ONE, { name: 'dbt' });
  expect((await build(fixture, 'build')).output).toContain('Hint: This dbt keeps the name "dbt"');
  expect(failurePlaces(fixture)).toEqual(['dbt_project.yml: name']);
});

test('explains a catalog that is quoted twice', async () => {
  const { fixture } = await open('dbt', ONE, { database: `'"memory"'` });
  expect((await build(fixture, 'build')).output).toContain('Hint: A name is quoted twice');
});

test('explains a hook that drops the table, and a column with no name', async () => {
  const { fixture, schema } = await open(
    'dbt',
    `
    //- models/replaced.sql
    {{ config(pre_hook='drop table if exists {{ this }}') }}
    select 1 as n
    //- models/unnamed.sql
    select 1
    `,
  );
  await queryTrino(`create schema memory.${schema}`);
  await queryTrino(`create table memory.${schema}.replaced as select 0 as n`);
  const { output } = await build(fixture, 'build');
  expect(output).toContain('Set on_table_exists: drop');
  expect(output).toContain('Hint: Trino needs a name for every column');
});
