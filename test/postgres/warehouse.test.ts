import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { adapterOf } from '../../server/adapters';
import { openWarehouse, type Warehouse, WarehouseCache } from '../../server/warehouse';
import type { Node } from '../../server/project';
import { columnsIn, columnsQuestion } from '../../server/warehouse/tableColumns';
import { freePort, postgresPort, queryPostgres, uniqueName } from '../support';
import { failureOf, helperSpy, openForTest, PLANTED_SECRET, warehouseOptions } from '../support/warehouse';

const schema = uniqueName('warehouse');
const target = (port = postgresPort()) => ({
  host: '127.0.0.1',
  port,
  user: 'postgres',
  password: PLANTED_SECRET,
  database: 'postgres',
  schema,
  search_path: schema,
  application_name: schema,
  retries: 0,
});
const ours = `from pg_stat_activity where application_name = '${schema}'`;
const untilSleeping = () =>
  vi.waitFor(
    async () => expect(await queryPostgres(`select wait_event ${ours}`)).toEqual([['PgSleep']]),
    30_000,
  );
const helper = helperSpy();
let warehouse: Warehouse;

beforeAll(async () => {
  await queryPostgres(`create schema ${schema}; create table ${schema}.t (id int, name varchar(9));
    create function ${schema}.sneaky() returns int language sql as 'insert into ${schema}.t values (9) returning id';
    create function ${schema}.unlock() returns text language sql
      as $$ select set_config('default_transaction_read_only', 'off', false) $$`);
  warehouse = openWarehouse(helper.watching(warehouseOptions('postgres', target())));
});

afterAll(async () => {
  await warehouse.close();
  await queryPostgres(`drop schema ${schema} cascade`);
});

test('values are exact, under their own names and types', async () => {
  const { columns, rows } = await warehouse.query(
    `select 9007199254740993 z, 1.10::numeric(5,2) z, '100%'::varchar(4) "a.b", array[1.50, null],
      '{"n": 12345678901234567890.10}'::jsonb, 'infinity'::date, interval '1 month', '\\x00ff'::bytea,
      'NaN'::float8, true, null, timestamptz '2024-01-01 00:00:00.000001Z'`,
    { header: ["set time zone 'Asia/Tokyo'"], readOnly: true },
  );
  expect(rows).toEqual([
    [
      '9007199254740993',
      '1.10',
      '100%',
      ['1.50', null],
      '{"n": 12345678901234567890.10}',
      'infinity',
      '1 mon',
      '0x00ff',
      'NaN',
      true,
      null,
      '2024-01-01 09:00:00.000001+09',
    ],
  ]);
  expect(columns.slice(0, 4)).toEqual([
    { name: 'z', type: 'bigint', kind: 'integer' },
    { name: 'z', type: 'numeric(5,2)', kind: 'decimal' },
    { name: 'a.b', type: 'character varying(4)', kind: 'text' },
    { name: 'array', type: 'numeric[]', kind: 'nested' },
  ]);
});

test.each([
  ['select n from (values (2), (9), (4)) t(n) order by n desc;', [[9], [4]], true],
  ['select generate_series(1, 1000000000000) -- no end', [[1], [2]], true],
  ['(select generate_series(1, 9) limit 2)', [[1], [2]], false],
  ['show search_path', [[schema]], false],
])('%j with a limit of 2', async (sql, rows, truncated) => {
  expect(await warehouse.query(sql, { limit: 2 })).toMatchObject({ rows, truncated });
});

test('a result of several batches arrives whole', async () => {
  const { rows } = await warehouse.query('select generate_series(1, 1500)');
  expect(rows).toEqual(Array.from({ length: 1500 }, (_, index) => [index + 1]));
});

test('errors are located, by query and by validate', async () => {
  const sql = "select 1,\r\n '売😀', nope from t";
  for (const error of [await failureOf(warehouse.query(sql)), await failureOf(warehouse.validate(sql))]) {
    expect(error).toMatchObject({ kind: 'query', offset: sql.indexOf('nope') });
    expect(error.message).toMatch(/^column "nope" does not exist/);
  }
  expect((await failureOf(warehouse.query('delete from nope'))).offset).toBe(12);
  await warehouse.validate('select pg_sleep(1000)');
});

