import { expect, test } from 'vitest';
import { FILES } from '../changes/project';
import { rebuildAtRandom } from '../changes/randomRebuilds';
import { temporaryFolder, trinoUrl } from '../support';
import { trinoTarget } from '../support/warehouse';

test('after random edits, building only the set leaves what a full build does', async () => {
  const target = { type: 'trino', ...trinoTarget(trinoUrl(), { database: 'memory' }), threads: 2 };
  expect(await rebuildAtRandom(temporaryFolder(FILES), target, 'trino', 2)).toMatchObject({
    edits: 2,
    faults: [],
  });
}, 300_000);
