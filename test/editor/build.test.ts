import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../support';
import { type Editor, openEditor } from '../support/editor';

const root = temporaryFolder({
  'dbt_project.yml': 'name: shop\nprofile: shop\n',
  'profiles.yml': `shop:
  target: dev
  outputs:
    dev: { type: duckdb, path: shop.duckdb, threads: 2 }
`,
  'seeds/payments.csv': 'id,amount,paid_at\n1,10,2024-06-01\n4711,20,2024-06-02\n4711,30,2024-06-03\n',
  'models/orders.sql': "select * from {{ ref('payments') }}\n",
  'models/totals.sql': "select\n    id,\n    amout\nfrom {{ ref('orders') }}\n",
  'models/schema.yml': `models:
  - name: totals
    columns:
      - name: id
        data_tests:
          - unique
          - not_null
          - accepted_values: { arguments: { values: [1, 4711] } }
sources:
  - name: raw
    schema: main
    tables:
      - name: payments
        config:
          loaded_at_field: paid_at::timestamp
          freshness: { warn_after: { count: 1, period: day } }
`,
});

const PATIENCE = { timeout: 120_000 };
let editor: Editor;
const row = (text: string | RegExp) =>
  editor.page.locator('.monaco-list-row:visible', { hasText: text }).first();

const expand = (text: string | RegExp) => row(text).locator('.monaco-tl-twistie.collapsed').click();

beforeAll(async () => {
  editor = await openEditor(root, {
    settings: { 'headwater.protectedTargets': ['dev'], 'files.autoSave': 'off' },
  });
});
afterAll(() => editor?.close());

test('Build Upstream asks on a protected target, saves, and shows the summary', async () => {
  await editor.openFile('models/orders.sql');
  await editor.replaceText(
    "{{ config(materialized='table', post_hook='analyze') }}\nselect *, {'a': 1} as nested from {{ ref('payments') }}\n",
  );
  await editor.clickTitleButton('Build Upstream');
  await editor.clickDialogButton('Run on dev');
  await expect.poll(() => editor.terminalText(), PATIENCE).toContain('PASS=2');
  expect(fs.readFileSync(path.join(root, 'models/orders.sql'), 'utf8')).toContain('post_hook');
});

test('the history shows the statements of that build', async () => {
  await editor.openSidebar();
  for (const name of ['Docs', 'Tests', 'Parents', 'Children', 'Run History'])
    await editor.page
      .locator('.sidebar .pane-header', { has: editor.page.getByRole('heading', { name }) })
      .click({ position: { x: 10, y: 10 } });
  await row('dbt build +orders').click();
  await expand(/^orders\d/);
  await row(/^analyze/).click();
  await expect.poll(() => editor.text()).toContain('analyze;');
});

test('a failure goes to Problems at its line', async () => {
  await editor.openFile('models/totals.sql');
  await editor.clickTitleButton('More dbt Builds');
  await editor.clickMenuItem('Run');
  await editor.clickDialogButton('Run on dev');
  await expect.poll(() => editor.terminalText(), PATIENCE).toContain('ERROR=1');
  await editor.runCommand('Problems: Focus on Problems View');
  expect(await row('dbt-error').textContent()).toContain('Ln 3');
});

test('Run Again builds the mended model', async () => {
  await editor.replaceText("select id, amount from {{ ref('orders') }}\n");
  await row('dbt run totals').hover();
  await row('dbt run totals').getByRole('button', { name: 'Run Again' }).click();
  await editor.clickDialogButton('Run on dev');
  await expect.poll(() => editor.terminalText(), PATIENCE).toContain('PASS=1');
});

test('the Testing view runs tests, and shows the rows of a failing one', async () => {
  await editor.openFile('models/schema.yml');
  await editor.runCommand('Testing: Focus on Test Explorer View');
  await expand('shop');
  await expand('totals');
  await editor.runCommand('Test: Run All Tests');
  await editor.clickDialogButton('Run on dev');
  const failed = editor.page.locator('.test-explorer .monaco-list-row:has(.codicon-testing-failed-icon)', {
    hasText: 'unique',
  });
  await failed.hover(PATIENCE);
  await failed.getByRole('button', { name: 'Show Failing Rows' }).click();
  await (await editor.webview('text=4711')).getByText('n_records').first().waitFor();
});

const testRow = (name: string, state: string) =>
  editor.page.locator(`.test-explorer .monaco-list-row:has(.codicon-testing-${state}-icon)`, {
    hasText: name,
  });

async function typeAcceptedValues(values: string): Promise<void> {
  const saved = fs.readFileSync(path.join(root, 'models/schema.yml'), 'utf8');
  await editor.replaceText(
    saved
      .replace(/values: \[.*?\]/, `values: [${values}]`)
      .replace('- unique\n', '- unique: { config: { severity: warn } }\n'),
  );
}

test('a test whose arguments are edited and not saved fails, and passes after its fix', async () => {
  await typeAcceptedValues('1');
  await editor.runCommand('Test: Run All Tests');
  await editor.clickDialogButton('Run on dev');
  await testRow('accepted_values', 'failed').waitFor(PATIENCE);
  await testRow('unique', 'passed').getByText('⚠ 1 failing').waitFor();

  await typeAcceptedValues('4711, 1');
  await testRow('accepted_values', 'failed').hover();
  await testRow('accepted_values', 'failed')
    .getByRole('button', { name: /^Run Test/ })
    .first()
    .click();
  await editor.clickDialogButton('Run on dev');
  await testRow('accepted_values', 'passed').waitFor(PATIENCE);
});

