import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { LONGEST_COMMENT } from '../../server/cli/diffMarkdown';
import { reportOf } from '../../server/ide/changes/report';
import { changesOf } from '../../server/workspace/changes';
import { FILES } from '../changes/project';
import { rebuildAtRandom } from '../changes/randomRebuilds';
import { builtCli, dbtPath, run, temporaryFolder, writeFiles } from '../support';
import { commitAll, git } from '../support/git';
import { type Fixture, openFixture } from '../support/workspace';

const PROJECT = `
  //- dbt_project.yml
  name: shop
  profile: shop
  vars:
    rate: 2
  models:
    shop:
      +materialized: table
  //- profiles.yml
  shop: { target: dev, outputs: { dev: { type: duckdb, path: shop.duckdb } } }
  //- seeds/raw.csv
  id,cents,note
  1,250,a
  //- macros/money.sql
  {% macro money(x) %}
    {# In dollars. #}
    {{ x }} / 100
  {% endmacro %}
  //- models/staged.sql
  select
    id,
    {{ money('cents') }} as amount,
    cast(note as varchar) as note
  from {{ ref('raw') }}
  //- models/totals.sql
  {{ config(materialized='incremental') }}
  select id, amount * {{ var('rate') }} as total from {{ ref('staged') }}
  {% if is_incremental() %} where id > 1 {% endif %}
  //- models/notes.sql
  select id, note from {{ ref('staged') }}
  //- models/passed.sql
  select * from {{ ref('totals') }}
  //- models/properties.yml
  models:
    - { name: staged, columns: [{ name: note, data_tests: [not_null] }] }
  exposures:
    - { name: board, type: dashboard, owner: { name: Finance }, depends_on: ["ref('passed')"] }
`;

async function openCommitted(): Promise<Fixture & { replace(file: string, from: string, to: string): void }> {
  const fixture = await openFixture(PROJECT, { trusted: true, settings: { dbtPath: dbtPath() } });
  await commitAll(fixture.root);
  const replace = (file: string, from: string, to: string) =>
    fixture.edit(file, readFileSync(fixture.path(file), 'utf8').replace(from, to));
  return Object.assign(fixture, { replace });
}

async function review({ session }: Fixture) {
  const { signal } = new AbortController();
  const report = await reportOf(await changesOf(session).compare({ signal }), { mayAsk: false, signal });
  const changes = report.changes.map(({ name, change, causes, columns, rowsChanged }) =>
    [
      `${change} ${name}`,
      ...causes.map(({ path, line }) => `${path}:${line}`),
      ...columns.added.map((it) => `+${it}`),
      ...columns.removed.map((it) => `-${it}`),
      ...columns.changed.map((it) => `~${it}`),
      ...(rowsChanged ? ['rows'] : []),
    ].join(' '),
  );
  const rebuild = report.rebuild.map(({ name, needsFullRefresh }) => (needsFullRefresh ? `${name}!` : name));
  return { ...report, changes, rebuild, raw: report };
}

