import { expect, test } from 'vitest';
import { compileWithDbt } from '../../server/runs/compileWithDbt';
import { dbtPath, queryTrino, temporaryFolder, trinoUrl, uniqueName } from '../support';
import { writeFiles } from '../../scripts/toolchain/temporary';
import { LanguageServer } from '../support/languageServer';
import { DEFAULT_FILES, openFixture } from '../support/workspace';

const PATIENCE = { timeout: 60_000, interval: 300 };

function profiles(user: string): string {
  const { hostname, port } = new URL(trinoUrl());
  const target = `{ type: trino, host: ${hostname}, port: ${port}, user: ${user}, database: tpch, schema: tiny }`;
  return `shop: { target: dev, outputs: { dev: ${target} } }\n`;
}

async function serveModel(question: string) {
  const user = uniqueName('preview');
  const server = await LanguageServer.start(
    temporaryFolder({
      ...DEFAULT_FILES,
      'profiles.yml': profiles(user),
      'models/a.sql': `select {{ run_query('${question}')[0][0] if execute }}`,
    }),
  );
  const sent = `select state from system.runtime.queries where "user" = '${user}' and query like '%count%'`;
  return { server, states: async () => (await queryTrino(sent)).flat(), uri: server.uri('models/a.sql') };
}

test('the warehouse is asked only on request, and once', async () => {
  const { server, states, uri } = await serveModel('select count(*) from tpch.tiny.region');
  expect((await server.request('headwater/preview', { uri }))?.unanswered).toHaveLength(1);
  expect(await states()).toEqual([]);
  expect(await server.request('headwater/preview', { uri, ask: 'missing' })).toMatchObject({
    sql: 'select 5',
    unanswered: [],
  });
  expect((await server.request('headwater/preview', { uri, ask: 'missing' }))?.sql).toBe('select 5');
  expect(await states()).toHaveLength(1);
});

test('no error and no preview outlives a change in the warehouse', async () => {
  const [schema, other] = [uniqueName('fresh'), uniqueName('fresh')];
  for (const [name, columns] of [
    [schema, 'a int'],
    [other, 'a int, b int, c int, d int, e int'],
  ]) {
    await queryTrino(`create schema "td-presto".${name}`);
    await queryTrino(`create table "td-presto".${name}.t (${columns})`);
  }
  const profile = (name: string) =>
    profiles('me').replace('tpch, schema: tiny', `td-presto, schema: ${name}`);
  const folder = temporaryFolder({
    ...DEFAULT_FILES,
    'profiles.yml': profile(schema),
    'models/sources.yml': 'sources: [{ name: s, schema: "{{ target.schema }}", tables: [{ name: t }] }]',
    'models/staged.sql': "select * from {{ source('s', 't') }}",
    'models/a.sql': "select a, nope from {{ ref('staged') }}",
    'models/asks.sql': `{{ run_query('show columns from ' ~ source('s', 't')) | length if execute }}`,
  });
  const server = await LanguageServer.start(folder);
  const errors = () => server.diagnostics('models/a.sql').map(({ message }) => /"(\w+)"/.exec(message)?.[1]);
  const select = (list: string) => server.edit('models/a.sql', `select ${list} from {{ ref('staged') }}`);
  const add = (column: string) => queryTrino(`alter table "td-presto".${schema}.t add column ${column} int`);
  const preview = (ask?: 'missing') =>
    server.request('headwater/preview', { uri: server.uri('models/asks.sql'), ask });
  await server.open('models/a.sql');
  await expect.poll(errors, PATIENCE).toEqual(['nope']);
  expect((await preview('missing'))?.sql).toBe('1');

  // A column that was added a moment ago, two models up.
  await add('b');
  await select('b, c, d');
  await expect.poll(errors, PATIENCE).toEqual(['c', 'd']);

  await add('c');
  await server.connection.sendNotification('textDocument/didSave', {
    textDocument: { uri: server.uri('models/a.sql') },
  });
  await expect.poll(errors, PATIENCE).toEqual(['d']);
  expect((await preview('missing'))?.sql).toBe('3');

  // dbt in a terminal.
  await add('d');
  await select('d, e, nope');
  await expect.poll(errors, PATIENCE).toEqual(['e', 'nope']);
  await add('z');
  await preview('missing');
  writeFiles(folder, { 'target/run_results.json': '{}' });
  await server.changedOnDisk('target/run_results.json');
  await expect.poll(async () => (await preview('missing'))?.sql, { timeout: 20_000 }).toBe('5');

  writeFiles(folder, { 'profiles.yml': profile(other) });
  await server.changedOnDisk('profiles.yml');
  await expect.poll(errors, PATIENCE).toEqual(['nope']);
});

test('an editor that vanishes leaves no query running', async () => {
  const { server, states, uri } = await serveModel('select count(comment) from tpch.sf100.lineitem');
  server.request('headwater/preview', { uri, ask: 'missing' }).catch(() => undefined);
  await expect.poll(states, PATIENCE).toEqual(['RUNNING']);
  await server.disconnect();
  await expect.poll(states, PATIENCE).toEqual(['FAILED']);
});

test('dbt 1.4 cannot compile without connecting, so it asks first', async () => {
  const { session, node } = await openFixture(
    `//- profiles.yml\n${profiles('me')}//- models/a.sql\nselect {{ 1 + 1 }}\n//- dbt_project.yml\n{ name: shop, profile: shop, version: '1.0', config-version: 2 }`,
    {
      trusted: true,
      settings: { dbtPath: dbtPath('dbt14') },
    },
  );
  expect(await compileWithDbt(session, node('a'), false)).toEqual({ kind: 'needsConnection', target: 'dev' });
  expect(await compileWithDbt(session, node('a'), true)).toMatchObject({
    sql: 'select 2',
    dbtVersion: '1.4.9',
  });
});
