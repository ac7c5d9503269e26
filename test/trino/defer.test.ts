import { cpSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { deferOptions } from '../../server/analysis/defer';
import {
  type DbtName,
  dbtPath,
  type Manifest,
  queryTrino,
  readArtifact,
  runDbt,
  trinoUrl,
  uniqueName,
} from '../support';
import { build } from '../support/builds';
import { execute, inline } from '../support/execute';
import { type Fixture, openFixture } from '../support/workspace';

/** Production has every table. Of those, development has only `built`. */
async function open(dbt: DbtName): Promise<{ fixture: Fixture; dev: string }> {
  const [dev, prod] = [uniqueName('dev'), uniqueName('prod')];
  onTestFinished(async () => {
    for (const schema of [dev, prod]) await queryTrino(`drop schema if exists memory.${schema} cascade`);
  });
  const target = `type: trino, method: none, host: 127.0.0.1, port: ${new URL(trinoUrl()).port}, user: test, database: memory, threads: 4`;
  const fixture = await openFixture(
    `
    //- dbt_project.yml
    { name: shop, profile: shop, version: 1.0.0, config-version: 2, models: { +materialized: table } }
    //- profiles.yml
    shop:
      target: dev
      outputs:
        dev: { ${target}, schema: ${dev} }
        prod: { ${target}, schema: ${prod} }
    //- seeds/rates.csv
    place
    seed
    //- models/built.sql
    select '{{ target.name }}' as place
    //- models/unbuilt.sql
    {{ config(alias='unbuilt_in_' ~ target.name) }} select '{{ target.name }}' as place
    //- models/inlined.sql
    select '{{ target.name }}' as place
    //- models/passing.sql
    {{ config(materialized='ephemeral') }} select * from {{ ref('unbuilt') }}
    //- models/report.sql
    select a.place as built, b.place as unbuilt, c.place as passing, d.place as rates
    from {{ ref('built') }} a, {{ ref('unbuilt') }} b, {{ ref('passing') }} c, {{ ref('rates') }} d
    -- {{ this }}
    //- models/tests.yml
    version: 2
    models: [{ name: unbuilt, columns: [{ name: place, tests: [not_null] }] }]
    `,
    { trusted: true, settings: { dbtPath: dbtPath(dbt) } },
  );
  await runDbt(fixture.root, ['build', '--target', 'prod'], { dbt });
  cpSync(fixture.path('target/manifest.json'), fixture.path('prod state/manifest.json'));
  await queryTrino(`create schema memory.${dev}`);
  await queryTrino(`create table memory.${dev}.built as select 'dev' as place`);
  fixture.write('models/inlined.sql', "{{ config(materialized='ephemeral') }} select 'new' as place");
  fixture.write('models/added.sql', 'select 1 as id');
  fixture.write(
    'models/later.sql',
    "select * from {{ ref('added') }}, {{ ref('inlined') }}, {{ ref('built') }}",
  );
  return { fixture, dev };
}

test.each(['dbt', 'dbt14'] as const)(
  '%s: previews, queries and builds read what dbt --defer does',
  async (dbt) => {
    const { fixture, dev } = await open(dbt);
    const { session } = fixture;
    const deferWith = (favorState: boolean) =>
      session.reconfigure({
        settings: { ...session.settings, deferState: fixture.path('prod state'), favorState },
      });
    const previewOf = async (name: string) =>
      (await session.analysis.compiler.compileAsking(fixture.node(name), deferOptions(session.analysis))).sql;

    deferWith(false);
    const names = ['report', 'later', 'not_null_unbuilt_place'];
    await runDbt(fixture.root, ['compile', '--defer', '--state', 'prod state', '--select', ...names], {
      dbt,
    });
    const { nodes } = readArtifact<Manifest>(fixture.root, 'manifest');
    for (const name of names) expect(await previewOf(name)).toBe(nodes[fixture.node(name).id]?.compiled_code);
    expect((await execute(fixture, 'report')).rows).toEqual([['dev', 'prod', 'prod', 'seed']]);
    expect((await execute(fixture, inline("select * from {{ ref('unbuilt') }}"))).rows).toEqual([['prod']]);

    deferWith(true);
    const [preview, { rows }] = [await previewOf('report'), await execute(fixture, 'report')];
    expect(rows).toEqual([['prod', 'prod', 'prod', 'seed']]);
    expect(await build(fixture, 'build', ['report'])).toMatchObject({ status: 'success' });
    expect(readArtifact<Manifest>(fixture.root, 'manifest').nodes['model.shop.report']?.compiled_code).toBe(
      preview,
    );
    expect(await queryTrino(`select * from memory.${dev}.report`)).toEqual(rows);
  },
);
