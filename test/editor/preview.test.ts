import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { copyProject, writeFiles } from '../support';
import { type Editor, openEditor } from '../support/editor';
import { executedRows, lineageFromLeftToRight } from '../support/editor/panels';
import { processesMarked } from '../support/editor/processes';

const ENDLESS_QUERY = 'select count(*) as n from range(100000000000000)';
let editor: Editor;
let root: string;

beforeAll(async () => {
  root = copyProject('examples/shop');
  editor = await openEditor(root, {
    untrusted: true,
    settings: { 'security.workspace.trust.startupPrompt': 'never', 'headwater.protectedTargets': [] },
    env: { EDITOR_UNDER_TEST: root },
  });
});
afterAll(() => editor?.close());

async function expectPreview(text: string) {
  await expect.poll(() => editor.text(1)).toContain(text);
}

function notice(text: string | RegExp) {
  return editor.group(1).locator('.codelens-decoration > *', { hasText: text });
}

const running = (command: RegExp) => processesMarked(root).filter((it) => command.test(it.command));
const languageServers = () => running(/headwater.*dist\/server\.js/);
const pythons = () => running(/bin\/python/);
const highlighted = (group: number) =>
  editor.group(group).locator('.view-overlays .cdr[class*=TextEditorDecorationType]');

test('in Restricted Mode, preview and lineage work, and nothing runs until the folder is trusted', async () => {
  await editor.openFile('models/marts/orders.sql');
  await editor.statusItem(/shop · dev · dbt 1\.11.* · restricted/).waitFor();
  await editor.clickTitleButton('Compiled Preview');
  await expectPreview('from "shop"."dev"."stg_orders" as orders');
  await notice('orders on dev').waitFor();
  await editor.clickTitleButton('Show Lineage');
  await expect.poll(() => lineageFromLeftToRight(editor)).toContain('stg_orders');
  await editor.clickTitleButton('Execute SQL');
  await editor.webview('text=Trust this workspace');
  await editor.clickTitleButton('Build Model');
  const refusal = editor.page.locator('.notification-toast', { hasText: 'Trust this workspace' });
  await refusal.waitFor();
  expect(pythons()).toEqual([]);

  await refusal.getByRole('button', { name: 'Manage Workspace Trust' }).click();
  await editor.page
    .locator('.workspace-trust-editor')
    .getByRole('button', { name: /^Trust/ })
    .first()
    .click();
  await editor.statusItem('· restricted').waitFor({ state: 'hidden' });
  await editor.page.keyboard.press('Escape');
  await editor.runCommand('View: Hide Panel');
});

test('the cursor on either side highlights what it matches on the other, through a loop', async () => {
  await editor.openFile('models/marts/orders.sql');
  await editor.replaceText(`select\n{% for name in ['a', 'b', 'c'] %}\n  {{ name }}_id,\n{% endfor %}\n  1`);
  await expectPreview('c_id');
  await editor.goTo(3, 7);
  await expect.poll(() => highlighted(1).count()).toBe(3);
  await editor.focusGroup(1);
  await editor.goTo(5, 3);
  await expect.poll(() => highlighted(0).count()).toBe(1);
  expect(await highlighted(1).count()).toBe(0);
  await editor.focusGroup(0);
  await editor.runCommand('File: Revert File');
});

test('while it is not connected it says so, and a click connects', async () => {
  await editor.openFile('models/marts/daily_revenue.sql');
  await editor.runCommand('Headwater: Disconnect from the Warehouse');
  await editor.statusItem('Not connected').waitFor();
  await notice(/not connected/).waitFor();
  await notice(/not connected/).click();
  await editor.statusItem('Not connected').waitFor({ state: 'hidden' });
  await expect.poll(() => notice(/May differ|Asking/).count()).toBe(0);
});

test('it follows the active model, and switches incremental branch', async () => {
  await editor.openFile('models/marts/daily_revenue.sql');
  await expectPreview('sum(amount) as revenue');
  await notice('Full refresh').waitFor();
  await notice(/warehouse/).waitFor({ state: 'hidden' });
  await notice('Full refresh').click();
  await editor.pick('Incremental Run');
  await expectPreview('select max(ordered_on)');
  await notice('Incremental run').click();
  await editor.pick('Compare Both');
  await editor.page.locator('.monaco-diff-editor .line-insert').first().waitFor();
  await editor.runCommand('View: Close Editor');
});

