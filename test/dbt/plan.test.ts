import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support';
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

const root = temporaryFolder({
  ...COMMON_FILES,
  ...batchedFiles(),
  'dbt_project.yml': `name: shop
profile: shop
on-run-start: create table if not exists runs (id integer)
on-run-end: "insert into runs values ({{ schemas | length }})"
`,
  'profiles.yml': 'shop: { target: dev, outputs: { dev: { type: duckdb, path: shop.duckdb, schema: dev } } }',
  'models/indexed.sql': "{{ config(materialized='table', indexes=[{'columns': ['id']}]) }} select 1 as id",
  'models/command.sql': "select '{{ flags.WHICH }}' as command",
  'models/syncing.sql': incremental("unique_key='id', on_schema_change='sync_all_columns'"),
  'snapshots/history.sql': `{% snapshot history %}
    {{ config(unique_key='id', strategy='check', check_cols=['name']) }}
    select id, name from {{ ref('numbers') }}
    {% endsnapshot %}`,
});

test.each(RUNS)('on DuckDB, the plans of a %s are what dbt then sends', async (state, args) => {
  const file = join(root, 'shop.duckdb');
  const contents = () => existsSync(file) && readFileSync(file).toString('base64');
  const before = contents();
  const session = await sessionAt(root);
  const now = plannedWrites(await planAll(session, 'now', { fullRefresh: state === 'full-refresh' }));
  await session.warehouse().release();
  expect(contents()).toBe(before);
  const offline = plannedWrites(await planAll(await sessionAt(root, { trusted: false }), state));

  const { writes, statuses } = await realRun(root, 'duckdb', args);
  expect(new Set(Object.values(statuses))).toEqual(new Set(['success']));
  // dbt-duckdb never finds the schema among those that it lists, so it asks for it again on each run.
  const hooksOfRun = writes[RUN]?.slice(1);
  expect(now).toEqual({ ...writes, [RUN]: state === 'first-run' ? writes[RUN] : hooksOfRun });
  // Offline, neither the indexes to drop nor the columns of these tables are known.
  const unknowable = { indexed: undefined, history: undefined, custom: undefined };
  const skipped = state === 'first-run' ? {} : unknowable;
  expect({ ...offline, ...skipped, ...NEED_PYTHON }).toEqual({
    ...writes,
    [RUN]: hooksOfRun,
    ...skipped,
    ...NEED_PYTHON,
  });
});
