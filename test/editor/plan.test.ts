import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { queryTrino, treasureData, type TreasureData, trinoUrl, writeFiles } from '../support';
import { bigQueryStandIn } from '../support/bigQuery';
import { type Editor, openEditor } from '../support/editor';
import { executedRows } from '../support/editor/panels';
import { CLEAN_UP_MACRO, pullRequestSchemas } from '../support/operations';

const PROJECT = 'name: shop\nprofile: shop\n';
const SELECT = `select id, amount
from (values (1, 10), (2, 20), (3, 30)) as orders (id, amount)
`;
const FILTER = '{% if is_incremental() %}\nwhere id >= (select max(id) from {{ this }})\n{% endif %}\n';
const KEYED = "{{ config(unique_key='id', materialized='incremental') }}\n";

let project: TreasureData;
let editor: Editor;

beforeAll(async () => {
  project = await treasureData();
  writeFiles(join(project.folder, 'shop'), {
    'dbt_project.yml': PROJECT,
    'profiles.yml': 'shop: { target: dev, outputs: { dev: { type: duckdb, path: shop.duckdb } } }',
    'models/orders.sql': `{{ config(materialized='incremental') }}\n${SELECT}`,
    'models/schema.yml': 'models: [{ name: orders, columns: [{ name: id, data_tests: [unique] }] }]',
  });
  editor = await openEditor(project.folder);
  await editor.runCommand('View: Toggle Primary Side Bar Visibility');
});

afterAll(async () => {
  await editor?.close();
  await queryTrino(`drop schema if exists "td-presto".${project.dataset}_a cascade`);
});

const plan = () => editor.webview('.states');
const titles = async () => (await plan()).locator('.step-title').allTextContents();
const chooseState = async (name: string) => (await plan()).getByRole('radio', { name }).check();
const problems = async () =>
  (await editor.page.locator('.markers-panel .marker-message').allTextContents()).join('\n');

async function quickFix(title: string): Promise<void> {
  await editor.focusGroup(0);
  await editor.runCommand('Go to Next Problem (Error, Warning, Info)');
  await editor.page.keyboard.press('Escape');
  await editor.showCodeActions();
  const row = editor.page.locator('.action-widget .monaco-list-row', { hasText: title });
  await row.waitFor();
  // The list ignores the pointer until it has moved.
  await row.hover({ force: true });
  await row.click();
}

async function save(): Promise<void> {
  await editor.focusGroup(0);
  await editor.page.keyboard.press('ControlOrMeta+S');
  await editor.group(0).locator('.tab.active:not(.dirty)').waitFor();
}

describe('the plan of a model that hooks update', () => {
  test('lists each statement with its origin, which opens on a click', async () => {
    await editor.openFile('dbt/models/dataset_a/append/daily_payments.sql');
    await editor.clickTitleButton('Build Plan');
    const page = await plan();
    await page.getByText('it does not exist yet').waitFor();
    await expect
      .poll(async () => (await titles()).slice(1, 3))
      .toEqual(['drop table daily_payments', 'create table daily_payments']);
    await expect.poll(() => page.locator('.step.destructive').count()).toBe(5);

    await page.getByRole('button', { name: 'project pre-hook' }).first().click();
    await editor.group(0).locator('.tab.active', { hasText: 'dbt_project.yml' }).waitFor();
    await page.getByRole('button', { name: 'set_aside_older_rows' }).first().click();
    await editor.group(0).locator('.tab.active', { hasText: 'append.sql' }).waitFor();
  });

  test('follows the model and its edits, and says where a build will fail', async () => {
    await editor.openFile('dbt/models/dataset_a/replace/customer_totals.sql');
    await chooseState('Table exists');
    await editor.replaceText("{{ config(on_table_exists='rename') }}\nselect '<img src=x>' as customer");
    const page = await plan();
    await page.getByText(/will fail at step \d: customer_totals has been dropped/).waitFor();
    await page.getByText("'<img src=x>'").waitFor();
    await editor.group(0).locator('.squiggly-warning').waitFor();

    await quickFix("Set on_table_exists='drop'");
    await expect.poll(() => page.locator('.remark.failure').count()).toBe(0);
    await save();
    await page.getByRole('button', { name: 'Open as SQL' }).click();
    await expect.poll(() => editor.text(1)).toContain('-- Build plan of customer_totals');
    await editor.runCommand('View: Close All Editor Groups');
  });
});

