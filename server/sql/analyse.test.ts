import { describe, expect, test } from 'vitest';
import { adapterOf } from '../adapters';
import { analyse, choicesAt, type TableLookup, type Value } from './index';
import { Parser } from './parse/parser';

const parser = await Parser.load();

/** `raw` and `other` have unknown columns, and `part` has more than it lists. */
const TABLES = { t: 'id a b', u: 'id c d', part: 'p', raw: '', other: '' };
const lookup: TableLookup = (parts) => {
  const id = parts.at(-1);
  if (!(id in TABLES)) return undefined;
  const columns = TABLES[id].split(' ').filter(Boolean);
  return { id, label: id, columns: columns.map((name) => ({ name })), complete: id.length === 1 };
};

const run = (sql, adapter = 'trino') =>
  analyse(parser.parse(sql, adapterOf(adapter).dialect), adapterOf(adapter).dialect, lookup);

/** `=` is a copy, `~` derived, `?` a filter and `!` an unknown. */
function show({ inputs, unknowns }: Value) {
  const marks = { copy: '=', derived: '~', filter: '?' };
  const parts = inputs.map((input) => `${marks[input.kind]}${input.table}.${input.column || 'rows'}`);
  return [...parts, ...new Set(unknowns.map((unknown) => `!${unknown.code}`))].sort().join(' ');
}

function lineage(sql, adapter) {
  const { output } = run(sql, adapter);
  return [
    ...output.columns.map((column) => `${column.name} ${show(column.value)}`.trim()),
    ...(output.unlisted.length > 0 ? ['...'] : []),
    ...(show(output.filters) ? [`rows ${show(output.filters)}`] : []),
  ].join(', ');
}

const missing = (sql, adapter) =>
  run(sql, adapter)
    .references.filter((reference) => reference.status === 'missing')
    .map(({ range }) => sql.slice(range.start, range.end));

