import { expect, test } from 'vitest';
import { openForTyping, SHOP } from '../../../test/support/language';
import { completionsAt } from '../../ide/completion';
import { definitionsAt } from '../../ide/navigation/definition';
import { referencesAt } from '../../ide/navigation/references';

const SQL = 'models/a.sql';
const FILES = `${SHOP}//- macros/w.sql
{% macro short(n) %}{{ return(builtins.ref(n).include(database=false)) }}{% endmacro %}
{% macro outer(label, model) %}{{ short(n=model) }} as {{ label }}{% endmacro %}
{% macro versioned(n, at=2) %}{{ ref(n, v=at) }}{% endmacro %}
{% macro of_tools(n) %}{{ ref('tools', n) }}{% endmacro %}
{% macro raw(t) %}{{ source('raw', t) }}{% endmacro %}
{% macro any_source(s, t) %}{{ source(s, t) }}{% endmacro %}
{% macro all_of(names) %}{% for n in names %}{{ short(n) }}{% endfor %}{% endmacro %}
{% macro sent(n) %}{{ return(adapter.dispatch('sent')(n)) }}{% endmacro %}
{% macro default__sent(n) %}{{ ref(n) }}{% endmacro %}
{% macro prefixed(n) %}{% set n = 'stg_' ~ n %}{{ ref(n) }}{% endmacro %}
{% macro endless(n) %}{{ endless(n) }}{% endmacro %}
`;

async function open() {
  const fixture = await openForTyping(FILES);
  const { ask, show, session } = fixture;
  const found = (find, text: string) =>
    ask(SQL, text, async (cursor) =>
      (await find(session.project, cursor)).map((each) => show(each.target ?? each.span ?? each)),
    );
  return { fixture, found };
}

test.each([
  [`{{ short('ord$0ers') }}`, ['orders.sql']],
  [`{{ shop.outer('countries', model='ord$0ers') }}`, ['orders.sql']],
  [`{{ outer('count$0ries', 'orders') }}`, []],
  [`{{ versioned('car$0go') }}`, ['cargo_v2.sql']],
  [`{{ versioned('car$0go', 1) }}`, ['cargo_v1.sql']],
  [`{{ of_tools('cal$0endar') }}`, ['calendar.sql']],
  [`{{ raw('pay$0ments') }}`, ['schema.yml: payments']],
  [`{{ any_source('r$0aw', 'refunds') }}`, ['schema.yml: raw']],
  [`{{ any_source('raw', 'ref$0unds') }}`, ['schema.yml: refunds']],
  [`{{ all_of(['orders', 'count$0ries']) }}`, ['countries.csv']],
  [`{{ sent('ord$0ers') }}`, ['orders.sql']],
  [`{{ prefixed('ord$0ers') }}`, []],
  [`{{ endless('ord$0ers') }}`, []],
  [`{{ sh$0ort('orders') }}`, ['w.sql: short']],
])('the definition at %s', async (text, expected) => {
  expect(await (await open()).found(definitionsAt, text)).toEqual(expected);
});

test('references follow an edit to the wrapper', async () => {
  const { fixture, found } = await open();
  const inModel = async () =>
    (await found(referencesAt, `{{ ref('count$0ries') }} {{ short('countries') }}`)).filter((each) =>
      each.startsWith('a.sql'),
    );
  expect(await inModel()).toEqual(['a.sql: countries', 'a.sql: countries']);
  fixture.edit('macros/w.sql', '{% macro short(n) %}{{ n }}{% endmacro %}');
  expect(await inModel()).toEqual(['a.sql: countries']);
});

test.each([
  [`{{ short('$0') }}`, 'orders'],
  [`{{ outer('x', model='$0') }}`, 'countries'],
  [`{{ any_source('$0') }}`, 'raw'],
  [`{{ raw('$0') }}`, 'refunds'],
])('completion at %s offers %s', async (text, label) => {
  const { ask, session } = (await open()).fixture;
  const labels = await ask(SQL, text, async (cursor) =>
    (await completionsAt(session.project, cursor)).choices.map((choice) => choice.label),
  );
  expect(labels).toContain(label);
});
