import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import {
  failureOf,
  openForTest,
  PLANTED_SECRET,
  serveForTest,
  trinoTarget,
  warehouseOptions,
} from '../../../test/support/warehouse';
import { proxyFor } from './network';

// Loopback stand-ins, for the faults that a real Trino will not produce on demand.
const DONE = JSON.stringify({ id: 'q', columns: [{ name: 'a', type: 'integer' }], data: [[1]] });
const open = (url: string, extra = {}, overrides = {}) =>
  openForTest(warehouseOptions('trino', trinoTarget(url, extra), overrides));

test.each([429, 502, 503, 504, 200])('an empty %d is retried, with the same headers', async (status) => {
  const seen: IncomingHttpHeaders[] = [];
  const { url } = await serveForTest((request, response) => {
    if (seen.push(request.headers) % 2 === 1) response.writeHead(status).end();
    else response.end(request.method === 'GET' ? DONE : JSON.stringify({ id: 'q', nextUri: `${url}/next` }));
  });
  const extra = {
    http_headers: { 'X-Team': 'a' },
    client_tags: ['x', 'y'],
    roles: { hive: 'a b', system: 'ALL' },
  };
  expect((await open(url, extra).query('select 1')).rows).toEqual([[1]]);
  const expected = {
    'x-team': 'a',
    'x-trino-user': 'test',
    'x-trino-client-tags': 'x,y',
    'x-trino-role': 'hive=ROLE%7Ba%20b%7D,system=ALL',
  };
  expect(seen).toMatchObject([expected, expected, expected, expected]);
});

test.each<[string, (response: ServerResponse) => unknown]>([
  ['is busy or unavailable (HTTP 503)', (response) => response.writeHead(503).end()],
  ["is not Trino's", (response) => response.end('<html>Sign in</html>')],
  ['refused the credentials (HTTP 401: *****)', (response) => response.writeHead(401).end(PLANTED_SECRET)],
  ['failed: socket hang up', (response) => response.destroy()],
  ['sent nothing for 1 s', () => {}],
  ['sent nothing for 1 s', (response) => response.write('{"id":')],
])('says that the server %s, holds no secret, and recovers', async (message, fault) => {
  let isBroken = true;
  const { url } = await serveForTest((_, response) => (isBroken ? fault(response) : response.end(DONE)));
  const warehouse = open(url, { http_headers: { 'X-Key': PLANTED_SECRET } }, { stallMs: 1000 });
  const error = await failureOf(warehouse.query('select 1'));
  expect(error.message).toContain(`${url} ${message}`);
  expect(inspect(error, { depth: null, showHidden: true })).not.toContain(PLANTED_SECRET);
  isBroken = false;
  expect((await warehouse.query('select 1')).rows).toEqual([[1]]);
});

const COLUMNS = [{ name: 'a', type: 'integer' }];

/** Answers with these pages in turn, each but the last pointing to the next. */
async function servePages(...pages: object[]) {
  const { url } = await serveForTest((request, response) => {
    const index = Number(/^\/page\/(\d+)/.exec(request.url!)?.[1] ?? 0);
    const nextUri = index + 1 < pages.length ? `${url}/page/${index + 1}` : undefined;
    response.end(JSON.stringify({ id: 'q', nextUri, ...pages[index] }));
  });
  return url;
}