const CASES = {
  trino: [
    ['select a, b + 1 as x, 7 as k from t', 'a =t.a, x ~t.b, k'],
    ['select (A) as "Up" from db.s.t where s.t.b > 0', 'up =t.a, rows ?t.b'],
    [
      'with c(x) as (select a from t where b > 0), unused as (select 1 from u where c > 0) select * from c',
      'x =t.a, rows ?t.b',
    ],
    ['with t as (select a + 1 as a from t) select a from t', 'a ~t.a'],
    ['with c as (select a from t) (with e as (select * from c) select * from e)', 'a =t.a'],
    ['select t.a, d from t left join u on t.id = u.c', 'a =t.a, d =u.d, rows ?t.id ?u.c'],
    ['select * from t join u using (id)', 'id =t.id, a =t.a, b =t.b, c =u.c, d =u.d, rows ?t.id ?u.id'],
    ['select t.* from t join u using (id)', 'a =t.a, b =t.b, rows ?t.id ?u.id'],
    ['select id from t right join u using (id)', 'id =u.id, rows ?t.id ?u.id'],
    ['select id from t full join u using (id)', 'id ~t.id ~u.id, rows ?t.id ?u.id'],
    ['select x.a, u.c from (t x join u on x.b = u.d)', 'a =t.a, c =u.c, rows ?t.b ?u.d'],
    ['select a from t union all select c + 1 from u', 'a =t.a ~u.c'],
    ["select '𠮷' k, b from (select * from t) union all select c, d from u", 'k =u.c, b =t.b =u.d'],
    ['select a from t where b=(select id from u)union all select c from u', 'a =t.a =u.c, rows ?t.b ?u.id'],
    ['select a from t union select c from u', 'a =t.a =u.c, rows ?t.a ?u.c'],
    ['select a from t except select c from u', 'a =t.a, rows ?t.a ?u.c'],
    ['(select a from t) union all (select c from u) order by a limit 1', 'a =t.a =u.c, rows ?t.a ?u.c'],
    [
      'select a, sum(b) s, count(*) n from t group by 1 having max(id) > 1',
      'a =t.a, s ~t.b, n ~t.rows, rows ?t.a ?t.id',
    ],
    ['select sum(b) filter (where a > 1) s from t group by rollup (id)', 's ~t.a ~t.b, rows ?t.id'],
    ['select distinct a from t', 'a =t.a, rows ?t.a'],
    ['select a from t order by b', 'a =t.a'],
    ['select a as b from t order by b limit 1', 'b =t.a, rows ?t.a'],
    ['select rank() over (partition by a order by b) r from t', 'r ~t.a ~t.b'],
    ['select sum(id) over w s from t window w as (partition by a)', 's ~t.a ~t.id'],
    ['select (select max(c) from u where u.id = t.id) m from t', 'm ?t.id ?u.id ~u.c'],
    ['select a from t where exists (select * from u where d = b)', 'a =t.a, rows ?t.b ?u.d'],
    ['select a from t where b in (select c from u)', 'a =t.a, rows ?t.b ?u.c'],
    ['select l.x from t, lateral (select a + 1 as x) l', 'x ~t.a'],
    [
      'select x, y, n from t, unnest(a, b) with ordinality z(x, y, n)',
      'x ~t.a, y ~t.b, n ~t.a ~t.b, rows ?t.a ?t.b',
    ],
    ['select transform(a, b -> b + id) x from t', 'x ~t.a ~t.id'],
    ['select reduce(a, 0, (s, x) -> s + x.f, s -> s) r from t', 'r ~t.a'],
    ['select a.f, t.b.g.h from t', 'f ~t.a, h ~t.b'],
    ['select r.y from (select cast(row(a, b) as row(x int, y int)) r from t)', 'y ~t.b'],
    ['select * from (values (1, 2), (3, 4)) v(x, y)', 'x, y'],
    ['select x from t, lateral (values (1), (2), (a)) v(x)', 'x =t.a'],
    [
      'with recursive r(x, y, z) as (select id, a, b from t union all select y, z, x from r) select x from r',
      'x =t.a =t.b =t.id',
    ],
    ["select 0xAb12 as h, 0x e, uint256 '1' n, 1_000 k, a from t", 'h, e, n, k, a =t.a'],
    ['select x from raw', 'x =raw.x'],
    ['select * from raw', '...'],
    ['with c as (select * from raw) select x, a from c, t', 'x =raw.x, a =t.a'],
    ['select x from raw, other', 'x !ambiguous'],
    ['select p, raw.x from part, raw', 'p =part.p, x =raw.x'],
    ['select p from (select *, x as p from part)', 'p =part.x'],
    ['select id from t, u', 'id !ambiguous'],
    ['select a from t where b > (select max(b) from raw)', 'a =t.a, rows ?raw.b ?t.b'],
    ['select a from t where exists (select 1 from raw where x = b)', 'a =t.a, rows !ambiguous ?raw.x'],
    ['select x from (select * from raw union all select * from other)', 'x !star =raw.x'],
    ['select a from t union all select * from part', 'a !star =t.a'],
    ['select x from elsewhere', 'x !foreign, rows !foreign'],
    ['select nope from t', 'nope !missing'],
  ],
  bigquery: [
    ['select * except (id) replace (a + id as b) from `p.d.t`', 'a =t.a, b ~t.a ~t.id'],
    ['select x, y from (select * except (x) from raw), (select * from other)', 'x =other.x, y !ambiguous'],
    ['select x from (select * replace (y * 2 as x) from raw)', 'x ~raw.y'],
    ['select s.x, s.* from (select struct(a as x, b) s from t)', 'x =t.a, x =t.a, b =t.b'],
    ['select e.f, g, o from t, unnest(a) e with offset o', 'f ~t.a, g ~t.a, o ~t.a, rows ?t.a'],
    ['select e.f from t, t.b e', 'f ~t.b, rows ?t.b'],
    ['select array(select as struct e + t.id as v from unnest(a) e) xs from t', 'xs ?t.a ~t.a ~t.id'],
    ['select * from unnest([struct(1 as x, 2 as y)])', 'x, y'],
    [
      'select one.* from (select array_agg(x order by b limit 1)[offset(0)] one from t x group by id)',
      'id =t.id ?t.b, a =t.a ?t.b, b =t.b ?t.b, rows ?t.id',
    ],
    ["select x.a from t x for system_time as of timestamp('2020-01-01') where b", 'a =t.a, rows ?t.b'],
    ['select to_json_string(t) j from t', 'j ~t.a ~t.b ~t.id'],
    ['select a + 1 as b from t group by b qualify rank() over (order by id) = 1', 'b ~t.a, rows ?t.a ?t.id'],
    ['select a, sum(b) s from t group by all', 'a =t.a, s ~t.b, rows ?t.a'],
    ['select net.host(a) h, date_trunc(b, week(monday)) w from t', 'h ~t.a, w ~t.b'],
    ['select * from t unpivot (v for n in (a, b))', 'id =t.id, v ~t.a ~t.b, n ?t.a ?t.b, rows ?t.a ?t.b'],
    ["select id, x from t pivot (sum(a) for b in ('x'))", 'id =t.id, x ~t.a ~t.b, rows ?t.a ?t.b ?t.id'],
  ],
  duckdb: [
    ['select s.x from (select a::text as s from t) s', 'x !missing'],
    ['select s.x from (select a as s from t) s', 'x ~t.a'],
    ['select * exclude (id) rename (a as x) from t', 'x =t.a, b =t.b'],
    ['select a + 1 as x, x * 2 as y from t where y > 1', 'x ~t.a, y ~t.a, rows ?t.a'],
    [
      'select * from u join t using (id), (select 1 as c)',
      'id =u.id, c =u.c, d =u.d, a =t.a, b =t.b, c_1, rows ?t.id ?u.id',
    ],
    ['select id, a from t union all by name select c, id from u', 'id =t.id =u.id, a =t.a, c =u.c'],
    ["select s.k from (select {'k': a, 'j': b} s from t)", 'k =t.a'],
    ['select [x + id for x in a if x > 0] l, b.upper() m from t', 'l ~t.a ~t.id, m ~t.b'],
    ['select a // b as q, #1 as p from t', 'q ~t.a ~t.b, p !ambiguous'],
    ['select * from t anti join u on a = c', 'id =t.id, a =t.a, b =t.b, rows ?t.a ?u.c'],
    ["select id, columns('a.*') from t", 'id =t.id, a =t.a'],
    ["select id, columns(lambda c: c like 'a%') from t", 'id =t.id, ...'],
    ["select columns('(a+)+$') from t", '...'],
    ["select columns('p|x') from part", 'p =part.p, ...'],
    ['select min(columns(\'a|b\')) as "lo_\\0" from t', 'lo_a ~t.a, lo_b ~t.b'],
    ["select coalesce(*columns(['a', 'b'])) as x from t", 'x ~t.a ~t.b'],
    ["select id from t where columns('a|b') > 0", 'id =t.id, rows ?t.a ?t.b'],
    ['select id, unnest([a]) x from t', 'id =t.id, x ~t.a, rows ?t.a'],
    ['select id, unnest(a) x from t', 'id =t.id, x ~t.a, ..., rows ?t.a'],
    ["select unnest([{'p': a, 'r': b}], recursive := true) z from t", 'p ~t.a, r ~t.b, ..., rows ?t.a ?t.b'],
    ['select * exclude (t.id, u.c) from t, u', 'a =t.a, b =t.b, id =u.id, d =u.d'],
    ['select x from (select * exclude (raw.x) from raw, other)', 'x =other.x'],
    [
      'select id, v from t unpivot (v for n in (columns(* exclude (id))))',
      'id =t.id, v ~t.a ~t.b, rows ?t.a ?t.b',
    ],
    ["select v from t unpivot (v for n in (columns('^a')))", 'v ~t.a, rows ?t.a'],
    ['select v, w from t unpivot ((v, w) for n in ((a, b)))', 'v ~t.a, w ~t.b, rows ?t.a ?t.b'],
    ['select count(*) n, row_number() over () r from t, u', 'n ~t.rows ~u.rows, r ~t.rows ~u.rows'],
    ['select count(*) n from elsewhere', 'n !foreign, rows !foreign'],
  ],
  postgres: [
    ['select distinct on (a) B::int, id as "Id" from t order by a, id', 'b ~t.b, Id =t.id, rows ?t.a ?t.id'],
    ['select c from t natural join u', 'c =u.c, rows ?t.id ?u.id'],
    ['select n, j.key from t, generate_series(1, a) n, jsonb_each(b) j', 'n ~t.a, key ~t.b, rows ?t.a ?t.b'],
    ["select e->>'k' k from t, jsonb_array_elements(a) e", 'k ~t.a, rows ?t.a'],
    ['select (a).f from t', 'f ~t.a'],
    ['select t.row_to_json, t.row_to_jsn from t', 'row_to_json ~t.a ~t.b ~t.id, row_to_jsn !missing'],
    ['select s.count from (select a as count, b from t) s', 'count =t.a'],
  ],
  snowflake: [
    ['select f.value:x::string v from t, lateral flatten(input => a) f', 'v ~t.a, rows ?t.a'],
    ['select column2 from values (1, 2)', 'column2'],
    ['select seq.nextval n, db.s.seq.nextval m from t', 'n, m'],
    ['select {* exclude (a)} o, object_construct(* exclude (b)) p from t', 'o ~t.b ~t.id, p ~t.a ~t.id'],
    ["select identifier('a') x from t", 'x !unreadable'],
    ['select dateadd(day, 1, a) x, x as y from t', 'x ~t.a, y ~t.a'],
  ],
};

