import { cpSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { install } from '../../scripts/toolchain/install';
import { pythonPath } from '../../scripts/toolchain/paths';
import { builtShop, dbtPath, writeFiles } from '../support';
import { type Editor, openEditor } from '../support/editor';
import { executedRows } from '../support/editor/panels';

let root: string;
let editor: Editor;

const saved = (file: string) => (existsSync(join(root, file)) ? readFileSync(join(root, file), 'utf8') : '');
const activeTab = (name: string) => editor.group(0).locator('.tab.active', { hasText: name });
const suggestion = (text: string) =>
  editor.page.locator('.suggest-widget .monaco-list-row.focused', { hasText: text });
const sidebarRow = (text: RegExp) =>
  editor.page.locator('.sidebar .monaco-list-row', { hasText: text }).first();

async function definitionOf(text: string): Promise<void> {
  await editor.page.keyboard.press('ControlOrMeta+F');
  await editor.page.locator('.find-widget.visible .find-part textarea').fill(text);
  await editor.page.locator('.find-widget.visible .matchesCount', { hasText: /\d+ of/ }).waitFor();
  await editor.page.keyboard.press('Escape');
  await editor.page.keyboard.press('ArrowRight');
  await editor.page.keyboard.press('ArrowLeft');
  await editor.page.keyboard.press('F12');
}

beforeAll(async () => {
  [root] = await Promise.all([builtShop(), install('formatters')]);
  writeFiles(root, { 'models/draft.sql': '' });
  const PATH = [dirname(dbtPath()), dirname(pythonPath('formatters')), process.env.PATH].join(delimiter);
  editor = await openEditor(root, { env: { PATH } });
  await editor.openFile('models/draft.sql');
  await editor.statusItem('shop · dev').waitFor();
});
afterAll(() => editor?.close());

test('completion writes a ref, and a hover describes it', async () => {
  await editor.replaceText('select * from ');
  await editor.type("{{ ref('stg_cu");
  await suggestion('stg_customers').waitFor();
  await editor.page.keyboard.press('Enter');
  await expect.poll(() => editor.text()).toMatch(/^select \* from \{\{ ref\('stg_customers'\) ?\}\}$/);
  await editor.goTo(1, 26);
  await editor.runCommand('Show or Focus Hover');
  await editor.page.locator('.monaco-hover:visible', { hasText: '"shop"."dev"."stg_customers"' }).waitFor();
  await editor.page.keyboard.press('Escape');
});

test("definitions lead to the materialization, a dispatched macro and the adapter's Python", async () => {
  await editor.replaceText("{{ config(materialized='table') }}\nselect 1");
  await definitionOf('table');
  await expect.poll(() => editor.text()).toMatch(/materialization table, adapter="duckdb"/);
  await definitionOf('create_table_as');
  await expect.poll(() => editor.text()).toContain('macro duckdb__create_table_as');
  await editor.openFile('models/draft.sql');
  await editor.replaceText('{{ adapter.is_motherduck() }}');
  await definitionOf('is_motherduck');
  await activeTab('impl.py').waitFor();
  await expect.poll(() => editor.text()).toContain('def is_motherduck');
});

test('a fix turns a table name into its ref, and sqlfmt formats the model', async () => {
  await editor.openFile('models/draft.sql');
  await editor.replaceText('SELECT   order_id FROM dev.stg_orders');
  await editor.group(0).locator('.squiggly-warning').first().waitFor();
  await editor.page.keyboard.press('ArrowLeft');
  await editor.showCodeActions();
  await editor.page.locator('.action-widget .monaco-list-row.focused', { hasText: 'stg_orders' }).waitFor();
  await editor.page.keyboard.press('Enter');
  await expect.poll(() => editor.text()).toContain("FROM {{ ref('stg_orders') }}");
  await editor.runCommand('Format Document');
  await expect.poll(() => editor.text()).toContain('select order_id from {{ ref("stg_orders") }}');
});

test('YAML completes keys and columns, describes a key, and fixes a deprecation', async () => {
  const { keyboard } = editor.page;
  const tests = '    data_tests:\n      - not_null:\n          # Not yet.\n          severity: warn\n';
  const unitTest =
    'unit_tests:\n  - { name: t, model: draft, given: [], expect: { format: csv, fixture: wanted } }\n';
  writeFiles(root, { 'models/draft.yml': '', 'tests/fixtures/wanted.csv': '' });
  await editor.openFile('models/draft.sql');
  await editor.replaceText('select 1 as order_id, 2 as total');
  await editor.openFile('models/draft.yml');
  await editor.replaceText(`${unitTest}models:\n  - name: draft\n${tests}`);
  await editor.type('\n');
  await keyboard.press('Shift+Home');
  await editor.type('    colu');
  await suggestion('columns').waitFor();
  await keyboard.press('Enter');
  await editor.paste('[{ name: t');
  await keyboard.press('Control+Space');
  await suggestion('total').waitFor();
  await keyboard.press('Enter');
  await editor.paste(' }]');
  await expect.poll(() => editor.text()).toMatch(/columns: \[\{ name: total ?\}\]/);
  await editor.goTo(5, 8);
  await editor.runCommand('Show or Focus Hover');
  await editor.page.locator('.monaco-hover:visible', { hasText: 'pass when they find no row' }).waitFor();
  await keyboard.press('Escape');
  await editor.runCommand('Fix All');
  await expect.poll(() => editor.text()).toMatch(/config:\s+# Not yet\.\s+severity: warn/);

  await editor.openFile('tests/fixtures/wanted.csv');
  await editor.type('order_id,');
  await suggestion('total').waitFor();
  await keyboard.press('Escape');
});

test("the sidebar shows a model's relatives, and edits its description and tests", async () => {
  await editor.openFile('models/marts/orders.sql');
  await editor.openSidebar();
  await sidebarRow(/^stg_orders/).waitFor();
  await sidebarRow(/^daily_revenue/).waitFor();

  await sidebarRow(/^quantity/).hover();
  await sidebarRow(/^quantity/)
    .getByRole('button', { name: 'Edit Description' })
    .click();
  await editor.answer('Description of quantity', 'Units: "ordered" # all');
  await sidebarRow(/^quantity.*Units: "ordered" # all/).hover();
  await sidebarRow(/^quantity/)
    .getByRole('button', { name: 'Add Test' })
    .click();
  await editor.pick('not_null');
  await sidebarRow(/^not_null\s*quantity/).waitFor();

  await editor.focusGroup(0);
  await editor.page.keyboard.press('ControlOrMeta+Z');
  await editor.page.keyboard.press('ControlOrMeta+Z');
  await editor.group(0).locator('.tab.active:not(.dirty)', { hasText: 'marts.yml' }).waitFor();
});

test('a staging model and its YAML are generated from a source', async () => {
  await editor.runCommand('Headwater: Generate Staging Model');
  await editor.pick('webshop.payments');
  await editor.answer('Generate Staging Model', 'models/staging/stg_charges.sql');
  await expect.poll(() => saved('models/staging/stg_charges.sql')).toMatch(/amount_cents[^]*/);
  await activeTab('stg_charges.sql').waitFor();
  await editor.runCommand('Headwater: Generate YAML from Columns');
  await activeTab('.yml').waitFor();
  await expect.poll(() => editor.text()).toContain('- name: amount_cents');
});

test('an unbuilt parent is read from the deferred state', async () => {
  cpSync(join(root, 'target/manifest.json'), join(root, 'state/manifest.json'));
  await editor.openFile('models/marts/region_summary.sql');
  await editor.statusItem('shop · dev').click();
  await editor.pick('prod');
  await editor.clickTitleButton('Compiled Preview');
  await expect.poll(() => editor.text(1)).toContain('"shop"."analytics"."customers"');
  await editor.runCommand('Headwater: Defer to Production…');
  await editor.pick('state');
  await editor.pick('manifest.json');
  await expect.poll(() => editor.text(1)).toContain('"shop"."dev"."customers"');
  await editor.group(1).getByText('Defers customers').waitFor();
  await editor.clickTitleButton('Execute SQL');
  await expect.poll(() => executedRows(editor)).toHaveLength(3);
});
