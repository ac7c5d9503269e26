import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openForTyping, SHOP } from '../../../test/support/language';
import { symbolsOf } from '../../analysis/symbols';
import { callableAt, calleesOf, callersOf } from './callHierarchy';
import { declarationsAt, definitionsAt, implementationsAt } from './definition';
import { foldsIn } from './folding';
import { outlineOf } from './outline';
import { highlightsAt, referencesAt } from './references';
import { search } from './search';

const [SQL, YAML, MACROS, PROJECT] = ['models/a.sql', 'models/a.yml', 'macros/m.sql', 'dbt_project.yml'];

async function check(find, file: string, text: string, expected: string[]) {
  const { ask, show, session } = await openForTyping(SHOP);
  const found = await ask(file, text, async (cursor) =>
    (await find(session.project, cursor)).map((each) => show(each.target ?? each.span ?? each)),
  );
  expect(found).toEqual(expected);
}

test.each([
  [SQL, `select 1\nfrom {{ ref('ord$0ers') }}`, ['orders.sql']],
  [SQL, `{{ re$0f('売上') }}`, ['売上.sql']],
  [SQL, `{{ ref('tools', 'cal$0endar') }}`, ['calendar.sql']],
  [SQL, `{{ ref('car$0go') }}`, ['cargo_v1.sql']],
  [SQL, `{{ ref('car$0go', v=2) }}`, ['cargo_v2.sql']],
  [SQL, `{{ ref('o$0ff') }}`, ['off.sql']],
  [SQL, `{% for n in ['orders', 'countries'] %}{{ r$0ef(n) }}{% endfor %}`, ['orders.sql', 'countries.csv']],
  [SQL, `{{ source('raw', 'pay$0ments') }}`, ['schema.yml: payments']],
  [SQL, `{{ source('r$0aw', 'payments') }}`, ['schema.yml: raw']],
  [SQL, `{% if %}\n{{ cen$0ts(`, ['m.sql: cents']],
  [SQL, `{{ cents('a', sca$0le=1) }}`, ['m.sql: scale']],
  [SQL, `{{ tools.p$0ad('a') }}`, ['m.sql: trino__pad']],
  [SQL, `{{ to$0ols.pad('a') }}`, ['dbt_project.yml']],
  [SQL, `{{ var('da$0ys') }}`, ['dbt_project.yml: days']],
  [SQL, `{% set total = 1 %}\n{{ tot$0al }}`, ['a.sql: total']],
  [SQL, `{{ target.sch$0ema }}`, ['profiles.yml: schema']],
  [SQL, `{{ config(materialized='has$0hed') }}`, ['m.sql: hashed']],
  [SQL, `{{ config(hash$0_by='id') }}`, ['m.sql: hash_by']],
  [SQL, `{{ config(\npre_hook="{{ cen$0ts('a') }}") }}`, ['m.sql: cents']],
  [SQL, `{# {{ ref('ord$0ers') }} #}`, []],
  [SQL, `{{ ref('mis$0sing') }}`, []],
  ['models/marts/orders.sql', `{{ con$0fig() }}`, ['schema.yml: orders']],
  [YAML, `models:\n  - name: a$0\n`, ['a.sql']],
  [YAML, `models:\n  - name: a\n    description: >\n      {{ doc("ab$0out") }}\n`, ['docs.md: about']],
  [YAML, `models:\n  - name: a\n    data_tests:\n      - posi$0tive\n`, ['m.sql: positive']],
  [
    YAML,
    `models:\n  - name: a\n    data_tests:\n      - positive:\n          arguments: { le$0ast: 1 }\n`,
    ['m.sql: least'],
  ],
  [
    YAML,
    `models:\n  - name: a\n    tests:\n      - relationships:\n          to: ref('ord$0ers')\n   broken: [`,
    ['orders.sql'],
  ],
  [PROJECT, `name: shop\nprofile: shop\non-run-end: "{{ cen$0ts(1) }}"`, ['m.sql: cents']],
  [MACROS, `{% macro cen$0ts() %}{% endmacro %}`, ['schema.yml: cents']],
])('definition in %s of %j', (file, text, expected) => check(definitionsAt, file, text, expected));

