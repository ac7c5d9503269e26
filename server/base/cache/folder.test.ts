import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../../scripts/toolchain/temporary';
import { CacheFolder, defaultCachePath, MAX_FILES } from './folder';

test('replacing a text in a full folder drops no other', async () => {
  const path = temporaryFolder();
  await new CacheFolder(path, 'one').write('a', 'first');
  const { size } = statSync(join(path, readdirSync(path)[0]));
  const folder = new CacheFolder(path, 'one', size * 2.5);
  await folder.write('b', 'other');
  await folder.write('b', 'newer');
  expect([await folder.read('a'), await folder.read('b')]).toEqual(['first', 'newer']);
});

test('small files are bounded in number', async () => {
  const path = temporaryFolder();
  for (let index = 0; index < MAX_FILES + 5; index++)
    writeFileSync(join(path, `${String(index).padStart(64, '0')}.gz`), 'x');
  const folder = new CacheFolder(path, 'one');
  await folder.write('key', 'text');
  expect(readdirSync(path)).toHaveLength(MAX_FILES);
  expect(await folder.read('key')).toBe('text');
});

test.skipIf(process.platform === 'win32')('with no home, there is no cache in the current folder', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('XDG_CACHE_HOME', '');
  vi.stubEnv('HOME', '/home/me');
  expect(defaultCachePath()).toMatch(/^\/home\/me\//);
  vi.stubEnv('HOME', '');
  expect(defaultCachePath()).toBeUndefined();
});
