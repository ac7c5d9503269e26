import { expect, test } from 'vitest';
import { openFixture } from '../../../test/support/workspace';
import type { DbtOutcome } from '../../dbt';
import type { BuildJob } from '../../protocol/build';
import { failuresOf } from './failures';

test.each([
  ['db', 5432, 'profiles.yml'],
  ['archive', 5432, 'models/linked.sql'],
  ['db', 5433, 'models/linked.sql'],
])('a model that cannot reach %s:%i is marked in %s', async (host, port, file) => {
  const { session, node, path } = await openFixture(`
    //- profiles.yml
    shop: { target: dev, outputs: { dev: { type: postgres, host: db, port: 5432, user: me, password: '', dbname: lake, schema: dev } } }
    //- models/linked.sql
    select * from foreign_table`);
  // libpq words it so both for dbt's own connection and for one that a foreign table makes.
  const message = `connection to server at "${host}", port ${port} failed: Connection refused`;
  const nodes = [{ nodeId: node('linked').id, status: 'error', message }];
  const outcome = { status: 'failed', errors: [], statements: [], nodes } as unknown as DbtOutcome;
  expect(failuresOf(session, {} as BuildJob, outcome).map(({ span }) => span.file)).toEqual([path(file)]);
});