test.each([
  ['models/marts/orders.sql', `sel$0ect 1`, ['schema.yml: orders']],
  [SQL, `{{ ref('ord$0ers') }}`, ['schema.yml: orders']],
  [SQL, `{{ tools.p$0ad('a') }}`, ['pad.sql: pad']],
])('declaration in %s of %j', (file, text, expected) => check(declarationsAt, file, text, expected));

test('implementations start with the one that runs', () =>
  check(implementationsAt, SQL, `{{ tools.p$0ad('a') }}`, [
    'm.sql: trino__pad',
    'pad.sql: default__pad',
    'pad.sql: bigquery__pad',
  ]));

describe('references', () => {
  test('of a model include its YAML, and calls that reach it through a macro', async () => {
    const { ask, show, session } = await openForTyping(SHOP);
    const found = await ask(SQL, `{{ ref('ord$0ers') }}\n{{ latest() }}`, async (cursor) =>
      (await referencesAt(session.project, cursor)).map(({ span }) => show(span)).sort(),
    );
    expect(found).toEqual([
      'a.sql: latest()',
      'a.sql: orders',
      'm.sql: orders',
      'orders.sql',
      'schema.yml: orders',
      '売上.sql: orders',
    ]);
  });

  test('of an implementation include the dispatch that chooses it', () =>
    check(referencesAt, MACROS, `{% macro trino__p$0ad(text) %}{% endmacro %}`, [
      'm.sql: trino__pad',
      'pad.sql: pad',
    ]));

  test('of a local keep to its scope', () =>
    check(
      referencesAt,
      MACROS,
      `{% macro f(x$0) %}{{ x }}\n{% for x in x %}{{ x }}{{ x }}{% endfor %}{% endmacro %}`,
      ['m.sql: x', 'm.sql: x', 'm.sql: x'],
    ));

  test('are highlighted within the file', () =>
    check(highlightsAt, SQL, `{{ cen$0ts(1) }} cents\n{{ shop.cents(2) }}`, [
      'a.sql: cents',
      'a.sql: cents',
    ]));
});

test('the call hierarchy runs through macros, dispatch and refs', async () => {
  const { ask, session } = await openForTyping(SHOP);
  const { project } = session;
  const names = (calls) => calls.map(({ other, spans }) => `${other.name} ${spans.length}`).sort();
  const id = await ask(
    SQL,
    `sel$0ect {{ tools.pad(1) }}, {{ tools.pad(2) }}\nfrom {{ latest() }}`,
    (cursor) => callableAt(project, cursor).id,
  );
  expect(names(calleesOf(project, id))).toEqual(['latest 1', 'orders 1', 'pad 2']);
  expect(names(calleesOf(project, 'macro.tools.pad'))).toEqual(['trino__pad 1']);
  expect(names(await callersOf(project, 'macro.shop.trino__pad'))).toEqual(['pad 1']);
  expect(names(await callersOf(project, 'model.shop.orders'))).toEqual(['a 1', 'latest 1', '売上 1']);
  expect(names(await callersOf(project, 'macro.shop.test_positive'))).toEqual(['schema.yml 1']);
});

test.each([
  [
    SQL,
    `{{ config(tags='a') }}\n{% set n = 1 %}\nwith paid as (select 1) select * from paid$0`,
    'config n paid',
  ],
  [
    MACROS,
    `{% macro f(a) %}\n{% set b = 1 %}{% endmacro %}\n{% test t(model) %}{% endtest %}\n{% macro g($0`,
    'f(b) t g',
  ],
  [
    YAML,
    `sources:\n  - name: s\n    tables:\n      - name: t\n        columns: [{ name: c }]\n      - name: $0`,
    's(t(c))',
  ],
  [
    PROJECT,
    `name: shop$0\nvars:\n  days: 1\nmodels:\n  shop:\n    +meta: { a: 1 }`,
    'vars(days) models(shop)',
  ],
])('outline of %s', async (file, text, expected) => {
  const { ask, session, textOf } = await openForTyping(SHOP);
  const shown = (items) =>
    items
      .map(({ nameSpan, children }) => textOf(nameSpan) + (children.length ? `(${shown(children)})` : ''))
      .join(' ');
  expect(await ask(file, text, (cursor) => shown(outlineOf(session.analysis, cursor.file)))).toBe(expected);
});

