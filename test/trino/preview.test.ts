import { expect, test } from 'vitest';
import { compileWithDbt } from '../../server/runs/compileWithDbt';
import { dbtPath, queryTrino, temporaryFolder, trinoUrl, uniqueName } from '../support';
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
