import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

export default defineConfig({
  plugins: [
    {
      name: 'python-as-text',
      load: (id) =>
        id.endsWith('.py') ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : null,
    },
  ],
  test: {
    // One more than the cores, since a test spends part of its time waiting for a server.
    maxWorkers: Math.min(4, availableParallelism() + 1),
    testTimeout: 30_000,
    // Loading the server anew for each file would take longer than most of the tests do.
    isolate: false,
    experimental: { fsModuleCache: true },
    projects: [
      suite('unit', ['{client,server,webview,scripts}/**/*.test.ts'], []),
      suite('dbt', ['test/{dbt,conformance}/**/*.test.ts'], ['dbt']),
      suite('trino', ['test/trino/**/*.test.ts'], ['dbt', 'trino']),
      suite('postgres', ['test/postgres/**/*.test.ts'], ['dbt', 'postgres']),
      suite('warehouses', ['test/warehouses/**/*.test.ts'], ['warehouses', 'postgres']),
      suite('editor', ['test/editor/**/*.test.ts'], ['dbt', 'trino', 'editor']),
      suite('host', ['test/host/*.test.ts'], ['dbt']),
    ],
  },
});

/** `needs` names the files in test/support/setup that install or start what the suite runs against. */
function suite(name: string, include: string[], needs: string[]): TestProjectInlineConfiguration {
  const globalSetup = ['run', ...needs].map((need) => `test/support/setup/${need}.ts`);
  const patience =
    needs.length > 0
      ? { testTimeout: 180_000, hookTimeout: 240_000, expect: { poll: { timeout: 60_000, interval: 200 } } }
      : {};
  const setupFiles = needs.includes('editor') ? ['test/support/editor/failures.ts'] : [];
  return { extends: true, test: { name, include, globalSetup, setupFiles, ...patience } };
}