test('workspace symbols put the best match first', async () => {
  const { session, show } = await openForTyping(SHOP);
  const found = (query) => search(session.project, query).map(({ name, span }) => `${name} ${show(span)}`);
  expect(found('PAD').slice(0, 2)).toEqual(['pad pad.sql: pad', 'trino__pad m.sql: trino__pad']);
  expect(found('rawpaym')).toEqual(['raw.payments schema.yml: payments']);
  expect(found('cargo')).toEqual(['cargo schema.yml: cargo']);
  expect(found('売')).toEqual(['売上 売上.sql']);
});

test('answers about the whole project follow each edit', async () => {
  const { session, path, show } = await openForTyping(SHOP);
  const { project } = session;
  const edit = (file, text) => project.files.setBuffer(path(file), text);
  const callers = async (id) =>
    (await callersOf(project, id)).map(({ other, spans }) => `${other.name}: ${spans.map(show)}`).sort();
  const tables = (query) => search(project, query).map(({ name, span }) => `${name} ${show(span)}`);
  // As the check of the project does, so that the answers come from the index.
  for (const file of symbolsOf(project).files()) symbolsOf(project).occurrencesIn(file);
  expect(await callers('macro.shop.cents')).toEqual(['orders: orders.sql: cents']);
  expect(await callers('seed.shop.countries')).toEqual([]);

  edit(SQL, `select {{ cents(1) }} from {{ ref('coun' ~ 'tries') }}`);
  edit('models/marts/orders.sql', 'select 1');
  expect(await callers('macro.shop.cents')).toEqual(['a: a.sql: cents']);
  expect(await callers('seed.shop.countries')).toEqual([`a: a.sql: ref('coun' ~ 'tries')`]);

  writeFileSync(path('models/new.sql'), `\n{{ cents('countries') }}`);
  project.files.changedOnDisk(path('models/new.sql'));
  edit(SQL, undefined);
  expect(await callers('macro.shop.cents')).toEqual(['new: new.sql: cents']);
  expect(await callers('seed.shop.countries')).toEqual([]);

  // The caller is unchanged, but its argument now names a node.
  edit(MACROS, `{% macro cents(name) %}{{ ref(name) }}{% endmacro %}`);
  expect(await callers('seed.shop.countries')).toEqual(['new: new.sql: countries']);

  expect(tables('web.')).toEqual([]);
  edit(YAML, `sources:\n  - name: web\n    tables: [{ name: hits }]`);
  expect(tables('web.')).toEqual(['web.hits a.yml: hits']);
  edit(YAML, `# Moved down.\nsources:\n  - name: web\n    tables: [{ name: "{{ 'ad' }}" }, { name: hits }]`);
  expect(tables('web.')).toEqual([`web.ad a.yml: {{ 'ad' }}`, 'web.hits a.yml: hits']);
});

test('of more matches than are shown, workspace symbols keep the best wherever they stand', async () => {
  const { ask, session } = await openForTyping(SHOP);
  const names = [...Array.from({ length: 450 }, (_, index) => `x_zq_${1000 + index}`), 'zq_last', 'zq'];
  const text = names.map((name) => `{% macro ${name}() %}{% endmacro %}`).join('\n');
  const found = await ask(MACROS, `${text}$0`, () => search(session.project, 'zq').map(({ name }) => name));
  expect(found).toEqual(['zq', 'zq_last', ...names.slice(0, 98)]);
});

test('folds follow Jinja where indentation does not, and indentation elsewhere', async () => {
  const { ask, session } = await openForTyping(SHOP);
  const text = `select$0\n  a,\n  b\n{% if x %}\nfrom t\n{% else %}\nfrom u\nwhere 1\n{% endif %}\n{# one\ntwo #}\n-- #region\nx\n-- #endregion`;
  const folds = await ask(SQL, text, ({ file }) =>
    foldsIn(session.project, file).map((fold) => `${fold.startLine}-${fold.endLine}`),
  );
  expect(folds).toEqual(['0-2', '3-4', '5-7', '9-10', '11-13']);
});
