import { expect, test } from 'vitest';
import { adapterOf } from '../adapters';
import { Code, findCtes, queryForCte } from './index';

function preview(sql, name, adapter = 'trino') {
  const code = new Code(sql, adapterOf(adapter).dialect);
  return queryForCte(
    code,
    findCtes(code).findLast((cte) => cte.name === name),
  );
}

test('CTEs are found in SQL that does not parse, and not in its comments or strings', () => {
  const sql = `-- with no as (select 1)
    with a as (select ')' ~~~ -- owner's rows
    ), "B c" (x) as materialized (with inner_one as (?) select 'with s as (1)')
    select cast(x as timestamp with time zone) from unnest(y) with ordinality as t(a)`;
  expect(findCtes(new Code(sql, adapterOf('postgres').dialect)).map((cte) => cte.name)).toEqual([
    'a',
    'B c',
    'inner_one',
  ]);
});

test('a preview holds what the CTE needs, and nothing else', () => {
  const sql =
    'with a as (select 1), b as (broken), c as (select b from A), d as (select * from c), e as (x) select';
  expect(preview(sql, 'd')).toBe(
    'with a as (select 1),\nc as (select b from A),\nd as (select * from c)\nselect * from d',
  );
});

test('a CTE named like its table does not pull in a later one', () => {
  const sql = 'with a as (select * from b), b as (select 2) select 1';
  expect(preview(sql, 'a')).toBe('with a as (select * from b)\nselect * from a');
});

test('a nested CTE sees those around it, even one of its own name', () => {
  const sql = 'with a as (select 1), b as (with a as (select * from a) select * from a) select 1';
  expect(preview(sql, 'a')).toBe(
    'with a as (select 1)\nselect * from (\nwith a as (select * from a)\nselect * from a\n) as a',
  );
});

test('a recursive list stays recursive, and may look ahead', () => {
  const sql = 'with recursive a as (select * from b), b as (select 1 union all select * from b) select 1';
  expect(preview(sql, 'a', 'postgres')).toBe(
    'with recursive a as (select * from b),\nb as (select 1 union all select * from b)\nselect * from a',
  );
});
