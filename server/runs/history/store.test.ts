import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test/support';
import { scriptOf } from '../build/script';
import { type FinishedRun, MOST_RUNS, MOST_SQL_PER_RUN, RunHistory } from './store';

function finished(startedAt: number, ...sql: string[]): FinishedRun {
  return {
    job: { root: '/shop', action: 'build', nodeIds: [], target: 'dev', title: 'dbt build' },
    startedAt,
    args: ['build'],
    result: { status: 'success', errors: [], nodes: [] },
    statements: sql.map((each) => ({ nodeId: 'model.shop.a', sql: each, status: 'success', startedAt })),
  };
}

async function stored(run: FinishedRun) {
  const history = new RunHistory(temporaryFolder());
  await history.add(run);
  return (await history.find((await history.list())[0]!.id))!;
}

test('keeps only the latest runs, newest first', async () => {
  const folder = temporaryFolder();
  for (let at = 1; at <= MOST_RUNS + 2; at++) await new RunHistory(folder).add(finished(at));
  const starts = (await new RunHistory(folder).list()).map(({ startedAt }) => startedAt);
  expect([starts.length, starts[0], starts.at(-1)]).toEqual([MOST_RUNS, MOST_RUNS + 2, 3]);
  expect(fs.readdirSync(path.join(folder, 'history'))).toHaveLength(2 * MOST_RUNS);
});

test('shortens the longest statement of a large run, and keeps the others whole', async () => {
  const { statements } = await stored(finished(1, 'x'.repeat(MOST_SQL_PER_RUN), 'select 1'));
  expect(statements.map(({ sql, shortened }) => [sql.length, shortened])).toEqual([
    [MOST_SQL_PER_RUN - 8, true],
    [8, undefined],
  ]);
});

test('leaves out a damaged run and one of another format', async () => {
  const folder = temporaryFolder({
    'history/2-ab.summary.json': '{"formatVersion": 1, "val',
    'history/3-ab.summary.json': '{"formatVersion": 2, "value": {"startedAt": 3}}',
  });
  const history = new RunHistory(folder);
  await history.add(finished(1));
  expect((await history.list()).map(({ startedAt }) => startedAt)).toEqual([1]);
  expect(await history.find('2-ab')).toBeUndefined();
});

test.each([
  ['null', () => null],
  ['a list', () => []],
  ['no job', (run) => ({ ...run, job: undefined })],
  ['a title that is no text', (run) => ({ ...run, job: { ...run.job, title: {} } })],
  ['no errors', (run) => ({ ...run, errors: null })],
  ['an unknown status', (run) => ({ ...run, status: 'odd' })],
  ["another run's id", (run) => ({ ...run, id: '1-ab' })],
])('a summary with %s is left out, and the others are listed', async (_, damage) => {
  const good = await stored(finished(2));
  const history = new RunHistory(
    temporaryFolder({
      'history/2-ab.summary.json': JSON.stringify({
        formatVersion: 1,
        value: damage({ ...good, id: '2-ab' }),
      }),
      'history/3-ab.summary.json': 'null',
    }),
  );
  await history.add(finished(1));
  expect((await history.list()).map((run) => run?.startedAt)).toEqual([1]);
});

test.each([null, { nodes: [null], statements: [] }, { nodes: [], statements: [{ sql: 1 }] }])(
  'a run whose details are %j is listed, with no details',
  async (value) => {
    const folder = temporaryFolder();
    const history = new RunHistory(folder);
    await history.add(finished(1));
    const [{ id }] = await history.list();
    fs.writeFileSync(`${folder}/history/${id}.details.json`, JSON.stringify({ formatVersion: 1, value }));
    expect([(await history.list()).length, await history.find(id)]).toEqual([1, undefined]);
  },
);

test('writes a script in which an error stays a comment and each statement is ended', async () => {
  const run = finished(1, 'select 1\r\n-- last', 'select 2');
  run.result.errors.push('Bad value:\ndrop table orders');
  const { text, offsets } = scriptOf(await stored(run));
  expect(text).toContain('-- Bad value:\n-- drop table orders\n');
  expect(text.slice(offsets[0], offsets[1])).toBe('-- model.shop.a\nselect 1\n-- last\n;\n\n');
  expect(text.slice(offsets[1])).toBe('-- model.shop.a\nselect 2;\n');
});

test("a step of the first release's skipping build runs again as the nodes that it names", async () => {
  const again = { command: 'headwater.buildSkippingUnchanged', nodeId: 'model.shop.start' };
  const run = finished(1);
  const step = { ...run.job, nodeIds: ['model.shop.child'] };
  expect((await stored({ ...run, job: { ...step, again } })).job).toEqual(step);
  const whole = { ...run.job, action: 'downstream' as const, again };
  expect((await stored({ ...run, job: whole })).job).toEqual(whole);
});