test('read-only stops a function that writes; otherwise writes are committed', async () => {
  for (const [sql, ...header] of [
    ['select sneaky()'],
    ['select sneaky()', 'select unlock()'],
    ["set time zone 'UTC'", 'select sneaky()'],
  ]) {
    const error = await failureOf(warehouse.query(sql, { header, readOnly: true }));
    expect(error.message).toContain('read-only transaction');
  }
  expect((await warehouse.query('insert into t values (1) returning id')).rows).toEqual([[1]]);
  await warehouse.query('vacuum t');
  expect(await queryPostgres(`select id from ${schema}.t`)).toEqual([['1']]);
});

test("the adapter's macros answer calls, with no stale cache", async () => {
  const find = (name: string) =>
    warehouse.callAdapter({ name: 'get_relation', args: ['postgres', schema, name] });
  expect(
    await warehouse.callAdapter({ name: 'get_columns_in_relation', args: [await find('t')] }),
  ).toMatchObject([
    { $column: { fields: { column: 'id' }, answers: { data_type: 'integer' } } },
    { $column: { fields: { column: 'name', char_size: 9 }, answers: { data_type: 'character varying(9)' } } },
  ]);
  expect(await find('v')).toBeNull();
  await queryPostgres(`create view ${schema}.v as select 1`);
  expect(await find('v')).toMatchObject({ $relation: { type: 'view' } });
});

test("a table's columns have the types that psql shows", async () => {
  const relationName = `"postgres"."${schema}"."it's"`;
  await queryPostgres(`create table ${relationName} (a char(3), b int[], c numeric(5, 2), d varchar)`);
  const cache = new WarehouseCache({ warehouse: () => warehouse });
  const question = columnsQuestion(adapterOf('postgres'), { relationName } as Node)!;
  await cache.ask(question, cache.freshness());
  const types = columnsIn(cache.known(question)!).map(({ type }) => type);
  expect(types).toEqual(['character(3)', 'integer[]', 'numeric(5,2)', 'character varying']);
});

test('a slow query blocks no other, and a cancel stops it on the server', async () => {
  const controller = new AbortController();
  const failure = failureOf(warehouse.query('select pg_sleep(1000)', { signal: controller.signal }));
  await untilSleeping();
  expect((await warehouse.query('select 1')).rows).toEqual([[1]]);
  controller.abort();
  expect((await failure).kind).toBe('cancelled');
  await vi.waitFor(async () => expect(await queryPostgres(`select pid ${ours}`)).toEqual([]), 8000);
});

test('cancelling a query that still waits for its turn harms no other', async () => {
  // As many as the helper runs at once, for longer than it is given to cancel.
  const running = [1, 2, 3, 4].map((n) => warehouse.query(`select ${n} from pg_sleep(11)`));
  const controller = new AbortController();
  const failure = failureOf(warehouse.query('select 5', { signal: controller.signal }));
  await new Promise((resolve) => setTimeout(resolve, 200));
  controller.abort();
  expect((await failure).kind).toBe('cancelled');
  expect((await Promise.all(running)).map(({ rows }) => rows[0][0])).toEqual([1, 2, 3, 4]);
});

test('a connection lost in mid-query is reported, and the next query works', async () => {
  const failure = failureOf(warehouse.query('select pg_sleep(1000)'));
  await untilSleeping();
  await queryPostgres(`select pg_terminate_backend(pid) ${ours}`);
  expect((await failure).message).toMatch(/terminating connection|closed the connection/);
  expect((await warehouse.query('select 1')).rows).toEqual([[1]]);
});

test('a helper killed in mid-query leaves no query on the server', async () => {
  const failure = failureOf(warehouse.query('select pg_sleep(1000)'));
  await untilSleeping();
  process.kill(helper.id(), 'SIGKILL');
  expect((await failure).message).toContain("The dbt adapter's process ended");
  await vi.waitFor(async () => expect(await queryPostgres(`select pid ${ours}`)).toEqual([]), 20_000);
});

test('an unreachable server is named', async () => {
  const port = await freePort();
  const unreachable = openForTest(warehouseOptions('postgres', target(port)));
  const error = await failureOf(unreachable.query('select 1'));
  expect(error.kind).toBe('connection');
  expect(error.message).toContain(`port ${port}`);
  expect(error.message).not.toContain(PLANTED_SECRET);
});
