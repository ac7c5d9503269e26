import { expect, test } from 'vitest';
import { openFixture } from '../../../test/support/workspace';
import { hardCodedTableCheck, possibleReplacements } from './hardCoded';
import { applyChanges } from '../../base/textChange';

const PROJECT = `
//- models/sources.yml
sources:
  - name: shop
    schema: raw
    tables: [{ name: people, identifier: Users }]
  - name: far
    database: my-project-1
    tables: [{ name: events }]
//- models/orders.sql
select 1 as id
//- models/after.sql
select * from {{ ref('m') }}
//- models/m.sql
`;

async function fixed(sql: string): Promise<string> {
  const { session, node } = await openFixture(PROJECT + sql);
  const findings = await hardCodedTableCheck.inDepth!(session.analysis, node('m'), {
    mayAsk: false,
    signal: new AbortController().signal,
  });
  return applyChanges(
    sql,
    findings.flatMap(({ fixes }) => fixes![0]!.edits!),
  );
}

test.each([
  ['select * from dev.orders o', "select * from {{ ref('orders') }} o"],
  [
    '-- 🦆\r\n{{ config(alias="x") }}\r\nselect 1\r\nfrom "lake"."dev"."orders"\r\nleft join RAW.users using (id)',
    `-- 🦆\r\n{{ config(alias="x") }}\r\nselect 1\r\nfrom {{ ref('orders') }}\r\nleft join {{ source('shop', 'people') }} using (id)`,
  ],
  [
    'select (select 1 from (select 1) a, dev.orders) from (raw.users join x on f(a, b)), my-project-1.far.events',
    "select (select 1 from (select 1) a, {{ ref('orders') }}) from ({{ source('shop', 'people') }} join x on f(a, b)), {{ source('far', 'events') }}",
  ],
  [
    '{% for i in [1, 2] %}select 1 from dev.orders union {% endfor %} select',
    "{% for i in [1, 2] %}select 1 from {{ ref('orders') }} union {% endfor %} select",
  ],
])('fixes %j', async (sql, expected) => expect(await fixed(sql)).toBe(expected));

test.each([
  "select * from {{ ref('orders') }} join {{ 'dev.orders' }}",
  'select * from {{ target.schema }}.orders',
  "select 'from dev.orders' -- from dev.orders",
  'select extract(day from dev.orders), a is distinct from dev.orders from dev group by 1, dev.orders',
  'select * from other.dev.orders, prod.orders, dev.orders(1)',
  'select * from dev.m join dev.after',
])('leaves %j', async (sql) => expect(await fixed(sql)).toBe(sql));

test.each([
  ['select * from prod.ord$0ers', ["Replace with ref('orders')"]],
  ['select * from us$0ers', ["Replace with source('shop', 'people')"]],
  ['with orders as (select 1) select * from ord$0ers', []],
  ['select * from dev.ord$0ers', []],
])('at the cursor in %j offers %j', async (sql, titles) => {
  const { session, cursor } = await openFixture(PROJECT + sql);
  expect(
    (await possibleReplacements(session.analysis, cursor.file, cursor.offset)).map(({ title }) => title),
  ).toEqual(titles);
});
