import { expect, test } from 'vitest';
import { openForTyping, SHOP } from '../../../test/support/language';
import { signatureAt } from '../signatureHelp';
import { completionsAt } from '.';

const [SQL, YAML, MACROS, PROJECT] = ['models/a.sql', 'models/a.yml', 'macros/n.sql', 'dbt_project.yml'];
const FILES = `${SHOP}//- macros/n.sql\n`;
const HEAD = 'name: shop\nprofile: shop\n';
const TESTS = 'models:\n  - name: a\n    data_tests:\n';

/** Accepts a choice, and compares the text from the cursor's line on. */
test.each([
  [SQL, `select 1\nfrom {{ ref('$0') }}`, 'orders', `from {{ ref('orders') }}`],
  [SQL, `{{ ref("o$0ld") }}`, '売上', `{{ ref("売上") }}`],
  [SQL, `{{ ref('or$0\njoin {{ ref('x') }}`, 'orders', `{{ ref('orders\njoin {{ ref('x') }}`],
  [SQL, `{{ ref('or$0 }} as o`, 'orders', `{{ ref('orders }} as o`],
  [SQL, `{% set all = [ref('o$0\n, ref('x')] %}`, 'orders', `{% set all = [ref('orders\n, ref('x')] %}`],
  [
    MACROS,
    `{% macro f() %}{{ adapter.dispatch('$0\n{% endmacro %}{% macro default__f() %}'{{ 1 }}'{% endmacro %}`,
    'f',
    `{% macro f() %}{{ adapter.dispatch('f\n{% endmacro %}{% macro default__f() %}'{{ 1 }}'{% endmacro %}`,
  ],
  [YAML, `${TESTS}      - po$0\n          least: 1`, 'positive', `      - positive: \n          least: 1`],
  [YAML, `tags: [\na,\n]\nnote: "a\nb"# c\n${TESTS}      - po$0`, 'positive', '      - positive'],
  [YAML, `models:\n  - name: a\n    data_tests: [\n    po$0\n    ]`, 'positive', '    positive\n    ]'],
  [SQL, `{{ ref($0) }}`, `'countries'`, `{{ ref('countries') }}`],
  [SQL, `{{ ref('tools', '$0') }}`, 'calendar', `{{ ref('tools', 'calendar') }}`],
  [SQL, `{{ ref('cargo', $0) }}`, 'version', `{{ ref('cargo', version=) }}`],
  [SQL, `{{ ref('cargo', v=$0) }}`, '2', `{{ ref('cargo', v=2) }}`],
  [SQL, `{{ source('$0', 'x') }}`, 'raw', `{{ source('raw', 'x') }}`],
  [SQL, `{{ re$0 }}`, 'ref', `{{ ref('$1') }}`],
  [SQL, `{{ ce$0`, 'cents', '{{ cents(${1:column})'],
  [SQL, `{{ ce$0('a') }}`, 'cents', `{{ cents('a') }}`],
  [SQL, `{{ cents('a', s$0) }}`, 'scale', `{{ cents('a', scale=) }}`],
  [SQL, `{{ pa$0 }}`, 'tools.pad', '{{ tools.pad(${1:text}) }}'],
  [SQL, `{{ tools.$0 }}`, 'pad', '{{ tools.pad(${1:text}) }}'],
  [SQL, `where '{{ var("$0") }}'`, 'days', `where '{{ var("days") }}'`],
  [SQL, `{{ config(\n  tags='a',\n  mat$0\n) }}`, 'materialized', `  materialized=\n) }}`],
  [SQL, `{{ config(materialized='$0') }}`, 'hashed', `{{ config(materialized='hashed') }}`],
  [SQL, `{{ config(materialized=$0) }}`, `'table'`, `{{ config(materialized='table') }}`],
  [SQL, `{{ config({'on_schema_change': '$0'}) }}`, 'fail', `{{ config({'on_schema_change': 'fail'}) }}`],
  [SQL, `{{ config(post_hook="{{ th$0 }}") }}`, 'this', `{{ config(post_hook="{{ this }}") }}`],
  [SQL, `{% if x | lo$0 %}`, 'lower', `{% if x | lower %}`],
  [SQL, `{% if x is not $0 %}`, 'none', `{% if x is not none %}`],
  [SQL, `{% for item in [] %}\n{{ it$0`, 'item', `{{ item`],
  [SQL, `{% for item in [] %}\n{{ loop.$0 }}{% endfor %}`, 'last', `{{ loop.last }}{% endfor %}`],
  [SQL, `{% if a %}{% set b = 1 %}\n{% e$0 %}`, 'endif', `{% endif %}`],
  [SQL, `{{ this.$0 }}`, 'schema', `{{ this.schema }}`],
  [SQL, `{% if target.n$0`, 'name', `{% if target.name`],
  [SQL, `{% do adapter.$0 %}`, 'quote', '{% do adapter.quote(${1:identifier}) %}'],
  [SQL, `where td_$0`, 'td_interval', 'where td_interval(${1:time}, ${2:interval})'],
  [MACROS, `{% macro f(amount) %}\n{{ am$0\n{% endmacro %}`, 'amount', `{{ amount\n{% endmacro %}`],
  [MACROS, `{% macro f() %}\n{{ adapter.dispatch('$0`, 'pad', `{{ adapter.dispatch('pad`],
  [
    YAML,
    `models:\n  - name: a\n    description: "{{ doc('$0') }}"`,
    'about',
    `    description: "{{ doc('about') }}"`,
  ],
  [YAML, `models:\n  - name: a\n    description: '{{ doc("a$0`, 'about', `    description: '{{ doc("about`],
  [YAML, `models:\n  - name: $0`, '売上', `  - name: 売上`],
  [YAML, `${TESTS}      - po$0`, 'positive', `      - positive`],
  [YAML, `${TESTS}      - positive:\n          arguments:\n            l$0`, 'least', `            least: `],
  [YAML, `${TESTS}      - relationships:\n          to: r$0`, 'ref', `          to: ref('$1')`],
  [
    YAML,
    `${TESTS}      - relationships:\n          to: source('raw', '$0`,
    'refunds',
    `          to: source('raw', 'refunds`,
  ],
  [
    YAML,
    `${TESTS}      - positive:\n          config: { severity: $0 }`,
    'warn',
    `          config: { severity: warn }`,
  ],
  [
    YAML,
    `models:\n  - name: a\n    config:\n      tags: x\n      mat$0\n      alias: b`,
    'materialized',
    `      materialized: \n      alias: b`,
  ],
  [PROJECT, `${HEAD}models:\n  shop:\n    +pre$0`, '+pre-hook', `    +pre-hook: `],
  [PROJECT, `${HEAD}models:\n  shop:\n    +materialized: t$0`, 'table', `    +materialized: table`],
])('in %s, %j offers %s', async (file, text, label, expected) => {
  const { ask, session, workspace } = await openForTyping(FILES);
  const result = await ask(file, text, (cursor) => {
    const { span, choices } = completionsAt(session.project, cursor) ?? { choices: [] };
    const choice = choices.find((each) => each.label === label);
    if (!choice) return choices.map((each) => each.label);
    const whole = workspace.files.read(cursor.file);
    const before = whole.slice(whole.lastIndexOf('\n', span.start - 1) + 1, span.start);
    const edited = before + (choice.snippet ?? choice.text ?? label) + whole.slice(span.end);
    return edited.replace(/^\/\*.*?\*\/ /, '').replaceAll('\r', '');
  });
  expect(result).toBe(expected);
});

