import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { builtShop, writeFiles } from '../support';
import { type Editor, openEditor } from '../support/editor';
import { commitAll, git } from '../support/git';

const STAGED = 'models/staging/stg_payments.sql';
let root: string;
let editor: Editor;

const saved = (file: string) => readFileSync(join(root, file), 'utf8');
const view = () =>
  editor.page.locator('.sidebar .pane', { has: editor.page.locator('.title', { hasText: /^Changes$/ }) });
const row = (text: RegExp) => view().locator('.monaco-list-row', { hasText: text }).first();
const rows = async () => (await view().locator('.monaco-list-row').allInnerTexts()).join('\n');

beforeAll(async () => {
  root = await builtShop();
  writeFiles(root, { '.gitignore': 'target\nlogs\n*.duckdb*\n' });
  await commitAll(root);
  editor = await openEditor(root);
  await editor.openFile(STAGED);
  await editor.statusItem('shop · dev').waitFor();
});
afterAll(() => editor?.close());

test('the Changes view follows typing, and a click opens the diff of compiled SQL', async () => {
  await editor.runCommand('Headwater: Review Changes');
  await view().getByText('Nothing differs from the merge base with main').waitFor();
  for (const title of ['Docs', 'Tests', 'Parents', 'Children'])
    await editor.page.locator('.sidebar .pane-header.expanded', { hasText: title }).click();
  await editor.openFile(STAGED);
  await editor.replaceText(saved(STAGED).replace('as amount', 'as paid'));
  await expect.poll(rows).toMatch(/^Breaks.*order_payments.*Changed.*stg_payments/s);

  await editor.replaceText(saved(STAGED).replace('as amount', '* 2 as amount'));
  await expect.poll(rows).toMatch(/^Changed.*Affected.*orders.*To build/s);
  await row(/^stg_payments/).click();
  await editor.page
    .locator('.monaco-diff-editor .view-line', { hasText: /\*.2.as.amount/ })
    .first()
    .waitFor();
  await row(/^stg_payments/)
    .locator('.monaco-tl-twistie')
    .click();
  await expect.poll(rows).toMatch(/stg_payments\.sql:\d+.*amount\s*column changed/s);
});

test('Lineage shows the changes, removed nodes too', async () => {
  await git(root, 'rm', '--quiet', 'models/marts/region_summary.sql');
  writeFiles(root, { 'models/marts/fresh.sql': "select order_id from {{ ref('orders') }}" });
  await editor.runCommand('Headwater: Show Changes in Lineage');
  const panel = await editor.webview('.card');
  const changeOf = (name: string) => panel.locator(`.card[data-id$=".${name}"]`).getAttribute('data-change');
  await expect
    .poll(() => Promise.all(['stg_payments', 'orders', 'fresh', 'region_summary'].map(changeOf)))
    .toEqual(['modified', 'affected', 'added', 'removed']);
  await panel.locator('.row[data-change="modified"]', { hasText: 'amount' }).waitFor();
  await editor.runCommand('View: Toggle Panel Visibility');
  await git(root, 'restore', '--staged', '--worktree', 'models/marts/region_summary.sql');
});

test('Compare Data counts the rows that an unsaved edit changes, and says when it is out of date', async () => {
  await editor.openFile('models/marts/orders.sql');
  await editor.runCommand('Headwater: Compare Data');
  const panel = await editor.webview('.subject');
  await panel.getByText('900 → 900').waitFor();
  await panel.getByText(/Inlined in place of their tables: .*stg_payments/).waitFor();
  await editor.goTo(1);
  await editor.type(' ');
  await panel.getByText('have changed since this comparison').waitFor();
  await editor.page.keyboard.press('Backspace');
});

test('Execute SQL runs over the edited parent, says so, and can read its table instead', async () => {
  await editor.clickTitleButton('Execute SQL');
  const panel = await editor.webview('[role=tab]');
  await panel.getByText(/Inlined in place of their tables: stg_payments/).waitFor();
  await panel.getByRole('button', { name: 'Read the Tables' }).click();
  await panel.getByText(/Read from tables that lack the edits: stg_payments/).waitFor();
});

test('Build Changes builds the set, and a commit empties the view', async () => {
  await editor.runCommand('Headwater: Build Changes');
  await editor.clickDialogButton('Build');
  await expect.poll(() => editor.terminalText(), { timeout: 150_000 }).toContain('Done. PASS=');
  const { results } = JSON.parse(saved('target/run_results.json'));
  const ids = results.map(({ unique_id }) => unique_id);
  expect(ids).toContain('model.shop.stg_payments');
  expect(ids).not.toContain('model.shop.stg_orders');
  await commitAll(root);
  await view().getByText('Nothing differs').waitFor();
});

test('F2 renames a column in every reader, and one Undo restores all', async () => {
  await editor.openFile(STAGED);
  const lines = saved(STAGED).split('\n');
  const line = lines.findIndex((text) => text.includes('as amount'));
  await editor.goTo(line + 1, lines[line].indexOf('as amount') + 5);
  await editor.page.keyboard.press('F2');
  await editor.page.locator('.rename-box input').fill('paid');
  await editor.page.keyboard.press('Enter');
  await expect.poll(() => editor.text()).toContain('as paid');
  await expect.poll(rows).toMatch(/^Changed.*order_payments.*stg_payments/s);
  await editor.page.keyboard.press('ControlOrMeta+Z');
  await view().getByText('Nothing differs').waitFor();
});
