import { test } from 'vitest';
import { expectSameAsDbt, fixtureProject, logbookSql } from '../conformance/fixtures';
import { expectSameMembers } from '../conformance/members';
import { queryTrino, trinoUrl, uniqueName } from '../support';

async function trinoProject(overlays: readonly string[]) {
  const schema = uniqueName('conformance');
  for (const sql of logbookSql(`memory.${schema}`)) await queryTrino(sql);
  const { hostname: host, port } = new URL(trinoUrl());
  const target = {
    type: 'trino',
    method: 'none',
    host,
    port: Number(port),
    user: 'test',
    database: 'memory',
    schema,
  };
  return fixtureProject([...overlays], target);
}

test.each([
  ['dbt', ['recent', 'warehouse']],
  ['dbt14', ['warehouse']],
] as const)('on Trino, every node is as %s makes it', async (dbt, overlays) => {
  await expectSameAsDbt(await trinoProject(overlays), { dbt });
});

test('on Trino, every member of the context is as in dbt, or refused', async () => {
  await expectSameMembers(await trinoProject(['recent', 'warehouse', 'members']), 'members');
});
