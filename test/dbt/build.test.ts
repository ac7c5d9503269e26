import fs from 'node:fs';
import { expect, test } from 'vitest';
import { buildsOf } from '../../server/runs/build/builds';
import { prepareBuild } from '../../server/runs/build/job';
import { Freshness } from '../../server/runs/freshness/freshness';
import { freshnessLenses } from '../../server/runs/freshness/lenses';
import { dryRun, runOperation } from '../../server/runs/operations';
import { operationNamed } from '../../server/runs/operations/macros';
import { scriptOf } from '../../server/runs/build/script';
import { testLabel, testsByNode } from '../../server/project/testsByNode';
import { dbtPath, freePort } from '../support';
import { build, failurePlaces } from '../support/builds';
import { openFixture } from '../support/workspace';

const SOON = { timeout: 5000 };
const SECRET = 'hunter2-planted';

// The profile is reachable only through .env, which this dbt does not read by itself.
function open(files: string, settings = {}) {
  const shared = `
    //- .env
    DBT_PROFILES_DIR=conf
    DBT_ENV_SECRET_KEY=${SECRET}
    //- conf/profiles.yml
    shop:
      target: dev
      outputs:
        dev: { type: duckdb, path: shop.duckdb }
        prod: { type: duckdb, path: prod.duckdb }`;
  return openFixture(shared + files, { trusted: true, settings: { dbtPath: dbtPath(), ...settings } });
}

test('builds past an open connection, reports each node, and places each failure', async () => {
  const fixture = await open(
    `
    //- seeds/ids.csv
    id
    1
    1
    //- models/good.sql
    {{ config(materialized='table', post_hook="select '${SECRET}' as hook") }}
    {% call set_sql_header(config) %}set variable note = '{{ var('factor') }} {{ "{{ 1 + 1 }}" }}';{% endcall %}
    select id, {{ var('factor') }} as factor from {{ ref('ids') }}
    //- models/bad.sql
    {% set columns = ['id'] %}
    select
      {{ columns | join(',\\n\\n') }},
      missing_column
    from {{ ref('ids') }}
    //- models/after_bad.sql
    select * from {{ ref('bad') }}
    //- models/schema.yml
    models:
      - name: good
        columns:
          - name: id
            data_tests:
              - not_null
              - unique
    unit_tests:
      - name: keeps_the_id
        model: echoed
        given: [{ input: ref('ids'), rows: [{ id: 5 }] }]
        expect: { rows: [{ id: 6 }] }
    //- models/echoed.sql
    select id from {{ ref('ids') }}
    `,
    { vars: '{factor: 7}', extraArguments: ['--target', 'prod'] },
  );
  const { session } = fixture;
  await session.warehouse().query('create table held as select 1 as n');
  const failedTests = ['models/schema.yml: keeps_the_id', 'models/schema.yml: unique'];
  const live: string[] = [];
  const building = build(fixture, 'build', [], {
    onNode: ({ nodeId, status }) => nodeId === 'model.shop.good' && live.push(status),
  });
  // Asked before dbt has opened the file, this must neither lock dbt out nor fail.
  await expect.poll(() => session.runner.busy() !== undefined, { interval: 10 }).toBe(true);
  const asked = session.warehouse().query('select factor from good');
  const result = await building;

  expect(result).toMatchObject({
    status: 'failed',
    errors: [],
    summary: expect.stringMatching(/^PASS=3 WARN=0 ERROR=3 SKIP=2/),
  });
  expect(result.output).toContain('Done. PASS=3');
  expect(live).toEqual(['running', 'success']);
  expect((await asked).rows).toEqual([[7], [7]]);
  expect(failurePlaces(fixture)).toEqual(['models/bad.sql: missing_column', ...failedTests]);
  expect(
    testsByNode(session.project)
      .map(({ tested, tests }) => [tested?.name, ...tests.map(testLabel)])
      .sort(),
  ).toEqual([
    ['echoed', 'keeps_the_id'],
    ['good', 'not_null', 'unique'],
  ]);
  expect(result.nodes.find(({ nodeId }) => nodeId.startsWith('unit_test.'))).toMatchObject({
    nodeId: fixture.node('keeps_the_id').id,
    status: 'fail',
    message: expect.stringMatching(/\+\+\+,5\s+---,6/),
  });

  const builds = buildsOf(session);
  expect(builds.failures().find(({ code }) => code === 'dbt-error')?.message).toMatch(
    /^Binder Error: Referenced column "missing_column" not found[^^]*"id"$/,
  );
  const [summary] = await builds.history.list();
  const run = (await builds.history.find(summary!.id))!;
  expect(run.nodes.find(({ nodeId }) => nodeId === 'seed.shop.ids')).toMatchObject({ rows: 2 });
  expect(scriptOf(run, 'model.shop.good').text).toMatch(/create\s+table[^]*as hook/);
  // dbt renders a header once, while parsing: the Jinja that this one gives is sent as text.
  const { header } = session.analysis.compiler.compile(fixture.node('good'));
  expect(header).toBe("set variable note = '7 {{ 1 + 1 }}';");
  expect(scriptOf(run, 'model.shop.good').text).toContain(header);
  expect(JSON.stringify([run, result])).not.toContain(SECRET);

  expect(builds.statuses()).toContainEqual(
    expect.objectContaining({ nodeId: 'model.shop.after_bad', status: 'skipped' }),
  );
  session.reconfigure({ target: 'prod' });
  expect(builds.statuses()).toEqual([]);
  fixture.write('models/bad.sql', 'select 1');
  await expect.poll(() => failurePlaces(fixture)).toEqual(failedTests);
});

