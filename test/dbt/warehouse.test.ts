import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { openWarehouse, type Warehouse } from '../../server/warehouse';
import { pythonPath, run, temporaryFolder } from '../support';
import { failureOf, helperSpy, openForTest, PLANTED_SECRET, warehouseOptions } from '../support/warehouse';

const ENDLESS = 'select sum(i) from range(1000000000000) t(i)';
const FILE = '売上 data/shop.duckdb';
let root: string;
let warehouse: Warehouse;

/** Another process opens the file to write, as a build does. */
async function writeElsewhere(files = [join(root, FILE)], sql = 'select 1') {
  const script =
    'import duckdb, sys\nfor file in sys.argv[2:]: duckdb.connect(file).execute(sys.argv[1]).close()';
  return (await run(pythonPath(), ['-c', script, sql, ...files])).stderr;
}

/** Resolves once the query has started, with how it will fail. */
const startEndless = (signal?: AbortSignal) =>
  new Promise<{ failure: ReturnType<typeof failureOf> }>((resolve) => {
    const onProgress = ({ state }: { state: string }) => state === 'RUNNING' && resolve({ failure });
    const failure = failureOf(warehouse.query(ENDLESS, { signal, onProgress, header: ['set threads = 1'] }));
  });

const helper = helperSpy();

beforeAll(() => {
  root = temporaryFolder({
    'dbt_project.yml': 'name: shop\nprofile: shop\n',
    'models/broken.sql': '{{ unclosed',
    'macros/broken.sql': '{% macro',
    'json.py': 'raise SystemExit("imported from the project")',
    '売上 data/rows.csv': 'a\n1\n',
  });
  const options = warehouseOptions('duckdb', { path: FILE, threads: 2 }, { projectRoot: root });
  warehouse = openWarehouse(helper.watching(options));
});

afterAll(() => warehouse.close());

