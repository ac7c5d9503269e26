import { describe, expect, test } from 'vitest';
import { columnProblems } from '../../checks/columns/problems';
import { type Fixture, openFixture } from '../../../test/support/workspace';
import { completionsAt } from './completion';
import { cteAt, cteQuery, ctesInFile } from './ctes';
import { hoverAt } from './hover';
import { definitionAt, referencesAt } from './navigation';
import { Removals } from '../../checks/columns/removals';

const BASE = `//- seeds/payments.csv
id,amount,Paid At
//- seeds/payments.yml
seeds:
  - name: payments
    columns:
      - { name: amount, data_type: bigint, description: 'Yen, [not](command:x) <b>dollars</b>' }
//- models/sources.yml
sources: [{ name: raw, tables: [{ name: users, columns: [{ name: email }] }] }]
//- models/staged.sql
select id, amount, amount * 2 as twice from {{ ref('payments') }}
`;

const open = (sql: string, more = '') => openFixture(`${BASE}${more}//- models/m.sql\n${sql}`);
const graphOf = (fixture: Fixture) => fixture.session.analysis.columns.graph();

/** As `file:line text`. */
function shown(fixture: Fixture, span) {
  const line = fixture.textOf({ ...span, start: 0, end: span.start }).split('\n').length;
  return `${span.file.split(/[\\/]/).at(-1)}:${line} ${fixture.textOf(span)}`;
}