test('queues runs, drops one that is cancelled while waiting, and fails a selection of nothing', async () => {
  const fixture = await open(`
    //- models/untested.sql
    select 1 as id
  `);
  const abort = new AbortController();
  const first = build(fixture, 'test', ['untested']);
  // The whole project needs no index, so it would be ready first.
  const second = build(fixture, 'build', [], { signal: abort.signal, onLine: () => abort.abort() });
  expect(await second).toMatchObject({
    status: 'cancelled',
    nodes: [],
    output: expect.stringContaining('Waiting'),
  });
  expect(await first).toMatchObject({ status: 'failed', errors: ['dbt found no tests for untested.'] });
});

test('an awkward name, path and var stay text, and only that model is built', async () => {
  const name = `-$(pwd);&'<b>売上`;
  const fixture = await open(
    `
    //- models/north region/${name}.sql
    {{ config(alias='odd') }} select {{ var('note') | length }} as n
    //- models/north region/other.sql
    select 1
    `,
    { vars: JSON.stringify({ note: `--x "$HOME" '|` }) },
  );
  expect(await build(fixture, 'upstream', [name])).toMatchObject({
    status: 'success',
    nodes: [{ nodeId: `model.shop.${name}` }],
  });
  expect(fs.readFileSync(fixture.path('logs/dbt.log'), 'utf8')).toContain('select 14 as n');
});

test('places an error in the ephemeral parent or incremental branch that has it, until its fix is saved', async () => {
  const fixture = await open(`
    //- models/first.sql
    {{ config(materialized='ephemeral') }} select 1 as id
    //- models/summed.sql
    {{ config(materialized='ephemeral') }}
    select
      id, summ(id) as total
    from {{ ref('first') }}
    //- models/child.sql
    select * from {{ ref('summed') }}
    //- models/unset.sql
    {{ config(materialized='ephemeral') }}
    select {{ var('gone') }}
    //- models/after_unset.sql
    select * from {{ ref('unset') }}
    //- models/growing.sql
    {{ config(materialized='incremental') }}
    select 1 as id
    {% if is_incremental() %}
    where id > (select maxx(id) from {{ this }})
    {% endif %}
    //- models/calling.sql
    select
      {{ total('1') }} as n
    //- macros/total.sql
    {% macro total(x) %}{{ inner_total(x) }}{% endmacro %}
    //- macros/inner.sql
    {% macro inner_total(x) %}summ({{ x }}){% endmacro %}
  `);
  await fixture.session.warehouse().query('create table growing as select 1 as id');
  await build(fixture, 'build');
  const places = [
    "models/calling.sql: {{ total('1') }} as n",
    'models/growing.sql: maxx(id) from {{ this }})',
    'models/summed.sql: summ(id) as total',
    expect.stringMatching(/^models\/unset.sql: .*gone/),
  ];
  expect(failurePlaces(fixture)).toEqual(places);

  fixture.write('models/unrelated.sql', 'select 1');
  fixture.write('macros/inner.sql', '{% macro inner_total(x) %}sum({{ x }}){% endmacro %}');
  await expect.poll(() => failurePlaces(fixture), SOON).toEqual(places.slice(1));
  fixture.write('models/summed.sql', "{{ config(materialized='ephemeral') }} select 1 as id");
  await expect.poll(() => failurePlaces(fixture), SOON).toEqual([places[1], places[3]]);
  fixture.session.reconfigure({ settings: { ...fixture.session.settings, vars: '{gone: 1}' } });
  await expect.poll(() => failurePlaces(fixture), SOON).toEqual([]);
});

