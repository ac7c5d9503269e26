import { expect, test } from 'vitest';
import { FILES } from '../changes/project';
import { rebuildAtRandom } from '../changes/randomRebuilds';
import { postgresPort, temporaryFolder } from '../support';

// Postgres drops the views over a table that is rebuilt.
test('after random edits, building only the set leaves what a full build does', async () => {
  const target = {
    type: 'postgres',
    host: '127.0.0.1',
    port: postgresPort(),
    user: 'postgres',
    password: 'any-s3cret',
    dbname: 'postgres',
  };
  expect(await rebuildAtRandom(temporaryFolder(FILES), target, 'postgres', 2)).toMatchObject({
    edits: 2,
    faults: [],
  });
}, 300_000);
