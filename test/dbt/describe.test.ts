import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { uncheckedNodes, warehouseFindings } from '../../server/checks/rules/warehouse';
import { expectVerdictsOfDbt, SNAPSHOT } from '../describe/cases';
import { builtCli, dbtPath, run, runDbt, temporaryFolder, writeFiles } from '../support';
import { openSession } from '../columns/session';

test('with nothing built, the errors and types are those of a build on DuckDB', async () => {
  await expectVerdictsOfDbt(
    { type: 'duckdb', path: join(temporaryFolder(), 'shop.duckdb') },
    {
      ...SNAPSHOT,
      'models/nested.sql': `{{ config(materialized='table') }}
        select {'from': id, 'a b': [day]} as s, null as blank, [null] as blanks, id, id, 'x'::enum('x', 'y') as e from {{ ref('staged') }}`,
      'models/blank_view.sql': 'select null as blank',
      'models/after_nested.sql': `from {{ ref('nested') }}, {{ ref('blank_view') }} v
        select s.from as f, id_1, e, blanks, coalesce(v.blank, 1) as b, {{ ref('nested') }}.id`,
      'models/bad_types.sql': `select «day» * 2 as x from {{ ref('staged') }}`,
      'models/row_ids.sql': `select rowid as r from {{ ref('summed') }}`,
      'models/pivoted.sql': `{{ config(materialized='table') }} pivot {{ ref('staged') }} on id using sum(amount)`,
      'models/pivoted_listed.sql': `pivot {{ ref('staged') }} on id in (1, 2) using sum(amount)`,
      'models/hooked.sql': `{{ config(materialized='table', pre_hook='create macro one_more(a) as a + 1') }}
        select one_more(id) as x from {{ ref('staged') }}`,
      'models/headed.sql': `{{ config(materialized='table', sql_header='create temp macro less(a) as a - 1;') }}
        select less(id) as x from {{ ref('staged') }}`,
    },
    ['row_ids', 'pivoted', 'hooked'],
  );
});

test('a source with no table is a warning, unless a hook creates it', async () => {
  const session = openSession(
    temporaryFolder({
      'dbt_project.yml': `name: shop\nprofile: shop\non-run-start: create table main.loaded as select 1 as id`,
      'profiles.yml': 'shop: { target: dev, outputs: { dev: { type: duckdb } } }',
      'models/sources.yml': 'sources: [{ name: main, tables: [{ name: loaded }, { name: absent }] }]',
      'models/reads_loaded.sql': "select id from {{ source('main', 'loaded') }}",
      'models/reads_absent.sql': "select id from {{ source('main', 'absent') }}",
    }),
  );
  onTestFinished(() => session.close());
  const { analysis, project } = session;
  await analysis.describer.describe(project.nodes());
  expect(warehouseFindings(analysis, project.nodes())).toMatchObject([
    { code: 'missing-source-table', severity: 'warning', message: expect.stringContaining('main.absent') },
  ]);
  expect(uncheckedNodes(analysis, project.nodes())).toContainEqual({
    reason: expect.stringContaining('the build makes first'),
    nodes: [expect.objectContaining({ name: 'reads_loaded' })],
  });
});

test('a template that needs its parent built has a warning until then, and its own syntax is checked', async () => {
  const root = temporaryFolder({
    'dbt_project.yml': 'name: shop\nprofile: shop',
    'profiles.yml': 'shop: { target: dev, outputs: { dev: { type: duckdb, path: shop.duckdb } } }',
    'models/parent.sql': 'select 1 as id',
    'models/asking.sql': `{% set parent = ref('parent') %}
      {% if execute and not load_relation(parent) %}{{ exceptions.raise_compiler_error('No table.') }}{% endif %}
      select 1 as id`,
  });
  const check = async (...flags: string[]) => {
    const args = [await builtCli(), 'check', '--json', '--dbt', dbtPath(), ...flags];
    return JSON.parse((await run(process.execPath, args, { cwd: root })).stdout).diagnostics;
  };
  expect(await check()).toMatchObject([{ code: 'raised-by-template', severity: 'warning' }]);
  await runDbt(root, ['build']);
  expect(await check()).toEqual([]);

  const answer = "{{ run_query('select 1')[0][0] if execute and run_query('select 1') | length }}";
  writeFiles(root, {
    'models/sound.sql': `select 1 + ${answer} as id, 2 as n`,
    'models/by_command.sql': `{% set columns = adapter.get_columns_in_relation(ref('parent')) %}
      select {{ '*' if flags.WHICH == 'compile' }} 1 as id from {{ ref('parent') }}`,
    'models/unsound.sql': `select 1 as a b c, ${answer} as id`,
  });
  expect(await check('--offline')).toMatchObject([{ code: 'sql-syntax', file: 'models/unsound.sql' }]);
});