test.each<[string, ...object[]]>([
  ['rows came without columns', { data: [[1]] }],
  ['it ended with no result', {}],
  ['it ended while the query was RUNNING', { columns: COLUMNS, data: [[1]], stats: { state: 'RUNNING' } }],
  ['the columns changed', { columns: COLUMNS, data: [[1]] }, { columns: [{ name: 'b', type: 'date' }] }],
  ['a row does not fit the columns', { columns: COLUMNS, data: [[1, 2]] }],
  ['a row does not fit the columns', { columns: COLUMNS, data: [[]] }],
  ['`data`', { columns: COLUMNS, data: [null] }],
  ['`data`', { columns: COLUMNS, data: 'rows' }],
  ['`data`', { columns: COLUMNS, data: { encoding: 'json', segments: [] } }],
  ['`columns`', { columns: 'a' }],
  ['`columns`', { columns: [null] }],
  ['`columns`', { columns: [{ name: 'a' }], data: [[1]] }],
  ['`nextUri`', { nextUri: 7 }],
  ['`nextUri`', { nextUri: 'nowhere' }],
  ['`stats`', { columns: COLUMNS, stats: 'FAILED' }],
  ['`updateType`', { updateType: {} }],
])('a malformed reply is an error: %s %j', async (reason, ...pages) => {
  const url = await servePages(...pages);
  const { kind, message } = await failureOf(open(url).query('select 1'));
  expect(kind).toBe('connection');
  expect(message).toContain(`Trino at ${url} sent a malformed reply: ${reason}`);
});

test.each<[string, ...object[]]>([
  ['gave no reason', { stats: { state: 'FAILED' } }],
  ['gave no reason', { columns: COLUMNS, data: [[1]] }, { stats: { state: 'FAILED' }, error: null }],
  ['gave no reason', { error: { message: 7 } }],
  ['out of memory', { error: 'out of memory' }],
  ['NO_NODES', { error: { message: '', errorName: 'NO_NODES' }, columns: 7 }],
])('a failed query is never a result: %s %j', async (reason, ...pages) => {
  expect((await failureOf(open(await servePages(...pages)).query('select 1'))).message).toContain(reason);
});

test('columns need to come only once, null is absent, and a broken type signature costs no value', async () => {
  const columns = [
    { name: 'a', type: 'array(integer)', typeSignature: { rawType: 'array' } },
    { name: 'b', type: 'row(x integer)', typeSignature: { rawType: 'row', arguments: [null] } },
  ];
  const row = [[1], [2]];
  const last = { columns: null, data: [row], error: null, nextUri: null, stats: null };
  const url = await servePages({ columns, data: [row] }, last);
  expect((await open(url).query('select 1')).rows).toEqual([row, row]);
});

test('a plan that cannot be read is said to be so', async () => {
  const url = await servePages({ columns: COLUMNS, data: [['{"inputTableColumnInfos": [{}]}']] });
  expect((await failureOf(open(url).estimateCost('select 1'))).message).toContain('plan that cannot be read');
});

test('a body that drips times out, and a large one that keeps coming does not', async () => {
  let padding = ' ';
  const { url } = await serveForTest((_, response) => {
    let chunks = 0;
    const timer = setInterval(() => (++chunks < 25 ? response.write(padding) : response.end(DONE)), 100);
    response.on('close', () => clearInterval(timer));
  });
  const warehouse = open(url, {}, { stallMs: 1500 });
  expect((await failureOf(warehouse.query('select 1'))).message).toContain('too slowly');
  padding = ' '.repeat(100_000);
  expect((await warehouse.query('select 1')).rows).toEqual([[1]]);
});

test.each([
  [{ port: 'eighty' }, '`port` is not a port number'],
  [{ user: null }, '`user` is missing'],
  [{ http_headers: { a: 'b\r\nc: d' } }, 'would hold a line break'],
  [{ method: 'jwt', jwt_token: 'a', host: 'http://127.0.0.1' }, 'needs https'],
  [{ method: 'jwt', jwt_token: 'a', cert: 'gone.pem' }, '`cert` names cannot be read'],
])('the profile %j is refused before connecting', async (extra, message) => {
  const { url } = await serveForTest((_, response) => response.end(DONE));
  expect((await failureOf(open(url, extra).query('select 1'))).message).toContain(message);
});

test.each([
  ['https://a.example.test', 'example.test', false],
  ['https://notexample.test', '.example.test', true],
  ['https://a.test:8443', 'b.test, a.test:8443', false],
  ['https://127.0.0.1', '127.0.0.0/8', false],
  ['https://a.test', '*', false],
])('%s with NO_PROXY=%s is proxied: %s', (server, NO_PROXY, isProxied) => {
  expect(Boolean(proxyFor(new URL(server), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY }))).toBe(isProxied);
});
