import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { builtCli, dbtPath, queryTrino, temporaryFolder, trinoUrl, uniqueName } from '../support';
import { LanguageServer } from '../support/languageServer';

const PLANTED = {
  apiKey: '4321/fedcba9876543210fedcba9876543210fedcba98',
  password: 'planted pass"word',
  token: 'planted-jwt',
  header: 'planted-header',
  inEnvironment: 'planted-variable',
  inEnvFile: 'planted-dotenv',
  proxyPassword: 'planted-proxy',
};

// A warehouse can repeat anything that it was sent, so this model fails with every secret.
const ECHO = `select cast(fail('${Object.values(PLANTED).join(' ')}') as int) as a`;

test('a planted secret reaches neither the editor, the history nor a cache', async () => {
  const { hostname, port } = new URL(trinoUrl());
  const schema = uniqueName('secrets');
  onTestFinished(async () => void (await queryTrino(`drop schema if exists memory.${schema} cascade`)));
  const server = `type: trino, method: none, host: ${hostname}, port: ${port}, database: memory, schema: ${schema}`;
  const root = temporaryFolder({
    'dbt_project.yml': '{ name: shop, profile: shop, version: 1.0.0, config-version: 2 }',
    '.env': `DBT_ENV_SECRET_FILED=${PLANTED.inEnvFile}\nTD_API_KEY=${PLANTED.apiKey}`,
    'profiles.yml': `shop:
  target: dev
  outputs:
    other: { ${server}, user: me }
    dev: { ${server}, user: "{{ env_var('TD_API_KEY') }}", password: '${PLANTED.password}',
      jwt_token: ${PLANTED.token}, http_headers: { X-Api-Key: ${PLANTED.header} } }`,
    'models/echo.sql': `{{ config(materialized='table') }}{{ log(target.user, info=true) }}\n${ECHO}`,
  });
  const storageDir = temporaryFolder();
  await builtCli();
  const editor = await LanguageServer.start(root, {
    trusted: true,
    storageDir,
    settings: { dbtPath: dbtPath('dbt14') },
    env: {
      DBT_ENV_SECRET_SET: PLANTED.inEnvironment,
      HTTPS_PROXY: `http://me:${PLANTED.proxyPassword}@127.0.0.1:1`,
    },
  });
  const masked = '***** '.repeat(Object.keys(PLANTED).length).trim();

  const subject = { uri: editor.uri('models/echo.sql') };
  expect(await editor.request('headwater/execute', { runId: 1, subject, limit: 1 })).toMatchObject({
    status: 'failed',
    message: masked,
  });

  // The other target knows none of the profile's secrets, yet the run still holds them.
  const { job } = await editor.request('headwater/prepareBuild', { root, action: 'run', nodeIds: [] });
  const building = editor.request('headwater/build', { runId: 'one', job });
  await expect.poll(() => editor.output).toContain('> dbt run');
  await editor.request('headwater/setTarget', { uri: editor.uri('.'), target: 'other' });
  expect((await building).nodes).toMatchObject([{ message: expect.stringContaining(masked) }]);

  const [{ id }] = await editor.request('headwater/runs', {});
  expect((await editor.request('headwater/runScript', { root, id })).text).toContain(`fail('${masked}')`);
  await editor.disconnect();
  const stored = readdirSync(storageDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  expect(stored.join()).toContain(masked);
  expect([editor.output, ...stored].join()).not.toMatch(/planted|fedcba98/);
});

test('a password that the project also uses as a name alters no SQL', async () => {
  const { hostname, port } = new URL(trinoUrl());
  const schema = uniqueName('dummy');
  onTestFinished(async () => void (await queryTrino(`drop schema if exists memory.${schema} cascade`)));
  const sql = 'select 1 as dummy_id, 2 as dummy';
  const root = temporaryFolder({
    'dbt_project.yml': '{ name: shop, profile: shop, version: 1.0.0, config-version: 2 }',
    'profiles.yml': `shop: { target: dev, outputs: { dev: { type: trino, method: none, host: ${hostname},
      port: ${port}, database: memory, schema: ${schema}, user: me, password: dummy } } }`,
    'models/dummy_rows.sql': `{{ config(materialized='table') }}${sql}, '{{ env_var("API_TOKEN") }}' as t`,
  });
  await builtCli();
  const editor = await LanguageServer.start(root, {
    trusted: true,
    storageDir: temporaryFolder(),
    settings: { dbtPath: dbtPath() },
    env: { API_TOKEN: PLANTED.token },
  });
  const shown = `${sql}, '*****' as t`;

  const uri = editor.uri('models/dummy_rows.sql');
  const plan = await editor.request('headwater/plan', { uri, state: 'first-run' });
  expect(plan.steps.find((step) => step.isMain).sql).toContain(shown);

  const { job } = await editor.request('headwater/prepareBuild', { root, action: 'run', nodeIds: [] });
  await editor.request('headwater/build', { runId: 'one', job });
  expect(editor.output).toContain(`${schema}.dummy_rows`);
  const [{ id }] = await editor.request('headwater/runs', {});
  expect((await editor.request('headwater/runScript', { root, id })).text).toContain(shown);
  expect(editor.output).not.toContain('planted');
});
