import { describe, expect, onTestFinished, test } from 'vitest';
import { estimateQuery, prepareQuery } from '../../server/runs/execute';
import type { ExecuteEvent } from '../../server/protocol/execute';
import { builtCli, dbtPath, queryTrino, run, trinoUrl, uniqueName } from '../support';
import { execute, failureOf, inline, selection } from '../support/execute';
import { LanguageServer } from '../support/languageServer';
import { type FixtureOptions, openFixture } from '../support/workspace';

const API_KEY = '1234/0123456789abcdef0123456789abcdef01234567';

function open(files = '', options: FixtureOptions = {}, user = 'me') {
  const { hostname, port } = new URL(trinoUrl());
  const target = `{ type: trino, host: ${hostname}, port: ${port}, user: "${user}", database: memory, schema: default }`;
  const profiles = `//- profiles.yml\nshop: { target: dev, outputs: { dev: ${target}, prod: ${target} } }\n`;
  return openFixture(profiles + files.replace(/^ +/gm, ''), { trusted: true, ...options });
}

function scratchTable() {
  const name = uniqueName('execute');
  onTestFinished(async () => void (await queryTrino(`drop table if exists memory.default.${name}`)));
  const exists = async () => (await queryTrino(`show tables from memory.default like '${name}'`)).length > 0;
  return { name, exists };
}

describe('the row limit', () => {
  const ordered = 'select n from (values 2, 9, 4) t(n) order by n desc';

  test.each([ordered, `${ordered};`, `${ordered} -- the end`, `${ordered}; -- the end`])(
    'keeps the order of %j',
    async (sql) => {
      const result = await execute(await open(), inline(sql), { limit: 2 });
      expect(result).toMatchObject({ rows: [[9], [4]], cut: 'rows' });
    },
  );

  test('leaves alone a limit that a macro emits', async () => {
    const fixture = await open(`
      //- macros/few.sql
      {% macro few() %}limit 3{% endmacro %}
      //- models/nations.sql
      select name from tpch.tiny.nation {{ few() }}`);
    const { rows, cut } = await execute(fixture, 'nations');
    expect([rows.length, cut]).toEqual([3, undefined]);
  });

  test('a result past the size limit is cut, and keeps the rows that came', async () => {
    const sql = "select rpad('x', 5000, 'y') from tpch.tiny.lineitem";
    const { rows, cut } = await execute(await open(), inline(sql), { limit: 60_000 });
    expect(cut).toBe('size');
    expect(rows.length).toBeGreaterThan(1000);
  });
});

describe('what runs', () => {
  test('unsaved edits, in which `this` is the real relation', async () => {
    const fixture = await open('//- models/orders.sql\nselect 1');
    fixture.edit('models/orders.sql', "select '{{ this.schema }}.{{ this.identifier }}'");
    expect((await execute(fixture, 'orders')).rows).toEqual([['default.orders']]);
  });

  test('a selection, with the ephemeral model that it reads', async () => {
    const fixture = await open(`
      //- models/base.sql
      {{ config(materialized='ephemeral') }} select 7 n
      //- models/orders.sql
      -- 売上
      with doubled as (select n * 2 n from {{ ref('base') }}) select n + 1 from doubled`);
    const selected = selection(fixture, 'models/orders.sql', "select n * 2 n from {{ ref('base') }}");
    expect(await execute(fixture, selected)).toMatchObject({
      rows: [[14]],
      query: { label: 'orders (selection)' },
    });
  });

  test('the branch of an incremental model that the user chose', async () => {
    const fixture = await open(
      `//- models/daily.sql
      {{ config(materialized='incremental') }} select {{ 1 if is_incremental() else 0 }}`,
    );
    expect(await execute(fixture, 'daily')).toMatchObject({ rows: [[0]], query: { branch: 'full' } });
    fixture.session.analysis.chooseBranch('model.shop.daily', 'incremental');
    expect(await execute(fixture, 'daily')).toMatchObject({ rows: [[1]], query: { branch: 'incremental' } });
  });

  test('sql_header first and once, for the model and for a piece of it, and for nothing after', async () => {
    const fixture = await open(
      `//- models/local.sql
      {{ config(sql_header="set time zone '" ~ var('zone', 'Asia/Kathmandu') ~ "';") }}
      select current_timezone()`,
    );
    const { rows, query } = await execute(fixture, 'local');
    expect(rows).toEqual([['Asia/Kathmandu']]);
    expect(query.sql).toBe("set time zone 'Asia/Kathmandu';\n\nselect current_timezone()");
    const piece = {
      kind: 'sql',
      label: 'piece',
      sql: 'select current_timezone()',
      node: fixture.node('local'),
    } as const;
    expect((await execute(fixture, piece)).rows).toEqual(rows);
    expect((await execute(fixture, inline('select current_timezone()'))).rows).not.toEqual(rows);
  });

  test('a query with no rows still tells its columns', async () => {
    const events: ExecuteEvent[] = [];
    await execute(await open(), inline('select 1 a where false'), { onEvent: (event) => events.push(event) });
    expect(events.at(-1)).toMatchObject({ kind: 'rows', columns: [{ name: 'a' }], rows: [] });
  });

  test('nothing in an untrusted workspace', async () => {
    await expect(execute(await open('', { trusted: false }), inline('select 1'))).rejects.toThrow('Trust');
  });
});

