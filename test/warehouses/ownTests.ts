/** What live.test.ts tests of one engine alone, in the session that it has open. Nothing is built yet. */
import { expect, test, vi } from 'vitest';
import type { Warehouse } from '../../server/warehouse';
import { queryPostgres } from '../support';
import { type Engine, schemaOf } from '../support/engines';
import type { ProxiedEngine } from '../support/engines/proxy';
import { failureOf } from '../support/warehouse';

type Tests = (engine: Engine, warehouse: () => Warehouse) => void;

const READ = { readOnly: true };

/** Starts a query, and cancels it once it runs. */
async function cancelWhen(warehouse: Warehouse, sql: string, isRunning: () => unknown): Promise<void> {
  const controller = new AbortController();
  const failure = failureOf(warehouse.query(sql, { ...READ, signal: controller.signal }));
  await expect.poll(isRunning).toBeTruthy();
  controller.abort();
  expect((await failure).kind).toBe('cancelled');
}

const snowflake: Tests = (engine, warehouse) => {
  const proxy = engine as ProxiedEngine;
  const sentTo = (path: string) => proxy.requests.filter((request) => request.path.includes(path));
  const statements = () => sentTo('query-request').map(({ body }) => JSON.parse(body));

  test('the limit is sent, and so is that there is one statement', async () => {
    await warehouse().query('select 1', { ...READ, limit: 5 });
    expect(statements().at(-1).parameters).toEqual({ MULTI_STATEMENT_COUNT: 1, ROWS_PER_RESULTSET: 6 });
  });

  test('a read that Snowflake takes for a write is not run', async () => {
    proxy.alterations.push(({ body }, reply) =>
      body.includes('disguised') ? reply.replace('"statementTypeId":4096', '"statementTypeId":12544') : reply,
    );
    expect((await failureOf(warehouse().query('select 1 as disguised', READ))).kind).toBe('refused');
    expect(statements().filter(({ sqlText }) => sqlText.includes('disguised'))).toMatchObject([
      { describeOnly: true },
    ]);
  });

  test('a cancel aborts the request in flight', async () => {
    const isSlow = (body: string) => body.includes('slow') && !body.includes('describeOnly');
    proxy.alterations.push(async ({ path, body }, reply) => {
      if (path.includes('query-request') && isSlow(body))
        await vi.waitUntil(() => sentTo('abort-request').length > 0, 60_000);
      return reply;
    });
    await cancelWhen(warehouse(), 'select 1 as slow', () => proxy.requests.some(({ body }) => isSlow(body)));
    await warehouse().query('select 1', READ);
    const running = proxy.requests.find(({ body }) => isSlow(body))!;
    expect(running.path).toContain(JSON.parse(sentTo('abort-request')[0]!.body).requestId);
  });

  test('one sign-in serves errors, cancels, headers and queries at once', async () => {
    await warehouse().query(`create schema ${schemaOf(engine)}_other`);
    const header = ['set answer = 42', `use schema ${schemaOf(engine)}_other`];
    expect((await warehouse().query('select $answer', { ...READ, header })).rows).toEqual([[42]]);
    expect((await failureOf(warehouse().query('select $answer', READ))).message).toMatch(/answer/i);
    const results = await Promise.all(
      [1, 2, 3].map(() => warehouse().query('select current_schema()', READ)),
    );
    expect(results.flatMap(({ rows }) => rows.flat())).toEqual(Array(3).fill(schemaOf(engine).toUpperCase()));
    expect(sentTo('login-request')).toHaveLength(1);
  });
};

const bigquery: Tests = (engine, warehouse) => {
  const proxy = engine as ProxiedEngine;

  test('a read that BigQuery takes for a write is not run', async () => {
    proxy.alterations.push(({ body }, reply) =>
      body.includes('disguised')
        ? reply.replace('"statementType":"SELECT"', '"statementType":"DELETE"')
        : reply,
    );
    expect((await failureOf(warehouse().query('select 1 as disguised', READ))).kind).toBe('refused');
    const jobs = proxy.requests.filter(({ body }) => body.includes('disguised'));
    expect(jobs.map(({ body }) => JSON.parse(body).configuration.dryRun)).toEqual([true]);
  });

  test("a cancel names the query's job", async () => {
    const job = () =>
      proxy.requests.find(({ body }) => body.includes('slow') && !body.includes('"dryRun": true'));
    const cancel = () => proxy.requests.find(({ path }) => path.includes('/cancel'));
    proxy.alterations.push(async ({ body }, reply) => {
      if (body === job()?.body) await vi.waitUntil(cancel, 60_000);
      return reply;
    });
    await cancelWhen(warehouse(), 'select 1 as slow', job);
    await expect.poll(() => cancel()?.path).toContain(JSON.parse(job()!.body).jobReference.jobId);
  });
};

