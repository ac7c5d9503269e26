import { test } from 'vitest';
import { expectSameAsDbt, fixtureProject, logbookSql } from '../conformance/fixtures';
import { expectSameMembers } from '../conformance/members';
import { postgresPort, queryPostgres, uniqueName } from '../support';

async function postgresProject(...overlays: string[]) {
  const schema = uniqueName('conformance');
  await queryPostgres(logbookSql(schema).join(';'));
  const login = { host: '127.0.0.1', port: postgresPort(), user: 'postgres', password: 'not-checked' };
  const target = { type: 'postgres', ...login, dbname: 'postgres', schema };
  return fixtureProject(['recent', 'warehouse', ...overlays], target);
}

test('on Postgres, every node is as dbt makes it', async () => {
  await expectSameAsDbt(await postgresProject());
});

test('on Postgres, every member of the context is as in dbt, or refused', async () => {
  await expectSameMembers(await postgresProject('members'), 'members');
});
