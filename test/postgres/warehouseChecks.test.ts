import { readFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  builtCli,
  dbtPath,
  freePort,
  postgresPort,
  queryPostgres,
  run,
  temporaryFolder,
  uniqueName,
  writeFiles,
} from '../support';
import { LanguageServer } from '../support/languageServer';

const POLL = { timeout: 60_000 };

async function shop(port = postgresPort()) {
  const raw = uniqueName('raw');
  await queryPostgres(`create schema ${raw};
    create table ${raw}.orders (id integer, placed date);
    create table ${raw}."Odd One" ("Total {{ x }}" numeric(8,2))`);
  const dev = {
    type: 'postgres',
    host: '127.0.0.1',
    port,
    user: 'postgres',
    password: 'postgres',
    dbname: 'postgres',
    schema: uniqueName('dev'),
    retries: 0,
  };
  const root = temporaryFolder({
    'dbt_project.yml': 'name: shop\nprofile: shop\n',
    'profiles.yml': JSON.stringify({ shop: { target: 'dev', outputs: { dev } } }),
    'models/sources.yml': `sources:\n  - name: raw\n    schema: ${raw}\n    tables:\n      - name: orders\n`,
    'models/staged.sql': "select id + 1 as id, placed from {{ source('raw', 'orders') }}",
    'models/passed.sql': "select * from {{ ref('staged') }}",
    'models/doubled.sql': "select id * 2 as twice from {{ ref('passed') }}",
  });
  return { root, raw };
}

/** Passes connections on to Postgres, and keeps what was sent. */
async function recordingProxy() {
  const recorded = { text: '', port: 0 };
  const proxy = createServer((client) => {
    const postgres = connect(postgresPort(), '127.0.0.1');
    client.on('data', (data) => (recorded.text += data));
    for (const socket of [client, postgres]) socket.on('error', () => undefined);
    client.pipe(postgres).pipe(client);
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void proxy.close());
  return Object.assign(recorded, { port: (proxy.address() as AddressInfo).port });
}

const start = (root: string) =>
  LanguageServer.start(root, { trusted: true, settings: { dbtPath: dbtPath(), profilesDir: root } });
const save = (server: LanguageServer, file: string) =>
  server.connection.sendNotification('textDocument/didSave', { textDocument: { uri: server.uri(file) } });
const messages = (server: LanguageServer, file: string) => () =>
  server.diagnostics(file).map(({ code, message }) => `${code}: ${String(message).split('\n')[0]}`);

test('the editor follows unsaved types into closed descendants, and changes outside it', async () => {
  const proxy = await recordingProxy();
  const { root, raw } = await shop(proxy.port);
  const server = await start(root);
  const [staged, doubled] = ['models/staged.sql', 'models/doubled.sql'];
  const hover = async (character = 18) =>
    JSON.stringify(
      await server.connection.sendRequest('textDocument/hover', {
        textDocument: { uri: server.uri(staged) },
        position: { line: 0, character },
      }),
    );
  await server.open(staged);
  await expect.poll(hover, POLL).toContain('`integer`');

  await server.edit(staged, "select placed as id, placed from {{ source('raw', 'orders') }}");
  await expect
    .poll(messages(server, doubled), POLL)
    .toEqual(['invalid-sql: operator does not exist: date * integer']);
  expect(await hover()).toContain('`date`');
  expect(proxy.text.split('id * 2').length - 1).toBeLessThanOrEqual(2);

  await queryPostgres(`alter table ${raw}.orders alter placed type bigint using 1`);
  await save(server, staged);
  await expect.poll(hover, POLL).toContain('`bigint`');
  await expect.poll(messages(server, doubled), POLL).toEqual([]);

  await server.edit(
    staged,
    "with a as (select placed / 2.0 as half from {{ source('raw', 'orders') }}) select half::int as id from a",
  );
  await expect.poll(() => hover(35), POLL).toContain('**half** `numeric`');

  // Both checks find the unknown column, and it is shown once.
  await server.edit(staged, "select nope as id, placed from {{ source('raw', 'orders') }}");
  await expect.poll(messages(server, staged), POLL).toEqual([expect.stringMatching(/^unknown-column/)]);
  await server.edit(staged, "select nope(1) as id from {{ source('raw', 'orders') }}");
  await expect
    .poll(messages(server, staged), POLL)
    .toEqual(['invalid-sql: function nope(integer) does not exist']);

  server.settings = { ...server.settings, warehouseChecks: false };
  await server.connection.sendNotification('workspace/didChangeConfiguration', { settings: null });
  await expect.poll(messages(server, staged), POLL).toEqual([]);
});

test('an unreachable warehouse leaves the offline checks, and one notice', async () => {
  const { root } = await shop(await freePort());
  const server = await start(root);
  const notices: string[] = [];
  server.connection.onNotification('window/showMessage', ({ message }) => void notices.push(message));
  const file = 'models/doubled.sql';
  await server.open(file);
  await expect.poll(() => notices, POLL).toEqual([expect.stringContaining('cannot be reached')]);
  await server.edit(file, "select nope from {{ ref('staged') }}");
  await save(server, file);
  await expect.poll(messages(server, file), POLL).toEqual([expect.stringMatching(/^unknown-column/)]);
  expect(notices).toHaveLength(1);
});

test("a source's YAML and the catalog come from the warehouse, and serve offline until they are out of date", async () => {
  const { root, raw } = await shop();
  const cli = await builtCli();
  const headwater = (...args: string[]) =>
    run(process.execPath, [cli, ...args, '--dbt', dbtPath(), '--no-cache'], { cwd: root });
  const read = (file: string) => readFileSync(join(root, file), 'utf8');

  expect(await headwater('source', raw, '--write')).toMatchObject({ code: 0 });
  expect(read('models/sources.yml')).toMatch(
    /- name: orders\n +- name: Odd One\n[^]*quote: true\n +data_type: numeric\(8,2\)\n$/,
  );
  expect(await headwater('catalog')).toMatchObject({ code: 0 });
  const text = read('headwater-catalog.json');
  expect(text).not.toContain(raw);
  expect(text).toContain('\n        { "name": "id", "type": "integer" },\n');
  expect(Object.keys(JSON.parse(text).sources)).toEqual([
    'source.shop.raw.Odd One',
    'source.shop.raw.orders',
  ]);

  await queryPostgres(`alter table ${raw}.orders add paid boolean`);
  writeFiles(root, { 'models/paid.sql': "select paid, not paid as owed from {{ source('raw', 'orders') }}" });
  expect((await headwater('check', '--offline')).stdout).toMatch(
    /^models\/paid.sql:1:8 error unknown-column/,
  );
  const connected = await headwater('check');
  expect([connected.code, connected.stdout]).toEqual([
    0,
    expect.stringMatching(
      /^headwater-catalog.json:\d+:5 warning outdated-catalog .*raw.orders has gained "paid"\..*\n$/,
    ),
  ]);
  expect(JSON.parse((await headwater('columns', 'paid', '--json')).stdout)).toEqual({
    columns: [
      { name: 'paid', type: 'boolean' },
      { name: 'owed', type: 'boolean' },
    ],
    complete: true,
  });

  writeFiles(root, { 'headwater-catalog.json': text.replace('"version": 1', '"version": 2') });
  expect((await headwater('check', '--offline')).stdout).toMatch(
    /^headwater-catalog.json:1:1 warning invalid-catalog .*newer.*\n$/,
  );
});