describe('DuckDB through its adapter', () => {
  test('a read does not create the file, and paths start at the project', async () => {
    const { rows } = await warehouse.query(`select current_database(), a from '売上 data/rows.csv'`);
    expect(rows).toEqual([['shop', 1]]);
    expect(await warehouse.callAdapter({ name: 'get_relation', args: ['shop', 'main', 't'] })).toBeNull();
    expect(existsSync(join(root, FILE))).toBe(false);
  });

  test('a write is kept, and the file is free afterwards', async () => {
    await warehouse.query('create table t as select 1 as id, 2.50::decimal(5,2) as price');
    expect((await warehouse.query('from t', { readOnly: true })).rows).toEqual([[1, '2.50']]);
    expect(await writeElsewhere()).toBe('');
  });

  test('values are exact, under their own names and types', async () => {
    const { columns, rows } = await warehouse.query(
      `select 9007199254740993 z, '9007199254740993' z, 0.1::float "a.b", 'nan'::double, '\\xff'::blob,
        '2024-01-02 03:04:05.123456789'::timestamp_ns, interval 1 month, 'infinity'::date, null::int, '',
        {'a b': [interval 1 year], 'n': 170141183460469231731687303715884105727}, '売\u2028😀',
        '2024-01-01 00:00:00Z'::timestamptz`,
      { header: ["set timezone = 'Asia/Tokyo';"], readOnly: true },
    );
    expect(rows).toEqual([
      [
        '9007199254740993',
        '9007199254740993',
        0.1,
        'NaN',
        '0xff',
        '2024-01-02 03:04:05.123456789',
        '1 month',
        'infinity',
        null,
        '',
        {
          'a b': ['1 year'],
          n: '170141183460469231731687303715884105727',
        },
        '売\u2028😀',
        '2024-01-01 09:00:00+09',
      ],
    ]);
    expect(columns.slice(0, 3)).toEqual([
      { name: 'z', type: 'BIGINT', kind: 'integer' },
      { name: 'z', type: 'VARCHAR', kind: 'text' },
      { name: 'a.b', type: 'FLOAT', kind: 'float' },
    ]);
  });

  test.each([
    ['select n from (values (2), (9), (4)) t(n) order by n desc;', [[9], [4]], true],
    ['from range(1000000000000) -- no end', [[0], [1]], true],
    ['from range(5) limit 2', [[0], [1]], false],
    ['select column_name from (describe t)', [['id'], ['price']], false],
    ['show tables', [['t']], false],
    ['pivot t on id using count(*)', [['2.50', 1]], false],
  ])('%j with a limit of 2', async (sql, rows, truncated) => {
    expect(await warehouse.query(sql, { limit: 2 })).toMatchObject({ rows, truncated });
  });

  test.each([
    ["select 1,\r\n '売😀', nope from t", 'nope', /^Binder Error: .*"nope"/],
    ["select '売😀' from t where where", 'where', /^Parser Error: /],
  ])('the error of %j is located', async (sql, culprit, message) => {
    for (const error of [await failureOf(warehouse.query(sql)), await failureOf(warehouse.validate(sql))]) {
      expect([error.kind, error.offset]).toEqual(['query', sql.lastIndexOf(culprit)]);
      expect(error.message).toMatch(message);
    }
  });

  test('errors hold no secret, and large results are refused', async () => {
    expect((await failureOf(warehouse.query(`select error('${PLANTED_SECRET}')`))).message).toMatch(
      /: \*{5}$/,
    );
    const huge = warehouse.query(`select repeat('x', 150000) from range(500)`);
    expect((await failureOf(huge)).kind).toBe('too-large');
  });

  test('read-only is enforced by DuckDB itself', async () => {
    await warehouse.query("create macro sneaky() as nextval('s')", { header: ['create sequence s'] });
    const header = ['select sneaky()'];
    const error = await failureOf(warehouse.query('select 1', { readOnly: true, header }));
    expect(error.message).toMatch(/^A header statement failed: .*read-only/);
  });

  // DuckDB runs each of these on a file that is open only to read.
  test.each([
    `copy t to 'out.csv'`,
    `with a as (copy t to 'out.csv') from a`,
    `with a as (copy (select 1) to 'out.csv') from a`,
    `explain analyze copy t to 'out.csv'`,
    `export database 'out.csv'`,
  ])('%j writes no file, as a query or as the header of a check', async (sql) => {
    expect((await failureOf(warehouse.query(sql, { readOnly: true }))).kind).toBe('refused');
    expect((await failureOf(warehouse.validate('select 1', { header: [sql] }))).kind).toBe('refused');
    expect(existsSync(join(root, 'out.csv'))).toBe(false);
  });

  test('callAdapter answers what reads, and refuses the rest', async () => {
    const relation = await warehouse.callAdapter({ name: 'get_relation', args: ['shop', 'main', 't'] });
    const columns = await warehouse.callAdapter({ name: 'get_columns_in_relation', args: [relation] });
    expect(relation).toMatchObject({ $relation: { type: 'table', identifier: 't' } });
    expect(columns).toMatchObject([
      { $column: { fields: { column: 'id' }, answers: { quoted: '"id"' } } },
      { $column: { fields: { dtype: 'DECIMAL(5,2)' } } },
    ]);
    for (const call of [
      { name: 'drop_relation', args: [relation] },
      { name: 'execute', args: ['drop table t'] },
      { name: 'get_column_schema_from_query', args: ['drop table t'] },
      { name: 'config' },
      { name: '__class__' },
      { name: 'get_relation', args: ['shop', `main'; drop table t; --`, 't'] },
    ]) {
      expect((await failureOf(warehouse.callAdapter(call))).kind).toBe('refused');
    }
  });

  test('a cancel interrupts the query, and keeps the helper', async () => {
    const [controller, before] = [new AbortController(), helper.id()];
    const { failure } = await startEndless(controller.signal);
    controller.abort();
    expect((await failure).kind).toBe('cancelled');
    expect([(await warehouse.query('select 1')).rows, helper.id()]).toEqual([[[1]], before]);
  });

  test('release frees the file from a running query', async () => {
    const { failure } = await startEndless();
    expect(await writeElsewhere()).toContain('lock');
    await warehouse.release();
    expect(await writeElsewhere()).toBe('');
    expect((await failure).message).toContain('so that a build can open');
  });

  test('a helper killed in mid-query is reported, and replaced', async () => {
    const { failure } = await startEndless();
    process.kill(helper.id(), 'SIGKILL');
    expect((await failure).message).toContain("The dbt adapter's process ended");
    expect((await warehouse.query('select count(*) from t')).rows).toEqual([[1]]);
  });

  test('closing in mid-query leaves no process, and nothing in the project', async () => {
    const { failure } = await startEndless();
    await warehouse.close();
    expect((await failure).kind).toBe('cancelled');
    await vi.waitFor(() => expect(() => process.kill(helper.id(), 0)).toThrow());
    expect(readdirSync(root).sort()).toEqual(['dbt_project.yml', 'json.py', 'macros', 'models', '売上 data']);
  });
});