describe('errors', () => {
  test.each(['\n', '\r\n'])('point at the source, past Jinja and with line ends of %j', async (newline) => {
    const fixture = await open('//- models/orders.sql\n');
    const lines = [
      '{% set names = ["a", "b"] %}',
      "select '😀',",
      '{% for n in names %}',
      "'{{ n }}',",
      '{% endfor %}',
    ];
    fixture.edit('models/orders.sql', [...lines, "'売上', nope from tpch.tiny.nation"].join(newline));
    expect(await failureOf(fixture, execute(fixture, 'orders'))).toEqual({
      message: expect.stringContaining("'nope' cannot be resolved"),
      source: 'nope from tpch.tiny.nation',
    });
  });

  test('in a selection, in a file that is no node, and in the template', async () => {
    const fixture = await open(`
      //- models/orders.sql
      select * from (select nope)
      //- scratch.sql
      select 1;
      select {{ 1 + 1 }}, missing
      //- models/broken.sql
      select
      {{ 1 / 0 }}`);
    const sourceOf = async (what: Parameters<typeof execute>[1]) =>
      (await failureOf(fixture, execute(fixture, what))).source;
    expect(await sourceOf(selection(fixture, 'models/orders.sql', 'select nope'))).toBe('nope)');
    expect(await sourceOf(selection(fixture, 'scratch.sql', 'select {{ 1 + 1 }}, missing'))).toBe('missing');
    expect(await sourceOf('broken')).toContain('0 }}');
  });

  test('name what is not built yet, behind an ephemeral model too', async () => {
    const fixture = await open(`
      //- seeds/never_seeded.csv
      n
      //- models/elsewhere.sql
      {{ config(schema='never_made') }} select 1
      //- models/between.sql
      {{ config(materialized='ephemeral') }} select * from {{ ref('never_seeded') }}
      //- models/first.sql
      select * from {{ ref('between') }}, {{ ref('elsewhere') }}
      //- models/second.sql
      select * from {{ ref('elsewhere') }}
      //- models/third.sql
      select never_seeded -- {{ ref('never_seeded') }}`);
    const unbuilt = async (name: string) => (await failureOf(fixture, execute(fixture, name))).unbuilt;
    expect(await unbuilt('first')).toEqual(['never_seeded']);
    expect(await unbuilt('second')).toEqual(['elsewhere']);
    expect(await unbuilt('never_seeded')).toEqual(['never_seeded']);
    expect(await unbuilt('third')).toBeUndefined();
  });

  test('a secret is in neither the SQL shown, what the history keeps, nor an error', async () => {
    const fixture = await open('', {}, API_KEY);
    const { query } = await execute(fixture, inline("select length('{{ target.user }}')"));
    expect(query.replay).toBeUndefined();
    const failure = await failureOf(fixture, execute(fixture, inline('select "{{ target.user }}"')));
    expect(JSON.stringify([query, failure])).not.toContain(API_KEY);
  });
});

test('cancelling stops the query on the server', async () => {
  const abort = new AbortController();
  let queryId: string | undefined;
  const onEvent = (event: ExecuteEvent) => {
    if (event.kind !== 'progress' || event.progress.state !== 'RUNNING') return;
    queryId = event.progress.queryId;
    abort.abort();
  };
  const endless = inline('select max(comment) from tpch.sf1000.lineitem');
  await expect(execute(await open(), endless, { signal: abort.signal, onEvent })).rejects.toThrow(
    'cancelled',
  );
  const state = () =>
    queryTrino(`select error_code from system.runtime.queries where query_id = '${queryId}'`);
  await expect.poll(state, { timeout: 20_000 }).toEqual([['USER_CANCELED']]);
});

test('the cost is estimated for what reads, and for nothing else', async () => {
  const { session } = await open();
  const estimate = async (sql: string) => estimateQuery(await prepareQuery(session, inline(sql)));
  expect(await estimate('select * from tpch.tiny.nation')).toMatchObject({ rows: 25 });
  await expect(estimate('drop table t; select 1')).rejects.toThrow('SQL that reads');
});

test('text that is no statement is reported where it stands, and not taken for a write', async () => {
  const fixture = await open('//- models/typo.sql\n{# a note #}\nselct 1');
  expect(await failureOf(fixture, execute(fixture, 'typo'))).toEqual({
    message: 'No SQL statement begins with "selct". Did you mean "select"?',
    source: 'selct 1',
  });
});

