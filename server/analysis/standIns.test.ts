import { expect, test } from 'vitest';
import { adapterOf } from '../adapters';
import { originalOffset, readsTables, substitute } from './standIns';

const orders = { node: { id: 'orders', database: 'db', schema: 'dev', alias: 'orders' }, query: 'Q' };
const { dialect } = adapterOf('duckdb');
const substituted = (sql: string, type = 'duckdb') =>
  substitute(sql, [orders], adapterOf(type).dialect).sql.replaceAll('(\nQ\n)', 'Q');

test.each([
  ['select * from "db"."dev"."orders"', 'select * from Q as "orders"'],
  ['select * from DB.dev.orders o, db.dev.orders as p', 'select * from Q o, Q as p'],
  ['from db.dev.orders semi join db.dev.orders semi on true', 'from Q as orders semi join Q semi on true'],
  ['from db.dev.orders sample where true', 'from Q sample where true'],
  ['select db.dev.orders.id, dev.orders.id from dev.orders', 'select orders.id, orders.id from Q as orders'],
  ['select orders from orders', 'select orders from Q as orders'],
  ['with orders as (from db.dev.orders) from orders', 'with orders as (from Q as orders) from orders'],
])('%s becomes %s', (sql, expected) => {
  expect(substituted(sql)).toBe(expected);
});

test.each([
  "select 'db.dev.orders' -- db.dev.orders",
  'select dev.orders from other.dev.orders dev',
  'from db.dev.orders_old, db.dev.orders(1)',
])('%s is left alone', (sql) => {
  expect(substituted(sql)).toBe(sql);
});

test('one pair of backticks may hold the whole name', () => {
  expect(substituted('select 1 from `db.dev.orders` where true', 'bigquery')).toBe(
    'select 1 from Q as `orders` where true',
  );
});

test('offsets lead back to the SQL that was given', () => {
  const sql = 'select a from db.dev.orders where b';
  const result = substitute(sql, [orders], dialect);
  const back = (text: string) => sql.slice(originalOffset(result, result.sql.indexOf(text)));
  expect(['a from', 'Q', 'where'].map(back)).toEqual([sql.slice(7), 'db.dev.orders where b', 'where b']);
});

test('a query over CTEs and subqueries reads no table', () => {
  const queries = [
    'with a as (select 1) select * from a join (select 2) b',
    'select * from a',
    'from (select 1), x.y.z',
  ];
  expect(queries.map((sql) => readsTables(sql, dialect))).toEqual([false, true, true]);
});
