import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { builtCli, copyProject, dbtPath, readArtifact, run, runDbt, temporaryFolder } from '../support';
import { DEFAULT_FILES } from '../support/workspace';

async function headwater(cwd: string, ...args: string[]) {
  const env = { HOME: temporaryFolder(), HEADWATER_CACHE_DIR: temporaryFolder(), DO_NOT_TRACK: '1' };
  return run(process.execPath, [await builtCli(), ...args], { cwd, env });
}

function project(files: Record<string, string>): string {
  return temporaryFolder({ ...DEFAULT_FILES, ...files });
}

test("compile and parse give the ids and fields of dbt's manifest", async () => {
  type Nodes = Record<string, Record<string, unknown> & { depends_on: { nodes?: string[] } }>;
  const root = copyProject('examples/shop');
  await runDbt(root, ['compile', '--full-refresh']);
  const theirs = readArtifact<{ nodes: Nodes }>(root, 'manifest').nodes;
  for (const command of ['compile', 'parse']) {
    const { code, stdout } = await headwater(root, command, '--json', '--full-refresh', '--dbt', dbtPath());
    const ours: Nodes = JSON.parse(stdout).nodes;
    const ids = Object.keys(theirs).filter((id) => command === 'parse' || !/^(seed|operation)\./.test(id));
    const fields = (nodes: Nodes) =>
      ids.map((id) => {
        const { relation_name, config, depends_on, compiled_code } = nodes[id];
        return {
          id,
          relation_name,
          config,
          parents: depends_on.nodes ?? [],
          sql: command === 'compile' && compiled_code,
        };
      });
    expect(code).toBe(0);
    expect(Object.keys(ours).sort()).toEqual(ids.sort());
    expect(fields(ours)).toEqual(fields(theirs));
  }
});

describe('compile', () => {
  test('prints the SQL alone, from a folder inside the project, with options on either side', async () => {
    const root = project({ 'models/north region/a.sql': `select {{ var('n') }} from {{ this }}` });
    const result = await headwater(
      join(root, 'models'),
      '--target',
      'prod',
      'compile',
      'a',
      '--vars',
      '{n: 7}',
    );
    expect(result).toMatchObject({ code: 0, stdout: 'select 7 from "lake"."prod"."a"\n' });
  });

  test('one broken node does not stop the others', async () => {
    const root = project({ 'models/a.sql': 'select 1\n{% if %}', 'models/b.sql': 'select 2' });
    const { code, stdout, stderr } = await headwater(root, 'compile', '--json');
    expect(code).toBe(1);
    expect(JSON.parse(stdout).nodes).toMatchObject({
      'model.shop.a': { error: expect.stringMatching(/^models.a\.sql:2:\d+: /) },
      'model.shop.b': { compiled_code: 'select 2' },
    });
    expect(stderr.match(/a\.sql:2/g)).toHaveLength(1);
    expect(await headwater(root, 'compile', 'b')).toMatchObject({ code: 0, stdout: 'select 2\n' });
  });

  test('a big integer in a config is exact', async () => {
    const root = project({ 'models/a.sql': `{{ config(meta={'n': 9007199254740993}) }}select 1` });
    expect((await headwater(root, 'compile', '--json')).stdout).toContain('"n": 9007199254740993');
  });

  test('large output comes whole through a pipe', async () => {
    const root = project({ 'models/a.sql': `{{ 'x' * 3000000 }}` });
    expect((await headwater(root, 'compile', 'a')).stdout).toHaveLength(3_000_001);
  });

  test('--offline says what it did not ask, and an unreachable warehouse is an error', async () => {
    const root = project({
      'models/a.sql': `{{ config(materialized='incremental') }}select {{ is_incremental() }}`,
    });
    const offline = await headwater(root, 'compile', 'a', '--offline');
    expect(offline).toMatchObject({
      code: 0,
      stdout: 'select False\n',
      stderr: expect.stringContaining('may differ'),
    });
    expect(await headwater(root, 'compile', 'a')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('127.0.0.1'),
    });
  });

  test('a secret stays out of errors', async () => {
    const root = project({
      '.env': 'DBT_ENV_SECRET_KEY=planted-secret',
      'models/a.sql': `{{ exceptions.raise_compiler_error('saw planted-secret') }}`,
    });
    const { stdout, stderr } = await headwater(root, 'compile', '--json');
    expect(stderr).toContain('saw ');
    expect(stdout + stderr).not.toContain('planted-secret');
  });
});

test('with no dbt, check says once what to install', async () => {
  const root = copyProject('examples/shop', { 'models/a.sql': 'select {{ dbt.current_timestamp() }} as at' });
  const { code, stdout, stderr } = await headwater(root, 'check');
  expect(stdout).toMatch(
    /^dbt_project\.yml:\d+:1 warning missing-dbt .*pip install dbt-core dbt-duckdb.*\n$/,
  );
  expect(code).toBe(0);
  expect(stderr).toMatch(
    /^The warehouse did not check 14 nodes.*\n.*cannot be reached.*\n0 errors, 1 warning, 0 notes\n$/,
  );
});

test('parse counts the nodes', async () => {
  const root = project({ 'models/a.sql': 'select 1', 'models/b.sql': 'select 1', 'seeds/s.csv': 'a\n1' });
  expect((await headwater(root, 'parse')).stdout).toMatch(/^Found 2 models, 1 seed, \d+ macros\n$/);
});

test.each([
  [[], 2, 'Name a command'],
  [['comple'], 2, 'no command "comple"'],
  [['compile', '--nope'], 2, '--nope'],
  [['compile', '--target'], 2, '--target'],
  [['compile', '--project-dir', 'nowhere'], 2, 'no dbt_project.yml'],
  [['compile', '--dbt', 'nowhere/dbt'], 2, 'no working dbt'],
  [['compile', '--vars', '[1'], 2, 'vars'],
  [['lsp'], 2, '--stdio'],
  [['compile', 'missing'], 1, '"missing"'],
  [['compile', 'a', '--target', 'moon'], 1, 'moon'],
])('%j exits with %i and says why', async (args, code, reason) => {
  const result = await headwater(project({ 'models/a.sql': 'select 1' }), ...args);
  expect(result).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(reason) });
});

test('compile, show and plan fail with the place of a broken file that the model may depend on', async () => {
  const root = project({
    'models/parent.sql': 'select 1',
    'models/child.sql': "select * from {{ ref('parent') }}",
    'models/other.sql': 'select 2',
    'models/schema.yml': 'models:\n  - name: parent\n    config: { alias: renamed\n',
  });
  for (const command of ['compile', 'show', 'plan']) {
    const { code, stderr } = await headwater(root, command, 'child', '--dbt', dbtPath());
    expect([command, code, stderr]).toEqual([
      command,
      1,
      expect.stringMatching(/schema\.yml:3\b.* Invalid YAML/),
    ]);
  }
  expect(await headwater(root, 'compile', 'other')).toMatchObject({ code: 0, stdout: 'select 2\n' });
});