describe('SQL that writes', () => {
  test.each([
    'create table TABLE as select 1 a',
    'create table TABLE as select 1 a; select 2',
    "{{ config(sql_header='create table TABLE as select 1 a;') }} select 2",
  ])('is refused without a confirmation: %s', async (template) => {
    const table = scratchTable();
    const fixture = await open(`//- models/writer.sql\n${template.replace('TABLE', table.name)}`);
    await expect(execute(fixture, 'writer')).rejects.toThrow('may write');
    expect(await table.exists()).toBe(false);
  });

  test('runs once, and as it was described, when the editor confirms it', async () => {
    const table = scratchTable();
    const { root } = await open(`//- analyses/writer.sql\ncreate table ${table.name} as select 1 a`);
    await builtCli();
    const server = await LanguageServer.start(root, { trusted: true });
    await server.open('analyses/writer.sql');
    const subject = { uri: server.uri('analyses/writer.sql') };
    const answer = await server.request('headwater/execute', { runId: 1, subject, limit: 5 });
    expect(answer).toMatchObject({ status: 'unconfirmed', query: { target: 'dev' } });
    await expect(server.request('headwater/executeConfirmed', { runId: 2 })).rejects.toThrow('no longer');
    expect(await table.exists()).toBe(false);

    await server.edit('analyses/writer.sql', 'select 1');
    expect(await server.request('headwater/executeConfirmed', { runId: 1 })).toMatchObject({
      status: 'done',
    });
    expect(await table.exists()).toBe(true);
    await expect(server.request('headwater/executeConfirmed', { runId: 1 })).rejects.toThrow('no longer');

    const past = { root, label: 'past', sql: 'select 1', target: 'prod' };
    expect(await server.request('headwater/execute', { runId: 3, subject: past, limit: 5 })).toMatchObject({
      status: 'failed',
      message: expect.stringContaining('"prod"'),
    });
  });
});

describe('headwater show', () => {
  async function show(args: string[], files = '') {
    const { root } = await open(files);
    return run(process.execPath, [
      await builtCli(),
      'show',
      '--project-dir',
      root,
      '--dbt',
      dbtPath(),
      ...args,
    ]);
  }
  const exact = `select 7 z, 8 z, 9 "a.b", 9007199254740993 big, '9007199254740993' text, -1.50 d, null n, '' e`;

  test('--json has exact values and every column, in order', async () => {
    const { stdout, code } = await show(['--inline', exact, '--json']);
    const { columns, rows, truncated } = JSON.parse(stdout);
    expect(columns.slice(0, 4)).toEqual(
      ['z', 'z', 'a.b'].map((name) => ({ name, type: 'integer' })).concat({ name: 'big', type: 'bigint' }),
    );
    expect([rows, truncated, code]).toEqual([
      [[7, 8, 9, '9007199254740993', '9007199254740993', '-1.50', null, '']],
      false,
      0,
    ]);
  });

  test('--output csv', async () => {
    const { stdout } = await show(['--inline', exact, '--output', 'csv']);
    expect(stdout).toBe('z,z,a.b,big,text,d,n,e\n7,8,9,9007199254740993,9007199254740993,-1.50,,""\n');
  });

  test('--raw leaves the formula guard out', async () => {
    const { stdout } = await show(['--inline', "select '=1' as f", '--output', 'csv', '--raw']);
    expect(stdout).toBe('f\n=1\n');
  });

  test('a table is aligned, and control characters stay text', async () => {
    const sql = "select * from (values (1, '売上', chr(27)), (10, null, 'x')) t(n, name, c) order by n";
    const { stdout } = await show(['--inline', sql]);
    expect(stdout).toBe(' n | name | c\n---+------+-----\n 1 | 売上 | \\x1b\n10 | NULL | x\n');
  });

  test('a source gives its table, and says that it was cut', async () => {
    const sources = '//- models/s.yml\nsources: [{ name: tiny, database: tpch, tables: [{ name: region }] }]';
    const { stdout, stderr } = await show(['source.shop.tiny.region', '--limit', '2', '--json'], sources);
    expect(JSON.parse(stdout)).toMatchObject({ rows: { length: 2 }, truncated: true });
    expect(stderr).toContain('--limit');
  });

  test('an error names its line, a write is refused, and a wrong call is told apart', async () => {
    const failed = await show(['orders'], '//- models/orders.sql\n{# a note #}\nselect nope');
    expect(failed).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('orders.sql:2:8') });
    expect(await show(['--inline', 'drop table t'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('may write'),
    });
    expect((await show(['--inline', 'select 1', '--limit', 'few'])).code).toBe(2);
  });
});