test.each([
  [SQL, `{{ ref('$0') }}`, ['orders', '売上', 'countries', 'cargo', 'calendar', 'off', 'tools']],
  [SQL, `{{ source('raw', '$0') }}`, ['payments', 'refunds']],
  [SQL, `{{ var('$0') }}`, ['days']],
  [SQL, `select a$0`, []],
  [SQL, `{{ 1 }} $0`, []],
  [SQL, `{# {{ re$0 }} #}`, []],
  [SQL, `{% raw %}{{ re$0 }}{% endraw %}`, []],
  [SQL, `{{ log('$0') }}`, []],
  [SQL, `{{ ref('a_' ~ '$0') }}`, []],
  [SQL, `{{ ref('orders'$0) }}`, ['and', 'or', 'not', 'in', 'is', 'if', 'else']],
  [SQL, `{% set na$0 %}`, []],
  [SQL, `-- td_$0`, []],
  [YAML, `models:\n  - name: a\n    description: some $0`, []],
  [YAML, `models:\n  - name: a\n  - name: $0`, ['売上', 'off']],
])('in %s, %j offers only %j', async (file, text, expected) => {
  const { ask, session } = await openForTyping(FILES);
  await session.project.index();
  const labels = await ask(file, text, (cursor) =>
    (completionsAt(session.project, cursor)?.choices ?? []).map(({ label }) => label),
  );
  expect(labels.toSorted()).toEqual(expected.toSorted());
});

test('a description is offered no macros, and a local is not offered outside its loop', async () => {
  const { ask, session } = await openForTyping(FILES);
  const labels = (cursor) => completionsAt(session.project, cursor).choices.map(({ label }) => label);
  const inDescription = await ask(YAML, `models:\n  - name: a\n    description: "{{ $0 }}"`, labels);
  expect(inDescription).toContain('doc');
  expect(inDescription).not.toContain('cents');
  expect(await ask(SQL, `{% for item in [] %}{% endfor %}{{ $0 }}`, labels)).not.toContain('item');
});

test.each([
  [SQL, `{{ cents($0) }}`, 'cents column'],
  [SQL, `{{ cents('a, b',\n  $0`, 'cents scale'],
  [SQL, `{{ cents(scale=1, $0) }}`, 'cents column'],
  [SQL, `{{ cents(scale=1$0, column='a') }}`, 'cents scale'],
  [SQL, `{{ cents(tools.pad($0), 1) }}`, 'pad text'],
  [SQL, `{{ cents(tools.pad(1)$0 }}`, 'cents column'],
  [SQL, `{{ cents(1, 2, $0) }}`, 'cents undefined'],
  [SQL, `{{ x | replace('a', $0) }}`, 'replace new'],
  [SQL, `{{ adapter.dispatch('pad', 'tools')($0) }}`, 'trino__pad text'],
  [SQL, `where td_interval(f(a, b), $0`, 'td_interval interval'],
  [SQL, `{{ cents(1)$0 }}`, undefined],
  [PROJECT, `${HEAD}on-run-end: "{{ cents(1, $0) }}"`, 'cents scale'],
])('signature in %s at %j', async (file, text, expected) => {
  const { ask, session } = await openForTyping(FILES);
  const shown = await ask(file, text, (cursor) => {
    const signature = signatureAt(session.project, cursor);
    return signature && `${signature.entity.name} ${signature.entity.parameters[signature.active]?.name}`;
  });
  expect(shown).toBe(expected);
});
