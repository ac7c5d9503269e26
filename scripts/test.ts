// Usage: npm test [-- SUITE…]
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { JsonTestResults } from 'vitest/reporters';
import { builtCli } from '../test/support/cli';
import { setup as installDbt } from '../test/support/setup/dbt';
import { setup as installEditor } from '../test/support/setup/editor';
import { setup as installWarehouses } from '../test/support/setup/warehouses';
import { findChromium } from './toolchain/chromium';
import { downloadDesktop, testsOnDesktop } from './toolchain/desktop';
import { install, Unavailable } from './toolchain/install';
import { repository } from './toolchain/paths';
import { providePostgres } from './toolchain/postgres';
import { run } from './toolchain/processes';
import { temporaryFolder } from './toolchain/temporary';
import { provideTrino } from './toolchain/trino';

type Need = () => Promise<unknown>;

const CHECKS = [
  ['oxlint/bin/oxlint'],
  ['tsx/dist/cli.mjs', 'scripts/lintLayers.ts'],
  ['prettier/bin/prettier.cjs', '--check', '--log-level', 'warn', '.'],
  ['typescript/bin/tsc'],
];

/** What is started here is passed to vitest in the environment, so that all suites share it. */
const SUITES: Record<string, Need[]> = {
  lint: [],
  unit: [],
  dbt: [installDbt],
  trino: [installDbt, provideTrino],
  postgres: [installDbt, providePostgres],
  warehouses: [installWarehouses, providePostgres],
  editor: [installDbt, provideTrino, installEditor],
  host: [installDbt, installHost],
};

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const unknown = asked.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) {
  console.error(`There is no suite ${unknown}. The suites are ${Object.keys(SUITES).join(', ')}.`);
  process.exit(2);
}

const prepared = new Map<Need, Promise<unknown>>();
const remarks: string[] = [];
const secondsByFile: [string, number][] = [];
let passed = 0;
let failed = 0;

await builtCli().catch(() => fail('The build failed, as shown above.'));
await runWhenReady(asked.filter((name) => name !== 'lint'));
recordTimes();
for (const stop of await Promise.allSettled(prepared.values())) {
  if (stop.status === 'fulfilled' && typeof stop.value === 'function') await stop.value();
}
console.log([...remarks, `${passed} passed, ${failed} failed`].join('\n'));
process.exit(failed > 0 ? 1 : 0);

/** Runs the suites whose tools are ready, while the others are still being installed. */
async function runWhenReady(suites: string[]): Promise<void> {
  const ready: string[] = [];
  const preparing = new Map<string, Promise<void>>();
  for (const suite of suites) {
    const done = prepare(suite).then((isReady) => {
      if (isReady) ready.push(suite);
      preparing.delete(suite);
    });
    preparing.set(suite, done);
  }
  if (asked.includes('lint')) await runChecks();
  while (preparing.size > 0 || ready.length > 0) {
    if (ready.length === 0) await Promise.race(preparing.values());
    await runSuites(ready.splice(0));
  }
}

function recordTimes(): void {
  const lines = secondsByFile
    .sort(([, a], [, b]) => b - a)
    .map(([file, seconds]) => `${seconds.toFixed(1)}\t${file}\n`);
  mkdirSync(join(repository, 'test-results'), { recursive: true });
  writeFileSync(join(repository, 'test-results/seconds.tsv'), lines.join(''));
}

async function prepare(suite: string): Promise<boolean> {
  const needs = SUITES[suite] ?? [];
  for (const need of needs) if (!prepared.has(need)) prepared.set(need, need());
  try {
    await Promise.all(needs.map((need) => prepared.get(need)));
    return true;
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof Unavailable && !process.env.CI)
      remarks.push(`Skipped the ${suite} suite. ${message}`);
    else fail(`The ${suite} suite could not start. ${message}`);
    return false;
  }
}

async function installHost(): Promise<void> {
  if (testsOnDesktop()) return void (await downloadDesktop());
  findChromium();
  await install('code-server');
}

async function runChecks(): Promise<void> {
  for (const [tool = '', ...args] of CHECKS) {
    if (await runTool(tool, args)) passed++;
    else fail(`${tool.split('/')[0]} ${args.join(' ')} found problems, listed above.`);
  }
}

async function runSuites(suites: string[]): Promise<void> {
  if (suites.length === 0) return;
  const file = join(temporaryFolder(), 'results.json');
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${file}`];
  const succeeded = await runTool('vitest/vitest.mjs', [
    'run',
    ...reporters,
    ...suites.map((it) => `--project=${it}`),
  ]);
  if (!existsSync(file)) return fail('vitest ended without a report.');

  const results = JSON.parse(readFileSync(file, 'utf8')) as JsonTestResults;
  const failedBefore = failed;
  passed += results.numPassedTests;
  failed += results.numFailedTests;
  for (const { name, status, assertionResults, startTime, endTime } of results.testResults) {
    secondsByFile.push([relative(repository, name), (endTime - startTime) / 1000]);
    if (status === 'failed' && assertionResults.every((test) => test.status !== 'failed')) {
      fail(`${name} failed outside its tests.`);
    }
  }
  if (!succeeded && failed === failedBefore) fail('vitest failed outside any test file.');
}

async function runTool(tool: string, args: string[]): Promise<boolean> {
  const script = join(repository, 'node_modules', tool);
  return (await run(process.execPath, [script, ...args], { cwd: repository, stdio: 'inherit' })).code === 0;
}

function fail(remark: string): void {
  remarks.push(remark);
  failed++;
}