describe('a first incremental model', () => {
  test('is warned of duplicates, and the fix sets the key', async () => {
    await editor.openFile('shop/models/orders.sql');
    await editor.runCommand('View: Focus Problems (Errors, Warnings, Infos)');
    await expect.poll(problems).toContain('The unique test on id will fail after the second run');
    await quickFix("Set unique_key='id'");
    await expect.poll(() => editor.text(0)).toContain(KEYED);
    await expect.poll(problems).toBe('');
  });

  test('once it is built, Execute SQL follows the branch of the preview', async () => {
    await editor.replaceText(KEYED + SELECT + FILTER);
    await save();
    await editor.clickTitleButton('Build Model');
    await expect.poll(() => editor.terminalText(), { timeout: 150_000 }).toContain('Done. PASS=2');
    await editor.clickTitleButton('Compiled Preview');
    await expect.poll(() => editor.text(1)).toContain('select max(id)');
    await editor.clickTitleButton('Execute SQL');
    await expect.poll(() => executedRows(editor)).toEqual([['3', '30']]);

    await editor.group(1).locator('.codelens-decoration > *', { hasText: 'Incremental run' }).click();
    await editor.pick('Full Refresh');
    await expect.poll(() => editor.text(1)).not.toContain('select max(id)');
    await editor.clickTitleButton('Execute SQL');
    await expect.poll(() => executedRows(editor)).toHaveLength(3);
  });

  test('a renamed column says what the next run will do, until a full refresh', async () => {
    await editor.replaceText(KEYED + SELECT.replace('amount', 'amount as total') + FILTER);
    await save();
    await editor.runCommand('View: Focus Problems (Errors, Warnings, Infos)');
    await expect.poll(problems).toMatch(/no longer selects 'amount'.*'ignore', the next run will fail/);
    await editor.clickTitleButton('Build Plan');
    await chooseState('Now');
    await (await plan()).getByText(/will fail at step.*The table has amount/).waitFor();

    await quickFix("Set on_schema_change='sync_all_columns'");
    await expect.poll(problems).toMatch(/add 'total'.*drop 'amount' with the data/);
    await expect.poll(titles).toContain('alter table orders');
    await save();
    await quickFix('Build with full refresh');
    await editor.page.getByText('dbt build orders --full-refresh').first().waitFor();
    await expect.poll(() => editor.terminalText(), { timeout: 150_000 }).toContain('Done. PASS=2');
    await editor.runCommand('View: Focus Problems (Errors, Warnings, Infos)');
    await expect.poll(problems).toBe('');
  });
});

test('on BigQuery, a changed partition_by is a warning, and a drop in the plan', async () => {
  const bigQuery = await bigQueryStandIn({ visits: { timePartitioning: { type: 'DAY', field: 'day' } } });
  writeFiles(join(project.folder, 'events'), {
    'dbt_project.yml': PROJECT,
    'profiles.yml': bigQuery.profiles,
    '.env': Object.entries(bigQuery.env)
      .map((entry) => entry.join('='))
      .join('\n'),
    'models/visits.sql': `{{ config(materialized='table', partition_by={'field': 'paid'}) }}\nselect current_date as paid\n`,
  });
  await editor.openFile('events/models/visits.sql');
  await editor.statusItem('Not connected').waitFor();
  await editor.runCommand('Headwater: Connect to the Warehouse');
  await expect.poll(problems).toContain('The next build drops the table first');
  await expect.poll(async () => (await titles())[0]).toMatch(/^drop table visits/);
  expect(bigQuery.writes.filter((sql) => !sql.startsWith('select'))).toEqual([]);
});

test('a dry run lists the schemas that a macro would drop, and the real run drops those', async () => {
  const { prefix, stale, recent, existing, dropAll } = await pullRequestSchemas();
  onTestFinished(dropAll);
  writeFiles(join(project.folder, 'cleaning'), {
    'dbt_project.yml': PROJECT,
    'profiles.yml': `shop: { target: dev, outputs: { dev: { type: trino, host: 127.0.0.1, port: ${new URL(trinoUrl()).port}, user: test, database: memory, schema: default } } }`,
    'macros/clean_up.sql': CLEAN_UP_MACRO,
  });
  await editor.runCommand('View: Close All Editor Groups');
  await editor.openFile('cleaning/macros/clean_up.sql');
  await editor.group(0).locator('.codelens-decoration a', { hasText: 'Dry Run' }).click();
  await editor.answer('prefix (1/2)', prefix);
  await editor.answer('age_in_days (2/2)', '10');
  const page = await editor.webview('.step.event');
  expect(await page.locator('.step.destructive .step-title').allTextContents()).toEqual(
    stale.map((name) => `drop schema ${name}`),
  );
  expect(await existing()).toEqual([...stale, ...recent]);

  await editor.group(0).locator('.codelens-decoration a', { hasText: 'Run Operation' }).click();
  await editor.answer('prefix (1/2)');
  await editor.answer('age_in_days (2/2)');
  await editor.page
    .locator('.monaco-dialog-box', { hasText: `drop schema memory.${stale[1]} (destructive)` })
    .waitFor();
  await editor.clickDialogButton('Run on dev');
  await page.getByText('has changed since this dry run').waitFor({ timeout: 150_000 });
  await expect.poll(existing).toEqual(recent);
  await expect
    .poll(() => page.getByRole('status').textContent())
    .toBe('2 writes · 2 destructive · dbt has run the operation');
});

