import { cpSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { InlineParents } from '../../server/protocol/execute';
import { targetSides } from '../../server/runs/compare';
import { prepareQuery, runQuery, type Subject } from '../../server/runs/execute';
import { changesOf } from '../../server/workspace/changes';
import { compareWithMain, expectCountsOfBuiltTables } from '../support/dataComparison';
import { failureOf, inline } from '../support/execute';

// One test, because each fixture starts a Python of its own and two builds.
test('Compare Data, and Execute SQL over edited parents, on DuckDB', async () => {
  const fixture = await expectCountsOfBuiltTables({
    dev: { type: 'duckdb', path: 'dev.duckdb' },
    built: { type: 'duckdb', path: 'built.duckdb' },
    values: {
      list: `[if(n = 2, null, 'NULL'), (n // 2)::varchar]`,
      record: `{'a': n, 'b': [12345678901234567.001 + n / 1000::decimal(4, 0)]}`,
      lookup: `map {'a': n}`,
      doc: 'to_json([n])',
      bytes: 'encode(n::varchar)',
      moment: 'make_timestamp_ns(n::bigint)',
      single: '(n / 10)::float',
      is_odd: 'n % 2 = 1',
    },
  });
  const { session } = fixture;
  const execute = async (what: string | Subject, inlineParents: InlineParents | undefined = 'whenFree') => {
    const subject: Subject = typeof what === 'string' ? { kind: 'node', node: fixture.node(what) } : what;
    const query = await prepareQuery(session, subject, { inlineParents, fullRefresh: true });
    const { rows } = await runQuery(query, { limit: 100 });
    const named = (parents: readonly { name: string; reason: string }[] = []) =>
      parents.map(({ name, reason }) => `${name} ${reason}`);
    return {
      rows,
      inlined: named(query.description.inlined),
      notInlined: named(query.description.notInlined),
    };
  };

  const { plan, diff } = await compareWithMain(fixture, 'orders');
  expect(plan).toMatchObject({
    keySource: 'test',
    addedColumns: ['twice'],
    asFullRefresh: ['orders'],
    nondeterministic: [],
  });
  expect(plan.inlined.map(({ name }) => name)).toEqual(['items', 'staged']);
  expect(diff.samples.map(({ change, cells, before }) => [change, cells[0], before])).toEqual([
    ['changed', 2, [[2, 20]]],
    ['added', 3, []],
    ['added', 7, []],
    ['removed', 6, []],
  ]);

  // The target has the base's tables, and dbt has built the head's in the other file.
  const reader = session.warehouseWith({
    ...session.project.profile().credentials,
    path: 'built.duckdb',
    database: 'built',
  });
  const { rows: built } = await reader.query('select * from built.main.orders', { readOnly: true });
  await reader.close();
  const executed = await execute('orders');
  expect(executed.rows.toSorted()).toEqual(built.toSorted());
  expect(executed.inlined).toEqual(['items edited', 'staged edited']);
  const lastId = inline("with recursive t as (from {{ ref('staged') }}) select max(id) from t");
  expect((await execute(lastId)).rows).toEqual([[7]]);
  expect(await execute(lastId, 'never')).toEqual({
    rows: [[6]],
    inlined: [],
    notInlined: ['staged declined'],
  });
  const write = await prepareQuery(session, inline("delete from {{ ref('items') }}"), {
    inlineParents: 'always',
  });
  expect(write.description.sql).toBe('delete from "dev"."main"."items"');

  // An edit that is undone, or that only adds a comment, leaves the table in use.
  fixture.write('models/reader.sql', "select count(*) from {{ ref('repeated') }}");
  const committed = (await changesOf(session).base()).files.read(fixture.path('models/repeated.sql'));
  expect((await execute('reader')).inlined).toEqual(['repeated edited']);
  fixture.edit('models/repeated.sql', `-- a comment\n${committed}`);
  expect(await execute('reader')).toMatchObject({ rows: [[8]], inlined: [] });
  fixture.edit('models/repeated.sql', 'select 1 as k,\n  nope as v');
  expect((await failureOf(fixture, execute('reader'))).source).toBe('nope as v');
  await expect(compareWithMain(fixture, 'reader')).rejects.toThrow(/fails in the working tree.*nope/);
  fixture.edit('models/repeated.sql', 'select {{ 1 +');
  expect(await execute('reader')).toMatchObject({ rows: [[8]], notInlined: ['repeated broken'] });
  await expect(compareWithMain(fixture, 'reader')).rejects.toThrow(
    'repeated does not compile in the working tree',
  );

  // Each level reads the one above twice, so subqueries would make 2^12 copies of the first.
  fixture.write(
    'models/level_0.sql',
    '{% call set_sql_header(config) %}create temp macro one() as 1;{% endcall %}select one() as n;',
  );
  for (let level = 1; level <= 12; level++) {
    const above = `{{ ref('level_${level - 1}') }}`;
    fixture.write(`models/level_${level}.sql`, `select a.n + b.n as n from ${above} a, ${above} b`);
  }
  expect(await execute('level_12')).toMatchObject({ rows: [[4096]], inlined: { length: 12 } });
  const released = prepareQuery(session, { kind: 'node', node: fixture.node('level_1') });
  expect((await failureOf(fixture, runQuery(await released, { limit: 1 }))).unbuilt).toEqual(['level_0']);

  fixture.edit('models/repeated.sql', 'select 1 as k, random()::varchar as v');
  expect((await compareWithMain(fixture, 'repeated')).plan.nondeterministic).toEqual([
    { name: 'repeated', construct: 'random()' },
  ]);
  await expect(compareWithMain(fixture, 'repeated', { key: ['nope'] })).rejects.toThrow('These are: k, v.');
  fixture.edit('models/repeated.sql', "{{ config(sql_header='create table made (a int);') }} select 1 as k");
  await expect(compareWithMain(fixture, 'repeated')).rejects.toThrow('may write');
  await expect(targetSides(session, 'prod', fixture.node('typed').id)).rejects.toThrow('It has: dev, built.');

  // On an empty target that defers, the unchanged parent is read from the state, and the edited one is inlined.
  fixture.write(
    'models/typed.sql',
    (await changesOf(session).base()).files.read(fixture.path('models/typed.sql')),
  );
  fixture.write('models/repeated.sql', "select 9 as k, 'z' as v");
  fixture.edit('models/repeated.sql', "select 9 as k, 'z' as v");
  fixture.write('models/reader.sql', "select id, k from {{ ref('typed') }}, {{ ref('repeated') }}");
  cpSync(fixture.path('target/manifest.json'), fixture.path('state/manifest.json'));
  rmSync(fixture.path('target'), { recursive: true });
  fixture.write(
    'profiles.yml',
    'shop: { target: dev, outputs: { dev: { type: duckdb, path: dev.duckdb, schema: empty } } }',
  );
  session.reconfigure({ settings: { ...session.settings, deferState: 'state' } });
  const deferred = await compareWithMain(fixture, 'reader');
  expect(deferred.plan).toMatchObject({ missingIn: 'base', inlined: [{ name: 'repeated' }] });
  expect(deferred.plan.sql).toContain('"dev"."main"."typed"');
  expect(deferred.diff.rows).toEqual({ base: 0, head: 5, added: 5, removed: 0, changed: 0 });
}, 120_000);