test('an error leaves the last good SQL, marked as stale', async () => {
  await editor.openFile('models/marts/customers.sql');
  await editor.replaceText(`{% do run_query('drop table t') %}\nselect 1 from {{ this }}`);
  await expectPreview('select 1 from "shop"."dev"."customers"');
  await notice('1 write held back').waitFor();
  await editor.paste('\n{{ 1 + }}');
  await notice('Stale. Line 3 of customers.sql').waitFor();
  await editor.group(0).locator('.squiggly-error').waitFor();
  await expectPreview('select 1 from "shop"."dev"."customers"');
  await editor.replaceText(`select {{ env_var('N', 'unset') }} from {{ this }}`);
  await expectPreview('select unset from');
});

test('it follows the disk and the target', async () => {
  writeFiles(root, { '.env': 'N=7' });
  await expectPreview('select 7 from');
  await editor.statusItem('shop · dev').click();
  await editor.pick('prod');
  await expectPreview('"shop"."analytics"."customers"');
});

test('a broken properties file is named in the preview of a child, until it is repaired', async () => {
  const file = 'models/staging/staging.yml';
  const entry = (alias: string, closer: string) =>
    `models:\n  - name: stg_orders\n    config: {\n      alias: ${alias}\n    ${closer}\n`;
  await editor.openFile('models/marts/orders.sql');
  await expectPreview('"stg_orders" as orders');
  const original = readFileSync(join(root, file), 'utf8');
  writeFiles(root, { [file]: entry('first', '') });
  await notice('Stale. Line 3 of staging.yml').waitFor();
  await notice('Stale. Line 3 of staging.yml').click();
  await expect.poll(() => editor.text(0)).toContain('alias: first');
  await editor.replaceText(entry('second', '}'));
  await expectPreview('"second" as orders');
  await editor.replaceText(`${entry('second', '}')}    description: "half`);
  await notice('Stale. Line 6 of staging.yml').waitFor();
  await editor.runCommand('File: Revert File');
  writeFiles(root, { [file]: original });
  await expectPreview('"stg_orders" as orders');
  await editor.openFile('models/marts/customers.sql');
});

test('a slow template says so, and then gives its SQL', async () => {
  const loop = (rounds: number) =>
    `{% set all = range(${rounds}) | list %}{% for i in all %}{% do all | sum %}{% endfor %}`;
  await editor.openFile('models/marts/customers.sql');
  await editor.replaceText(`${loop(99_999)}\nselect 'never'`);
  await notice('Rendering a slow template').waitFor();
  await editor.replaceText(`${loop(2500)}\nselect {{ all | length }}`);
  await expectPreview('select 2500');
  await notice('customers on').waitFor();
});

test('what only dbt can evaluate is compiled by dbt, on request', async () => {
  await editor.replaceText(`select {{ (flags | string)[:5] | tojson }}`);
  await notice('Compile with dbt').waitFor();
  await notice('Compile with dbt').click();
  await editor.group(1).locator('.tab.active', { hasText: 'customers (compiled by dbt 1.11' }).waitFor();
  await expectPreview('select "Names"');
  await editor.clickTitleButton('Compiled Preview');
});

test.runIf(process.platform === 'linux')(
  'a killed server leaves no query, and comes back with the target and the unsaved text',
  async () => {
    await editor.replaceText(ENDLESS_QUERY);
    await editor.clickTitleButton('Execute SQL');
    await expect.poll(pythons).not.toEqual([]);
    const [killed] = languageServers();
    process.kill(killed.id, 'SIGKILL');
    await editor.page.locator('.notification-toast', { hasText: 'is starting again' }).waitFor();
    await expect.poll(pythons).toEqual([]);
    await editor.replaceText(`select '{{ this.schema }}' as n`);
    await expectPreview(`select 'analytics' as n`);
    await editor.clickTitleButton('Execute SQL');
    await expect.poll(() => executedRows(editor)).toEqual([['analytics']]);
    expect(languageServers()).toHaveLength(1);
  },
);

test('Check Setup reports a working project', async () => {
  await editor.runCommand('Headwater: Check Setup');
  const report = await editor.webview('h3');
  await report.getByText('No check failed.').waitFor();
  await editor.runCommand('Headwater: Get Started');
  await editor.page.getByText('See the compiled SQL').waitFor();
});

test.runIf(process.platform === 'linux')('closing the window in mid-build leaves no process', async () => {
  await editor.openFile('models/marts/customers.sql');
  await editor.replaceText(`{{ config(materialized='table') }}${ENDLESS_QUERY}`);
  await editor.clickTitleButton('Build Model');
  await expect.poll(() => editor.terminalText(), { timeout: 120_000 }).toContain('START');
  editor.page.on('dialog', (dialog) => dialog.accept());
  await editor.page.goto('about:blank');
  await expect.poll(() => [...pythons(), ...languageServers()]).toEqual([]);
});
