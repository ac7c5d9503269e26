import { expect, test } from 'vitest';
import { openForTyping, SHOP } from '../../../test/support/language';
import { hoverAt } from '.';

const [SQL, YAML, ORDERS] = ['models/a.sql', 'models/a.yml', 'models/marts/orders.sql'];
const NOW = Date.parse('2024-06-11T03:00:00+09:00');

async function markdownAt(file: string, text: string, options?) {
  const { ask, session, workspace } = await openForTyping(SHOP, options);
  const locate = ({ file, start }) => ({
    uri: 'file:',
    line: workspace.files.read(file).slice(0, start).split('\n').length - 1,
  });
  return ask(file, text, (cursor) => hoverAt(session.analysis, cursor, locate, NOW)?.markdown);
}

/** As a reader sees it: without escapes, fences and the targets of links. */
async function hover(file: string, text: string, options?) {
  const markdown = await markdownAt(file, text, options);
  return markdown
    ?.replaceAll(/\[((?:\\.|[^\]])*)\]\(file:#L\d+\)/g, '$1')
    .replaceAll(/\\(.)|```(?:sql)?\n?|`|\*\*/g, '$1');
}

test.each([
  [
    SQL,
    `{{ ref('ord$0ers') }}`,
    [
      'orders · table',
      '"lake"."dev"."orders" on dev',
      'One row for each order.',
      '| amount | double | In dollars. | positive |',
    ],
  ],
  [SQL, `{{ ref('o$0ff') }}`, ['off · view · disabled']],
  [SQL, `{{ ref('car$0go', v=2) }}`, ['cargo v2', '"cargo_v2"']],
  [
    SQL,
    `{% for n in ['orders', 'countries'] %}{{ r$0ef(n) }}{% endfor %}`,
    ['orders · table', 'countries · seed'],
  ],
  [SQL, `{{ source('raw', 'pay$0ments') }}`, ['raw.payments · source', '"lake"."raw"."pay"']],
  [SQL, `{{ source('r$0aw', 'x') }}`, ['Loaded nightly.', 'payments, refunds']],
  [
    SQL,
    `select\n{{ cen$0ts('paid') }}`,
    ['cents(column, scale=2)', 'Cents as dollars.', 'scale integer: Digits kept.', 'round(paid / 100, 2)'],
  ],
  [
    SQL,
    `{% for c in 'abcd' %}\n{% set x = cen$0ts(c) %}{% endfor %}`,
    ['round(a / 100, 2)', 'round(c / 100, 2)', 'and so on'],
  ],
  [SQL, `{% if false %}{{ cen$0ts('dead') }}{% endif %}\n{{ broken(`, ['round(dead / 100, 2)']],
  [SQL, `{{ config(post_hook="{{ cen$0ts(this) }}") }}`, ['round("lake"."dev"."a" / 100, 2)']],
  [
    SQL,
    `{{ tools.p$0ad('x') }}`,
    ['Fills a text up.', 'On trino, runs trino__pad (shop, m.sql:3)', 'lpad(x)'],
  ],
  [SQL, `{{ cen$0ts(1, 2, 3) }}`, ['This fails', 'not more than 2']],
  [SQL, `{{ cents(1, sca$0le=3) }}`, ['scale=2', 'Digits kept.']],
  [SQL, `{{ var('da$0ys') }}`, ['7', 'Set in dbt_project.yml:4']],
  [SQL, `{{ var('no$0ne', 'x') }}`, ['Not set.', "its default, 'x'"]],
  [SQL, `{% set n = var('days') * 2 %}\n{{ n$0 }}`, ["{% set n = var('days') * 2 %}", '14']],
  [SQL, `{{ target.sch$0ema }}`, ["'dev'"]],
  [SQL, `{{ x | tr$0im }}`, ['Without white space']],
  [SQL, `{{ config(on_schema$0_change='fail') }}`, ["'fail' · a.sql:1", 'sync_all_columns']],
  [YAML, `models:\n  - name: a\n    description: "{{ doc('ab$0out') }}"`, ['One row for each order.']],
  [
    YAML,
    `models:\n  - name: a\n    data_tests: [posi$0tive]`,
    ['test positive(model, column_name, least=0)'],
  ],
  [YAML, `models:\n  - name: a\n    config:\n      al$0ias: b`, ["'b' · a.yml:5"]],
  [
    SQL,
    `where td_inter$0val(time, '-7d/0d', 'JST')`,
    ['2024-06-04 to 2024-06-10 (7 days, JST)', 'secondary sources'],
  ],
  [SQL, `where\nTD_INTERVAL(time, '-$0{{ var("days") - 5 }}d', 'JST')`, ['2024-06-09 to 2024-06-10']],
  [
    SQL,
    `{{ config(pre_hook="delete from {{ this }} where td_interval(time, '-1$0d', 'JST')") }}`,
    ['2024-06-10 (1 day, JST)'],
  ],
])('in %s, %j', async (file, text, parts) => {
  const shown = await hover(file, text);
  for (const part of parts) expect(shown).toContain(part);
});

test.each([`sel$0ect 1`, `{{ unkn$0own }}`, `{# {{ th$0is }} #}`, `-- td_inter$0val(`])(
  'nothing in %j',
  async (text) => {
    expect(await hover(SQL, text)).toBeUndefined();
  },
);

test('a call whose variables are unknown is not expanded', async () => {
  expect(await hover(SQL, `{% for c in [] %}{{ cen$0ts(c) }}{% endfor %}`)).not.toContain('This call gives');
});

test('a var given on the command line says so', async () => {
  expect(await hover(SQL, `{{ var('da$0ys') }}`, { settings: { vars: '{days: 30}' } })).toContain(
    '30\n\nSet with --vars',
  );
});

test('config shows who set each key, and hooks in the order they run', async () => {
  const text = `{{ con$0fig(\ntags='own',\npost_hook=[after_commit('last'), 'a || b'],\npre_hook=before_begin('first')) }}`;
  expect((await hover(ORDERS, text)).split('\n').filter((line) => /^\| [^:]/.test(line))).toEqual([
    '| Key | Value | Set in |',
    "| materialized | 'table' | dbt_project.yml:11 |",
    "| tags | ['daily', 'own'] | dbt_project.yml:12, orders.sql:2 |",
    '| Runs | Hook | SQL | Set in |',
    '| 1 | pre-hook | first | orders.sql:4 |',
    "| 2 | pre-hook | select 'project' | dbt_project.yml:9 |",
    '| 3 | post-hook | a || b | orders.sql:3 |',
    '| 4 | post-hook | last | orders.sql:3 |',
  ]);
});

test('secrets stay masked, however they would be escaped or shortened', async () => {
  const secret = `k3y-'q"_${'z'.repeat(200)}`;
  const options = { env: { DBT_ENV_SECRET_KEY: secret, COPY: secret, OTHER: 'not-for-show' } };
  for (const text of [
    `{{ con$0fig(meta={'key': env_var('COPY')}, pre_hook=env_var('COPY')) }}`,
    `{% set k$0ey = [env_var('COPY')] %}`,
    `{{ cen$0ts(env_var('COPY')) }}`,
  ]) {
    const markdown = await markdownAt(SQL, text, options);
    expect(markdown).toContain('*****');
    expect(markdown).not.toMatch(/k3y|zzz/);
  }
  expect(await hover(SQL, `{{ env_$0var('OTHER') }}`, options)).toMatch(/OTHER is set\.$/);
});

test('a description stays text', async () => {
  const markdown = await markdownAt(YAML, `models:\n  - name: a$0\n    description: "![x](http://x) <b>"`);
  expect(markdown).toContain(String.raw`\!\[x\]\(http\:\/\/x\) \<b\>`);
});
