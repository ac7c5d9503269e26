import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { applyRenaming } from '../../../test/support/renaming';
import { DEFAULT_FILES, type Fixture, openFixture, parseFixture } from '../../../test/support/workspace';
import { followMove, type Renaming, subjectAt } from '.';

const signal = new AbortController().signal;
const PROJECT = '//- dbt_project.yml\nname: shop\nprofile: shop\n';
const ORDERS = '//- models/orders.sql\nselect 1\n';

/** `«old→new»` is text before and after, in file names too. */
function sides(text: string, oldName: string, newName: string): [string, string] {
  const full = text.replaceAll('«»', `«${oldName}→${newName}»`);
  return [full.replace(/«([^]*?)→[^]*?»/g, '$1'), full.replace(/«[^]*?→([^]*?)»/g, '$1').replace('$0', '')];
}

async function checkWith(
  [before, after]: [string, string],
  leftovers: string[],
  rename: (fixture: Fixture) => Promise<Renaming>,
) {
  for (const lineEnd of ['\n', '\r\n']) {
    const fixture = await openFixture(before.replaceAll('\n', lineEnd));
    const renaming = await rename(fixture);
    applyRenaming(fixture, renaming);
    const nameOf = (file: string) => relative(fixture.root, file).replaceAll('\\', '/');
    const files = fixture.workspace.files.list(fixture.root).map(({ path }) => path);
    expect(Object.fromEntries(files.map((file) => [nameOf(file), readFileSync(file, 'utf8')]))).toEqual({
      ...DEFAULT_FILES,
      ...parseFixture(after.replaceAll('\n', lineEnd)).files,
    });
    expect(renaming.leftovers.map(({ file, line }) => `${nameOf(file)}:${line}`).sort()).toEqual(leftovers);
  }
}

function renameAtCursor({ session, cursor }: Fixture, newName: string) {
  return subjectAt(session.project, cursor.file, cursor.offset).rename(newName, signal);
}

/** Each `«»` stands for the old name, and then for the new one. */
function check(oldName: string, newName: string, text: string, ...leftovers: string[]) {
  return checkWith(sides(text, oldName, newName), leftovers, (fixture) => renameAtCursor(fixture, newName));
}

async function checkRefused(text: string, newName: string, reason: string) {
  const fixture = await openFixture(text);
  await expect(async () => renameAtCursor(fixture, newName)).rejects.toThrow(reason);
}

