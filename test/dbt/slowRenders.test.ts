// What is asserted is the order of the answers, not their times.
import { expect, test } from 'vitest';
import { CancellationTokenSource, LSPErrorCodes } from 'vscode-languageserver';
import { dbtPath, temporaryFolder } from '../support';
import { LanguageServer } from '../support/languageServer';
import { DEFAULT_FILES } from '../support/workspace';

/** Counts the multiples of three below `n`, in quadratic time. */
const MACROS = `{% macro thirds(n) %}{% set all = range(0, n, 3) | list %}{% set found = [] %}
{% for i in range(n) %}{% if i in all %}{% do found.append(i) %}{% endif %}{% endfor %}{{ return(found | length) }}{% endmacro %}`;
const ENDLESS = '{% set all = range(99999) | list %}{% for i in all %}{% do all | sum %}{% endfor %}';

async function serve(files: Record<string, string>) {
  const folder = temporaryFolder({
    ...DEFAULT_FILES,
    'macros/m.sql': MACROS,
    'models/quick.sql': 'select 0',
    ...files,
  });
  const server = await LanguageServer.start(folder);
  const preview = (name: string, params = {}) =>
    server.request('headwater/preview', { uri: server.uri(`models/${name}.sql`), ...params });
  return { folder, server, preview, sql: async (name: string) => (await preview(name))?.sql };
}

test('a slow template gets its SQL and its config, and follows edits to what it read', async () => {
  const { server, preview, sql } = await serve({
    'models/slow.sql': "{{ config(alias='n' ~ thirds(9000)) }}select 1",
    'models/child.sql': "select * from {{ ref('slow') }}",
    'models/late.sql':
      "select {{ thirds(9000) if execute }}, {{ last() }}{{ run_query('select 1') and '' or '' }}",
    'macros/last.sql': "{% macro last() %}'a'{% endmacro %}",
  });
  expect((await preview('child', { noWait: true }))?.problem?.code).toBe('still-rendering');
  expect(await sql('child')).toBe('select * from "lake"."dev"."n3000"');
  expect(await preview('late')).toMatchObject({ sql: "select 3000, 'a'", unanswered: ['select 1'] });

  await server.open('models/quick.sql');
  await server.edit('models/quick.sql', 'select 1');
  expect((await preview('late', { noWait: true }))?.sql).toBe("select 3000, 'a'");
  await server.open('macros/last.sql');
  await server.edit('macros/last.sql', '{% macro last() %}{{ nope.x if execute }}{% endmacro %}');
  const errors = () => server.diagnostics('models/late.sql').map(({ code }) => code);
  expect((await preview('late'))?.problem?.message).toContain('nope');
  await server.edit('macros/last.sql', "{% macro last() %}'b'{% endmacro %}");
  expect(await sql('late')).toBe("select 3000, 'b'");
  await expect.poll(errors).toEqual([]);
});

test('endless renders hold up no other file, and an edit or a cancellation ends the wait', async () => {
  const { folder, server, sql } = await serve({
    'models/parsing.sql': `${ENDLESS}select 1`,
    'models/filter.sql': "{% set all = range(99999) | list %}{{ all | select('in', all) | list if execute }}",
    'models/inner.sql': `{{ config(materialized='ephemeral') }}{% if execute %}${ENDLESS}{% endif %}select 1`,
    'models/outer.sql': "from {{ ref('inner') }}",
    'models/hooked.sql': `{{ config(post_hook="{% if execute %}${ENDLESS}{% endif %}") }}select 1`,
  });
  const slow = ['parsing', 'filter', 'inner'];
  for (const name of [...slow, 'hooked', 'quick']) await server.open(`models/${name}.sql`);
  const waiting = Promise.all(['parsing', 'filter', 'outer'].map(sql));
  const cancellation = new CancellationTokenSource();
  const query = { selector: 'quick+', depth: { upstream: 1, downstream: 1 }, expansions: [], openNodes: [] };
  const lineage = server.connection.sendRequest(
    'headwater/lineage',
    { root: folder, query },
    cancellation.token,
  );

  await server.edit('models/quick.sql', "select 1 as id from {{ ref('nowhere') }}");
  await expect
    .poll(() => server.diagnostics('models/quick.sql').map(({ code }) => code))
    .toEqual(['unknown-ref']);
  await server.edit('models/quick.sql', 'select 2');
  expect(await sql('quick')).toBe('select 2');
  expect(server.diagnostics('models/parsing.sql')).toEqual([]);
  cancellation.cancel();
  await expect(lineage).rejects.toMatchObject({ code: LSPErrorCodes.RequestCancelled });

  for (const name of slow) await server.edit(`models/${name}.sql`, 'select 3');
  expect(await waiting).toEqual(['select 3', 'select 3', 'from "lake"."dev"."inner"']);
});

test('builds that wait for an endless render can be cancelled, and start no dbt', async () => {
  const folder = temporaryFolder({
    ...DEFAULT_FILES,
    'models/parsing.sql': `${ENDLESS}select 1`,
    'models/quick.sql': 'select 0',
  });
  const server = await LanguageServer.start(folder, { settings: { dbtPath: dbtPath() } });
  const nodeIds = ['model.shop.quick'];
  const { job } = await server.request('headwater/prepareBuild', { root: folder, action: 'build', nodeIds });
  const builds = ['first', 'second'].map((runId) => {
    const cancellation = new CancellationTokenSource();
    const result = server.connection.sendRequest('headwater/build', { runId, job }, cancellation.token);
    return { cancellation, result };
  });
  await server.request('headwater/preview', { uri: server.uri('models/quick.sql') });
  for (const { cancellation, result } of builds.toReversed()) {
    cancellation.cancel();
    expect(await result).toMatchObject({ status: 'cancelled', nodes: [] });
  }
  const waiting = await server.request('headwater/preview', {
    uri: server.uri('models/parsing.sql'),
    noWait: true,
  });
  expect(waiting?.problem?.code).toBe('still-rendering');
});
