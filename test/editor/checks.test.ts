import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { copyProject, writeFiles } from '../support';
import { type Editor, openEditor } from '../support/editor';
import { lineageFromLeftToRight } from '../support/editor/panels';

const FAULTS = {
  'models/faults/hidden.sql': "select 1\n{% if execute %}from {{ ref('orders') }}{% endif %}\n",
  'models/faults/misspelt.sql': "-- 🧾\r\nselect * from {{ ref('custmers') }}\r\n",
  'models/faults/macro.sql': "select {{ shop.cents_to_dolars('1') }}",
  'models/faults/source.sql': "select * from {{ source('webshop', 'ordres') }}",
  'models/faults/var.sql': "select {{ var('loyal_after_order') }}",
  'models/faults/broken.sql': 'select {{ 1 + }}',
  'models/faults/broken.yml': 'models: [',
  'models/faults/ghost.yml': 'models: [{ name: ghost }]',
  'models/faults/loop.sql': "select * from {{ ref('loop') }}, {{ ref('retired') }}",
  'models/faults/retired.sql': '{{ config(enabled=false) }}',
  'models/faults/twin.sql': 'select 1',
  'models/twin.sql': 'select 2',
};

let root: string;
let editor: Editor;

const saved = (file: string) => (existsSync(join(root, file)) ? readFileSync(join(root, file), 'utf8') : '');
const problems = async () =>
  (await editor.page.locator('.markers-panel .monaco-list-row').allInnerTexts()).join();

async function renameAt(line: number, column: number, newName: string) {
  await editor.goTo(line, column);
  await editor.page.keyboard.press('F2');
  await editor.page.locator('.rename-box input:visible').fill(newName);
  await editor.page.keyboard.press('Enter');
}

async function quickFix(file: string, title: string) {
  await editor.openFile(file);
  await editor.group(0).locator('.squiggly-error').first().waitFor();
  await editor.page.keyboard.press('F8');
  await editor.showCodeActions();
  await editor.page.locator('.action-widget .monaco-list-row.focused', { hasText: title }).waitFor();
  await editor.page.keyboard.press('Enter');
}

beforeAll(async () => {
  root = copyProject('examples/shop', {
    'models/built.sql': "select 1\nfrom {{ ref('stg_' ~ 'payments') }}\n",
    '.vscode/settings.json': '{ "headwater.deferState": "prod", "headwater.favorState": true }',
    'local/dbt_project.yml': 'name: helpers\n',
  });
  editor = await openEditor(root);
});
afterAll(() => editor?.close());

test('a command given while the server starts waits for the projects', async () => {
  await editor.runCommand('Headwater: Check Setup');
  await editor.page.locator('.quick-input-title', { hasText: 'Choose a dbt project' }).waitFor();
  await editor.page.keyboard.press('Escape');
});

test('Stop Deferring also stops favoring production', async () => {
  await editor.openFile('models/marts/orders.sql');
  await editor.statusItem('dev').first().waitFor();
  await editor.runCommand('Headwater: Defer to Production…');
  await editor.pick('Stop Deferring');
  await expect
    .poll(() => JSON.parse(saved('.vscode/settings.json')))
    .toEqual({ 'headwater.deferState': '', 'headwater.favorState': false });
});

test('Lineage follows the table under the cursor, and takes --exclude', async () => {
  const drawn = () => lineageFromLeftToRight(editor);
  await editor.openFile('models/staging/sources.yml');
  await editor.statusItem('dev').first().waitFor();
  await editor.goTo(20, 9);
  await editor.runCommand('Headwater: Show Lineage');
  await expect.poll(async () => (await drawn())[0]).toBe('payments');
  await editor.focusGroup(0);
  await editor.goTo(13, 9);
  await expect.poll(async () => (await drawn())[0]).toBe('orders');

  const search = (await editor.webview('.card')).locator('.search input');
  await search.fill('stg_orders stg_payments --exclude stg_payments');
  await search.press('Enter');
  await expect.poll(drawn).toEqual(['stg_orders']);
  await editor.runCommand('View: Toggle Panel Visibility');
});

test('Check Setup reports anew each time, and the status bar names an unknown target', async () => {
  const profile = saved('profiles.yml');
  const report = async () => {
    const page = await editor.webview('.markdown-body');
    return page
      .locator('body')
      .innerText({ timeout: 2000 })
      .catch(() => '');
  };
  await editor.openFile('models/marts/orders.sql');
  await editor.statusItem('shop · dev').waitFor();
  // VS Code closes a document that no text editor shows after three minutes, which this makes one second.
  await editor.page.evaluate(() => {
    const original = window.setTimeout;
    const shortened = (run, ms, ...rest) => original(run, ms === 180_000 ? 1000 : ms, ...rest);
    Object.assign(window, { setTimeout: shortened, restoreTimers: () => (window.setTimeout = original) });
  });
  await editor.runCommand('Headwater: Check Setup');
  await expect.poll(report).toContain('No check failed.');
  await editor.page.evaluate('void restoreTimers()');
  await editor.page.waitForTimeout(1500);

  writeFiles(root, { 'profiles.yml': profile.replace('target: dev', 'target: nope') });
  await editor.statusItem('shop · unknown target').waitFor();
  await editor.runCommand('Headwater: Check Setup');
  await expect.poll(report).toContain("has no target 'nope'");

  writeFiles(root, { 'profiles.yml': profile });
  await editor.statusItem('shop · dev').waitFor();
  await editor.runCommand('Headwater: Check Setup');
  await expect.poll(report).toContain('No check failed.');
  await editor.runCommand('View: Close All Editors');
});

