import { afterAll, describe, expect, test } from 'vitest';
import { queryTrino, temporaryFolder, treasureData, trinoUrl, uniqueName, writeFiles } from '../support';
import {
  batchedFiles,
  COMMON_FILES,
  NEED_PYTHON,
  incremental,
  planAll,
  plannedWrites,
  realRun,
  RUN,
  RUNS,
  sessionAt,
} from '../support/plans';

const schema = uniqueName('plan');
const schemas = [schema];
const { hostname, port } = new URL(trinoUrl());

afterAll(async () => {
  for (const name of schemas) await queryTrino(`drop schema if exists "td-presto".${name} cascade`);
});

function projectIn(name: string, files: Record<string, string>): string {
  const target = `type: trino, host: ${hostname}, port: ${port}, user: ${name}, database: td-presto, threads: 4`;
  return temporaryFolder({
    'dbt_project.yml': 'name: shop\nprofile: shop\n',
    'profiles.yml': `shop: { target: dev, outputs: { dev: { ${target}, schema: ${name} } } }`,
    ...files,
  });
}

/** Each write to an Iceberg table, or to its definition, shows in one of these. */
async function contentsOf(name: string): Promise<unknown[]> {
  const tables = await queryTrino(`select table_name, table_type from "td-presto".information_schema.tables
    where table_schema = '${name}' order by 1`);
  const histories = tables
    .filter(([, type]) => type !== 'VIEW')
    .map(([table]) => `select '${table}', count(*) from "td-presto".${name}."${table}$snapshots"`);
  return [
    await queryTrino(`show schemas from "td-presto" like '${name}'`),
    await columnsIn(name),
    histories.length > 0 && (await queryTrino(`${histories.join(' union all ')} order by 1`)),
  ];
}

async function columnsIn(name: string): Promise<Record<string, string[]>> {
  const rows = await queryTrino(`select table_name, array_agg(column_name order by ordinal_position)
    from "td-presto".information_schema.columns where table_schema = '${name}' group by 1`);
  return Object.fromEntries(rows);
}

describe('materializations', () => {
  const root = projectIn(schema, {
    ...COMMON_FILES,
    ...batchedFiles(),
    'models/dropping.sql': "{{ config(materialized='table', on_table_exists='drop') }} select 1 as id",
    'models/replacing.sql': "{{ config(materialized='table', on_table_exists='replace') }} select 1 as id",
    // Its staging table stores 'one' as a varchar with no length, as the table itself does.
    'models/syncing.sql': incremental(
      "incremental_strategy='delete+insert', unique_key='id', on_schema_change='sync_all_columns'",
    ),
  });

  test.each(RUNS)(
    'on Trino, the plans of a %s are what dbt then sends',
    async (state, args) => {
      const before = await contentsOf(schema);
      const now = plannedWrites(
        await planAll(await sessionAt(root), 'now', { fullRefresh: state === 'full-refresh' }),
      );
      expect(await contentsOf(schema)).toEqual(before);
      const offline = plannedWrites(await planAll(await sessionAt(root, { trusted: false }), state));

      const { writes, statuses } = await realRun(root, 'trino', args);
      expect(new Set(Object.values(statuses))).toEqual(new Set(['success']));
      expect(now).toEqual(writes);
      // Offline, neither the schema nor the columns of this table are known.
      const skipped = { [RUN]: [], ...(state === 'table-exists' && { custom: [] }) };
      expect({ ...offline, ...skipped, ...NEED_PYTHON }).toEqual({ ...writes, ...skipped, ...NEED_PYTHON });
    },
    180_000,
  );
});

describe.each(['dbt', 'dbt14'] as const)('the Treasure Data project under %s', (dbt) => {
  test('both kinds of model send what their plans say, first and later', async () => {
    const { root, dataset } = await treasureData({ dbt });
    const own = `test_${dataset}_a`;
    schemas.push(own, `test_${dataset}_z`, `${dataset}_a`);
    for (const state of ['first-run', 'table-exists'] as const) {
      if (dbt === 'dbt' && state === 'table-exists') {
        // The trap: a pre-hook drops the table, which the default `rename` then cannot find.
        const trap = "{{ config(on_table_exists='rename') }} select 1 as id";
        await queryTrino(`create table "td-presto".${own}.trap as select 1 as id`);
        writeFiles(root, { 'models/dataset_a/replace/trap.sql': trap });
      }
      const before = await contentsOf(own);
      const plans = await planAll(await sessionAt(root, { dbt }), 'now');
      expect(await contentsOf(own)).toEqual(before);
      const offline = await planAll(await sessionAt(root, { dbt, trusted: false }), state);

      const args = state === 'first-run' ? ['build', '--exclude', 'test_type:generic'] : ['run'];
      if (state !== 'first-run') delete plans.seed_sample;
      const { writes, statuses } = await realRun(root, 'trino', args, dbt);
      expect({ ...plannedWrites(plans), [RUN]: [] }).toEqual({ ...writes, [RUN]: [] });
      // An untrusted workspace has no plan for a seed.
      const untrusted = { seed_sample: [expect.stringContaining('only in a trusted workspace')] };
      expect(plannedWrites(offline)).toEqual({ ...writes, [RUN]: [], ...untrusted });
      const failing = Object.values(plans).filter(({ steps }) => steps.some(({ failure }) => failure));
      expect(failing.map(({ node }) => node.name)).toEqual(
        Object.keys(statuses).filter((key) => statuses[key] !== 'success'),
      );
      expect(statuses).toMatchObject({ daily_payments: 'success', customer_totals: 'success' });
    }
  }, 180_000);
});
