import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { openFixture } from '../../../test/support/workspace';
import { nodeTarget, symbolsOf } from '.';

const PROJECT = `
//- models/orders.sql
select 1
//- models/sources.yml
sources:
  - name: raw
    tables: [{ name: payments }]
//- macros/m.sql
{% macro clean(x) %}{{ adapter.dispatch('clean')(x) }}{% endmacro %}
{% macro default__clean(x) %}{{ x }}{% endmacro %}
{% test positive(model, column_name) %}select 1{% endtest %}
//- models/docs.md
{% docs about %}Text{% enddocs %}
`;

/** Each occurrence in a file, with LF and with CRLF, as `kind role text -> target`. */
async function check(file: string, text: string, expected: string[]) {
  const fixture = await openFixture(`${PROJECT}//- ${file}\n${text}`);
  for (const variant of [text, text.replaceAll('\n', '\r\n')]) {
    fixture.edit(fixture.path(file).slice(fixture.root.length + 1), variant);
    const found = symbolsOf(fixture.session.project).occurrencesIn(fixture.path(file));
    expect(
      found.map(
        ({ kind, role, span, target, isDynamic }) =>
          `${kind} ${role} ${fixture.textOf(span)} -> ${isDynamic ? 'dynamic' : (target?.key ?? 'unknown')}`,
      ),
    ).toEqual(expected);
  }
}

test('a model names models, sources, vars and macros, and its locals hide macros', () =>
  check(
    'models/a.sql',
    `-- 𠮷 {{ ref('orders') }} {# ref('no') #}
{{ source("raw", "payments") }} {{ var('days', 1) }} {{ shop.clean(log('x')) }} {{ gone() }}
{% for clean in [] %}{{ clean.upper() }}{{ ref('a_' ~ clean) }}{% endfor %} {{ this.include() }}`,
    [
      'model use orders -> model.shop.orders',
      'source use raw -> source.raw',
      'table use payments -> source.shop.raw.payments',
      'var use days -> var.days',
      'macro use clean -> macro.shop.clean',
      'macro use gone -> unknown',
      "model use 'a_' ~ clean -> dynamic",
    ],
  ));

test('a hook in a string is read through its escapes', () =>
  check('models/a.sql', `{{ config(pre_hook='\\d 𠮷\\n\n{{ clean(ref(\\'orders\\')) }}') }}`, [
    'macro use clean -> macro.shop.clean',
    'model use orders -> model.shop.orders',
  ]));

test('Jinja in YAML is read through every kind of quoting', () =>
  check(
    'models/a.yml',
    `models:
  - name: orders
    description: '𠮷 it''s {{ doc(''about'') }}'
    config:
      pre_hook: "\\U00020BB7\\t\\
        {{ clean(\\"x\\",
        ref(\\"orders\\")) }}"
      post_hook: >
        one

          {{ source('raw',
        'payments') }}
    columns:
      - name: id
        data_tests:
          - positive
          - shop.positive: { arguments: { to: ref('orders') } }
          - { test_name: gone, name: other }
`,
    [
      'model properties orders -> model.shop.orders',
      'doc use about -> doc.shop.about',
      'macro use clean -> macro.shop.clean',
      'model use orders -> model.shop.orders',
      'source use raw -> source.raw',
      'table use payments -> source.shop.raw.payments',
      'test use positive -> macro.shop.test_positive',
      'test use positive -> macro.shop.test_positive',
      'model use orders -> model.shop.orders',
      'test use gone -> unknown',
    ],
  ));

test('broken YAML still gives what it can', () =>
  check('models/a.yml', `models:\n  - name: orders\n    colu\n    description: "{{ doc('about')`, [
    'model properties orders -> model.shop.orders',
    'doc use about -> doc.shop.about',
  ]));

test('dbt_project.yml names vars and the nodes that it configures', () =>
  check(
    'dbt_project.yml',
    `name: shop
profile: shop
vars:
  limits: { low: 1 }
  shop: { days: 7 }
on-run-end: "{{ clean(1) }}"
models:
  shop:
    orders: { +enabled: true }
    marts: { orders: { +enabled: true } }
sources:
  shop: { raw: { payments: { +enabled: true } } }
`,
    [
      'var definition limits -> var.limits',
      'var definition days -> var.days',
      'macro use clean -> macro.shop.clean',
      'model config orders -> model.shop.orders',
      'source config raw -> source.raw',
      'table config payments -> source.shop.raw.payments',
    ],
  ));

test('a macro that is being typed is read, and text between macros is not', async () => {
  await check('macros/a.sql', `{{ ref('no') }} {% macro a() %}{% endmacro %}`, [
    'macro definition a -> macro.shop.a',
  ]);
  await check('macros/a.sql', `{% macro a() %}\n{{ ref('orders`, [
    'macro definition a -> unknown',
    'model use orders -> model.shop.orders',
  ]);
});

test('a Python model names models', () =>
  check('models/a.py', `def model(dbt, session):\n  # dbt.ref("no")\n  return dbt.ref("orders")`, [
    'model use orders -> model.shop.orders',
  ]));

test('the uses of a model follow edits, and those built at run time are kept apart', async () => {
  const fixture = await openFixture(
    `${PROJECT}//- models/a.sql\n{{ ref('orders') }} {{ ref('ord' ~ 'ers') }}`,
  );
  const symbols = symbolsOf(fixture.session.project);
  const files = () =>
    symbols
      .occurrencesOf(nodeTarget(fixture.node('orders')))
      .map(({ span }) => relative(fixture.root, span.file));
  expect(files()).toHaveLength(1);
  expect(symbols.indirectUsesOf(fixture.node('orders')).map(fixture.textOf)).toEqual(["ref('ord' ~ 'ers')"]);
  fixture.edit('models/a.sql', 'select 1');
  expect(files()).toEqual([]);
});