describe.each(Object.entries(CASES))('%s', (adapter, cases) => {
  test.each(cases)('%s', (sql, expected) => {
    expect(run(sql, adapter).parseError).toBeUndefined();
    expect(lineage(sql, adapter)).toBe(expected);
  });
});

test('an edge carries its expression, and a cast its type', () => {
  const sql = `with c as (select cast(a as decimal(9, 2)) as x from t -- 売上 😀
    where b > '😀') select x as "𠮷" from c join u on x = d left join part on p = 1`;
  const { output } = run(sql);
  const texts = ({ inputs }) => inputs.map(({ expression }) => sql.slice(expression.start, expression.end));
  const [column] = output.columns;
  expect(texts(column.value)).toEqual(['cast(a as decimal(9, 2))']);
  expect(texts(output.filters)).toEqual(["b > '😀'", 'x = d', 'x = d', 'p = 1']);
  expect(column.value.type).toBe('decimal(9, 2)');
  expect(sql.slice(column.definition.start, column.definition.end)).toBe('"𠮷"');
});

describe('a missing column', () => {
  test.each([
    ['trino', "select '😀', x, t.y, a.field from t where z = 1 order by w", ['x', 'y', 'w', 'z']],
    ['trino', 'with c as (select a from t) select b from c', ['b']],
    ['trino', 'select a as x, x from t', ['x']],
    ['trino', 'select 1 from t join u using (a)', ['a']],
    ['bigquery', 'select * except (x) from t', ['x']],
    ['duckdb', 'select * exclude (u.a) from t, u', ['a']],
    ['snowflake', 'select seq.other from t', ['seq']],
    ['bigquery', "select y from t, unnest(split(a, ',')) x", ['y']],
  ])('is found in %s: %s', (adapter, sql, names) => expect(missing(sql, adapter)).toEqual(names));

  test.each([
    ['trino', 'select x from part'],
    ['trino', 'select x from t, raw'],
    ['trino', 'select normalize(a, NFC) from t'],
    ['trino', 'select * from table(exclude_columns(input => table(t), columns => descriptor(a)))'],
    ['bigquery', 'select @parameter, _file_load_time from t'],
    ['snowflake', 'select s.nextval from t, table(getnextval(seq)) s'],
    ['snowflake', 'select t.$2, a as k from t join u on k = c'],
    ['trino', 'select "$path", current_user, localtimestamp, current_catalog, td_time_format(a) from t'],
    ['trino', 'select _col0 from (select a + 1 from t)'],
    ['trino', 'select field from t cross join unnest(a)'],
    ['trino', 'select a as x from t order by x'],
    [
      'bigquery',
      'select _table_suffix, t, safe.parse_date(a), own.f(a, day) from t where _PARTITIONTIME > 1',
    ],
    ['postgres', 'select count, ctid from (select count(*) from t) s'],
    ['duckdb', 'select a from t order by all'],
    ['duckdb', "select x from t, read_csv('f.csv', header = true)"],
    ['duckdb', 'select list_transform(a, x -> x.f), struct_pack(k := b) from t'],
    ['snowflake', 'select timeadd(hour, 1, a), last_day(a, month) from t'],
  ])('is not claimed in %s: %s', (adapter, sql) => expect(missing(sql, adapter)).toEqual([]));
});

