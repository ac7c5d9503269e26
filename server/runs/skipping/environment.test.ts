import { expect, test } from 'vitest';
import { openFixture } from '../../../test/support/workspace';
import { environmentDigest } from './environment';

async function open(env: Record<string, string>) {
  const files = `
    //- profiles.yml
    shop:
      target: dev
      outputs:
        dev: { type: postgres, host: db, port: 1, user: me, password: "{{ env_var('DBT_PASSWORD') }}", dbname: lake, schema: dev }
    //- macros/table.sql
    {% materialization salted, default %}{{ env_var('HASH_SALT') }}{% endmaterialization %}`;
  return openFixture(files, { env: { DBT_PASSWORD: 'xK9fQ2mZ7p', HASH_SALT: 'pinch', ...env } });
}

const digestWith = async (env: Record<string, string>) => environmentDigest((await open(env)).session);

test("a variable that a macro reads counts whatever its name, and the target's password does not", async () => {
  const digest = await digestWith({});
  expect(await digestWith({ HASH_SALT: 'spoonful' })).not.toBe(digest);
  expect(await digestWith({ DBT_PASSWORD: 'another-0ne' })).toBe(digest);
});

test('a model that mentions the password does not change the digest', async () => {
  const { session, write } = await open({ DBT_PASSWORD: 'dummy' });
  const digest = environmentDigest(session);
  write('models/a.sql', 'select 1 as dummy');
  expect(environmentDigest(session)).toBe(digest);
});
