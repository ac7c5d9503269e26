import { afterEach, describe, expect, test, vi } from 'vitest';
import * as engines from '../support/engines';
import {
  batchedFiles,
  incremental,
  normalized,
  planAll,
  plannedWrites,
  READ,
  realRun,
  RUN,
  RUNS,
  sessionAt,
} from '../support/plans';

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
      ...batchedFiles(),
      // fakesnow cannot run dbt's merge.
      'models/deleting.sql': incremental("unique_key='id', incremental_strategy='delete+insert'"),
      'models/overwriting.sql': model("materialized='incremental', incremental_strategy='insert_overwrite'"),
      'models/dynamic.sql': model(
        "materialized='dynamic_table', target_lag='1 hour', snowflake_warehouse='small'",
      ),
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
    {
      ...batchedFiles(),
      // Postgres 15 needs an alias on the subquery that filters a parent, and Redshift does not.
      'models/events.sql': "select 1 as id, timestamp '2024-06-01 09:30:00' as seen",
      'models/deleting.sql': incremental("unique_key='id', incremental_strategy='delete+insert'"),
    },
  ],
  clickhouse: [
    engines.startClickHouse,
    {
      ...batchedFiles("unique_key='id'", "toDateTime('2024-06-01 09:30:00')"),
      'models/keyed.sql': incremental("unique_key='id'"),
      'models/overwriting.sql': `${incremental("incremental_strategy='insert_overwrite', partition_by='id', order_by='id'")}
        {# Only the run knows which partitions hold new rows. #} {{ 'and false' if is_incremental() }}`,
    },
  ],
  spark: [
    engines.startSpark,
    {
      ...SEED,
      'models/overwriting.sql': model(
        "materialized='incremental', incremental_strategy='insert_overwrite', partition_by='name', file_format='parquet'",
      ),
    },
  ],
  databricks: [
    engines.startDatabricks,
    {
      ...batchedFiles(),
      'models/merging.sql': incremental("unique_key='id'"),
      'models/overwriting.sql': incremental("incremental_strategy='insert_overwrite', partition_by='name'"),
    },
  ],
};

/** Plans every node before each kind of run. One session serves them all, as in the editor. */
async function* plannedRuns(engine: engines.Engine, type: string, files: Record<string, string>) {
  for (const [name, value] of Object.entries(engine.env)) vi.stubEnv(name, value);
  const root = engines.projectOn(engine, { ...COMMON, ...files });
  const session = await sessionAt(root, { dbt: 'warehouses' });
  for (const [state, args] of RUNS) {
    const plans = await planAll(session, 'now', { fullRefresh: state === 'full-refresh' });
    // fakesnow lists a dynamic table as a plain one, and then cannot replace it.
    const excluded = state === 'first-run' ? [] : ['--exclude', 'dynamic'];
    if (excluded.length > 0) delete plans.dynamic;
    const { writes, statuses } = await realRun(root, type, [...args, ...excluded], 'warehouses');
    expect
      .soft(statuses, state)
      .toEqual(Object.fromEntries(Object.keys(plans).map((name) => [name, 'success'])));
    yield { state, plans, writes };
    session.analysis.warehouseCache.expire();
  }
}

describe.each(Object.entries(CASES))('on %s', (type, [start, files]) => {
  const engine = engines.useEngine(start);

  test('the plans of each kind of run are what dbt then sends', async () => {
    for await (const { state, plans, writes } of plannedRuns(engine, type, files)) {
      // These two make the schema without a statement in dbt's log.
      const unlogged = type === 'clickhouse' || type === 'bigquery' ? { [RUN]: [] } : {};
      // dbt-snowflake sends a lone `begin` or `commit` as its own, in capitals, and `realRun` leaves those out.
      for (const plan of Object.values(plans))
        plan.steps = plan.steps.filter(({ isApiCall, sql }) => !isApiCall && !/^(begin|commit)$/.test(sql));
      expect.soft({ ...plannedWrites(plans), ...unlogged }, state).toEqual({ ...writes, ...unlogged });
    }
  });
});

describe('on athena', () => {
  const engine = engines.useEngine(engines.startAthena);
  const merging = incremental("table_type='iceberg', incremental_strategy='merge', unique_key='id'");

  // dbt-athena leaves some statements out of its log, and drops tables through Glue.
  test('the plans of each kind of run are what the connection then receives', async () => {
    for await (const { state, plans } of plannedRuns(engine, 'athena', {
      ...SEED,
      'models/merging.sql': merging,
    })) {
      const planned = Object.values(plans)
        .flatMap(({ steps }) => steps)
        .flatMap(({ sql, isApiCall, action, subject }) =>
          isApiCall ? (action.startsWith('drop') ? `DeleteTable ${subject}` : []) : sql,
        );
      const writes = (sent: string[]) =>
        sent
          .filter((sql) => /\s/.test(sql) && !READ.test(sql) && !sql.startsWith('PUT '))
          .map((sql) => normalized(sql).replace(/ ?;$/, ''))
          .sort();
      expect.soft(writes(planned), state).toEqual(writes(engine.recording.sent.splice(0)));
    }
  });
});