describe('a model', () => {
  test('its file, refs, YAML and config paths, and no look-alike', () =>
    check(
      'orders',
      '売上𠮷',
      `${PROJECT}on-run-end: "select '🧾' from {{ ref('«»') }}"
vars: { table: "{{ ref('«»') }}", orders: 1 }
models:
  shop:
    marts:
      «»: # 🧾 orders
        +tags: orders
unit_tests: { shop: { marts: { «»: { +meta: { a: 1 } } } } }
//- models/marts/«».sql
select 1 as orders
//- models/a.sql
{{ config(post_hook="select '🧾' from {{ ref(\\"«»\\") }}") }}
{# ref('orders') #} -- 🧾 ref('orders')
select '🧾' from {{ ref( "$0«»" ) }}, {{ ref('shop', '«»') }}, {{ latest() }}, orders
{% if false %}{{ ref('«»') }}{% endif %}
//- models/p.py
def model(dbt, session):
    return dbt.ref("«»")  # orders
//- macros/latest.sql
{% macro latest() %}{{ ref('«»') }}{% endmacro %}
//- models/marts/y.yml
models:
  - name: '«»'   # 🧾 orders
    columns:
      - name: orders
        tests:
          - relationships: { to: ref('«»'), field: orders }
exposures: [{ name: orders, depends_on: ["ref('«»')"] }]
unit_tests:
  - { name: own, model: «» }
  - { name: other, model: a, given: [{ input: ref('«»') }] }
//- selectors.yml
selectors:
  - { name: orders, definition: "2+«»+ tag:orders,shop.marts.«» path:models/marts/«».sql" }
  - name: long
    definition:
      union: [{ method: fqn, value: «» }, { method: tag, value: orders }, { fqn: «» }, "@«»"]
`,
    ));

  test('its versions, but for a file that defined_in names', () =>
    check(
      'orders',
      'sales',
      `${PROJECT}models: { shop: { «»: { v1: { +tags: old } } } }
//- models/«»_v1.sql\nselect 1\n//- models/orders_next.sql\nselect 3\n//- models/«».sql\nselect 2
//- models/y.yml
models: [{ name: $0«», latest_version: 2, versions: [{ v: 1 }, { v: 2 }, { v: 3, defined_in: orders_next }] }]
//- models/a.sql\n{{ ref('«»', v=1) }} {{ ref('«»') }} {{ ref('«»', version=3) }}`,
    ));

  test('a seed, a snapshot, and namesakes that other targets enable', async () => {
    await check('orders', 'sales', "//- seeds/«».csv\norders\n//- models/a.sql\n{{ ref('$0«»') }}");
    await check(
      'orders',
      'sales',
      `${PROJECT}snapshots: { shop: { «»: { «»: { +tags: a } } } }
//- snapshots/«».sql\n{% snapshot «» %}select 1{% endsnapshot %}\n//- models/a.sql\n{{ ref('$0«»') }}`,
    );
    await check(
      'orders',
      'sales',
      `//- models/x/«».sql\n{{ config(enabled=false) }}\n//- models/y/«».sql\n1\n//- models/a.sql\n{{ ref('$0«»') }}`,
    );
  });

  test("a package's namesake keeps its name", () =>
    check(
      'orders',
      'sales',
      `//- models/«».sql\n1\n//- models/a.sql\n{{ ref('$0«»') }} {{ ref('utils', 'orders') }}
//- dbt_packages/utils/dbt_project.yml\nname: utils\n//- dbt_packages/utils/models/orders.sql\n{{ config(alias='o') }}`,
    ));

  test('names built at run time are reported and left', () =>
    check(
      'orders',
      'sales',
      `//- models/«».sql\n1\n//- models/other.sql\n1
//- macros/m.sql\n{% macro pick(name) %}{{ ref(name | lower) }}{% endmacro %}
//- models/a.sql\n{{ ref('$0«»') }}\n{% for name in ['orders'] %}{{ ref(name) }}{% endfor %}\n{{ pick('orders') }}
{{ pick('other') }} {{ ref('o' ~ 'ther') }}
{% if target.name == 'prod' %}{{ ref('ord' ~ x) }}\n{{ ref('stg_' ~ x) }}{% endif %}`,
      'models/a.sql:2',
      'models/a.sql:3',
      'models/a.sql:5',
    ));

  test('a config path that a folder shares stays, and what the model loses is reported', () =>
    check(
      'orders',
      'sales',
      `${PROJECT}models: { shop: { orders: { +tags: a } } }
//- models/«».sql\n1\n//- models/orders/a.sql\n{{ ref('$0«»') }}`,
      'models/sales.sql:1',
    ));

  test('unsaved text counts', async () => {
    const fixture = await openFixture(
      `${ORDERS}//- models/a.sql\n{{ ref('$0orders') }}\n//- models/b.sql\n1`,
    );
    fixture.edit('models/b.sql', "select {{ ref('orders') }} {% if");
    const { edits } = await renameAtCursor(fixture, 'sales');
    expect(edits.map(fixture.textOf)).toEqual(['orders', 'orders']);
  });

  const USER = "//- models/a.sql\n{{ ref('$0orders') }}\n";
  const UTILS = '//- dbt_packages/utils/dbt_project.yml\nname: utils\n//- dbt_packages/utils/models/';
  test.each([
    [ORDERS, 'a', 'taken by models/a.sql'],
    [ORDERS, '../x', 'letters, digits'],
    [ORDERS, "it's", 'letters, digits'],
    [ORDERS, 'no', 'YAML would not read'],
    [`${ORDERS}//- models/b.sql\n{{ config(alias='sales') }}`, 'sales', 'already built by models/b.sql'],
    [`${ORDERS}//- .dbtignore\nsales.sql\n//- models/sales.sql\n1`, 'sales', 'already exists'],
    [`${ORDERS}//- models/y.yml\nmodels: [{ name: orders`, 'sales', 'Fix the YAML of models/y.yml'],
    [`${UTILS}orders.sql\n1`, 'sales', 'installed package'],
    [`${ORDERS}${UTILS}u.sql\n{{ ref('orders') }}`, 'sales', 'dbt_packages/utils/models/u.sql'],
    ['', 'sales', 'not defined'],
  ])('is refused: %#', (files, newName, reason) => checkRefused(USER + files, newName, reason));
});