describe('completion', () => {
  test.each([
    ["{# 売上 #}select s.$0 from {{ ref('staged') }} s", 'id amount twice'],
    ["select\r\n  $0\r\nfrom {{ ref('payments') }}", 'id amount "Paid At" payments'],
    [
      "select 1, $0 from {{ ref('staged') }} s join {{ ref('payments') }} p on true",
      's.id s.amount twice p.id p.amount "Paid At" s p',
    ],
    ["select {% for n in [1, 2] %} sum(u.$0), {% endfor %} 1 from {{ source('raw', 'users') }} u", 'email'],
    ["select 1 from {{ ref('staged') }} s where s.$0", 'id amount twice'],
    ["select 1 from {{ ref('sta$0ged') }}", ''],
  ])('%s', async (sql, expected) => {
    const fixture = await open(sql);
    const completions = await completionsAt(graphOf(fixture), fixture.cursor);
    expect(completions.map(({ insertText }) => insertText).join(' ')).toBe(expected);
  });

  test('works in SQL that is unfinished, or that the template does not output', async () => {
    const ALL = 'id amount twice';
    const cases = {
      'select id from B group by $0': `${ALL} staged`,
      'select id from B b group by id,\n  $0\n': `${ALL} b`,
      'select id as key from B b order by $0': `${ALL} key b`,
      'select id from B b group by 1 having sum($0': `${ALL} b`,
      'with a as (select * from B), c as (select $0 from a)': `${ALL} a`,
      'with a as (select * from B), c as (select id, a.$0 from a': ALL,
      'with a as (select * from B), c as (select 1 from a where $0), d as (sel': `${ALL} a`,
      'select b.$0 from B b where': ALL,
      'select b.$0 from B b left join': ALL,
      'select case when b.$0 from B b join P p on': ALL,
      'select sum(id) over (partition by b.$0) from B b': ALL,
      'select extract(year from b.$0) from B b': ALL,
      'select 1 from B b where id is distinct from b.$0': ALL,
      'select b."$0" from B b': ALL,
      'select * exclude ($0) from B': ALL,
      'select p.* except (id, $0) from B b, P p': 'id amount "Paid At"',
      'select 1 from B b join P p on p.$0 join': 'id amount "Paid At"',
      'select 1 from B b join P p on b.id = $0': 'b.id b.amount twice p.id p.amount "Paid At" b p',
      'select 1 from B b join P p using ($0)': 'id amount',
      'select 1 from B b cross join unnest(b.$0)': ALL,
      'select 1 from B b where exists (select 1 from P p where p.id = b.$0': ALL,
      'select 1 from (select b.$0 from B b) where': ALL,
      'select oops( from x) union all select b.$0 from B b union': ALL,
      'with recursive r as (select 1 as n union all select r.$0 from r)': 'n',
      'select id from B b {% if is_incremental() %} where $0 {% endif %}': `${ALL} b`,
      'select id from B b {% if false -%} where b.$0 {%- endif %}': ALL,
      'select 1 from {% if true %} B {% elif true %} x {% else %} P p where p.$0{% endif %}':
        'id amount "Paid At"',
      'select id, twice from B {% if 0 %} where id > (select max(t.$0) from {{ this }} t) {% endif %}':
        'id twice',
      'select {% for c in [] %} b.$0 as {{ c }}, {% endfor %} 1 from B b': ALL,
      '{% set q %} select b.$0 from B b {% endset %} select 1': ALL,
      'with a as (select 1), "B 2" as (select 2), c as (select * from $0), d as (select 3)': '"B 2" a',
      'with a as (select 1) select * from B join $0': 'a',
      'with a as (select 1) select * from a, $0': 'a',
      'select * from (with a as (select 1) select * from a) x join $0': '',
      'select id fr$0 from B': '',
      'select id as $0 from B': '',
      'select id::$0 from B': '',
      "select 'a$0' from B": '',
      'select {# $0 #} 1 from B': '',
      'select id from B -- where $0': '',
    };
    const fixture = await open('select 1');
    const actual = {};
    for (const sql of Object.keys(cases)) {
      const text = sql
        .replace(/(?<!")\bB\b/g, "{{ ref('staged') }}")
        .replace(/ P\b/g, " {{ ref('payments') }}");
      fixture.edit('models/m.sql', text.replace('$0', ''));
      const cursor = { file: fixture.path('models/m.sql'), offset: text.indexOf('$0') };
      actual[sql] = (await completionsAt(graphOf(fixture), cursor))
        .map(({ insertText }) => insertText)
        .join(' ');
    }
    expect(actual).toEqual(cases);
  });
});

describe('hover', () => {
  async function hover(sql) {
    const fixture = await open(sql);
    return (await hoverAt(graphOf(fixture), fixture.cursor))?.markdown.split('\n\n');
  }

  test('gives the type, the origin, and the inherited description as text', async () => {
    expect(await hover("select am$0ount from {{ ref('staged') }}")).toEqual([
      '**amount** `bigint` in `staged`',
      'Yen\\, \\[not\\]\\(command\\:x\\) \\<b\\>dollars\\<\\/b\\>',
      'Copied from `payments.amount`',
    ]);
  });

  test('gives the expression of a derived column', async () => {
    expect(
      await hover("with c as (select twice + id as x from {{ ref('staged') }}) select $0x from c"),
    ).toEqual(['**x**', '```sql\ntwice + id\n```', 'Derived from `payments.amount`, `payments.id`']);
  });

  test('names the table whose rows a count reads', async () => {
    expect(await hover("select count(*) as $0n from {{ ref('staged') }}")).toEqual([
      '**n**',
      '```sql\ncount(*)\n```',
      'Derived from the rows of `staged`',
    ]);
  });

  test('says why an origin is unknown', async () => {
    expect((await hover('select $0x from elsewhere')).at(-1)).toMatch(
      /^Origin unknown: elsewhere is not a model/,
    );
  });

  test('lists the columns of a CTE', async () => {
    expect(await hover('with c as (select 1 as a, 2 as b) select 1 from $0c')).toEqual(['**c**', '`a`, `b`']);
  });
});

test.each([
  ['with c as (\nselect 1 as x)\nselect $0x from c', 'm.sql:2 x'],
  ['with\nc as (select 1 as x)\nselect x from $0c', 'm.sql:2 c'],
  ["with c as (select * from {{ ref('staged') }}) select tw$0ice from c", 'staged.sql:1 twice'],
  ["select am$0ount from {{ ref('payments') }}", 'payments.csv:1 amount'],
  ["select $0email from {{ source('raw', 'users') }}", 'sources.yml:1 email'],
])('the definition in %s is %s', async (sql, expected) => {
  const fixture = await open(sql);
  expect(shown(fixture, (await definitionAt(graphOf(fixture), fixture.cursor)).target)).toBe(expected);
});

const DOWNSTREAM = `//- models/star.sql
select * from {{ ref('m') }}
//- models/far.sql
with c as (select x, y from {{ ref('star') }})
select x as renamed from c
//- models/unrelated.sql
select 1 as x, y from {{ ref('m') }} order by x
`;

test('references follow a column downstream for as long as it keeps its name', async () => {
  const fixture = await open('with c as (select 1 as $0x, 2 as y)\nselect x, y from c', DOWNSTREAM);
  const spans = await referencesAt(graphOf(fixture), fixture.cursor, true);
  expect(spans.map((span) => shown(fixture, span))).toEqual([
    'm.sql:1 x',
    'm.sql:2 x',
    'far.sql:1 x',
    'far.sql:2 x',
  ]);
});

describe('problems', () => {
  async function problems(sql, more?) {
    const fixture = await open(sql, more);
    const found = await columnProblems(fixture.session.analysis);
    return found.map(
      ({ code, message, place }) =>
        `${shown(fixture, fixture.session.project.locate(place))}: ${code}: ${message}`,
    );
  }

  test('an unknown column is marked once, where it is written', async () => {
    expect(
      await problems(
        "-- 😀\nselect {% for n in [1, 2] %} s.amont as a{{ n }}, {% endfor %} 1 as b from {{ ref('staged') }} s",
      ),
    ).toEqual(['m.sql:2 amont: unknown-column: s has no column "amont". Did you mean "amount"?']);
  });

  test.each([
    ["select s.amont from {{ ref('staged') }} s", "select s.amount from {{ ref('staged') }} s"],
    ['select "Paid_At" from {{ ref(\'payments\') }}', 'select "Paid At" from {{ ref(\'payments\') }}'],
    ["select paid_at from {{ ref('payments') }}", 'select "Paid At" from {{ ref(\'payments\') }}'],
  ])('the fix for %s writes the suggested name', async (sql, expected) => {
    const fixture = await open(sql);
    const [{ fixes }] = await columnProblems(fixture.session.analysis);
    const [{ start, end, text }] = fixes[0].edits;
    expect(sql.slice(0, start) + text + sql.slice(end)).toBe(expected);
    fixture.edit('models/m.sql', expected);
    expect(await columnProblems(fixture.session.analysis)).toEqual([]);
  });

  test('a name that a macro puts together has no fix', async () => {
    const fixture = await open("select {{ 'am' ~ 'ont' }} from {{ ref('staged') }}");
    expect(await columnProblems(fixture.session.analysis)).toMatchObject([{ fixes: [] }]);
  });

  test("one that is a macro's argument is marked there", async () => {
    const macro = '//- macros/half.sql\n{% macro half(name) %}{{ name }} / 2{% endmacro %}\n';
    expect(await problems("select {{ half('nope') }} as h from {{ ref('staged') }}", macro)).toEqual([
      'm.sql:1 nope: unknown-column: staged has no column "nope".',
    ]);
  });

  test.each([
    "select undocumented from {{ source('raw', 'users') }}",
    "select td_time_format(id, 'yyyy') as y from {{ ref('staged') }}",
    "select nope, id ~~~ from {{ ref('staged') }}",
  ])('%s has none', async (sql) => expect(await problems(sql)).toEqual([]));

  test('a documented column that the model does not give', async () => {
    const yaml =
      '//- models/m.yml\nmodels:\n- name: m\n  columns:\n  - name: A\n  - name: a.field\n  - name: totl\n';
    expect(await problems('select 1 as a, 2 as total', yaml)).toEqual([
      'm.yml:6 totl: missing-documented-column: m has no column "totl". Did you mean "total"?',
    ]);
    expect(await problems("select * from {{ source('raw', 'users') }}", yaml)).toEqual([]);
  });

  test('removing a column names the models that it breaks, also once it is saved', async () => {
    const fixture = await open('select 1 as x, 2 as y, 3 as unused', DOWNSTREAM);
    const removals = new Removals();
    const check = async () => removals.problemsOf(graphOf(fixture), fixture.node('m'));
    fixture.edit('models/m.sql', 'select 2 as y');
    const [problem, ...others] = await check();
    expect([problem.message, others]).toEqual(['Removing the column "x" breaks far.', []]);
    expect(problem.uses.map(({ span }) => shown(fixture, span))).toEqual(['far.sql:1 x']);
    fixture.write('models/m.sql', 'select 2 as y');
    expect(await check()).toHaveLength(1);
    fixture.edit('models/far.sql', "select y from {{ ref('star') }}");
    expect(await check()).toEqual([]);
  });
});

describe('Preview CTE', () => {
  const lenses = (fixture) =>
    ctesInFile(fixture.session.analysis, fixture.path('models/m.sql')).map(({ nameSpan }) =>
      shown(fixture, nameSpan),
    );
  async function query({ session, cursor }: Fixture) {
    return (await cteQuery(session.analysis, cteAt(session.analysis, cursor.file, cursor.offset))).sql;
  }

  test('includes the ephemeral model that the CTE reads, which has no lens of its own', async () => {
    const ephemeral =
      "//- models/e.sql\n{{ config(materialized='ephemeral') }}with inside as (select 1 as x) select * from inside\n";
    const fixture = await open(
      "with a as (select 2),\nb as ($0select x from {{ ref('e') }})\nselect * from a, b",
      ephemeral,
    );
    expect(lenses(fixture)).toEqual(['m.sql:1 a', 'm.sql:2 b']);
    expect((await query(fixture)).replaceAll(/\s+/g, ' ')).toBe(
      'with __dbt__cte__e as ( with inside as (select 1 as x) select * from inside ), b as (select x from __dbt__cte__e) select * from b',
    );
  });

  test('runs exactly the CTE below a Japanese comment and around a trimming tag', async () => {
    const fixture = await open(
      'with a as (select 0),\n-- 売上\nsales as (\n  select 1   {%- if true -%}  , 2  {%- endif %} $0as n\n),\nz as (select 3) select 4',
    );
    expect(await query(fixture)).toBe('with sales as (\n  select 1, 2 as n\n)\nselect * from sales');
  });

  test('keeps its lens past an apostrophe in a comment, and in SQL that does not parse', async () => {
    const fixture = await open("with a as (\n-- owner's rows\nselect 1),\nb as (select ~~~ from) select");
    expect(lenses(fixture)).toEqual(['m.sql:1 a', 'm.sql:4 b']);
  });
});
