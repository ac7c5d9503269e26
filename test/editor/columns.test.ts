import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FrameLocator } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { builtShop } from '../support';
import { type Editor, openEditor } from '../support/editor';

const MARKUP = '<img src=x onerror=alert(1)> & </text><script>';

let root: string;
let editor: Editor;
let panel: FrameLocator;

const card = (name: string) => panel.locator(`.card[data-id$=".${name}"]`);
const row = (name: string, column: string) =>
  card(name).locator('.row', { has: panel.getByText(column, { exact: true }) });
const focusedId = () => panel.locator('.card:focus, .card:focus-within').getAttribute('data-id');
const wires = (kind: string) => panel.locator(`.drawing .wire.${kind}`).count();
const places = () =>
  panel
    .locator('.card')
    .evaluateAll((cards) =>
      cards.map((it) => JSON.stringify(it.querySelector('.tile').getBoundingClientRect())),
    );

async function exportAs(format: 'svg' | 'png'): Promise<Buffer> {
  const file = join(root, `lineage.${format}`);
  await panel.getByRole('button', { name: 'Export…' }).click();
  await panel.getByRole('menuitem', { name: `Export as ${format.toUpperCase()}` }).click();
  await expect.poll(() => editor.page.locator('.quick-input-box input').inputValue()).toBe(file);
  await editor.page.getByRole('button', { name: 'OK' }).click();
  await expect.poll(() => existsSync(file) && readFileSync(file).length).toBeGreaterThan(0);
  return readFileSync(file);
}

async function hoverAt(line: number, column: number): Promise<string> {
  await editor.goTo(line, column);
  await editor.runCommand('Show or Focus Hover');
  const hover = editor.page.locator('.monaco-hover:visible').first();
  return hover.innerText({ timeout: 5000 }).catch(() => '');
}

beforeAll(async () => {
  root = await builtShop({
    'models/odd.sql': `select product_name as "${MARKUP}" from {{ ref('stg_products') }}`,
    'models/odd.yml': `models: [{ name: odd, description: "${MARKUP}" }]`,
  });
  editor = await openEditor(root);
  await editor.openFile('models/marts/orders.sql');
  await editor.clickTitleButton('Show Lineage');
  panel = await editor.webview('.card');
});

afterAll(() => editor?.close());

test('shows the active model, and expands a side', async () => {
  await expect
    .poll(() => card('orders').and(panel.locator('.focus')).getAttribute('aria-label'))
    .toMatch(/^orders, table, \d+ tests/);
  expect(await card('order_payments').getAttribute('aria-label')).toContain('ephemeral');
  expect(await card('webshop.payments').count()).toBe(0);
  await card('stg_payments').locator('[data-part=upstream]').click();
  expect(await card('webshop.payments').getAttribute('aria-label')).toContain('source · webshop');
});

test('stays still while the model is typed into and broken, and follows a new ref', async () => {
  const sql = readFileSync(join(root, 'models/marts/orders.sql'), 'utf8');
  const before = await places();
  await editor.replaceText(`{{ ref('stg_ }}\n${sql}`);
  expect(await panel.locator('.notice', { hasText: 'incomplete' }).textContent()).toContain(
    'orders is incomplete',
  );
  expect(await places()).toEqual(before);

  await editor.replaceText(`-- {{ ref('stg_customers') }}\n${sql}`);
  await card('stg_customers').waitFor();
  expect(await panel.locator('.notice').count()).toBe(0);
  await editor.runCommand('File: Revert File');
  await card('stg_customers').waitFor({ state: 'detached' });
});

test('follows a column through the graph, by pointer and then by keyboard', async () => {
  await card('shop.orders').locator('[data-part=columns]').click();
  await row('shop.orders', 'amount').click();
  await row('webshop.payments', 'amount_cents').waitFor();
  expect(await row('region_summary', 'revenue').getAttribute('data-path')).toBe('through');
  expect(await row('shop.orders', 'quantity').getAttribute('data-path')).toBeNull();
  expect(await wires('derived')).toBeGreaterThan(4);

  for (const id of ['model.shop.order_payments', 'model.shop.stg_payments', 'source.shop.webshop.payments']) {
    await editor.page.keyboard.press('ArrowLeft');
    expect(await focusedId()).toBe(id);
  }
  await editor.page.keyboard.press('ArrowRight');
  await editor.page.keyboard.press('i');
  expect(await panel.locator('.details code').textContent()).toContain('amount_cents');
  await editor.page.keyboard.press('Escape');
  await expect.poll(() => wires('derived')).toBe(0);
  await editor.page.keyboard.press('Escape');
});