test('a test that Build Model fails is shown as failed', async () => {
  await editor.openFile('models/totals.sql');
  await editor.replaceText("select id + 1 as id, amount from {{ ref('orders') }}\n");
  await editor.clickTitleButton('Build Model');
  await editor.clickDialogButton('Run on dev');
  await testRow('accepted_values', 'failed').waitFor(PATIENCE);
  await expect.poll(() => editor.terminalText(), PATIENCE).toContain('WARN=1 ERROR=1');
});

test('after a refactoring, the table below is skipped, with the reason', async () => {
  const buildSkipping = async (sql: string, isFirst: boolean) => {
    await editor.replaceText(`{{ config(materialized='table') }}\n${sql}`);
    await editor.runCommand('Headwater: Build Downstream, Skipping Unchanged');
    if (isFirst) await editor.clickDialogButton('Scan and Build');
    await editor.clickDialogButton('Run on dev');
  };
  writeFiles(root, {
    'models/rates.sql': 'select 1 as rate',
    'models/prices.sql':
      "{{ config(materialized='table') }} select rate * 2 as price from {{ ref('rates') }}",
  });
  await editor.openFile('models/rates.sql');
  await buildSkipping('select 2 as rate', true);
  await expect.poll(() => editor.terminalText(), PATIENCE).toContain('2 built, 0 skipped.');
  await buildSkipping('select 1 + 1 as rate', false);
  await expect
    .poll(() => editor.terminalText(), PATIENCE)
    .toMatch(/Skipped +prices +Its SQL, its parents' data/);
});

test("a source's lens checks its freshness", async () => {
  await editor.openFile('models/schema.yml');
  const lens = editor.page.locator('.codelens-decoration a', { hasText: /Fresh|Stale/ });
  await lens.click();
  await expect.poll(() => lens.textContent(), PATIENCE).toMatch(/Stale \(warn\) · [\d,]+ days old/);

  const checked = fs.readFileSync(path.join(root, 'models/schema.yml'), 'utf8');
  await editor.replaceText(checked.replace('count: 1,', 'count: 99999,'));
  await expect.poll(() => lens.textContent()).toBe('Check Freshness');
  await editor.runCommand('File: Revert File');
  await expect.poll(() => lens.textContent()).toContain('Stale (warn)');
});

test('Run History lists the freshness check, and asks before it runs a hook on a protected target', async () => {
  await editor.openFile('dbt_project.yml');
  await editor.replaceText('name: shop\nprofile: shop\non-run-start: select 1\n');
  await editor.openSidebar();
  const check = 'dbt source freshness raw.payments';
  await row(check).hover();
  await row(check).getByRole('button', { name: 'Run Again' }).click();
  await editor.clickDialogButton('Run on dev');
  const runs = (title: string) =>
    editor.page.locator('.sidebar .monaco-list-row', { hasText: title }).count();
  await expect.poll(() => runs(check), PATIENCE).toBe(2);
  expect(await runs('dbt build rates+, skipping unchanged')).toBe(2);
});

test('a model builds after its preview has read a STRUCT column', async () => {
  writeFiles(root, {
    'models/reader.sql': `select nested.a from {{ ref('orders') }}
-- {{ adapter.get_columns_in_relation(ref('orders')) | map(attribute='dtype') | reverse | list }}`,
    // The same run fails on these two, for the next test.
    'models/summed.sql':
      "{{ config(materialized='ephemeral') }}\nselect\n  summ(a) as a\nfrom {{ ref('reader') }}",
    'models/report.sql': "select * from {{ ref('summed') }}",
  });
  await editor.openFile('models/reader.sql');
  await editor.clickTitleButton('Compiled Preview');
  await expect.poll(() => editor.text(1)).toContain('STRUCT(a INTEGER)');
  await editor.focusGroup(0);
  await editor.runCommand('Headwater: Build Downstream');
  await editor.clickDialogButton('Run on dev');
  // Had the reader failed, dbt would have skipped the report.
  await expect.poll(() => editor.terminalText(), PATIENCE).toContain('ERROR=1 SKIP=0');
});

test('an error in an ephemeral parent is marked there, until its fix is saved', async () => {
  const problems = async () =>
    (await editor.page.locator('.markers-panel .monaco-list-row').allTextContents()).join('\n');
  await editor.runCommand('Problems: Focus on Problems View');
  await editor.page.locator('.part.panel').getByPlaceholder('Filter').fill('summ');
  await expect.poll(problems).toMatch(/^summed\.sql.*\n.*summ does not exist.*Ln 3, Col 3/);
  await editor.openFile('models/summed.sql');
  await editor.replaceText(
    fs.readFileSync(path.join(root, 'models/summed.sql'), 'utf8').replace('summ', 'sum'),
  );
  await editor.page.keyboard.press('ControlOrMeta+S');
  await expect.poll(problems).toBe('');
});
