import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import type { Json } from '../../server/project/types';
import type { QueryProgress } from '../../server/warehouse';
import { Sandbox } from '../../server/warehouse/adapter/sandbox';
import { AdapterBackend } from '../../server/warehouse/adapter/backend';
import { TrinoBackend } from '../../server/warehouse/trino/backend';
import { pythonPath, queryTrino, trinoUrl, uniqueName } from '../support';
import {
  failureOf,
  installation,
  openForTest,
  PLANTED_SECRET,
  trinoTarget,
  warehouseOptions,
} from '../support/warehouse';

const ENDLESS = 'select sum(quantity) from tpch.sf100000.lineitem';
const schema = uniqueName('warehouse');

const open = (extra: Record<string, Json> = {}) =>
  openForTest(warehouseOptions('trino', trinoTarget(trinoUrl(), extra), { dbt: undefined }));

const endOf = async (id: string | undefined) =>
  (await queryTrino(`select state, error_code from system.runtime.queries where query_id = '${id}'`))[0];

const expectCancelled = (id: string | undefined) =>
  vi.waitFor(async () => expect(await endOf(id)).toEqual(['FAILED', 'USER_CANCELED']), 20_000);

beforeAll(async () => {
  await queryTrino(`create schema memory.${schema}`);
  await queryTrino(`create table memory.${schema}.t as select 1 as id, 'a' as name`);
});

afterAll(async () => {
  await queryTrino(`drop table memory.${schema}.t`);
  await queryTrino(`drop schema memory.${schema}`);
});

describe('values', () => {
  test('are exact, also when nested', async () => {
    const { columns, rows } = await open({ timezone: 'Asia/Tokyo' }).query(`select
      9007199254740993, '9007199254740993', array[-9007199254740993, 1], decimal '1.10', 0.1e0, nan(),
      timestamp '2024-01-02 03:04:05.123456789', current_timezone(), x'00ff', '', null, '売上😀',
      cast(row(1, array[x'01']) as row(a int, "b c" array(varbinary))), row(1, 2),
      map(array['k'], array[9223372036854775807]), json '{"a":12345678901234567890}'`);
    expect(rows).toEqual([
      [
        '9007199254740993',
        '9007199254740993',
        ['-9007199254740993', 1],
        '1.10',
        0.1,
        'NaN',
        '2024-01-02 03:04:05.123456789',
        'Asia/Tokyo',
        '0x00ff',
        '',
        null,
        '売上😀',
        {
          a: 1,
          'b c': ['0x01'],
        },
        [1, 2],
        { k: '9223372036854775807' },
        '{"a":12345678901234567890}',
      ],
    ]);
    expect(columns.map((column) => column.kind).join(' ')).toBe(
      'integer text nested decimal float float timestamp text binary text other text nested nested nested json',
    );
    expect(columns[6]?.type).toBe('timestamp(9)');
  });

  test('duplicate column names survive, and so do the columns of an empty result', async () => {
    const { columns, rows } = await open().query('select 7 z, 8 z, 9 "a.b" where false');
    expect([columns.map((column) => column.name), rows]).toEqual([['z', 'z', 'a.b'], []]);
  });
});

describe('the row limit', () => {
  const ordered = 'select n from (values 2, 9, 4) t(n) order by n desc';

  test.each([ordered, `${ordered};`, `${ordered} -- end`, `\ufeff${ordered} ;\r\n-- end`])(
    'keeps the order of %j',
    async (sql) => {
      expect(await open().query(sql, { limit: 2 })).toMatchObject({ rows: [[9], [4]], truncated: true });
    },
  );

  test.each([3, 500])('of %d leaves a query with its own limit whole', async (limit) => {
    const { rows, truncated } = await open().query('select * from nation limit 3', { limit });
    expect([rows.length, truncated]).toEqual([3, false]);
  });

  test('streams rows, then stops the query on the server', async () => {
    const warehouse = open();
    const streamed: unknown[] = [];
    const { rows, queryId } = await warehouse.query('select orderkey from tpch.sf100000.orders', {
      limit: 500,
      onRows: (_, batch) => streamed.push(...batch),
    });
    await warehouse.close();
    expect([rows.length, streamed]).toEqual([500, rows]);
    await expectCancelled(queryId);
  });

  test('does not replace the cap on bytes', async () => {
    const sql = `select rpad('', 500000, 'x') from tpch.tiny.customer`;
    expect((await failureOf(open().query(sql, { limit: 500 }))).kind).toBe('too-large');
  });
});

