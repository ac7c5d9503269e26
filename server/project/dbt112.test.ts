import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../../scripts/toolchain/temporary';
import { DEFAULT_FILES, parseFixture } from '../../test/support/workspace';
import { deferOptions } from '../analysis/defer';
import { symbolsOf } from '../analysis/symbols';
import { subjectAt } from '../ide/rename';
import { prepareBuild } from '../runs/build/job';
import { environmentDigest } from '../runs/skipping/environment';
import { defaultSettings } from '../workspace/settings';
import { statusOf } from '../workspace/status';
import { Workspace } from '../workspace/workspace';
import { overrideSettings } from './environment';
import { matcherFor } from './select/methods';

/** A project in `repo/shop`, whose dbt is only a version on the disk. test/conformance compares with the real one. */
async function open(version: string, text: string, env: Record<string, string> = {}) {
  const files = Object.entries({ ...DEFAULT_FILES, ...parseFixture(text).files });
  const repo = temporaryFolder({
    ...Object.fromEntries(files.map(([name, content]) => [`shop/${name}`, content])),
    'venv/bin/python': '',
    'venv/bin/dbt': '#!python\nfrom dbt.cli.main import cli\n',
    'venv/Scripts/dbt.exe': 'from dbt.cli.main import cli\n',
    [`venv/lib/python3.11/site-packages/dbt_core-${version}.dist-info/METADATA`]: '',
  });
  const root = join(repo, 'shop');
  const workspace = new Workspace({ env, onError: console.error });
  workspace.storageDir = temporaryFolder();
  onTestFinished(() => workspace.close());
  await workspace.configure([{ path: root, settings: defaultSettings }], false);
  const session = workspace.sessionFor(root)!;
  const { project } = session;
  return {
    workspace,
    session,
    project,
    path: (file: string) => join(root, file),
    sql: (name: string) => session.analysis.compiler.compile(project.nodesNamed(name)[0]!).sql,
    write(file: string, content: string) {
      writeFiles(root, { [file]: content });
      workspace.changedOnDisk([join(root, file)]);
    },
  };
}

test('vars.yml is followed as it is created, typed in and broken', async () => {
  const { workspace, session, project, path, sql, write } = await open(
    '1.12.0',
    `
    //- models/a.sql
    {{ var('v', 'default') }}
    //- macros/table.sql
    {% materialization table, default %}{{ var('v') }}{% endmaterialization %}`,
  );
  const digest = environmentDigest(session);
  expect(sql('a')).toBe('default');
  write('vars.yml', 'vars:\n  v: saved\n');
  expect(sql('a')).toBe('saved');
  expect(environmentDigest(session)).not.toBe(digest);
  const target = symbolsOf(project).occurrenceAt(path('models/a.sql'), 9)!.target!;
  expect(
    symbolsOf(project)
      .referencesTo(target)
      .filter(({ role }) => role === 'definition'),
  ).toEqual([expect.objectContaining({ span: { file: path('vars.yml'), start: 8, end: 9 } })]);
  expect(project.variable('v', 'shop')?.place).toEqual({ file: path('vars.yml'), path: ['vars', 'v'] });

  workspace.setBuffer(path('vars.yml'), 'vars: {v: typed}');
  expect(sql('a')).toBe('typed');
  workspace.setBuffer(path('vars.yml'), 'vars: {v: ');
  expect(project.problems()).toMatchObject([{ code: 'yaml-syntax', place: { file: path('vars.yml') } }]);
  expect(sql('a')).toBeUndefined();
  workspace.setBuffer(path('vars.yml'), undefined);
  write('dbt_project.yml', `${DEFAULT_FILES['dbt_project.yml']}vars: {w: 1}`);
  expect(project.problems()).toMatchObject([{ message: expect.stringContaining('in both') }]);
});

test('the nearest .env is followed, and watched above the workspace', async () => {
  const { workspace, path, sql, write } = await open(
    '1.12.8',
    "//- models/a.sql\n{{ env_var('A', 'unset') }}",
  );
  expect(sql('a')).toBe('unset');
  expect(workspace.watchedOutsideFolders()).toContainEqual({ folder: path('..'), pattern: '.env' });
  write('../.env', 'A=parent');
  expect(sql('a')).toBe('parent');
  workspace.setBuffer(path('../.env'), 'B=1\r\nA=typed${B}\r\n');
  expect(sql('a')).toBe('typed1');
  write('.env', 'OTHER=1');
  expect(sql('a')).toBe('unset');
});

