import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { expectSameAsDbt, fixtureProject } from '../conformance/fixtures';
import { type AdapterType, startDatabricks, targetOf, useEngine } from '../support/engines';

const databricks = useEngine(startDatabricks);

/** The fixtures, without what dbt itself refuses on this adapter. */
function projectFor(type: AdapterType) {
  const root = fixtureProject(['recent', 'adapters'], targetOf(type));
  const sources = join(root, 'models/sources.yml');
  if (type === 'spark')
    writeFileSync(sources, readFileSync(sources, 'utf8').replace('    database: other\n', ''));
  if (type === 'clickhouse' || type === 'databricks')
    for (const path of ['functions', 'models/tonnage.sql']) rmSync(join(root, path), { recursive: true });
  return root;
}

// Headwater has no record of SQL Server, so its Python answers for everything.
test.each<AdapterType>(['snowflake', 'redshift', 'spark', 'athena', 'clickhouse', 'sqlserver'])(
  'on %s, offline, every node is as dbt makes it',
  (type) => expectSameAsDbt(projectFor(type), { dbt: 'warehouses', offline: true }),
);

test('on databricks, whose macros need a connection, every node is as dbt makes it', () =>
  expectSameAsDbt(projectFor('databricks'), { dbt: 'warehouses', env: databricks.env }));
