import { expect, onTestFinished, test } from 'vitest';
import { type AdapterType, targetOf } from '../../test/support/engines/targets';
import { projectOn } from '../../test/support/engines/project';
import { serveForTest, trinoTarget } from '../../test/support/warehouse';
import { temporaryFolder } from '../../scripts/toolchain/temporary';
import { Files } from '../project';
import { ProjectSession } from './session';
import { defaultSettings, type Settings } from './settings';
import { statusOf } from './status';

/** No dbt is found, so only Trino's own driver could connect. */
function open(target: Record<string, unknown>, settings: Partial<Settings> = {}, needsConsent = true) {
  const root = projectOn({ target }, { 'models/a.sql': "{% do adapter.execute('select 1') %}select 2" });
  const session = new ProjectSession(root, new Files(), {
    settings: { ...defaultSettings, profilesDir: root, ...settings },
    env: { HOME: root },
    trusted: true,
    needsConsent,
    storageDir: temporaryFolder(),
    onError: (error) => expect.fail(String(error)),
  });
  onTestFinished(() => session.close());
  return session;
}

test.each<[AdapterType, object, string | undefined]>([
  ['snowflake', {}, 'compute'],
  ['databricks', {}, 'compute'],
  ['bigquery', {}, 'bytes'],
  ['athena', {}, 'bytes'],
  ['redshift', {}, undefined],
  ['redshift', { is_serverless: true }, 'compute'],
  ['redshift', { method: 'browser_identity_center' }, 'sign-in'],
  ['spark', {}, undefined],
  ['spark', { method: 'odbc' }, 'compute'],
  ['spark', { method: 'session' }, 'lock'],
  ['clickhouse', {}, undefined],
  ['sqlserver', {}, 'unknown'],
])('%s with %j waits for consent because of %s', (type, changes, reason) => {
  const session = open(targetOf(type, { ...changes }));
  expect([statusOf(session).notConnected, session.analysis.warehouseCache.canAsk]).toEqual([reason, !reason]);
  session.warehouse();
  expect([statusOf(session).notConnected, session.analysis.warehouseCache.canAsk]).toEqual([undefined, true]);
});

test('the setting and the command line need no consent', () => {
  expect(open(targetOf('snowflake'), { autoConnect: 'always' }).analysis.warehouseCache.canAsk).toBe(true);
  expect(open(targetOf('snowflake'), {}, false).analysis.warehouseCache.canAsk).toBe(true);
});

test('nothing is sent before consent or after a disconnect, and the question is shown as open', async () => {
  let requests = 0;
  const { url } = await serveForTest((_, response) => {
    requests++;
    response.end(JSON.stringify({ id: 'q', stats: { state: 'FINISHED' }, columns: [], data: [] }));
  });
  const session = open({ type: 'trino', ...trinoTarget(url) }, { autoConnect: 'never' });
  const compile = async () => {
    const [node] = session.project.nodesNamed('a');
    const { sql, problem, unanswered } = await session.analysis.compiler.compileAsking(node!);
    return [problem?.message ?? sql, unanswered, requests];
  };
  expect(await compile()).toEqual(['select 2', ['select 1'], 0]);
  session.consent.give();
  expect(await compile()).toEqual(['select 2', [], 1]);
  await session.disconnect();
  expect(await compile()).toEqual(['select 2', ['select 1'], 1]);
});

test('consent is for one target as it is written', () => {
  const session = open(targetOf('snowflake'));
  session.consent.give();
  const file = session.project.profile().file;
  const text = session.project.files.read(file)!;
  session.project.files.setBuffer(file, text.replace('small', 'huge'));
  expect(session.consent.neededFor()).toBe('compute');
  session.project.files.setBuffer(file, text);
  expect(session.consent.neededFor()).toBeUndefined();
});

test('a build is consent to costs, but not to a second sign-in', () => {
  const sessions = [open(targetOf('snowflake', { private_key_path: 'key.p8' })), open(targetOf('snowflake'))];
  for (const session of sessions) session.noteBuilt();
  expect(sessions.map(({ consent }) => consent.neededFor())).toEqual([undefined, 'compute']);
});

test('a failed sign-in is not repeated until the user asks, whatever the setting', () => {
  const { consent } = open(targetOf('snowflake', { authenticator: 'externalbrowser' }), {
    autoConnect: 'always',
  });
  consent.noteFailure();
  expect(consent.neededFor()).toBe('compute');
  consent.give();
  expect(consent.neededFor()).toBeUndefined();
});