describe('SQL that does not parse', () => {
  test('loses only the item or clause at fault', () => {
    const sql = 'with c as (select a, b +* 1 as x from t where b ~~~) select a, x from c';
    expect(lineage(sql)).toBe('a =t.a, x !unreadable, rows !unreadable');
    expect(run(sql).parseError).toBe('The SQL could not be parsed at line 1 of the compiled model.');
  });

  test.each([
    ['nothing', '-- only a comment'],
    ['an open string', "select 'a"],
    ['a keyword read as a name', 'select a + from t'],
    ['deep brackets', `select ${'('.repeat(100_000)}a${')'.repeat(100_000)} from t`],
    ['deep subqueries', `${'select * from ('.repeat(5000)}select 1${')'.repeat(5000)}`],
    ['unclosed subqueries', 'select (\n'.repeat(20_000)],
    ['a long sum', `select a${' + a'.repeat(5000)} from t`],
    ['too much text', `select ${'a, '.repeat(300_000)}b from t`],
    [
      'columns that double in each CTE',
      `with c0 as (select * from t)${Array.from({ length: 60 }, (_, n) => `, c${n + 1} as (select * from c${n} x, c${n} y)`).join('')} select * from c60`,
    ],
  ])('%s is a parse error, and the parser goes on working', (_, sql) => {
    expect(run(sql).parseError).toBeTruthy();
    expect(lineage('select a from t')).toBe('a =t.a');
  });

  test('a list of values may be long', () => {
    const rows = "(0x1f, 'name', cast(null as varchar), timestamp '2024-01-01'),\n".repeat(30_000);
    expect(lineage(`select * from (values ${rows} (1, 2, 3, 4)) v(w, x, y, z)`)).toBe('w, x, y, z');
  });
});