test('a dry run on DuckDB says that dbt will roll its drop back, until the macro commits', async () => {
  const macro = (end: string) => `{% macro drop_orders() %}
{% call statement('x', fetch_result=true) %}select 1{% endcall %}
{% do run_query('drop table main.orders') %}${end}
{% endmacro %}`;
  writeFiles(join(project.folder, 'shop'), { 'macros/drop_orders.sql': macro('') });
  await editor.runCommand('View: Close All Editor Groups');
  await editor.openFile('shop/macros/drop_orders.sql');
  await editor.group(0).locator('.codelens-decoration a', { hasText: 'Run Operation' }).click();
  await editor.page
    .locator('.monaco-dialog-box', { hasText: 'drop table main.orders (destructive, rolled back)' })
    .waitFor();
  await editor.clickDialogButton('Cancel');
  const page = await editor.webview('.step.event');
  const summary = () => page.getByRole('status').textContent();
  expect(await page.locator('.remark.warning').textContent()).toContain('Call adapter.commit()');
  expect(await summary()).toBe('1 write · 1 destructive · 1 rolled back · no write has been sent');

  await editor.focusGroup(0);
  await editor.replaceText(macro('{% do adapter.commit() %}'));
  await page.getByRole('button', { name: 'Dry Run Again' }).click();
  await expect.poll(summary).toBe('1 write · 1 destructive · no write has been sent');
});

test('an operation shows no secret argument, and its dry run is outdated only by a change', async () => {
  const macro = (word: string) => `{% macro sign_in(api_token) %}
{% do log('${word} ' ~ api_token, info=true) %}{% do run_query('create table signed_in as select 1') %}
{% endmacro %}`;
  writeFiles(join(project.folder, 'shop'), { 'macros/sign_in.sql': macro('Trying') });
  await editor.runCommand('File: Save All Files');
  await editor.runCommand('View: Close All Editor Groups');
  await editor.openFile('shop/macros/sign_in.sql');
  await editor.replaceText(macro('Using'));
  await editor.group(0).locator('.codelens-decoration a', { hasText: 'Run Operation' }).click();
  await editor.answer('api_token (1/1)', 'hunter2xyz');
  await editor.page.locator('.monaco-dialog-box', { hasText: 'signed_in' }).waitFor();
  const page = await editor.webview('.step.event');
  const outdated = page.getByText('has changed since this dry run');
  expect(await page.locator('h1').textContent()).toContain("sign_in(api_token='*****')");
  // The watcher reports the save a moment later, with no sign on the screen.
  await editor.page.waitForTimeout(2000);
  expect(await outdated.count()).toBe(0);

  await editor.clickDialogButton('Run on dev');
  await page.getByText('dbt has run the operation').waitFor({ timeout: 150_000 });
  await expect.poll(() => editor.terminalText()).toContain('Using *****');
  expect((await editor.terminalText()) + (await page.locator('body').innerText())).not.toContain('hunter2');

  await page.getByRole('button', { name: 'Dry Run Again' }).click();
  await page.getByText('no write has been sent').waitFor();
  await editor.openFile('shop/models/schema.yml');
  await editor.runCommand('Headwater: Focus on Run History View');
  await editor.page.locator('.sidebar .monaco-list-row', { hasText: 'run-operation sign_in' }).click();
  await editor.page.locator('.sidebar').getByText("The operation's statements").waitFor();
  expect(await outdated.count()).toBe(0);
  writeFiles(join(project.folder, 'shop'), { 'macros/other.sql': '' });
  await outdated.waitFor();

  await page.getByRole('button', { name: 'Dry Run Again' }).click();
  await outdated.waitFor({ state: 'hidden' });
  await editor.replaceText('models: []');
  await outdated.waitFor();
});
