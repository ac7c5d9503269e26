import { afterAll, expect, test } from 'vitest';
import { postgresPort, queryPostgres, temporaryFolder, uniqueName } from '../support';
import {
  batchedFiles,
  COMMON_FILES,
  NEED_PYTHON,
  planAll,
  plannedWrites,
  realRun,
  RUN,
  RUNS,
  sessionAt,
} from '../support/plans';

const schema = uniqueName('plan');
const target = `type: postgres, host: 127.0.0.1, port: ${postgresPort()}, user: postgres, password: '', dbname: postgres`;
const root = temporaryFolder({
  ...COMMON_FILES,
  ...batchedFiles("unique_key='id'"),
  'dbt_project.yml': 'name: shop\nprofile: shop\n',
  'profiles.yml': `shop: { target: dev, outputs: { dev: { ${target}, schema: ${schema} } } }`,
  'models/granted.sql': `{{ config(materialized='table', grants={'select': ['pg_monitor']}, indexes=[{'columns': ['id']}],
    post_hook=after_commit('analyze {{ this }}')) }} select 1 as id`,
});

afterAll(() => queryPostgres(`drop schema if exists ${schema} cascade`));

// Any write to a table, or to its definition, changes one of these.
const contents = () =>
  queryPostgres(`select nspname, relname, pg_class.oid, pg_class.xmin::text,
      query_to_xml(format('select xmin::text, * from %I.%I', nspname, relname), true, false, '')::text
    from pg_namespace left join pg_class on relnamespace = pg_namespace.oid and relkind = 'r'
    where nspname = '${schema}' and relname is not null union all
    select nspname, '', oid, '', '' from pg_namespace where nspname = '${schema}' order by 2`);

test.each(RUNS)('on Postgres, the plans of a %s are what dbt then sends', async (state, args) => {
  const before = await contents();
  const now = plannedWrites(
    await planAll(await sessionAt(root), 'now', { fullRefresh: state === 'full-refresh' }),
  );
  expect(await contents()).toEqual(before);
  const offline = plannedWrites(await planAll(await sessionAt(root, { trusted: false }), state));

  const { writes, statuses } = await realRun(root, 'postgres', args);
  expect(new Set(Object.values(statuses))).toEqual(new Set(['success']));
  expect(now).toEqual(writes);
  // Offline, neither the schema nor the columns of this table are known.
  const skipped = { [RUN]: [], ...(state === 'table-exists' && { custom: [] }) };
  expect({ ...offline, ...skipped, ...NEED_PYTHON }).toEqual({ ...writes, ...skipped, ...NEED_PYTHON });
});