describe('an idle helper holds no lock', () => {
  const columnsOf = (database: string) => ({
    name: 'get_columns_in_relation',
    args: [{ $relation: { database, schema: 'main', identifier: 'nested' } }],
  });

  async function openWithAttachment(path: string) {
    const projectRoot = temporaryFolder({ 'dbt_project.yml': 'name: shop\n' });
    const files = ['shop.duckdb', 'other.duckdb'].map((name) => join(projectRoot, name));
    await writeElsewhere(files, "create table nested as select {'a': 1} as s, 1 as n");
    const credentials = { path, attach: [{ path: 'other.duckdb' }] };
    return { files, own: openForTest(warehouseOptions('duckdb', credentials, { projectRoot })) };
  }

  test('after a STRUCT column, a cut result, an error or a write', async () => {
    const { files, own } = await openWithAttachment('shop.duckdb');
    for (const work of [
      () => own.callAdapter(columnsOf('shop')),
      () => own.query('from other.nested, range(1000000000)', { limit: 1 }),
      () => failureOf(own.query('select nope from nested')),
      () => failureOf(own.query("select if(range < 900000, 1, error('late')) from nested, range(1000000)")),
      () => own.query('update other.nested set n = 2', { header: ['from nested'] }),
    ]) {
      await work();
      expect(await writeElsewhere(files), String(work)).toBe('');
    }
  });

  test('after a connection that failed halfway', async () => {
    const { files, own } = await openWithAttachment('shop.duckdb');
    renameSync(files[1], `${files[1]}.away`);
    mkdirSync(files[1]);
    for (const sql of ['select 1', 'create table t (a int)']) {
      expect((await failureOf(own.query(sql))).kind).toBe('connection');
      expect(await writeElsewhere([files[0]]), sql).toBe('');
    }
  });

  test('on a file attached to a database in memory, which a read opens read-only', async () => {
    const { files, own } = await openWithAttachment(':memory:');
    expect(await own.callAdapter(columnsOf('other'))).not.toEqual([]);
    expect(await writeElsewhere(files)).toBe('');
    const mode = await own.query("select readonly from duckdb_databases() where database_name = 'other'");
    expect(mode.rows).toEqual([[true]]);
  });

  test('and reads in a row share no setting, and see a write or a replaced file', async () => {
    const { files, own } = await openWithAttachment('shop.duckdb');
    const read = async (header: string[] = []) =>
      (await own.query("select n, current_setting('default_order') from nested", { header })).rows[0];
    await writeElsewhere([`${files[0]}.new`], 'create table nested as select 3 as n');
    const [, order] = await read();
    expect((await read(["set global default_order = 'desc'"]))[1]).not.toBe(order);
    expect(await read()).toEqual([1, order]);
    await own.query('update nested set n = 2');
    expect(await read()).toEqual([2, order]);
    // Windows does not let an open file be replaced.
    if (process.platform === 'win32') await own.release();
    renameSync(`${files[0]}.new`, files[0]);
    expect(await read()).toEqual([3, order]);
  });
});

test('a missing dbt, Python or adapter says what to do', async () => {
  const messageWith = async (type: string, overrides = {}) =>
    (await failureOf(openForTest(warehouseOptions(type, {}, overrides)).query('select 1'))).message;
  expect(await messageWith('duckdb', { dbt: undefined })).toContain('pip install dbt-core dbt-duckdb');
  expect(await messageWith('duckdb', { dbt: { python: join(root, 'gone') } })).toContain('did not start');
  expect(await messageWith('absent')).toContain('This dbt has no absent adapter');
});