describe('choices', () => {
  test.each([
    ['select x.$0 from t x, u', 'id a b'],
    ['select x.$0\n  b as k, 1 from t x, u', 'id a b'],
    ['select a, $0 from t join u on true', 'id a b id c d t. u.'],
    ['select a$0 from t', 'id a b t.'],
    ['select "t"."$0" from t', 'id a b'],
    ['select coalesce(u.$0, ) + from t, u', 'id c d'],
    ['select coalesce(u.$0 from t, u', 'id c d'],
    ['select case when u.$0 from t, u', 'id c d'],
    ['with c as (select a as k from t) select 1 from c join u on c.$0', 'k'],
    ['with c as (select a from t where $0), e as (select +) select', 'id a b t.'],
    ['select (select $0 from u) from t', 'id c d id a b u. t.'],
    ['select a as k from t order by $0', 'id a b k t.'],
    ['select r.$0 from (select cast(row(a) as row(f int)) r from t)', 'f'],
    ['select a from $0', undefined],
    ['select a as $0 from t', undefined],
    ["select 'x$0' from t", undefined],
    ['select a -- $0\nfrom t', undefined],
  ])('%s', async (marked, expected) => {
    const choices = await choicesAt(
      marked.replace('$0', ''),
      marked.indexOf('$0'),
      adapterOf('trino').dialect,
      lookup,
    );
    const names = choices && [
      ...choices.columns.map(({ column }) => column.name),
      ...choices.sources.map(({ name }) => `${name}.`),
    ];
    expect(names?.join(' ')).toBe(expected);
  });
});