test('does not mark an error whose fix was saved while dbt ran', async () => {
  const fixture = await open(`
    //- models/bad.sql
    select missing
  `);
  const onNode = ({ status }) => status === 'running' && fixture.write('models/bad.sql', 'select 1');
  expect(await build(fixture, 'run', [], { onNode })).toMatchObject({ status: 'failed' });
  expect(failurePlaces(fixture)).toEqual([]);
});

test('places a missing variable and a closed port in the profile, until .env changes', async () => {
  const port = await freePort();
  const fixture = await openFixture(
    `
    //- profiles.yml
    shop:
      target: dev
      outputs:
        dev:
          { type: trino, host: 127.0.0.1, user: me, database: lake, schema: dev, retries: 1,
            port: "{{ env_var('SHOP_PORT') | as_number }}" }
    //- models/one.sql
    select 1
    `,
    { trusted: true, settings: { dbtPath: dbtPath() } },
  );
  await build(fixture, 'run');
  expect(failurePlaces(fixture)).toEqual(['profiles.yml: port']);
  fixture.write('.env', `SHOP_PORT=${port}`);
  await expect.poll(() => failurePlaces(fixture), SOON).toEqual([]);

  const { errors } = await build(fixture, 'run');
  const message = `dbt could not connect to 127.0.0.1:${port}: Connection refused. Check the target's settings, and that its server is running.`;
  expect([errors, buildsOf(fixture.session).failures()]).toMatchObject([[message], [{ message }]]);
  expect(failurePlaces(fixture)).toEqual(['profiles.yml: port']);
  fixture.write('.env', 'SHOP_PORT=8080');
  await expect.poll(() => failurePlaces(fixture), SOON).toEqual([]);
});

test('says in plain words that the port of Postgres is closed', async () => {
  const port = await freePort();
  const target = `type: postgres, host: 127.0.0.1, port: ${port}, user: me, password: '', dbname: lake, schema: dev, retries: 0`;
  const fixture = await openFixture(
    `//- profiles.yml\nshop: { target: dev, outputs: { dev: { ${target} } } }\n//- models/one.sql\nselect 1`,
    { trusted: true, settings: { dbtPath: dbtPath() } },
  );
  expect((await build(fixture, 'run')).errors).toEqual([
    expect.stringContaining(`dbt could not connect to 127.0.0.1:${port}: Connection refused. Check`),
  ]);
  expect(failurePlaces(fixture)).toEqual(['profiles.yml: port']);
});

test('places an error that stops the whole project', async () => {
  const fixture = await open(`
    //- models/fine.sql
    select 1
    //- models/broken.sql
    select 1
    from {{ ref('nowhere') }}
  `);
  const result = await build(fixture, 'build', ['fine']);
  expect(result.errors).toEqual([expect.stringContaining("'nowhere' which was not found")]);
  expect(failurePlaces(fixture)).toEqual([expect.stringMatching(/^models\/broken.sql: .*nowhere/)]);
  fixture.write('models/nowhere.sql', 'select 1');
  await expect.poll(() => failurePlaces(fixture), SOON).toEqual([]);
});

