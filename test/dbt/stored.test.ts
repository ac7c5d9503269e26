import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { RememberedArguments } from '../../client/operations/remembered';
import { QueryHistory } from '../../client/results/history';
import { rememberedTargets } from '../../client/targets';
import { scriptOf } from '../../server/runs/build/script';
import { RunHistory } from '../../server/runs/history/store';
import { copyProject, repository } from '../support';
import { openTables, reasonFor } from '../support/skipping';

// The code of commit 57fbacc wrote these files. Only the project's path was changed, to /projects/shop.
const STORED = 'test/stored/version-1';
const SECRETS = /hunter2|material|t0ken/;

function read(folder: string, file: string): string {
  return fs.readFileSync(path.resolve(repository, folder, file), 'utf8');
}

test('opens the run history of version 1 whole, and leaves its files alone', async () => {
  const folder = copyProject(STORED);
  const history = new RunHistory(folder);
  const runs = await history.list();
  expect(runs.map(({ job, status }) => `${job.title}: ${status}`)).toEqual([
    'dbt run-operation add_user: failed',
    'dbt run broken: failed',
    'dbt build rates prices: success',
  ]);
  for (const { id } of runs.slice(1)) {
    const files = [`history/${id}.summary.json`, `history/${id}.details.json`];
    const [summary, details] = files.map((file) => JSON.parse(read(STORED, file)).value);
    // One is a step of a skipping build, which runs again as the nodes that it names.
    const job = { ...summary.job, again: undefined };
    expect(await history.find(id)).toEqual({ ...summary, job, ...details });
    for (const file of files) expect(read(folder, file)).toBe(read(STORED, file));
  }
});

test("listing removes an operation's secrets from the history of version 1, and keeps the rest", async () => {
  const folder = copyProject(STORED);
  const onDisk = () =>
    fs.readdirSync(path.join(folder, 'history')).map((file) => read(folder, `history/${file}`));
  expect(onDisk().filter((text) => SECRETS.test(text))).toHaveLength(2);
  const history = new RunHistory(folder);
  const [[listed]] = await Promise.all([history.list(), history.list()]);
  const cleaned = onDisk();
  expect(JSON.stringify([listed, cleaned])).not.toMatch(SECRETS);

  const { text } = scriptOf((await history.find(listed.id))!);
  expect(text).toContain("select 'analyst', '*****', '*****'");
  expect(text).toMatch(/--args=.*analyst.*region.*eu/);
  expect(onDisk()).toEqual(cleaned);
});

test('a skip record of version 1 still skips its table, until the data changes', async () => {
  const fixture = await openTables(
    'type: duckdb, path: shop.duckdb',
    `
    //- models/rates.sql
    select 2 as rate
    //- models/prices.sql
    select rate * 2 as price from {{ ref('rates') }}
    `,
  );
  const { session } = fixture;
  fs.cpSync(path.join(repository, STORED), session.storageDir, { recursive: true });
  await session.warehouse().query('create table rates as select 2 as rate');
  await session.warehouse().query('create table prices as select 4 as price');
  expect(await reasonFor(fixture, 'prices')).toBe('skipped');
  await session.warehouse().query('update rates set rate = 3');
  expect(await reasonFor(fixture, 'prices')).toBe('The data of rates changed.');
});

test('opens the workspace state of version 1, and forgets only its secrets', async () => {
  const original = JSON.parse(read(STORED, 'workspaceState.json'));
  const state = structuredClone(original);
  const workspaceState = {
    keys: () => Object.keys(state),
    get: (key: string) => state[key],
    update: async (key: string, value: unknown) => void (state[key] = value),
  };
  const remembered = new RememberedArguments(workspaceState);
  expect(JSON.stringify(state)).toMatch(SECRETS);
  await remembered.forgetSecrets();
  expect(JSON.stringify(state)).not.toMatch(SECRETS);
  expect([...remembered.of('/projects/shop', 'macro.shop.add_user')]).toEqual([['name', 'analyst']]);
  expect(rememberedTargets({ workspaceState })).toEqual({ 'file:///projects/shop': 'prod' });
  expect(new QueryHistory(workspaceState).entries()).toEqual(original['headwater.queryHistory'].entries);

  await remembered.remember('/projects/shop', 'macro.shop.add_user', [['encryption_key', 'material']]);
  expect(JSON.stringify(state)).not.toMatch(SECRETS);
});