describe('a file renamed in the explorer', () => {
  const checkMove = (from: string, to: string, text: string) =>
    checkWith(sides(text, 'orders', 'sales'), [], async ({ session, path }) => {
      const move = { from: path(from), to: path(to) };
      const {
        edits = [],
        moves = [],
        leftovers = [],
      } = (await followMove(session.project, move, signal)) ?? {};
      return { edits, moves: [...moves, move], leftovers };
    });
  const USER = "//- models/a.sql\n{{ ref('«»') }}\n";

  test('renames its model', () =>
    checkMove('models/orders.sql', 'models/sales.sql', `${USER}//- models/«».sql\n1`));

  test('takes the other versions along', () =>
    checkMove(
      'models/orders_v1.sql',
      'models/sales_v1.sql',
      `${USER}//- models/«»_v1.sql\n1\n//- models/«»_v2.sql\n2
//- models/y.yml\nmodels: [{ name: «», versions: [{ v: 1 }, { v: 2 }] }]`,
    ));

  test('points a version at a name that does not follow the pattern', () =>
    checkMove(
      'models/orders_v1.sql',
      'models/legacy.sql',
      `//- models/«orders_v1→legacy».sql\n1
//- models/y.yml\nmodels:\n  - name: orders\n    versions:\n      - v: 1 # first«→\n        defined_in: legacy»\n`,
    ));

  test('changes nothing when it stops being a model', () =>
    checkMove(
      'models/orders.sql',
      'models/sales.bak',
      "//- models/a.sql\n{{ ref('orders') }}\n//- models/«orders.sql→sales.bak»\n1",
    ));
});

describe('a source', () => {
  test('a table keeps reading the same relation', () =>
    check(
      'payments',
      'charges',
      `${PROJECT}sources: { shop: { raw: { «»: { +enabled: true } } } }
//- models/s.yml
sources:
  - name: raw
    tables:
      - name: «» # 🧾«→
        identifier: payments»
        description: payments
  - { name: other, tables: [{ name: payments }] }
//- models/a.sql\n'🧾' {{ source('raw', '$0«»') }} {{ source('other', 'payments') }}
{% for each in ['raw'] %}{{ source(each, 'payments') }}{% endfor %}
//- selectors.yml\nselectors: [{ name: s, definition: "source:raw.«»+ source:other.payments source:shop.raw.«»" }]`,
      'models/a.sql:2',
    ));

  test('in flow style, and with an identifier already', async () => {
    const source = (table: string) => `//- models/s.yml\nsources: [{ name: raw, tables: [${table}] }]`;
    await check('a b', 'c', source(`{ name: '$0«»'«→, identifier: "a b"» }`));
    await check('a', 'c', source('{ identifier: x, name: $0«» }'));
  });

  test('the source itself keeps its schema', () =>
    check(
      'raw',
      'lake',
      `//- models/s.yml\nsources:\n- name: «»«→\n  schema: raw»\n  tables: [{ name: raw }]
//- models/a.sql\n{{ source('$0«»', 'raw') }}`,
    ));

  test('is refused a taken name, and tables that an alias shares', async () => {
    const shared = '//- models/s.yml\nsources:\n- { name: x, tables: &t [{ name: $0a }, { name: b }] }\n';
    await checkRefused(shared, 'b', 'already has a table');
    await checkRefused(`${shared}- { name: y, tables: *t }`, 'c', 'YAML alias');
  });
});

describe('a macro', () => {
  test('its calls, hooks and YAML, and no variable of its name', () =>
    check(
      'cents',
      'to_dollars',
      `${PROJECT}on-run-start: ["{{ «»('🧾') }}"]
//- macros/cents.sql\n{% macro «»(x) %}{{ x }} -- cents{% endmacro %}
//- macros/y.yml\nmacros: [{ name: «» }]
//- models/a.sql
{{ config(pre_hook="{{ «»(1) }}") }} '🧾' {{ $0«»(1) }} {{ shop.«»(2) }} {% set f = «» %}
{% for cents in [1] %}{{ cents }}{% endfor %} {{ row.cents }}
{{ context['ce' ~ 'nts'](1) }}\n{{ context['other_' ~ x] }}`,
      'models/a.sql:3',
    ));

  const DISPATCHED = `//- macros/m.sql
{% macro A«»(x) %}{{ return(adapter.dispatch('B«»', 'shop')(x)) }}{% endmacro %}
{% macro default__C«»(x) %}{{ x }}{% endmacro %}
{% macro bigquery__«»(x) %}{{ default__«»(x) }}{% endmacro %}
{% macro default__more_cents(x) %}{% endmacro %}
//- models/a.sql\n{{ «»(1) }}`;
  test.each(['A', 'B', 'C'])('with its implementations, from place %s', (place) =>
    check('cents', 'dollars', DISPATCHED.replace(place, () => '$0').replace(/[ABC]/g, '')),
  );

  test('a generic test', () =>
    check(
      'positive',
      'above_zero',
      `${ORDERS}//- macros/t.sql
{% test «»(model) %}{{ adapter.dispatch('test_«»')(model) }}{% endtest %}
{% macro default__test_«»(model) %}select 1{% endmacro %}
//- models/y.yml
macros: [{ name: test_«» }]
models: [{ name: orders, tests: [$0«», { shop.«»: { name: positive } }, { test_name: «», name: n }] }]`,
    ));

  test('a materialization, for every adapter', () =>
    check(
      'lake',
      'pond',
      `${PROJECT}models: { +materialized: «» }\n//- models/a.sql\n{{ config(materialized='$0«»') }}
//- macros/m.sql
{% materialization «», default %}{% endmaterialization %}
{% materialization «», adapter='duckdb' %}{% endmaterialization %}`,
    ));

  const CENTS = '//- macros/m.sql\n{% macro $0cents() %}{% endmacro %}{% macro other() %}{% endmacro %}\n';
  test.each([
    [CENTS, 'other', 'taken by macros/m.sql'],
    [CENTS, 'ref', 'already means'],
    [CENTS, 'a-b', 'not a name'],
    [`${CENTS}//- models/a.sql\n{% set x = 1 %}{{ cents() }}`, 'x', 'would hide it in models/a.sql'],
    ['//- macros/m.sql\n{% macro $0generate_schema_name(a, b) %}{% endmacro %}', 'x', 'by its name'],
    [
      `//- macros/m.sql\n{% macro $0default__star() %}{% endmacro %}\n//- dbt_packages/u/dbt_project.yml\nname: u
//- dbt_packages/u/macros/s.sql\n{% macro star() %}{{ adapter.dispatch('star', 'u')() }}{% endmacro %}`,
      'x',
      'installed package',
    ],
  ])('is refused: %#', checkRefused);
});