describe('unsaved edits, one after another', () => {
  test('are laid to their lines, and rebuild only what reads them', async () => {
    const fixture = await openCommitted();
    const { replace } = fixture;
    expect(await review(fixture)).toMatchObject({ changes: [], rebuild: [], broken: [], steps: [] });
    replace('models/staged.sql', 'select', '{# why #} -- and how\r\nselect\n\n');
    replace('macros/money.sql', 'In dollars', 'In yen');
    expect((await review(fixture)).changes).toEqual([]);

    replace('macros/money.sql', '100', '1000');
    expect(await review(fixture)).toMatchObject({
      changes: [
        'modified staged macros/money.sql:3 ~amount',
        'affected totals ~total',
        'affected passed ~total',
      ],
      rebuild: ['staged', 'totals!', 'passed'],
      exposures: [{ name: 'board' }],
    });

    replace('macros/money.sql', '', '');
    replace('dbt_project.yml', 'rate: 2', 'rate: 3');
    expect((await review(fixture)).changes).toEqual([
      'modified totals dbt_project.yml:4 ~total',
      'affected passed ~total',
    ]);

    replace('dbt_project.yml', '', '');
    replace('models/totals.sql', 'id > 1', 'id > 2');
    expect(await review(fixture)).toMatchObject({
      changes: ['modified totals models/totals.sql:3'],
      rebuild: ['totals'],
    });

    replace('models/totals.sql', '', '');
    replace('models/staged.sql', "'raw') }}", "'raw') }} where id > 0");
    expect((await review(fixture)).rebuild.toSorted()).toEqual(['notes', 'passed', 'staged', 'totals!']);

    replace('models/staged.sql', 'as varchar', 'as integer');
    const { raw, rebuild } = await review(fixture);
    expect(rebuild).toEqual(['staged', 'notes']);
    expect(raw.changes[0].columns.retyped).toMatchObject([
      { name: 'note', to: expect.stringMatching(/int/i) },
    ]);

    replace('models/staged.sql', '', '');
    replace('seeds/raw.csv', ',a', ',b');
    expect((await review(fixture)).rebuild).toEqual(['raw', 'staged', 'notes']);
  });

  test('reach the sources that a hook fills', async () => {
    const fixture = await openCommitted();
    const hook = 'on-run-start: create or replace table main.loaded as select 1 as id\n';
    fixture.write('dbt_project.yml', readFileSync(fixture.path('dbt_project.yml'), 'utf8') + hook);
    fixture.write('models/sources.yml', 'sources: [{ name: main, tables: [{ name: loaded }] }]');
    fixture.write('models/reader.sql', "select id from {{ source('main', 'loaded') }}");
    await commitAll(fixture.root);
    fixture.replace('dbt_project.yml', 'select 1', 'select 2');
    expect(await review(fixture)).toMatchObject({ rebuild: ['reader'], destructive: { length: 1 } });
    fixture.replace('dbt_project.yml', 'name: shop', 'name: [');
    expect(await review(fixture)).toMatchObject({
      changes: [],
      rebuild: [],
      broken: [{ path: 'dbt_project.yml' }],
    });
  });

  test('say what breaks, until it is mended', async () => {
    const fixture = await openCommitted();
    const brokenNames = async () => (await review(fixture)).broken.map(({ node }) => node?.name).toSorted();
    fixture.replace('models/staged.sql', 'as note', 'as remark');
    expect((await review(fixture)).changes[0]).toBe('modified staged models/staged.sql:4 +remark -note');
    expect(await brokenNames()).toEqual(['not_null_staged_note', 'notes']);
    fixture.replace('models/staged.sql', '', '');
    expect(await brokenNames()).toEqual([]);

    fixture.write('models/passed.sql', undefined);
    fixture.write(
      'models/fresh.sql',
      '{{ config(post_hook="delete from {{ this }} where id = 1") }} select 1 as id',
    );
    const { changes, destructive } = await review(fixture);
    expect(changes).toEqual([
      'added fresh models/fresh.sql:1 +id',
      'removed passed models/passed.sql:1 -id -total',
    ]);
    expect(destructive).toMatchObject([
      { node: { name: 'fresh' }, sql: expect.stringContaining('delete from') },
    ]);
    expect(await brokenNames()).toEqual(['board']);

    // What the base has too is not this branch's doing.
    await commitAll(fixture.root);
    fixture.replace('models/notes.sql', 'id,', 'id + 1 as id,');
    expect(await review(fixture)).toMatchObject({ broken: [], rebuild: ['notes'] });
  });
});

