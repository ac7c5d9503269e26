import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test/support';
import { openFixture } from '../../../test/support/workspace';
import type { BuildAction } from '../../protocol/build';
import { statusOf } from '../../workspace/status';
import { dbtRequestFor, prepareBuild } from './job';
import { terminalLine } from './terminal';

const PROJECT = `
  //- models/orders.sql
  select 1
  //- models/old.sql
  {{ config(enabled=false) }}
  //- seeds/countries.csv
  code
`;

/** Preparing starts nothing, so any script will do as dbt. */
async function open({ withDbt = true, trusted = true } = {}) {
  const settings = withDbt ? { dbtPath: `${temporaryFolder({ dbt: '#!/bin/sh\n' })}/dbt` } : {};
  const { session, root, write } = await openFixture(PROJECT, { settings, trusted });
  const prepare = (action: BuildAction, ...nodeIds: string[]) =>
    prepareBuild(session, { root, action, nodeIds });
  return { session, prepare, write };
}

test.each([
  ['upstream', 'model.shop.orders', 'dbt build +orders', 'build --select +fqn:shop.orders'],
  ['both', 'model.shop.orders', 'dbt build +orders+', 'build --select +fqn:shop.orders+'],
  [
    'fullRefresh',
    'model.shop.orders',
    'dbt build orders --full-refresh',
    'build --select fqn:shop.orders --full-refresh',
  ],
  ['run', 'seed.shop.countries', 'dbt seed countries', 'seed --select fqn:shop.countries'],
] as const)('%s on %s is "%s"', async (action, nodeId, title, line) => {
  const { session, prepare } = await open();
  const { job } = prepare(action, nodeId);
  const { command, args = [] } = await dbtRequestFor(session, job);
  expect([job.title, [...command, ...args].join(' ')]).toEqual([title, line]);
});

test('asks before writing to a protected target, and a later switch does not move the job', async () => {
  const { session, prepare } = await open();
  const onDev = prepare('build');
  session.reconfigure({ target: 'prod' });
  expect([onDev, prepare('build'), prepare('deps')].map((each) => each.needsConfirmation)).toEqual([
    false,
    true,
    false,
  ]);
  expect((await dbtRequestFor(session, onDev.job)).target).toBe('dev');
});

test('a target named PROD both asks first and has the shield', async () => {
  const { session, prepare, write } = await open();
  write('profiles.yml', 'shop: { target: PROD, outputs: { PROD: { type: duckdb } } }');
  expect(prepare('build').needsConfirmation).toBe(true);
  expect(statusOf(session).targets).toEqual([{ name: 'PROD', isProtected: true }]);
});

test('says why a build cannot start', async () => {
  const withoutDbt = await open({ withDbt: false });
  expect(() => withoutDbt.prepare('build')).toThrow('pip install dbt-core dbt-trino');
  const untrusted = await open({ trusted: false });
  expect(() => untrusted.prepare('build')).toThrow('Trust this workspace');
  const { prepare } = await open();
  expect(() => prepare('build', 'model.shop.old')).toThrow('is disabled');
});

test("keeps dbt's colours, but no other terminal control from a message", () => {
  const line = terminalLine({
    kind: 'output',
    level: 'error',
    at: 0,
    text: '\x1b[31mbad\x1b[0m \x1b]0;title\x07\x1b[2J',
  });
  expect(line).toContain('\x1b[31mbad\x1b[0m ]0;title[2J');
});

test('a generic test that is run again is followed through an edit of its arguments, and no further', async () => {
  const { session, prepare, write } = await open();
  const declare = (...lists: string[]) => {
    const tests = lists.map((values) => `{ accepted_values: { values: [${values}] } }`);
    write('models/s.yml', `models: [{ name: orders, columns: [{ name: id, data_tests: [${tests}] }] }]`);
  };
  declare('1', '7');
  const first = session.project.nodesNamed('accepted_values_orders_id__1')[0]!.id;
  prepare('test', first);
  for (const edited of ['2', '2', '3']) {
    declare('7', edited);
    const { job } = prepare('test', first);
    expect(job.title).toBe(`dbt test accepted_values_orders_id__${edited}`);
    expect(session.project.node(job.nodeIds[0]!)?.name).toBe(`accepted_values_orders_id__${edited}`);
  }
  for (const left of ['7', '8']) {
    declare(left);
    expect(() => prepare('test', first)).toThrow('is no longer in the project');
  }
});