test.each([
  ['1.11.7', 'dev', false],
  ['1.11.8', 'prod', true],
  ['1.12.8', 'prod', true],
])('under dbt %s, DBT_ENGINE_TARGET=prod builds on %s', async (version, target, needsConfirmation) => {
  const { session } = await open(version, '', { DBT_ENGINE_TARGET: 'prod', DBT_TARGET: 'dev' });
  const request = { root: session.root, action: 'build' as const, nodeIds: [] };
  session.reconfigure({ trusted: true });
  expect(await prepareBuild(session, request)).toMatchObject({ job: { target }, needsConfirmation });
});

test("our own settings for a run beat the user's DBT_ENGINE_* variables", () => {
  expect(
    overrideSettings({ DBT_ENGINE_LOG_PATH: 'logs' }, { DBT_LOG_PATH: 'aside', DBT_QUIET: 'false' }),
  ).toEqual({
    DBT_ENGINE_LOG_PATH: 'aside',
    DBT_LOG_PATH: 'aside',
    DBT_QUIET: 'false',
  });
});

test('renaming a model keeps the Jinja suffix of its file, and edits refs in such files', async () => {
  const { project, path } = await open(
    '1.12.8',
    `
    //- dbt_project.yml
    name: shop
    profile: shop
    flags: {allow_jinja_file_extensions: true}
    //- models/a.sql.j2
    select 1
    //- models/b.sql.jinja
    {{ ref('a') }}`,
  );
  const subject = subjectAt(project, path('models/b.sql.jinja'), 8);
  const { moves, edits } = await subject.rename('c', new AbortController().signal);
  expect(moves).toEqual([{ from: path('models/a.sql.j2'), to: path('models/c.sql.j2') }]);
  expect(edits).toMatchObject([{ file: path('models/b.sql.jinja'), text: 'c' }]);
});

test.each([
  ['1.11.7', '"lake"."dev"."doubled"'],
  ['1.11.8', '"lake"."prod"."doubled"'],
  ['1.12.0', '"lake"."prod"."twice"'],
])('under dbt %s, deferring to a function gives %s', async (version, expected) => {
  const doubled = { resource_type: 'function', database: 'lake', schema: 'prod', alias: 'twice' };
  const manifest = {
    metadata: { dbt_schema_version: '/manifest/v12.json' },
    nodes: {},
    functions: { 'function.shop.doubled': doubled },
  };
  const { session, project } = await open(
    version,
    `
    //- functions/doubled.sql
    n * 2
    //- models/a.sql
    {{ function('doubled') }}
    //- state/manifest.json
    ${JSON.stringify(manifest)}`,
    { DBT_DEFER: 'true', DBT_FAVOR_STATE: 'true', DBT_STATE: 'state' },
  );
  const { analysis } = session;
  expect(analysis.compiler.compile(project.nodesNamed('a')[0]!, deferOptions(analysis)).sql).toBe(expected);
});

test('a metric that an OSI document may define is not called missing', async () => {
  const { project, write } = await open('1.12.8', "//- models/a.sql\n{{ metric('m') }}");
  expect(project.problems()).toMatchObject([{ code: 'unknown-metric' }]);
  write('osi/model.json', '{}');
  expect(project.problems()).toMatchObject([{ code: 'unsupported', severity: 'info' }]);
});

test.each([
  ['1.11.15', false],
  ['1.11.16', true],
  ['1.12.5', false],
  ['1.12.6', true],
])('under dbt %s, whether stg_* selects a model in a folder is %s', async (version, isSelected) => {
  const { project } = await open(version, '//- models/staging/stg_a.sql\nselect 1');
  expect(project.nodes().some(matcherFor(project, undefined, 'stg_*'))).toBe(isSelected);
});

test.each([
  ['1.11.17', undefined],
  ['1.12.8', undefined],
  ['1.12.9', '1.12.8'],
  ['1.13.0b1', '1.12.8'],
])('the status of dbt %s names %s as the newest that was compared', async (version, newest) => {
  expect(statusOf((await open(version, '')).session).newestComparedDbt).toBe(newest);
});
