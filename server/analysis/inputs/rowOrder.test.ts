import { expect, test } from 'vitest';
import { adapterOf } from '../../adapters';
import { unorderedConstructOf } from './rowOrder';

test.each([
  ['select a from t limit 5', 'limit'],
  ['select * from (select a from t limit 5) order by a', 'limit'],
  ['select row_number() over (order by a) from t fetch first 1 row only', 'fetch'],
  ['select distinct on (a) a, b from t', 'distinct on'],
  ['select row_number() over (partition by a) from t order by a', 'row_number()'],
  ['select array_agg(a) filter (where b) from t', 'array_agg()'],
  ['select any_value(a) from t', 'any_value()'],
  ['select a from t order by a limit 5', undefined],
  ['select a from t limit 0', undefined],
  ['select lag(a) ignore nulls over (order by b), lead(a) over w from t', undefined],
  ["select listagg(a, ',') within group (order by a), array_agg(a order by a) from t", undefined],
  ["select array_sort(array_agg(a)), t.first, 'limit 1' from t order by a nulls last", undefined],
])('%s depends on the order of rows by: %s', (sql, expected) => {
  expect(unorderedConstructOf(sql, adapterOf('duckdb').dialect)).toBe(expected);
});
