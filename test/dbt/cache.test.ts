import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builtCli, dbtPath, run, temporaryFolder, writeFiles } from '../support';
import { LanguageServer } from '../support/languageServer';
import { DEFAULT_FILES } from '../support/workspace';

const FILES = {
  ...DEFAULT_FILES,
  'models/base.sql': 'select 1 as id',
  'models/top.sql': "select amount from {{ ref('base') }}",
  'models/lost.sql': "select 1 as id from {{ ref('later') }}",
};

async function check(root: string, cacheDir: string, ...flags: string[]) {
  const env = { HOME: temporaryFolder(), HEADWATER_CACHE_DIR: cacheDir };
  const args = [await builtCli(), 'check', '--offline', '--dbt', dbtPath(), ...flags];
  const { code, stdout, stderr } = await run(process.execPath, args, { cwd: root, env });
  return { code, stdout, stderr };
}

test('commands that share a cache, even at once, print what one without it prints', async () => {
  const [root, cacheDir] = [temporaryFolder(FILES), temporaryFolder()];
  const uncached = await check(root, cacheDir, '--no-cache');
  expect(uncached.stdout).toMatch(/unknown-ref[^]*unknown-column/);
  expect(readdirSync(cacheDir)).toEqual([]);
  expect(await Promise.all([check(root, cacheDir), check(root, cacheDir)])).toEqual([uncached, uncached]);

  // A file that is written again is a new one.
  const identities = () => readdirSync(cacheDir).map((name) => [name, statSync(join(cacheDir, name)).ino]);
  const written = identities();
  expect(written).not.toEqual([]);
  expect(await check(root, cacheDir)).toEqual(uncached);
  expect(identities()).toEqual(written);

  writeFiles(root, { 'models/base.sql': 'select 1 as amount', 'models/later.sql': 'select 1 as id' });
  expect(await check(root, cacheDir)).toMatchObject({ code: 0, stdout: '' });
  expect(readdirSync(root).sort()).toEqual(['dbt_project.yml', 'models', 'profiles.yml']);
});

test('the language server fills the cache, and the next one follows edits made before and after it starts', async () => {
  const [root, cacheDir] = [temporaryFolder(FILES), temporaryFolder()];
  const options = { cacheDir, settings: { dbtPath: dbtPath() } };
  const codes = (server: LanguageServer, file: string) => server.diagnostics(file).map(({ code }) => code);
  const first = await LanguageServer.start(root, options);
  await expect.poll(() => readdirSync(cacheDir).filter((name) => name.endsWith('.gz'))).toHaveLength(5);
  await first.disconnect();

  writeFiles(root, { 'models/base.sql': 'select {{ typo() }}' });
  const second = await LanguageServer.start(root, options);
  await expect.poll(() => codes(second, 'models/lost.sql')).toEqual(['unknown-ref']);
  await expect.poll(() => codes(second, 'models/base.sql')).toEqual(['unknown-macro']);
  writeFiles(root, { 'models/later.sql': 'select 1 as id' });
  await second.changedOnDisk('models/later.sql');
  await expect.poll(() => codes(second, 'models/lost.sql')).toEqual([]);
});
