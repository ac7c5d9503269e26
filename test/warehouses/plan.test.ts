import { afterEach, describe, expect, test, vi } from 'vitest';
import * as engines from '../support/engines';
import { batchedFiles, incremental, planAll, plannedWrites, realRun, RUNS, sessionAt } from '../support/plans';

afterEach(() => void vi.unstubAllEnvs());

const model = (config: string) => `{{ config(${config}) }} select id, name from {{ ref('numbers') }}`;
const COMMON = {
  'models/numbers.sql': "{{ config(materialized='ephemeral') }} select 1 as id, 'one' as name",
  'models/a_view.sql': model("materialized='view'"),
  'models/a_table.sql': model("materialized='table'"),
  'models/appending.sql': incremental(''),
};

const { 'seeds/ports.csv': seed } = batchedFiles();
const SEED = { 'seeds/ports.csv': seed };

const CASES: Record<string, [() => Promise<engines.Engine>, Record<string, string>]> = {
  snowflake: [
    engines.startSnowflake,
    {
      ...batchedFiles("tmp_relation_type='table'"),
      'models/appending.sql': incremental("tmp_relation_type='table'"),
      'models/merging.sql': incremental("unique_key='id', tmp_relation_type='table'"),
      'models/overwriting.sql': incremental("incremental_strategy='insert_overwrite', tmp_relation_type='table'"),
      'models/dynamic.sql': model("materialized='dynamic_table', target_lag='1 hour', snowflake_warehouse='small'"),
    },
  ],
  bigquery: [
    engines.startBigQuery,
    {
      ...SEED,
      'models/merging.sql': incremental("unique_key='id'"),
      'models/overwriting.sql': incremental(`incremental_strategy='insert_overwrite', partitions=[1],
        partition_by={'field': 'id', 'data_type': 'int64', 'range': {'start': 0, 'end': 9, 'interval': 1}}`),
      'models/kept.sql': model("materialized='materialized_view'"),
    },
  ],
  redshift: [
    engines.startRedshift,
    { ...batchedFiles(),
      // Postgres 15 needs an alias on the subquery that filters a parent, and Redshift does not.
      'models/events.sql': "select 1 as id, timestamp '2024-06-01 09:30:00' as seen",
      'models/deleting.sql': incremental("unique_key='id', incremental_strategy='delete+insert'") },
  ],
  clickhouse: [
    engines.startClickHouse,
    {
      ...batchedFiles("unique_key='id'", "toDateTime('2024-06-01 09:30:00')"),
      'models/keyed.sql': incremental("unique_key='id'"),
      'models/overwriting.sql': incremental("incremental_strategy='insert_overwrite', partition_by='id', order_by='id'"),
    },
  ],
  spark: [
    engines.startSpark,
    { ...SEED, 'models/overwriting.sql': model("materialized='incremental', incremental_strategy='insert_overwrite', partition_by='name'") },
  ],
  databricks: [
    engines.startDatabricks,
    {
      ...batchedFiles(),
      'models/merging.sql': incremental("unique_key='id'"),
      'models/overwriting.sql': incremental("incremental_strategy='insert_overwrite', partition_by='name'"),
    },
  ],
  athena: [
    engines.startAthena,
    { ...SEED, 'models/merging.sql': incremental("table_type='iceberg', incremental_strategy='merge', unique_key='id'") },
  ],
};

describe.each(Object.entries(CASES))('on %s', (type, [start, files]) => {
  const engine = engines.useEngine(start);

  test('the plans of each kind of run are what dbt then sends', { timeout: 600_000 }, async () => {
    for (const [name, value] of Object.entries(engine.env)) vi.stubEnv(name, value);
    const root = engines.projectOn(engine, { ...COMMON, ...files });
    const session = await sessionAt(root, { dbt: 'warehouses' });
    for (const [state, args] of RUNS) {
      const planned = plannedWrites(await planAll(session, 'now', { fullRefresh: state === 'full-refresh' }));
      console.log(type, state, 'planned', new Date());
      const { writes, statuses } = await realRun(root, type, args, 'warehouses');
      expect.soft(Object.entries(statuses).filter(([, status]) => status !== 'success'), state).toEqual([]);
      expect.soft(planned, state).toEqual(writes);
      if (process.env.KEEP) (await import('node:fs')).cpSync(root, `/tmp/hw/keep/${type}`, {recursive: true});
      session.analysis.warehouseCache.expire();
    }
  });
});