test('F2 renames a model with its file, reports a built name, and one undo takes it all back', async () => {
  await editor.openFile('models/intermediate/order_payments.sql');
  await editor.statusItem('dev').first().waitFor();
  await renameAt(7, 16, 'stg_charges');
  await expect.poll(() => saved('models/staging/stg_charges.sql')).toContain('payment_id');
  await expect.poll(() => saved('models/staging/staging.yml')).toContain('- name: stg_charges');
  await expect.poll(() => editor.text()).toContain("ref('stg_charges')");
  const place = editor.page.getByRole('button', { name: 'built.sql:2' });
  await place.waitFor();
  await expect.poll(() => editor.page.locator('[id="status.problems"]').innerText()).toMatch(/^\s*1\s+0\s*$/);

  await editor.page.keyboard.press('ControlOrMeta+Z');
  await expect.poll(() => saved('models/staging/stg_payments.sql')).toContain('payment_id');
  await expect.poll(() => editor.text()).toContain("ref('stg_payments')");
  // The toast may have gone by now.
  await editor.runCommand('Notifications: Show Notifications');
  await place.click();
  await expect.poll(() => editor.text()).toContain("ref('stg_' ~ 'payments')");
  await editor.runCommand('File: Save All Files');
  await expect.poll(() => saved('models/staging/staging.yml')).toContain('- name: stg_payments');
});

test('F2 renames a macro and a source table', async () => {
  await editor.openFile('models/staging/stg_payments.sql');
  await renameAt(5, 10, 'to_dollars');
  await expect.poll(() => saved('models/staging/stg_products.sql')).toContain('{{ to_dollars(');
  await renameAt(6, 30, 'charges');
  await expect
    .poll(() => saved('models/staging/sources.yml'))
    .toContain('charges\n        identifier: payments');
});

test('renaming a file in the explorer offers to update its refs', async () => {
  await editor.page.locator('.explorer-folders-view').getByText('stg_products.sql').click();
  await editor.page.keyboard.press('F2');
  await editor.page.locator('.explorer-folders-view input').fill('stg_items.sql');
  await editor.page.keyboard.press('Enter');
  await editor.page.locator('.monaco-dialog-box', { hasText: 'refactoring' }).waitFor();
  await editor.clickDialogButton('OK');
  await expect.poll(() => saved('models/staging/stg_items.sql')).toContain('price_cents');
  await editor.runCommand('File: Save All Files');
  await expect.poll(() => saved('models/staging/staging.yml')).toContain('- name: stg_items');
  expect(saved('models/marts/orders.sql') + saved('models/marts/product_sales.sql')).not.toContain(
    'stg_products',
  );
});

test('the Problems panel lists each kind of fault, in files that are not open', async () => {
  await editor.runCommand('View: Close All Editors');
  const project = saved('dbt_project.yml').replace('    staging:', '    stagin:');
  writeFiles(root, { ...FAULTS, 'dbt_project.yml': project });
  await editor.runCommand('Problems: Focus on Problems View');
  await editor.page.locator('.part.panel [aria-label^="Maximize Panel"]').click();
  const codes = `hidden-ref unknown-ref unknown-macro unknown-source unknown-var jinja-syntax yaml-syntax
    unmatched-properties unused-config-path ref-cycle disabled-ref duplicate-name`;
  for (const code of codes.split(/\s+/)) await expect.poll(problems).toContain(code);
  await editor.page.keyboard.press('ControlOrMeta+J');
});

test('quick fixes correct a name and add depends_on', async () => {
  await quickFix('models/faults/misspelt.sql', "Change to 'customers'");
  await expect.poll(() => editor.text()).toContain("ref('customers')");
  await quickFix('models/faults/hidden.sql', 'depends_on');
  await expect.poll(() => editor.text()).toMatch(/^-- depends_on: \{\{ ref\('orders'\) \}\}\nselect 1/);
  await expect.poll(() => editor.group(0).locator('.squiggly-error').count()).toBe(0);
});

test('the fix for a package that is not installed runs dbt deps', async () => {
  writeFiles(root, { 'packages.yml': 'packages:\n  - local: local\n' });
  await quickFix('packages.yml', 'Run dbt deps');
  await expect.poll(() => saved('dbt_packages/helpers/dbt_project.yml')).toContain('helpers');
  await expect.poll(() => editor.group(0).locator('.squiggly-error').count()).toBe(0);
});