test("an operation's secret arguments reach the macro, and nothing that is shown or stored", async () => {
  const fixture = await open(`
    //- macros/add_user.sql
    {% macro add_user(name, password, encryption_key, options) %}
      {% do log('Adding ' ~ name ~ ' with ' ~ password | upper ~ ' and ' ~ options, info=true) %}
      {% do run_query("create table users as select '" ~ encryption_key | replace("'", "''") ~ "' as k") %}
      {% do run_query("select cast('" ~ password ~ "' as integer), '" ~ options.token ~ "'") %}
    {% endmacro %}
  `);
  const { session } = fixture;
  const macro = operationNamed(session.project, 'add_user');
  const token = 'zq9-'.repeat(40);
  const args = `name: ann\npassword: "typed-\\x41b1"\nencryption_key: 'k3y''s-material'\noptions: { token: ${token} }`;
  const forecast = await dryRun(session, macro, args);
  expect(forecast.call).toBe(
    "add_user(name='ann', password='*****', encryption_key='*****', options={'token': '*****'})",
  );
  expect(forecast.steps[0].sql).toBe("create table users as select '*****' as k");

  const lines: string[] = [];
  const result = await runOperation(
    session,
    macro,
    { args, target: 'dev' },
    { onLine: (it) => lines.push(it) },
  );
  expect(result.errors).toEqual([expect.stringContaining("Could not convert string '*****'")]);
  expect(lines.join('\n')).toContain("Adding ann with ***** and {'token': '*****'}");
  expect((await session.warehouse().query('select k from users')).rows).toEqual([["k3y's-material"]]);
  const written = [session.storageDir, fixture.root]
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`))
    .filter((file) => /\.(json|log)$/.test(file))
    .map((file) => fs.readFileSync(file, 'utf8'));
  expect(failurePlaces(fixture)).toEqual(['macros/add_user.sql: add_user']);
  expect(written.join()).toContain('create table users');
  expect(
    JSON.stringify([forecast, result, lines, buildsOf(session).failures(), written]).match(
      /typed-|material|zq9/gi,
    ),
  ).toBeNull();
});

test('a side run leaves the project untouched', async () => {
  const fixture = await open(`
    //- models/one.sql
    select {{ 1 + 1 }}
  `);
  const [sql, targetPath] = await fixture.session.runner.runAside({ command: ['compile'] }, (_, folder) => [
    fs.readFileSync(`${folder}/compiled/shop/models/one.sql`, 'utf8'),
    folder,
  ]);
  expect(sql).toBe('select 2');
  expect(
    [targetPath, fixture.path('target'), fixture.path('logs')].filter((each) => fs.existsSync(each)),
  ).toEqual([]);
});

test("shows each source's freshness and age on its lens", async () => {
  const fixture = await open(`
    //- models/sources.yml
    sources:
      - name: raw
        schema: main
        config:
          loaded_at_field: loaded
          freshness: { warn_after: { count: 1, period: day }, error_after: { count: 7, period: day } }
        tables: [{ name: recent }, { name: late }, { name: empty }, { name: absent }, { name: ahead }]
    //- dbt_project.yml
    { name: shop, profile: shop, on-run-start: 'create table hooked as select 1 as n' }
  `);
  const { session } = fixture;
  const table = (name: string, rest: string) =>
    session.warehouse().query(`create table ${name} as select now() ${rest}`);
  await table('recent', '- interval 5 hour as loaded');
  await table('late', '- interval 3 day as loaded');
  await table('empty', 'as loaded where false');
  await table('ahead', '+ interval 570 minute as loaded');
  const freshness = new Freshness(session);
  await freshness.check([]);
  expect(
    freshnessLenses(session.project, fixture.path('models/sources.yml'), freshness.known()).map(
      ({ title }) => title,
    ),
  ).toEqual([
    '$(pass)\u00a0Fresh · 5 hours old',
    '$(warning)\u00a0Stale (warn) · 3 days old',
    '$(error)\u00a0Stale (error) · no rows',
    '$(error)\u00a0Freshness check failed',
    '$(warning)\u00a0Fresh · newest row is 9 hours in the future',
  ]);

  // A verdict stands only for the limits and the table that dbt checked.
  const sources = fixture.path('models/sources.yml');
  const checked = session.project.files.read(sources)!;
  const knownAfter = (from: string, to: string) => {
    fixture.workspace.setBuffer(sources, checked.replace(from, to));
    return freshness.known().map(({ nodeId }) => nodeId.split('.').at(-1));
  };
  expect(knownAfter('1, period: day', '1, period: hour')).toEqual([]);
  expect(knownAfter('field: loaded', 'field: updated')).toEqual([]);
  expect(knownAfter('name: recent', 'name: recent, identifier: late')).not.toContain('recent');
  expect(knownAfter('name: recent', 'name: recent, description: New')).toHaveLength(5);

  // dbt ran the hook, so the check is in the history, and a protected target asks first.
  expect((await session.warehouse().query('select n from hooked')).rows).toEqual([[1]]);
  const { history } = buildsOf(session);
  const [listed] = await history.list();
  expect(listed.job.title).toBe('dbt source freshness');
  expect(scriptOf((await history.find(listed.id))!).text).toContain('create table hooked');
  expect([failurePlaces(fixture), buildsOf(session).statuses().length]).toEqual([[], 1]);
  session.reconfigure({ target: 'prod' });
  const asks = (action) =>
    prepareBuild(session, { root: fixture.root, action, nodeIds: [] }).needsConfirmation;
  expect([asks('freshness'), asks('docs')]).toEqual([true, true]);
  fixture.write('dbt_project.yml', '{ name: shop, profile: shop }');
  expect(asks('freshness')).toBe(false);
});