describe('other names', () => {
  test('a docs block', () =>
    check(
      'status',
      'state',
      `${ORDERS}//- models/d.md\n{% docs «» %}status{% enddocs %}
//- models/y.yml\nmodels: [{ name: orders, description: '🧾 {{ doc("$0«»") }}' }]`,
    ));

  test('a variable, in its own scope', () =>
    check(
      'x',
      'total',
      '//- models/a.sql\n{% set «» = 1 %}{% for x in [«»] %}{{ x }}{% endfor %}x {{ $0«» + a.x }}',
    ));

  test('a parameter, with the keywords that fill it', () =>
    check(
      'x',
      'amount',
      `//- macros/m.sql\n{% macro cents($0«»=1) %}{{ «» }}{% endmacro %}{% macro b(x) %}{% endmacro %}
//- models/a.sql\n{{ cents(«»=2) }} {{ b(x=2) }}`,
    ));

  test.each([
    ['{% set $0x = 1 %}{{ y }}', 'already means'],
    ["{{ var('$0x', 1) }}", 'from outside'],
    ["{{ ref('a' $0~ 'b') }}", 'built at run time'],
    ['sel$0ect 1', 'Put the cursor'],
  ])('is refused: %s', (sql, reason) => checkRefused(`//- models/a.sql\n${sql}`, 'y', reason));
});

test('a name that dbt would write without quotes must be an identifier', async () => {
  const child = "//- models/a.sql\n{{ ref('$0orders') }}";
  const ephemeral = "//- models/orders.sql\n{{ config(materialized='ephemeral') }}select 1\n";
  const unquoted = `${PROJECT}quoting: { identifier: false }\n${ORDERS}`;
  await checkRefused(ephemeral + child, 'order-payments', "'__dbt__cte__order-payments' without quotes");
  await checkRefused(unquoted + child, 'order-payments', "'order-payments' without quotes");
  await checkRefused(unquoted + child, '1st', "'1st' without quotes");
  for (const config of ['', "materialized='ephemeral', alias='kept'"])
    await check(
      'orders',
      'order-payments',
      `//- models/«».sql\n{{ config(${config}) }}\n//- models/a.sql\n{{ ref('$0«»') }}`,
    );
});

test('a name is renamed in calls of a wrapper, unless the wrapper uses it for more', async () => {
  const macros = `//- macros/m.sql
{% macro short(n) %}{{ return(builtins.ref(n).include(database=false)) }}{% endmacro %}
{% macro labelled(n) %}select 1 as {{ n }}_id from {{ ref(n) }}{% endmacro %}
{% macro table_of(s, t) %}{{ source(s, t) }}{% endmacro %}
`;
  await check(
    'orders',
    'sales',
    `${macros}//- models/«».sql\nselect 1\n//- models/a.sql\n{{ short('$0«»') }}\n//- models/b.sql\n{{ labelled('orders') }}`,
    'models/b.sql:1',
  );
  await check(
    'pay',
    'charges',
    `${macros}//- models/s.yml\nsources: [{ name: raw, tables: [{ name: «», identifier: p }] }]
//- models/a.sql\n{{ table_of('raw', t='$0«»') }}`,
  );
});
