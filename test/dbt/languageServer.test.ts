import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dbtPath, temporaryFolder, writeFiles } from '../support';
import { runDbt } from '../support/dbt';
import { LanguageServer } from '../support/languageServer';
import { DEFAULT_FILES } from '../support/workspace';

const PATIENCE = { timeout: 30_000 };
const MODELS = { 'models/a.sql': 'select 1', 'models/b.sql': `-- 売上 🙂\r\nselect * from {{ ref('a') }}` };

function project(files: Record<string, string> = {}): string {
  return temporaryFolder({ ...DEFAULT_FILES, ...MODELS, ...files });
}

/** Each error is its line, counted from 0, and its code. */
async function expectErrors(server: LanguageServer, file: string, expected: unknown[]) {
  const errors = () => server.diagnostics(file).filter(({ severity }) => severity === 1);
  await expect
    .poll(() => errors().map(({ code, range }) => `${range.start.line} ${code}`), PATIENCE)
    .toEqual(expected);
}

test('the preview follows edits, the target and the settings', async () => {
  const server = await LanguageServer.start(project(), { settings: { vars: { n: 1 } } });
  const uri = server.uri('models/b.sql');
  const sql = async () => (await server.request('headwater/preview', { uri }))?.sql;
  await server.open('models/b.sql', 'jinja-sql');
  await server.edit('models/b.sql', `select {{ var('n') }} from {{ ref('a') }}`);
  expect(await sql()).toBe('select 1 from "lake"."dev"."a"');
  await server.request('headwater/setTarget', { uri, target: 'prod' });
  server.settings = { vars: 'n: 2' };
  await server.connection.sendNotification('workspace/didChangeConfiguration', { settings: null });
  expect(await sql()).toBe('select 2 from "lake"."prod"."a"');
  await expect(server.request('headwater/setTarget', { uri, target: 'moon' })).rejects.toThrow('"moon"');
});

test('problems come and go, in open and unopened files', async () => {
  const root = project({ 'models/schema.yml': 'models:\n  - name: [a' });
  const server = await LanguageServer.start(root);
  await expectErrors(server, 'models/schema.yml', [expect.stringContaining('yaml')]);
  writeFiles(root, { 'models/schema.yml': 'models:\n  - name: a' });
  await server.changedOnDisk('models/schema.yml');
  await expectErrors(server, 'models/schema.yml', []);

  await server.open('models/a.sql');
  await server.edit('models/a.sql', `select 1 as id\nfrom {{ ref('c') }}`);
  await expectErrors(server, 'models/a.sql', ['1 unknown-ref']);
  await server.edit('models/a.sql', `select 1 as id\n\nfrom {{ ref('b') }}`);
  await expectErrors(server, 'models/a.sql', ['2 ref-cycle']);
  await server.edit('models/a.sql', 'select 1 as id');
  await expectErrors(server, 'models/a.sql', []);
  await expectErrors(server, 'models/b.sql', []);
});

test('columns are still checked after SQL too deep for the parser and its thread', async () => {
  const server = await LanguageServer.start(project({ 'models/a.sql': 'select 1 as id' }));
  const codes = () => server.diagnostics('models/b.sql').map(({ code }) => code);
  await server.open('models/a.sql');
  for (const sql of [`${'abs('.repeat(5000)}1${')'.repeat(5000)}`, `1${' + 1'.repeat(20_000)}`, '1']) {
    await server.edit('models/a.sql', `select ${sql} as id`);
    const hover = server.connection.sendRequest('textDocument/hover', {
      textDocument: { uri: server.uri('models/a.sql') },
      position: { line: 0, character: sql.length + 12 },
    });
    await expect(hover).resolves.toBeDefined();
  }
  await server.open('models/b.sql');
  await server.edit('models/b.sql', `select idd from {{ ref('a') }}`);
  await expect.poll(codes, PATIENCE).toEqual(['unknown-column']);
});

test('a definition opens under the linked folder that the editor opened', async () => {
  const link = join(temporaryFolder(), 'my link');
  symlinkSync(project(), link, 'junction');
  const server = await LanguageServer.start(link);
  const found = await server.connection.sendRequest('textDocument/definition', {
    textDocument: { uri: server.uri('models/b.sql') },
    position: { line: 1, character: 22 },
  });
  expect(found).toMatchObject([{ uri: server.uri('models/a.sql') }]);
});

test('a profile outside the workspace is watched, and mending it recovers', async () => {
  const profilesDir = temporaryFolder();
  const server = await LanguageServer.start(project(), { settings: { profilesDir } });
  const status = () => server.request('headwater/status', { uri: server.uri('.') });
  expect((await status()).problem?.message).toContain('profiles.yml');
  await expect
    .poll(() => server.watchers, PATIENCE)
    .toContainEqual({ globPattern: { baseUri: server.uri(profilesDir), pattern: 'profiles.yml' } });
  writeFiles(profilesDir, { 'profiles.yml': DEFAULT_FILES['profiles.yml'] });
  await server.changedOnDisk(join(profilesDir, 'profiles.yml'));
  expect(await status()).not.toHaveProperty('problem');
});

