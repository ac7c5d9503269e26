import { expect, test } from 'vitest';
import { QueryHistory } from './history';

function open(stored?: unknown) {
  const history = new QueryHistory({ get: () => stored, update: async (_, value) => void (stored = value) });
  const add = (sql: string, target = 'dev') =>
    history.add(
      { label: 'orders', target, sql, writes: false, heldBack: [], unanswered: [] },
      { status: 'cancelled' },
    );
  return {
    history,
    add,
    listed: () => history.entries().map(({ target, sql }) => `${target} ${sql.slice(0, 9)}`),
  };
}

test('a query that runs again on the same target moves to the top', async () => {
  const { add, listed } = open();
  for (const [sql, target] of [['a'], ['b'], ['a', 'prod'], ['a']]) await add(sql, target);
  expect(listed()).toEqual(['dev a', 'prod a', 'dev b']);
});

test('keeps the latest 50', async () => {
  const { add, listed } = open();
  for (let index = 0; index < 60; index++) await add(`select ${index}`);
  expect([listed().length, listed().at(-1)]).toEqual([50, 'dev select 10']);
});

test('long queries push out the oldest, and one that is too long pushes out none', async () => {
  const { add, listed } = open();
  for (const sql of ['a'.repeat(300_000), 'b'.repeat(300_000), 'c'.repeat(600_000)]) await add(sql);
  expect(listed()).toEqual(['dev bbbbbbbbb']);
});

test('opens the first release’s history whole, and keeps it when a query is added', async () => {
  const replay = { root: '/shop', label: 'orders › paid', sql: 'select 1', target: 'dev' };
  const past = { id: 'a', ranAt: 1, label: replay.label, target: 'dev', sql: 'select 1', replay };
  const entries = [{ ...past, status: 'done', rowCount: 1, elapsedMs: 5 }];
  const { history, add } = open({ version: 1, entries });
  await add('select 2');
  expect(history.entries().slice(1)).toEqual(entries);
});

test('ignores what another format stored', () => {
  expect(open({ version: 2, entries: [{ query: 1 }] }).listed()).toEqual([]);
});

test('leaves out what is damaged, and keeps the rest', async () => {
  const past = { id: 'a', ranAt: 1, label: 'orders', target: 'dev', sql: 'select 1', status: 'done' };
  const entries = [null, { ...past, sql: 7 }, { ...past, replay: 'select 1' }, past];
  expect(open({ version: 1, entries }).history.entries()).toEqual([past]);
  const { add, listed } = open({ version: 1, entries: null });
  await add('select 2');
  expect(listed()).toEqual(['dev select 2']);
});
