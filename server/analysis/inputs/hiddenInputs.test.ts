import { expect, test } from 'vitest';
import { adapterOf } from '../../adapters';
import { isRead } from '../../sql/statements';
import { hiddenInputOf, hiddenInputOfHook } from './hiddenInputs';

const PARENT = '"lake"."dev"."parent"';
const context = {
  adapter: adapterOf('trino'),
  relations: [PARENT],
  volatileFunctions: new Set(['rate']),
};
const withParent = (sql: string) => sql.replaceAll('PARENT', PARENT);

test.each([
  'select extract(day from at), a is distinct from b, trim(both from c) from PARENT',
  'with a as (select * from PARENT), b (x) as (select 1 from a) select * from a, b join a as c using (x)',
  'with recursive r as (select 1 union all select * from r) select * from r',
  'select * from PARENT cross join unnest(items) with ordinality as t (a, b) order by a, b',
  'select * from (values (1, 2), (3, 4)) as t (a, b)',
  "select 'now()', p.random, cast(a as timestamp with time zone), b from PARENT p -- from other",
])('nothing is hidden in %s', (sql) => {
  expect(hiddenInputOf(withParent(sql), context)).toBeUndefined();
});

test.each([
  ['select * from PARENT, other', 'table other'],
  ['select * from PARENT join PARENT on a = b, lake.raw.other', 'table lake.raw.other'],
  ['select (select max(a) from other) from PARENT', 'table other'],
  ['select * from (PARENT left join other on true)', 'table other'],
  ['with other as (select * from other) select * from other', 'table other'],
  ['select * from (with other as (select 1) select * from other), other', 'table other'],
  ['select * from PARENT union all table other', 'table other'],
  ["select * from read_csv('rates.csv')", 'table read_csv()'],
  ['select "$path" from PARENT', 'table "$path"'],
  ['select CURRENT_TIMESTAMP', 'clock current_timestamp'],
  ["select * from PARENT where td_interval(time, '-7d')", 'clock td_interval()'],
  ['select uuid()', 'random uuid()'],
  ['select * from PARENT tablesample bernoulli (10)', 'random tablesample'],
  ['select current_user', 'session current_user'],
  ['select rate(1)', 'function rate()'],
  ['select tools.convert(1)', 'function convert()'],
])('%s hides %s', (sql, expected) => {
  const found = hiddenInputOf(withParent(sql), context);
  expect(`${found?.kind} ${found?.name}`).toBe(expected);
});

test.each([
  ['grant select on lake.dev.own to analysts', undefined],
  ['drop table if exists lake.dev.own__dbt_tmp', undefined],
  ['delete from "lake"."dev"."own" where id in (select id from PARENT)', undefined],
  ['delete from lake.dev.own where day < current_date', 'clock'],
  ['insert into lake.dev.own select * from saved', 'table'],
  ['insert into lake.prod.own values (1)', 'write'],
  ['alter table lake.dev.own rename to old', 'write'],
  ['call system.sync()', 'write'],
])('the hook %s hides %s', (sql, kind) => {
  const own = { relation: '"lake"."dev"."own"', schema: 'dev', alias: 'own' };
  expect(hiddenInputOfHook(withParent(sql), own, context)?.kind).toBe(kind);
});

test("BigQuery's fingerprint query is one that we let through as a read", () => {
  const { fingerprintQuery, dialect } = adapterOf('bigquery');
  expect(isRead(fingerprintQuery?.('`p`.`d`.`t`', []) ?? '', dialect)).toBe(true);
});
