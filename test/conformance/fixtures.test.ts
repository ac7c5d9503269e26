import { join } from 'node:path';
import { test } from 'vitest';
import { pythonPath, runOrThrow } from '../support';
import { expectSameAsDbt, fixtureProject, logbookSql } from './fixtures';
import { expectSameMembers } from './members';

async function duckDbProject(...overlays: string[]) {
  const root = fixtureProject(['recent', 'python', 'warehouse', ...overlays], {
    type: 'duckdb',
    path: 'sea.duckdb',
    schema: 'dev',
  });
  const script = 'import duckdb, sys; duckdb.connect(sys.argv[1]).execute(sys.argv[2]).close()';
  await runOrThrow(pythonPath(), ['-c', script, join(root, 'sea.duckdb'), logbookSql('dev').join(';')]);
  return root;
}

// dbt112.test.ts compares the nodes on DuckDB, under dbt 1.11 and 1.12.
test('on DuckDB, every member of the context is as in dbt, or refused', async () => {
  await expectSameMembers(await duckDbProject('members'));
});

test('on BigQuery, offline, every node is as dbt makes it', async () => {
  const target = {
    type: 'bigquery',
    method: 'oauth-secrets',
    token: 'dummy-token',
    project: 'sea',
    dataset: 'dev',
  };
  await expectSameAsDbt(fixtureProject(['recent'], target), { offline: true });
});
