import { relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { subjectAtCursor } from '..';
import { type Fixture, openFixture, parseFixture } from '../../../../test/support/workspace';
import { referencesAt } from '../../columns/navigation';
import { applyEdits } from '../edits';

const signal = new AbortController().signal;
const DUCKDB =
  '//- profiles.yml\nshop: { target: dev, outputs: { dev: { type: duckdb, path: a.duckdb } } }\n';
const SEED = '//- seeds/raw.csv\nid,amount,tax\n';
const MADE = '//- models/a.sql\nselect 1 as id, 2 as $0«», 3 as tax\n';

async function rename({ session, cursor }: Fixture, newName: string) {
  return (await subjectAtCursor(session.analysis, cursor)).rename(newName, signal);
}

/** `«old→new»` is text before and after, and `«»` is `amount` becoming the new name. `⚠` marks a leftover's line. */
async function check(text: string, { to = 'total', lineEnd = '\n', unsaved = '' } = {}) {
  const full = text.replaceAll('«»', `«amount→${to}»`).replaceAll('\n', lineEnd);
  const before = full.replace(/«([^]*?)→[^]*?»/g, '$1').replaceAll('⚠', '');
  const after = parseFixture(full.replace(/«[^]*?→([^]*?)»/g, '$1')).files;
  const fixture = await openFixture(before);
  if (unsaved) {
    const buffer = fixture.workspace.files.read(fixture.path(unsaved))!;
    fixture.write(unsaved, 'select 1');
    fixture.edit(unsaved, buffer);
  }
  const renaming = await rename(fixture, to);
  const textOf = (name: string) => {
    const file = fixture.path(name);
    const edits = renaming.edits.filter((edit) => edit.file === file);
    const isMarked = (line: number) => renaming.leftovers.some((it) => it.file === file && it.line === line);
    return applyEdits(fixture.workspace.files.read(file)!, edits)
      .split('\n')
      .map((line, index) => (isMarked(index + 1) ? `⚠${line}` : line))
      .join('\n');
  };
  expect(
    Object.fromEntries(Object.keys(after).map((name) => [name, textOf(name)])),
    JSON.stringify(renaming.leftovers),
  ).toEqual(after);
  return renaming;
}

async function checkRefused(text: string, newName: string, reason: string) {
  await expect(rename(await openFixture(text.replaceAll('«»', 'amount')), newName)).rejects.toThrow(reason);
}

describe('a column', () => {
  test.each(['\n', '\r\n'])(
    'from a reader up to its alias, and down through stars and CTEs (%j)',
    (lineEnd) =>
      check(
        `//- models/a.sql
select '売上𠮷' as id, 2 as «» -- amount
//- models/b.sql
select * from {{ ref('a') }}
//- models/c.sql
with one as (select b.«», 'amount' as label from {{ ref('b') }} b), {# amount #}
other as (select 1 as amount)
select one.$0«», sum(one.«») as summed, other.amount as kept
from one, other where one.«» > 0 group by 1, 3
//- models/d.sql
select «AMOUNT→total» + 1 as amount from {{ ref('c') }} order by amount
//- models/e.sql
select amount from {{ ref('d') }}
//- models/f.sql
select «» from {{ ref('c') }} union all select amount from {{ ref('d') }} order by «»
//- tests/positive.sql
select 1 as x from {{ ref('f') }} where «» < 0
`,
        { lineEnd, unsaved: 'models/f.sql' },
      ),
  );

  test("a seed's or a source's gets an alias in the model", async () => {
    await check(`${SEED}//- models/a.sql
with s as (select * from {{ ref('raw') }}),
r as (select id, amount«→ as total» from s where amount > 0 order by amount + 1)
select * from r
//- models/other.sql
select amount from {{ ref('raw') }}
//- models/b.sql
select $0«» from {{ ref('a') }}
`);
    await check(`//- models/s.yml
sources: [{ name: s, tables: [{ name: t, columns: [{ name: $0amount }] }] }]
//- models/a.sql
select * from {{ source('s', 't') }}
//- models/b.sql
select t.amount«→ as total» from {{ ref('a') }} t
//- models/c.sql
select amount«→ as total» from {{ source('s', 't') }}
`);
  });

  test('both incremental branches, its config, and the tables to refresh', async () => {
    const { fullRefresh } = await check(`//- dbt_project.yml
name: shop
profile: shop
models: { shop: { b: { +merge_update_columns: [«»] } } }
//- macros/incremental.sql
{% macro is_incremental() %}{{ return(execute and adapter.get_relation(this.database, this.schema, this.name) is not none) }}{% endmacro %}
${MADE}//- models/b.sql
{{ config(materialized='incremental', unique_key=['id', '«»'], tags=['amount'],
  properties={'partitioning': "ARRAY['x']"},
⚠  post_hook="delete from {{ this }} where amount < 0") }}
select id, {% if is_incremental() %} «» {% else %} 0 as «» {% endif %} from {{ ref('a') }}
{% if is_incremental() %} where «» > (select max(«») from {{ this }}) {% endif %}
`);
    expect(fullRefresh).toEqual(['b']);
  });

  test('branches that this target skips, and the arguments of macros', () =>
    check(`${MADE}//- macros/m.sql
{% macro cents(column) %}{{ column }} * 100{% endmacro %}
{% macro fixed() %}amount{% endmacro %}
//- models/b.sql
{% set names = ['id', '«»'] %}
{% set condition %} «» > 0 {% endset %}
select {{ cents('«»') }} as cents, '{{ "amount" }}' as label, {% for name in names %}{{ name }}, {% endfor %}
{% if target.name == 'prod' %} «» * 2 {% elif var('x', false) %} {{ cents("«»") }} {% else %} 0 {% endif %} as x
from {{ ref('a') }} where {{ condition }}
//- models/c.sql
select 1 as x,
⚠{{ fixed() }} + 1 as y,
⚠{% for name in ['amount'] %} sum({{ name }}) as {{ name }}_sum {% endfor %}
from {{ ref('a') }}
`));

  test('YAML entries, tests, constraints, fixtures and semantic models', () =>
    check(`//- models/a.sql
select 1 as id, 2 as «»
//- models/b.sql
select id, «» * 2 as amount from {{ ref('a') }}
//- macros/tests.sql
{% macro get_where_subquery(relation) %}{{ return(relation) }}{% endmacro %}
{% test above(model, low, other_column='1', other=none) %}
select 1 as x from {{ model }} where {{ low }} < 0
{% if other %}and 0 < (select max({{ other_column }}) from {{ other }}){% endif %}
{% endtest %}
//- tests/fixtures/rows.csv
id,«»
1,amount
//- models/schema.yml
models:
  - name: a
    config: { cluster_by: "«», id" }
    constraints: [{ type: check, expression: "«» > 0 and id <> 'amount'" }, { type: unique, columns: [«»] }]
    tests:
      - above: { low: «» }
      - above: { low: id, other: "ref('b')", other_column: amount }
    columns:
      - name: $0«» # amount
        description: The amount
        tests: [{ accepted_values: { values: [amount], config: { where: «» > 1 } } }]
  - name: b
    columns:
      - name: amount
        tests: [{ relationships: { to: ref('a'), field: «» } }]
unit_tests:
  - name: one
    model: b
    given: [{ input: ref('a'), rows: [{ id: amount, «»: 1 }] }]
    expect: { rows: [{ amount: 2 }] }
  - name: two
    model: b
    given:
      - input: ref('a')
        format: csv
        rows: |
          id,«»
          1,amount
      - { input: ref('a'), format: sql, rows: "select 1 as id, 2 as «»" }
      - { input: ref('a'), format: csv, fixture: rows }
    expect: { rows: [] }
semantic_models:
  - name: sales
    model: ref('a')
    measures:
      - name: amount«→\n        expr: total»
        agg: sum
      - { name: twice, agg: sum, expr: «» * 2 }
`));

  test('a name that needs quotes', () =>
    check(
      `//- models/a.sql
{{ config(unique_key="«amount→\\"order\\"»") }}
select 1 as id, 2 as «$0amount→"order"»
//- models/b.sql
{% set name = '«amount→"order"»' %}
select a.«"amount"→"order"», {{ name }} as x from {{ ref('a') }} a
//- models/schema.yml
models:
  - name: a
    columns:
      - name: «amount→order\n        quote: true»
        tests: [{ not_null: { where: «amount > 0→"\\"order\\" > 0"» } }]
`,
      { to: 'order' },
    ));

  test('a key of using, and the modifiers of a star', () =>
    check(`${DUCKDB}${MADE}//- models/other.sql
select 1 as amount, 2 as y
//- models/b.sql
select «», y from {{ ref('a') }} a join {{ ref('other') }} o «using (amount)→on a.total = o.amount»
//- models/c.sql
select x.id from {{ ref('a') }} x join {{ ref('a') }} y using («», id)
//- models/d.sql
select * exclude («») from {{ ref('a') }}
//- models/e.sql
select * replace («» + 1 as «») from {{ ref('a') }}
//- models/f.sql
select «» from {{ ref('e') }}
`));

  test('says what it cannot do', () =>
    check(`${DUCKDB}${MADE}//- models/other.sql
select 1 as amount
//- models/natural.sql
⚠select id from {{ ref('a') }} natural join {{ ref('other') }}
//- models/by_name.sql
⚠select «» from {{ ref('a') }} union all by name select amount from {{ ref('other') }}
//- models/unpivoted.sql
⚠select * from {{ ref('a') }} unpivot (v for n in («», tax))
//- models/whole_row.sql
⚠select to_json(t) as x from {{ ref('a') }} t
//- models/ordered.sql
select sum(«») as amount from {{ ref('a') }} group by id
⚠order by sum(amount)
//- models/python.py
⚠def model(dbt, session):
    return dbt.ref('a')
//- models/disabled.sql
{{ config(enabled=false) }}
⚠select amount from {{ ref('a') }}
//- snapshots/history.sql
⚠{% snapshot history %}{{ config(strategy='check', unique_key='id', check_cols=['«»'], target_schema='s') }}
select * from {{ ref('a') }}
{% endsnapshot %}
`));

  test('an entry that an anchor or versions share', () =>
    check(`${MADE}//- models/b.sql
select * from {{ ref('a') }}
//- models/m_v1.sql
select 1 as amount
//- models/m_v2.sql
select «» from {{ ref('a') }}
//- models/schema.yml
models:
  - { name: a, columns: [&shared { name: «» }] }
  - { name: b, columns: [*shared] }
  - name: m
⚠    columns: [{ name: amount }]
    versions: [{ v: 1 }, { v: 2 }]
`));

  test.each([
    ['its own table', '', 'tax', "'tax' is already in use in a, on line 1"],
    ['a star downstream', "select *, 1 as total from {{ ref('a') }}", 'total', 'in use in b'],
    ['a joined table', "select «» as x from {{ ref('a') }}, (select 1 as total) t", 'total', 'in use in b'],
    [
      'a name that it would make ambiguous',
      "select total from {{ ref('a') }}, (select 1 as total) t",
      'total',
      'in use in b',
    ],
    [
      'a name that it would capture',
      "select (select total from {{ ref('a') }}) as x from (select 1 as total) t",
      'total',
      'in use in b',
    ],
    ['a name that cannot be written', '', "it's", 'may have up to 200'],
  ])('is refused for %s', (_, reader, name, reason) =>
    checkRefused(`${MADE}//- models/b.sql\n${reader || 'select 1 as x'}`, name, reason),
  );

  test('is refused where nothing can give it a name', async () => {
    await checkRefused(
      `${SEED}//- models/a.sql\nselect * from {{ ref('raw') }} where $0amount > 0`,
      'x',
      'list it in a select first',
    );
    await checkRefused(
      `//- macros/m.sql\n{% macro m() %}1 as amount{% endmacro %}\n//- models/a.sql\nselect {{ m() }}
//- models/b.sql\nselect $0amount + 1 as x from {{ ref('a') }}`,
      'x',
      'gets its name from a macro',
    );
  });
});

describe('a CTE', () => {
  test('its uses and qualifiers, in every branch, and no namesake', () =>
    check(`//- models/amount.sql
select 1 as amount
//- macros/m.sql
{% macro newest(table) %}select max(1) from {{ table }}{% endmacro %}
//- models/a.sql
{% if target.name == 'dev' %} with «» as (select amount.amount from {{ ref('amount') }} amount)
{% else %} with «» as (select 2 as amount) {% endif %}
select $0«».amount, «».*, ({{ newest('«»') }}) as x from «» join «» other on other.amount = 1
`));

  test('an alias', () =>
    check('//- models/a.sql\nselect «».x from (select 1 as x) as $0«» where «».x > 0\n'));

  test.each([
    'with $0a as (select 1 as x), b as (select 2 as x) select * from a',
    'with $0a as (select 1 as x) select a.x from a, (select 1 as y) b',
    'with $0a as (select 1 as x) select * from (with b as (select 2 as x) select * from a) t',
    'with $0a as (select 1 as x) select * from a union all select * from b',
  ])('is refused if the name is taken: %s', (sql) =>
    checkRefused(`//- models/m.sql\n${sql}`, 'b', 'already in use'),
  );
});

test('Find References includes YAML and config, and starts from either', async () => {
  const fixture = await openFixture(`//- models/a.sql
{{ config(unique_key='amount') }} select 1 as amount
//- models/b.sql
select amount from {{ ref('a') }}
//- models/c.sql
select 1 as amount
//- models/schema.yml
models:
  - { name: a, columns: [{ name: $0amount }] }
  - { name: b, columns: [{ name: amount }] }
  - { name: c, columns: [{ name: amount }] }
`);
  const inSql = { file: fixture.path('models/a.sql'), offset: 48 };
  for (const cursor of [fixture.cursor, inSql]) {
    const spans = await referencesAt(fixture.session.analysis.columns.graph(), cursor, true);
    expect(
      spans.map(({ file, start }) => `${relative(fixture.path('models'), file)}:${start}`).sort(),
    ).toEqual(['a.sql:22', 'a.sql:46', 'b.sql:7', 'schema.yml:41', 'schema.yml:86']);
  }
});