test('a planted secret is in nothing that the server says', async () => {
  const root = project({
    'profiles.yml': DEFAULT_FILES['profiles.yml'].replace(
      'user: me',
      'user: me, method: ldap, password: planted-password',
    ),
    'models/a.sql': `{{ exceptions.raise_compiler_error('planted-password and planted-variable') }}`,
  });
  const server = await LanguageServer.start(root, { env: { DBT_ENV_SECRET_A: 'planted-variable' } });
  const uri = server.uri('models/a.sql');
  await expectErrors(server, 'models/a.sql', [expect.any(String)]);
  expect((await server.request('headwater/preview', { uri }))?.problem?.message).toContain(' and ');
  const { checks } = await server.request('headwater/checkSetup', { uri });
  expect(checks).toContainEqual(expect.objectContaining({ topic: 'connection', outcome: 'failed' }));
  expect(server.output).not.toContain('planted-');
});

test('a long indexing shows its progress', async () => {
  const slow = '{% for i in range(50000) %}{% set j = i * i %}{% endfor %}select 1';
  const models = Array.from({ length: 150 }, (_, index) => [`models/m${index}.sql`, slow]);
  const { progress } = await LanguageServer.start(project(Object.fromEntries(models)));
  await expect.poll(() => progress.at(-1), PATIENCE).toEqual({ kind: 'end' });
  expect(progress[0]).toMatchObject({ kind: 'begin', title: 'Indexing shop' });
  expect(progress.at(-2)?.percentage).toBeGreaterThan(0);
});

test('shutdown and exit end the process with 0', async () => {
  const server = await LanguageServer.start(project());
  await server.connection.sendRequest('shutdown');
  await server.connection.sendNotification('exit');
  expect(await server.disconnect()).toBe(0);
});

test('column findings come with quick fixes, and go when the edit is undone', async () => {
  const child = "select price from {{ ref('a') }}";
  const server = await LanguageServer.start(
    project({ 'models/a.sql': 'select 1 as price', 'models/b.sql': child }),
  );
  const codes = (file: string) => server.diagnostics(file).map(({ code }) => code);
  for (const file of ['models/a.sql', 'models/b.sql']) await server.open(file);
  await server.edit('models/a.sql', 'select 1 as prices');
  await expect.poll(() => codes('models/a.sql'), PATIENCE).toEqual(['removed-column']);
  await expectErrors(server, 'models/b.sql', ['0 unknown-column']);
  expect(server.diagnostics('models/a.sql')[0].relatedInformation).toMatchObject([
    { location: { uri: server.uri('models/b.sql') } },
  ]);

  const [{ range }] = server.diagnostics('models/b.sql');
  const uri = server.uri('models/b.sql');
  const actions = await server.connection.sendRequest('textDocument/codeAction', {
    textDocument: { uri },
    range,
    context: { diagnostics: [] },
  });
  expect(actions).toContainEqual(
    expect.objectContaining({ edit: { changes: { [uri]: [{ range, newText: 'prices' }] } } }),
  );

  await server.edit('models/a.sql', 'select 1 as price');
  await expect.poll(() => [...codes('models/a.sql'), ...codes('models/b.sql')], PATIENCE).toEqual([]);
});

test('after dbt in a terminal, DuckDB is left to the next dbt and no old answer is shown', async () => {
  const root = project({
    'profiles.yml': 'shop: { target: dev, outputs: { dev: { type: duckdb, path: shop.duckdb } } }',
    'seeds/t.csv': 'x\n1\n',
    'models/sources.yml': 'sources: [{ name: main, tables: [{ name: t }] }]',
    'models/a.sql': "select y, nope from {{ source('main', 't') }}",
    'models/b.sql': "select {{ run_query('select * from t').columns | length if execute }} as n",
  });
  await runDbt(root, ['seed']);
  const server = await LanguageServer.start(root, { settings: { dbtPath: dbtPath() } });
  const causes: string[] = [];
  server.connection.onNotification(
    'headwater/projectChanged',
    (change) => void causes.push(...change.causes),
  );
  const preview = (ask?: 'missing') =>
    server.request('headwater/preview', { uri: server.uri('models/b.sql'), ask });
  await server.open('models/a.sql');
  await expectErrors(server, 'models/a.sql', ['0 unknown-column', '0 unknown-column']);
  expect((await preview('missing'))?.sql).toBe('select 1 as n');

  writeFiles(root, { 'seeds/t.csv': 'x,y\n1,2\n' });
  await runDbt(root, ['seed', '--full-refresh']);
  await server.changedOnDisk('target/run_results.json', 'seeds/t.csv');
  await runDbt(root, ['run', '--select', 'b']);
  // Had the checks asked, they would know that `nope` is missing. The client asks for its views on `built`.
  await expectErrors(server, 'models/a.sql', []);
  expect(causes).not.toContain('built');
  expect((await preview())?.unanswered).toEqual(['select * from t']);

  const textDocument = { uri: server.uri('models/a.sql') };
  await server.connection.sendNotification('textDocument/didSave', { textDocument });
  await expectErrors(server, 'models/a.sql', ['0 unknown-column']);
  expect((await preview('missing'))?.sql).toBe('select 2 as n');
});