const redshift: Tests = (engine, warehouse) => {
  test('the read-only transaction stops a function that writes, and a confirmed write is kept', async () => {
    const schema = `${schemaOf(engine)}_own`;
    await queryPostgres(`create schema ${schema}; create table ${schema}.log (n int);
      create function ${schema}.note() returns int language sql as 'insert into ${schema}.log values (1) returning n'`);
    expect((await failureOf(warehouse().query(`select ${schema}.note()`, READ))).message).toContain(
      'read-only',
    );
    await warehouse().query(`insert into ${schema}.log values (2)`);
    expect((await warehouse().query(`select n from ${schema}.log`, READ)).rows).toEqual([[2]]);
  });

  test('a cancel stops the query, and the session goes on without its header', async () => {
    const session = async (header: string[] = []) =>
      (
        await warehouse().query("select pg_backend_pid(), current_setting('search_path')", {
          ...READ,
          header,
        })
      ).rows[0]!;
    const before = await session();
    expect((await session(['set search_path = elsewhere']))[1]).toBe('elsewhere');
    expect((await session())[1]).toBe(before[1]);
    const sleeping = async () => {
      const sql = `select count(*) from pg_stat_activity where wait_event = 'PgSleep' and query like 'fetch forward%'`;
      return (await warehouse().query(sql, READ)).rows[0]![0];
    };
    await cancelWhen(warehouse(), 'select pg_sleep(600)::text', sleeping);
    await expect.poll(sleeping, { timeout: 9000 }).toBe(0);
  });
};

const clickhouse: Tests = (engine, warehouse) => {
  const valueOf = async (sql: string, header: string[] = []) =>
    (await warehouse().query(sql, { ...READ, header })).rows[0]![0];

  test('connecting has made no database, and reads are read-only', async () => {
    expect(await valueOf(`select count() from system.databases where name = '${schemaOf(engine)}'`)).toBe(0);
    expect(await valueOf("select getSetting('readonly') settings max_threads = 1")).toBe(2);
    expect((await failureOf(valueOf('select 1 settings readonly = 0'))).message).toContain('readonly mode');
    await warehouse().query(`create database ${schemaOf(engine)}_own`);
    expect(await valueOf(`select count() from system.databases where name = '${schemaOf(engine)}_own'`)).toBe(
      1,
    );
  });

  test('a header holds for its query alone', async () => {
    const sql = "select getSetting('max_block_size')";
    expect(await valueOf(sql, ['set max_block_size = 7'])).toBe(7);
    expect(await valueOf(sql)).not.toBe(7);
  });

  test('a cancel kills the query', async () => {
    const sql = 'select sum(sleepEachRow(0.1)) from numbers(6000) settings max_block_size = 1';
    const running = () =>
      valueOf("select count() from system.processes where query like 'select sum(sleep%'");
    await cancelWhen(warehouse(), sql, running);
    await expect.poll(running).toBe(0);
  });
};

const spark: Tests = (_, warehouse) => {
  test('a cancel stops the job', async () => {
    const controller = new AbortController();
    const { signal } = controller;
    // It takes both of the engine's cores for minutes, so the next job runs only if this one has stopped.
    const sql =
      "select count(*) from range(0, 10000, 1, 2) where reflect('java.lang.Thread', 'sleep', 100L) <> ''";
    const onProgress = ({ state }: { state: string }) =>
      state === 'RUNNING' && setTimeout(() => controller.abort(), 2000);
    expect(await failureOf(warehouse().query(sql, { signal, onProgress }))).toMatchObject({
      kind: 'cancelled',
    });
    expect((await warehouse().query('select count(*) from range(3)', READ)).rows).toEqual([[3]]);
  });
};

export const OWN_TESTS: Record<string, Tests> = { snowflake, bigquery, redshift, clickhouse, spark };
