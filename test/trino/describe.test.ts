import { test } from 'vitest';
import { expectVerdictsOfDbt } from '../describe/cases';
import { trinoUrl, uniqueName } from '../support';
import { trinoTarget } from '../support/warehouse';

test('with nothing built, the errors and types are those of a build on Trino', async () => {
  await expectVerdictsOfDbt(
    { type: 'trino', ...trinoTarget(trinoUrl(), { database: 'memory', schema: uniqueName('described') }) },
    {
      'models/nested.sql': `select cast(row(id, array[day], null) as row("from" int, "a b" array(date), t timestamp(6) with time zone)) as s,
        map(array['a'], array[interval '1' day]) as m, array[null] as blanks, row(1, 'a') as pair from {{ ref('staged') }}`,
      'models/after_nested.sql': `select s."from" as f, * from {{ ref('nested') }}`,
      'models/bad_types.sql': `select day «*» 2 as x from {{ ref('staged') }}`,
      'models/bad_blank.sql': `{{ config(materialized='table') }} select null as «blank»`,
      'models/bad_correlated.sql': `{{ config(materialized='table') }}
        select (select b.day from {{ ref('staged') }} b where b.id < a.id order by b.day limit 1) as x from {{ ref('staged') }} a`,
    },
  );
});