describe('headwater diff', () => {
  const diff = async (cwd: string, ...args: string[]) =>
    run(process.execPath, [await builtCli(), 'diff', ...args, '--dbt', dbtPath()], { cwd });
  const files = {
    'dbt 分析/dbt_project.yml': 'name: shop\nprofile: shop\n',
    'dbt 分析/profiles.yml': 'shop: { target: dev, outputs: { dev: { type: duckdb } } }',
    'dbt 分析/models/a.sql': 'select 1 as id, 2 as n\r\n',
    'dbt 分析/models/b.sql': "select n from {{ ref('a') }}",
  };

  test('compares a project in a subfolder with the merge base, and leaves the checkout alone', async () => {
    const top = temporaryFolder(files);
    const root = join(top, 'dbt 分析');
    await commitAll(top);
    await git(top, 'branch', 'work');
    writeFiles(root, { 'models/later.sql': 'select 1 as id' });
    await commitAll(top);
    await git(top, 'switch', '--quiet', 'work');
    writeFiles(root, { 'models/a.sql': 'select 1 as id, 3 as n', 'package-lock.yml': '' });
    const status = await git(top, 'status', '--porcelain');

    const json = await diff(root, '--json', '--data', 'b');
    expect([json.code, JSON.parse(json.stdout)]).toMatchObject([
      0,
      {
        changed: [
          {
            node: 'model.shop.a',
            change: 'modified',
            causes: ['models/a.sql'],
            columns: { added: [], removed: [], changed: ['n'] },
          },
        ],
        broken: [],
        rebuild: ['model.shop.a', 'model.shop.b'],
        full_refresh: [],
        data: { rows: { base: 1, head: 1, added: 1, removed: 1, changed: 0 } },
      },
    ]);
    expect(await git(top, 'status', '--porcelain')).toBe(status);

    writeFiles(root, { 'models/a.sql': 'select 1 as id, 2 as "<b>@team|`x`"' });
    const { code, stdout } = await diff(root, '--format', 'markdown');
    expect(code).toBe(1);
    expect(stdout).toMatch(/### Breaks\n\n- `models\/b\.sql:1`/);
    expect(stdout).toContain('`` columns added: <b>@team\\|`x` ``');
    expect(stdout).toMatch(/```mermaid\nflowchart LR\n {2}n0\[\["~ a"]]\n {2}n1\["b"]\n {2}n0 --> n1/);
    expect(stdout).toContain('dbt build --select fqn:shop.a fqn:shop.b');

    const many = Array.from({ length: 400 }, (_, index) => [
      `models/${'long_name_'.repeat(9)}${index}.sql`,
      'select 1 as id',
    ]);
    writeFiles(root, Object.fromEntries(many));
    const long = (await diff(root, '--format', 'markdown', '--offline')).stdout;
    expect(long.length).toBeLessThan(LONGEST_COMMENT);
    expect(long).toMatch(/…and \d+ more\./);
  });

  test('says what to do when there is nothing to compare with', async () => {
    const top = temporaryFolder(files);
    const root = join(top, 'dbt 分析');
    expect(await diff(root)).toMatchObject({ code: 2, stderr: expect.stringContaining('git init') });
    writeFiles(root, { 'dbt_project.yml': 'name: [' });
    const broken = await commitAll(top);
    writeFiles(top, files);
    await commitAll(top);
    expect(await diff(root, 'nowhere')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('git fetch'),
    });
    expect(await diff(root, broken)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('The base does not compile'),
    });
    const shallow = temporaryFolder();
    await git(shallow, 'clone', '--quiet', '--depth', '1', pathToFileURL(top).href, '.');
    expect(await diff(join(shallow, 'dbt 分析'), 'HEAD~1')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--unshallow'),
    });
  });
});

// `npm run conformance:rebuild` makes many more.
test('after random edits, building only the set leaves what a full build does', async () => {
  const root = temporaryFolder(FILES);
  const report = await rebuildAtRandom(
    root,
    { type: 'duckdb', path: join(root, 'edits.duckdb') },
    'suite',
    6,
  );
  expect(report).toMatchObject({ edits: 6, faults: [] });
  expect(report.dataComparisons).toBeGreaterThan(0);
}, 300_000);