describe('cancelling', () => {
  test.each(['a signal', 'closing'])('by %s stops the query on the server', async (way) => {
    const warehouse = open();
    const controller = new AbortController();
    const seen: QueryProgress[] = [];
    const onProgress = (progress: QueryProgress) => {
      seen.push(progress);
      if (seen.length !== 3) return;
      if (way === 'closing') void warehouse.close();
      else controller.abort();
    };
    const error = await failureOf(warehouse.query(ENDLESS, { signal: controller.signal, onProgress }));
    expect([error.kind, seen[0]?.state]).toEqual(['cancelled', 'QUEUED']);
    await expectCancelled(seen[0]?.queryId);
  });

  test('before the first poll, the query never starts', async () => {
    const [warehouse, controller] = [open(), new AbortController()];
    let id: string | undefined;
    const onProgress = ({ queryId }: QueryProgress) => {
      id = queryId;
      controller.abort();
    };
    const error = await failureOf(warehouse.query(ENDLESS, { signal: controller.signal, onProgress }));
    await warehouse.close();
    expect([error.kind, id, await endOf(id)]).toEqual(['cancelled', expect.any(String), undefined]);
  });

  test("killQueries stops only this user's queries of that text", async () => {
    const sql = `/* it's ${schema} */ select * from tpch.sf100000.orders where orderkey < 0 or random() < 0`;
    const states: string[] = [];
    const running = failureOf(open().query(sql, { onProgress: ({ state }) => states.push(state) }));
    await vi.waitFor(() => expect(states.length).toBeGreaterThan(2), 20_000);
    expect(await open({ user: 'other' }).killQueries({ statements: [sql] })).toBe(0);
    expect(await open().killQueries({ statements: [`\n${sql};`, 'select 1'] })).toBe(1);
    expect((await running).message).toContain('Cancelled by Headwater');
  });
});

describe('errors', () => {
  test.each([
    ["select 1,\r\n  '😀売', nope from nation", 'nope', "Column 'nope' cannot be resolved"],
    ['\n\nselect from nation', 'from', "mismatched input 'from'"],
  ])('%j is located, by query and by validate', async (sql, culprit, message) => {
    for (const error of [await failureOf(open().query(sql)), await failureOf(open().validate(sql))]) {
      expect([error.kind, error.offset]).toEqual(['query', sql.indexOf(culprit)]);
      expect(error.message.startsWith(message)).toBe(true);
    }
  });

  test('one with no location has no offset, and none holds a secret', async () => {
    const error = await failureOf(open().query(`select fail('${PLANTED_SECRET}')`));
    expect([error.message, error.offset]).toEqual(['*****', undefined]);
    expect(error.stack).not.toContain(PLANTED_SECRET);
  });

  test('a second statement is refused at its place', async () => {
    expect(await failureOf(open().query('select 1; select 2'))).toMatchObject({
      kind: 'refused',
      offset: 10,
    });
  });
});

