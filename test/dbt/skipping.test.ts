import { expect, test } from 'vitest';
import { buildsOf } from '../../server/runs/build/builds';
import { buildSkipping, checkChain, checkFingerprints, openTables } from '../support/skipping';

const target = 'type: duckdb, path: shop.duckdb';

test(
  'on DuckDB, a refactoring rebuilds one table and a change rebuilds all',
  { timeout: 400_000 },
  async () => {
    await checkChain(target, 5);
  },
);

test('only a table that its parents and its SQL settle is skipped', { timeout: 400_000 }, async () => {
  const fixture = await openTables(
    target,
    `
    //- models/base.sql
    select 1 as id
    //- models/passing.sql
    {{ config(materialized='ephemeral') }} select * from {{ ref('base') }}
    //- models/viewed.sql
    {{ config(materialized='view') }} select * from {{ ref('passing') }}
    //- models/through.sql
    select * from {{ ref('viewed') }} join {{ ref('passing') }} using (id)
    //- models/growing.sql
    {{ config(materialized='incremental') }} select * from {{ ref('base') }}
    //- models/after_growing.sql
    select count(*) as n from {{ ref('growing') }}
    //- snapshots/kept.sql
    {% snapshot kept %} {{ config(unique_key='id', strategy='check', check_cols='all') }}
    select * from {{ ref('base') }} {% endsnapshot %}
    //- models/scripted.py
    def model(dbt, session):
        return dbt.ref("base")
    //- models/dated.sql
    select id, current_date as day from {{ ref('base') }}
    //- models/dated_view.sql
    {{ config(materialized='view') }} select id from {{ ref('base') }} where now() > '2000-01-01'
    //- models/after_dated_view.sql
    select * from {{ ref('dated_view') }}
    //- models/stamped.sql
    select id, {{ run_started_at.year }} as year from {{ ref('base') }}
    //- models/shuffled.sql
    select id from {{ ref('base') }} where random() < 2
    //- models/outside.sql
    select id from {{ ref('base') }} where id in (select id from main.base)
    //- models/hooked.sql
    {{ config(post_hook='create or replace table main.audit as select 1') }} select * from {{ ref('base') }}
    //- models/huge.sql
    {{ config(tags='huge') }} select * from {{ ref('base') }}
    //- models/broken.sql
    select missing from {{ ref('base') }}
    //- models/after_broken.sql
    select * from {{ ref('broken') }}
    //- models/twice.sql
    select * from {{ ref('base') }}, range(2)
    //- models/after_twice.sql
    select * from {{ ref('twice') }}
    //- models/tests.yml
    models: [{ name: twice, columns: [{ name: id, data_tests: [unique] }] }]
    `,
    { excludeFromFingerprints: ['tag:huge'] },
  );
  await buildSkipping(fixture, 'base');
  const decisions = Object.values(await buildSkipping(fixture, 'base'));
  expect(Object.fromEntries(decisions.map((it) => [it.name, `${it.outcome}: ${it.reason}`]))).toEqual({
    base: 'built: The build starts here.',
    viewed: 'built: A view holds no data, so it is always replaced.',
    through: "skipped: Its SQL, its parents' data and its table are unchanged.",
    growing: 'built: An incremental model is never skipped.',
    after_growing: 'built: The data of growing changed.',
    kept: 'built: A snapshot is never skipped.',
    scripted: 'built: A Python model is never skipped.',
    dated: 'built: dated reads the clock, with current_date.',
    dated_view: 'built: A view holds no data, so it is always replaced.',
    after_dated_view: 'built: dated_view reads the clock, with now().',
    stamped: 'built: The Jinja of stamped reads the clock or the id of the run.',
    shuffled: 'built: shuffled uses random values, from random().',
    outside: 'built: outside reads main.base, which is outside ref and source.',
    hooked: 'built: Building hooked does more than make its table: create or replace table main.audit',
    huge: 'built: huge is excluded from fingerprints.',
    broken: 'failed: dbt did not build it. Its output is above.',
    after_broken: 'blocked: broken was not built.',
    twice: 'built: There is no record of its last build on this target.',
    after_twice: 'blocked: The test unique_twice_id failed.',
  });

  // Each build started dbt several times, and is one run.
  const { history } = buildsOf(fixture.session);
  const runs = await history.list();
  const job = {
    title: 'dbt build base+, skipping unchanged',
    again: { command: 'headwater.buildSkippingUnchanged', nodeId: 'model.shop.base' },
  };
  expect(runs).toMatchObject([
    { job, status: 'failed', summary: '15 built, 1 skipped, 1 failed, 2 not run.' },
    { job },
  ]);
  const run = (await history.find(runs[0].id))!;
  expect(run.laterArgs?.length).toBeGreaterThan(0);
  expect(run.nodes).toContainEqual(
    expect.objectContaining({ nodeId: 'model.shop.through', status: 'skipped' }),
  );
  expect(run.statements.map(({ nodeId }) => nodeId)).toEqual(
    expect.arrayContaining(['model.shop.base', 'model.shop.after_growing']),
  );

  const values = [
    '1.0000000000000002::double',
    '1::double',
    "['a, b']",
    "['a', 'b']",
    "{'x': 'NULL'}",
    "{'x': null::varchar}",
  ];
  await checkFingerprints(
    fixture,
    values.map((value) => `select ${value} as a`),
  );
});
