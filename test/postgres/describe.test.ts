import { test } from 'vitest';
import { expectVerdictsOfDbt, SNAPSHOT } from '../describe/cases';
import { postgresPort, uniqueName } from '../support';

test('with nothing built, the errors and types are those of a build on Postgres', async () => {
  const login = { host: '127.0.0.1', port: postgresPort(), user: 'postgres', password: 'postgres' };
  await expectVerdictsOfDbt(
    { type: 'postgres', ...login, dbname: 'postgres', schema: uniqueName('described') },
    {
      ...SNAPSHOT,
      'models/sized.sql': `select null as blank, day::timestamp as at, array['a']::varchar[] as codes,
        'a'::char(2) as c, 1::numeric as n from {{ ref('staged') }}`,
      'models/after_sized.sql': `select * from {{ ref('sized') }}`,
      'models/bad_types.sql': `select day «*» 2 as x from {{ ref('staged') }}`,
      'models/bad_twice.sql': `select id, day as «id» from {{ ref('staged') }}`,
      'models/bad_record.sql': `select (id, day) as «pair» from {{ ref('staged') }}`,
      'models/bad_join.sql': `{{ config(materialized='table') }}
        select a.id from {{ ref('staged') }} a full join {{ ref('staged') }} b on a.id < b.id`,
      'models/sampled.sql': `select day from {{ ref('summed') }} tablesample system (50)`,
      'models/keyed.sql': `{{ config(materialized='table', post_hook='alter table {{ this }} add primary key (id)') }}
        select id, day from {{ ref('staged') }}`,
      'models/by_key.sql': `select id, day from {{ ref('keyed') }} group by id`,
    },
    ['sampled', 'by_key'],
  );
});