describe('the session', () => {
  const property = async (name: string, warehouse = open(), header: string[] = []) =>
    (await warehouse.query(`show session like '${name}'`, { header })).rows[0]?.[1];

  test('has the user, catalog and schema of the profile, and ignores a password without a method', async () => {
    const warehouse = open({ user: 'ann', password: 'x', method: 'unheard-of', host: trinoUrl(), port: 1 });
    const { rows } = await warehouse.query('select current_user, current_catalog, current_schema');
    expect(rows).toEqual([['ann', 'tpch', 'tiny']]);
  });

  test("keeps the profile's properties beside a header's, which end with their query", async () => {
    const tricky = 'a,b=c %+売';
    const warehouse = open({
      session_properties: { execution_policy: 'phased', spatial_partitioning_table_name: tricky },
    });
    const header = ["set session query_max_run_time = '7m'; reset session execution_policy;"];
    expect(await property('spatial_partitioning_table_name', warehouse, header)).toBe(tricky);
    expect(await property('query_max_run_time', warehouse, header)).toBe('7m');
    expect(await property('query_max_run_time', warehouse)).not.toBe('7m');
  });

  test('a header sets the time zone and schema, also when read-only', async () => {
    const header = ["set time zone 'America/Lima'", 'use tpch.sf1'];
    const { rows } = await open().query('select current_timezone(), current_schema', {
      header,
      readOnly: true,
    });
    expect(rows).toEqual([['America/Lima', 'sf1']]);
  });

  test('read-only stops a write, in the query or in its header', async () => {
    const write = `insert into memory.${schema}.t values (2, 'b')`;
    expect((await failureOf(open().query(write, { readOnly: true }))).kind).toBe('refused');
    const session = { readOnly: true, header: [write], signal: new AbortController().signal };
    expect((await failureOf(open().query('select 1', session))).kind).toBe('refused');
    expect((await failureOf(open().validate('select 1', session))).kind).toBe('refused');

    // Behind our own check stands Trino's.
    const backend = new TrinoBackend(warehouseOptions('trino', trinoTarget(trinoUrl())));
    const error = await failureOf(backend.query('select 1', session));
    await backend.close();
    expect(error.message).toMatch(/^A header statement failed: .*read-only/);
    expect(await queryTrino(`select count(*) from memory.${schema}.t`)).toEqual([[1]]);
  });

  test('a write runs to its end whatever the limit', async () => {
    await open().query(`create table memory.${schema}.w as select 1 a`, { limit: 0 });
    expect(await queryTrino(`select a from memory.${schema}.w`)).toEqual([[1]]);
    await queryTrino(`drop table memory.${schema}.w`);
  });
});

test('validate and estimateCost run nothing', async () => {
  await open().validate(`${ENDLESS};`);
  const estimate = await open().estimateCost('select n.name, r.name from nation n, region r');
  expect(estimate?.rows).toBe(25 + 5);
  expect(estimate?.bytes).toBeGreaterThan(0);
  expect(estimate?.tables.map((table) => table.name).sort()).toEqual([
    'tpch.tiny.nation',
    'tpch.tiny.region',
  ]);
  expect(await open().estimateCost('select * from system.runtime.nodes')).toMatchObject({ bytes: undefined });
});

describe.each(['dbt', 'dbt14'] as const)('through the adapter of %s', (name) => {
  const options = () => warehouseOptions('trino', trinoTarget(trinoUrl()), { dbt: installation(name) });

  // The sign-ins that take this way need a Kerberos or OAuth server, so the test picks it directly.
  test('queries are exact, limited and located, and macros answer calls', async ({ onTestFinished }) => {
    const backend = new AdapterBackend(options());
    onTestFinished(() => backend.close());
    const session = { header: [], signal: new AbortController().signal };

    const exact = `select 9007199254740993 z, cast(row(x'ff') as row(a varbinary)) z, time '01:02:03.123456789'`;
    expect((await backend.query(exact, session)).rows).toEqual([
      ['9007199254740993', { a: '0xff' }, '01:02:03.123456789'],
    ]);
    const limited = await backend.query('select orderkey from tpch.sf100000.orders', {
      ...session,
      limit: 2,
    });
    expect([limited.rows.length, limited.truncated]).toEqual([2, true]);
    await expectCancelled(limited.queryId);
    expect((await failureOf(backend.query('select\n nope', session))).offset).toBe(8);

    const relation = await backend.call(
      { name: 'get_relation', args: ['memory', schema, 't'] },
      session.signal,
    );
    expect(relation).toMatchObject({ $relation: { identifier: 't', type: 'table' } });
    expect(
      await backend.call({ name: 'get_columns_in_relation', args: [relation] }, session.signal),
    ).toMatchObject([
      { $column: { fields: { column: 'id' }, answers: { data_type: 'integer' } } },
      { $column: { fields: { column: 'name' }, answers: { data_type: 'varchar(1)' } } },
    ]);
  });

  test('the sandbox gives the quoting of that version', async () => {
    const python = pythonPath(name);
    const sandbox = new Sandbox({ ...options(), python, versions: name, readingMethods: [] });
    const facts = await sandbox.describe().finally(() => sandbox.close());
    expect(facts).toMatchObject({ types: ['trino'], target: { catalog: 'tpch', user: 'test' } });
    expect(facts.quotePolicy.schema).toBe(name === 'dbt');
  });
});