test('builds from the context menu, and shows the status', async () => {
  await card('stg_orders').focus();
  await editor.page.keyboard.press('Shift+F10');
  await panel.getByRole('menuitem', { name: 'Build', exact: true }).click();
  await expect
    .poll(() => card('stg_orders').getAttribute('aria-label'), { timeout: 120_000 })
    .toContain('Succeeded');
});

test('draws a selector, and says what is wrong with a bad one', async () => {
  const search = panel.getByRole('combobox', { name: 'Search' });
  await search.fill('colour:red');
  await search.press('Enter');
  expect(await panel.getByRole('alert').textContent()).toContain('"colour:" is not a selector method');
  await search.fill('+odd');
  await search.press('Enter');
  await expect
    .poll(() => panel.locator('.card .name').allTextContents())
    .toEqual(expect.arrayContaining(['products', 'odd']));
  expect(await panel.locator('.card').count()).toBe(3);
});

test('a click opens the file; markup stays text on the screen and in exports', async () => {
  await card('odd').click();
  await editor.group(0).locator('.tab.active', { hasText: 'odd.sql' }).waitFor();
  await editor.page.keyboard.press('Space');
  await editor.page.keyboard.press('i');
  expect(await card('odd').locator('.row.column').getAttribute('aria-label')).toContain(MARKUP);
  await panel.locator('.details p', { hasText: MARKUP }).waitFor();
  expect(await panel.locator('main img, main script').count()).toBe(0);

  const svg = (await exportAs('svg')).toString();
  expect(svg).toContain('&lt;img src=x onerror=alert(1)&gt; &amp; &lt;/text&gt;&lt;script&gt;');
  expect(svg).toContain('>stg_products</text>');
  expect(svg).not.toMatch(/<img|<script|var\(/);
  const png = await exportAs('png');
  expect(png.toString('latin1', 1, 4)).toBe('PNG');
  expect(png.readUInt32BE(16)).toBe(2 * Number(/width="(\d+)"/.exec(svg)[1]));
});

test('a code lens previews a CTE', async () => {
  await editor.openFile('models/marts/customers.sql');
  await editor.page.locator('.codelens-decoration a', { hasText: 'Preview CTE' }).click();
  const results = await editor.webview('[role="grid"]');
  await expect.poll(() => results.locator('[role="grid"]').innerText()).toContain('first_ordered_on');
  expect(await results.locator('[role="grid"]').innerText()).not.toContain('email');
});

test('a hover gives the description and the origin of a column', async () => {
  await editor.openFile('models/marts/customers.sql');
  await expect.poll(() => hoverAt(6, 15)).toContain('Dollars paid, by all methods together.');
  expect(await hoverAt(6, 15)).toContain('Derived from webshop.payments.amount_cents');
  await editor.page.keyboard.press('Escape');
});

test("completion offers an alias's columns in half-typed SQL", async () => {
  await editor.goTo(14, 21);
  await editor.type('\nhistory.');
  const labels = editor.page.locator('.suggest-widget.visible .monaco-list-row .label-name');
  await expect
    .poll(() => labels.allInnerTexts())
    .toEqual(['customer_id', 'first_ordered_on', 'orders', 'lifetime_value']);
  await editor.page.keyboard.press('Escape');
});

test('an edit shows the unknown column, and the models that it breaks', async () => {
  await editor.replaceText("select customer_id, emial\nfrom {{ ref('stg_customers') }}\n");
  await editor.runCommand('Problems: Focus on Problems View');
  const problems = () => editor.page.locator('.markers-panel').innerText();
  await expect.poll(problems).toContain('has no column "emial". Did you mean "email"?');
  await expect.poll(problems).toContain('Removing the column "region" breaks region_summary.');
  await editor.runCommand('Headwater: Validate SQL');
  await expect.poll(problems).toContain('Referenced column "emial" not found');
});

test('a quick fix corrects a column, and a count shows the rows that it reads', async () => {
  await editor.focusGroup(0);
  await editor.openFile('models/odd.sql');
  await editor.replaceText("select count(*) as n from {{ ref('stg_customers') }}\ngroup by emial");
  await editor.group(0).locator('.squiggly-error').first().waitFor();
  await editor.showCodeActions();
  await editor.page
    .locator('.action-widget .monaco-list-row.focused', { hasText: "Change to 'email'" })
    .waitFor();
  await editor.page.keyboard.press('Enter');
  await expect.poll(() => editor.text()).toContain('group by email');
  await expect.poll(() => editor.group(0).locator('.squiggly-error').count()).toBe(0);

  await editor.goTo(1, 20);
  await editor.runCommand('Headwater: Show Column Lineage');
  panel = await editor.webview('.card');
  await expect.poll(() => wires('derived')).toBe(1);
  await row('shop.odd', 'n').press('i');
  await expect.poll(() => panel.locator('.details').innerText()).toMatch(/count\(\*\)[^]*stg_customers/);
});
