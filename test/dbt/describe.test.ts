import { join } from 'node:path';
import { test } from 'vitest';
import { expectVerdictsOfDbt, SNAPSHOT } from '../describe/cases';
import { temporaryFolder } from '../support';

test('with nothing built, the errors and types are those of a build on DuckDB', async () => {
  await expectVerdictsOfDbt(
    { type: 'duckdb', path: join(temporaryFolder(), 'shop.duckdb') },
    {
      ...SNAPSHOT,
      'models/nested.sql': `{{ config(materialized='table') }}
        select {'from': id, 'a b': [day]} as s, null as blank, [null] as blanks, id, id, 'x'::enum('x', 'y') as e from {{ ref('staged') }}`,
      'models/blank_view.sql': 'select null as blank',
      'models/after_nested.sql': `from {{ ref('nested') }}, {{ ref('blank_view') }} v
        select s.from as f, id_1, e, blanks, coalesce(v.blank, 1) as b, {{ ref('nested') }}.id`,
      'models/bad_types.sql': `select «day» * 2 as x from {{ ref('staged') }}`,
      'models/row_ids.sql': `select rowid as r from {{ ref('summed') }}`,
      'models/pivoted.sql': `{{ config(materialized='table') }} pivot {{ ref('staged') }} on id using sum(amount)`,
      'models/pivoted_listed.sql': `pivot {{ ref('staged') }} on id in (1, 2) using sum(amount)`,
      'models/hooked.sql': `{{ config(materialized='table', pre_hook='create macro one_more(a) as a + 1') }}
        select one_more(id) as x from {{ ref('staged') }}`,
      'models/headed.sql': `{{ config(materialized='table', sql_header='create temp macro less(a) as a - 1;') }}
        select less(id) as x from {{ ref('staged') }}`,
    },
    ['row_ids', 'pivoted', 'hooked'],
  );
});
