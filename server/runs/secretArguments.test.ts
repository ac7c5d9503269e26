import { expect, test } from 'vitest';
import { maskForArguments } from './secretArguments';

test.each([
  'customer_key: id',
  'key: ORDER_ID',
  'customerKey: [id, address_line2]',
  'customer_key: 注文番号',
  'customer_key: 4711',
  'tables: [{ name: orders, grain_key: id }]',
])('%s names a column or a row, so no SQL is altered', (args) => {
  expect(maskForArguments(args)).toBeUndefined();
});

test.each([
  ['stripe_key: sk_live_4eC39HqL', 'sk_live_4eC39HqL'],
  ['key: 0a1b2c3d4e5f', '0a1b2c3d4e5f'],
  ['encryption_key: material', 'material'],
  ['hmacKey: material', 'material'],
  ['secret_key: material', 'material'],
  ['credentials: { key: material }', 'material'],
])('%s is masked', (args, secret) => {
  expect(maskForArguments(args)?.(`select id, '${secret}'`)).toBe("select id, '*****'");
});
