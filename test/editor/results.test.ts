import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { FrameLocator } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { queryTrino, run, temporaryFolder, trinoUrl, uniqueName } from '../support';
import { type Editor, openEditor } from '../support/editor';

const AWKWARD = `select * from (values
  (1, '<script>alert(1)</script>', 9007199254740993, json '{"id": 9007199254740993}'),
  (2, '=1+1', 9007199254740992, null),
  (3, '', 10, null),
  (4, null, 9, null)
) t(id, note, big, doc) order by id
`;
const REVENUE = `select
  date_trunc('month', orderdate) as month,
  orderstatus as status,
  count(*) as orders,
  round(avg(totalprice), 2) as average,
  cast(sum(totalprice) as decimal(14, 2)) as revenue
from {{ source('tiny', 'orders') }}
group by 1, 2
order by 1, 2
`;

let root: string;
let editor: Editor;
let panel: FrameLocator;

beforeAll(async () => {
  const { hostname, port } = new URL(trinoUrl());
  root = join(
    temporaryFolder({
      'shop/dbt_project.yml': 'name: shop\nprofile: shop\n',
      'shop/profiles.yml': `shop: { target: dev, outputs: { dev: { type: trino, host: ${hostname}, port: ${port}, user: me, database: memory, schema: default } } }`,
      'shop/models/sources.yml': 'sources: [{ name: tiny, database: tpch, tables: [{ name: orders }] }]',
      'shop/models/awkward.sql': AWKWARD,
      'shop/models/monthly_revenue.sql': REVENUE,
    }),
    'shop',
  );
  editor = await openEditor(root);
  await editor.openFile('models/awkward.sql');
  await editor.clickTitleButton('Execute SQL');
  panel = await editor.webview('.tabs');
});
afterAll(() => editor?.close());

const column = (index: number) => () =>
  panel.locator(`[role=gridcell][aria-colindex="${index}"]`).allTextContents();
const status = () => panel.locator('.status').innerText();
const tab = (name: string) => panel.getByRole('tab', { name }).click();
const clipboard = () => editor.page.evaluate(() => navigator.clipboard.readText());

/** The language server among this test's own processes. */
async function languageServerId(): Promise<number> {
  const { stdout } = await run('ps', ['-A', '-o', 'pid=,ppid=,args=']);
  const processes = stdout.split('\n').map((line) => line.trim().split(/\s+/));
  const family = [String(process.pid)];
  for (const id of family) family.push(...processes.filter(([, parent]) => parent === id).map(([id]) => id));
  const isServer = (words: string[]) => words.some((word) => word.endsWith('dist/server.js'));
  return Number(processes.find((words) => family.includes(words[0]) && isServer(words))![0]);
}

async function execute(sql: string) {
  await editor.replaceText(sql);
  await expect.poll(() => editor.text()).toContain(sql.trim().split('\n').at(-1));
  await editor.page.keyboard.press('ControlOrMeta+Enter');
}

const runAgain = () => panel.locator('.toolbar').getByRole('button', { name: 'Run Again' }).click();
const filter = (text: string) => panel.getByRole('textbox', { name: 'Filter' }).fill(text);

async function exported(format: string, file: string, whichRows?: string) {
  rmSync(join(root, file), { force: true });
  await panel.getByRole('button', { name: 'Export' }).click();
  await panel.getByRole('menuitem', { name: format }).first().click();
  if (whichRows) await editor.clickDialogButton(whichRows);
  await expect.poll(() => editor.page.locator('.quick-input-box input').inputValue()).toContain(file);
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  const path = join(root, file);
  await expect.poll(() => existsSync(path) && readFileSync(path, 'utf8')).toBeTruthy();
  return readFileSync(path, 'utf8');
}

test('shows values as text, with NULL unlike the empty string', async () => {
  await expect.poll(column(2)).toEqual(['<script>alert(1)</script>', '=1+1', '', 'NULL']);
  expect(await panel.locator('main script').count()).toBe(0);
  await expect.poll(status).toContain('4 rows');
});

test('sorts by the last digit of a big integer, and views and copies by keyboard', async () => {
  await panel.getByRole('columnheader', { name: 'big' }).click();
  await expect.poll(column(3)).toEqual(['9', '10', '9007199254740992', '9007199254740993']);
  const { keyboard } = editor.page;
  for (const key of ['ControlOrMeta+End', 'Enter']) await keyboard.press(key);
  await expect.poll(() => panel.locator('.viewer .code').innerText()).toBe('{\n  "id": 9007199254740993\n}');
  for (const key of ['ArrowLeft', 'Shift+ArrowUp']) await keyboard.press(key);
  await expect.poll(status).toContain('sum 18014398509481985');
  for (const key of ['Shift+ArrowLeft', 'ControlOrMeta+C', 'Escape']) await keyboard.press(key);
  await expect.poll(clipboard).toBe("'=1+1\t9007199254740992\n<script>alert(1)</script>\t9007199254740993\n");
});

test('charts it, with the exact value in the tooltip', async () => {
  await tab('Chart');
  await expect.poll(() => panel.locator('.series rect').count()).toBe(4);
  await panel.locator('.plot > svg').press('End');
  expect(await panel.locator('.tooltip dd').allTextContents()).toEqual([
    '<script>alert(1)</script>',
    '9007199254740993',
  ]);
  await tab('Table');
});

test('exports the rows that pass the filter, in the order shown', async () => {
  await panel.getByRole('textbox', { name: 'Filter' }).fill('big>10');
  await expect.poll(status).toContain('2 of 4 rows');
  expect(await exported('CSV', 'awkward.csv')).toBe(
    'id,note,big,doc\n2,\'=1+1,9007199254740992,\n1,<script>alert(1)</script>,9007199254740993,"{""id"":9007199254740993}"\n',
  );
  expect(JSON.parse(await exported('JSON', 'awkward.json'))).toMatchObject([
    { note: '=1+1' },
    { big: '9007199254740993' },
  ]);
  expect(await exported('Markdown', 'awkward.md')).toContain(
    '| &lt;script&gt;alert(1)&lt;/script&gt; | 9007199254740993 |',
  );
  await panel.getByRole('textbox', { name: 'Filter' }).fill('');
});

test('compares an unsaved edit with the pinned result', async () => {
  await panel.getByRole('button', { name: 'Pin to Compare' }).click();
  await execute(AWKWARD.replace('9007199254740992', '7').replace('(4,', '(5,'));
  await expect
    .poll(() => panel.locator('.tally').allTextContents())
    .toEqual(['1 added', '1 removed', '1 changed']);
  expect(await column(3)()).toContain('9007199254740992 → 7');
  await panel.getByRole('button', { name: 'Pin to Compare' }).click();
});

test('points an error at its line, and asks before a write', async () => {
  await execute('{% set n = 1 %}\nselect {{ n }},\n  nope');
  await panel.getByRole('button', { name: 'Go to Line 3' }).click();
  await editor.statusItem('Ln 3, Col 3').waitFor();
  await execute('drop table if exists never_made');
  await editor.clickDialogButton('Cancel');
  await expect.poll(() => panel.locator('.placeholder h2').innerText()).toBe('Cancelled');
});

test('runs a query of the history again, and fetches past the limit', async () => {
  await execute('select orderkey from tpch.tiny.orders');
  await expect.poll(status).toContain('500 rows');
  await panel.getByRole('button', { name: 'Fetch more' }).click();
  await expect.poll(status).toContain('5,000 rows');
  await tab('History');
  await panel.locator('.history li').last().getByRole('button', { name: 'Run Again' }).click();
  await expect.poll(column(1)).toEqual(['1', '2', '3', '4']);
});

test('filters as in SQL, and says when a column is misspelt', async () => {
  await execute(`select * from (values
  (1, 'placed', timestamp '2024-06-01 00:00:00.000', interval '10' day),
  (2, 'placed', timestamp '2024-06-01 09:30:00.000', interval '2' day),
  (3, 'shipped', timestamp '2024-05-31 09:30:00.000', interval '-1' day)
) t(id, status, ts, wait)`);
  await panel.getByRole('columnheader', { name: 'wait' }).click();
  await expect.poll(column(1)).toEqual(['3', '2', '1']);
  await filter("stauts='placed'");
  await panel.getByText('No column is named stauts.').waitFor();
  await filter("status='placed' and ts<=2024-06-01");
  await expect.poll(column(1)).toEqual(['1']);
  await filter('');
});

test('offers all rows of a cut result, as the SQL on screen gives them', async () => {
  const sql = "select n, '=' || cast(n as varchar) as f from unnest(sequence(1, 900)) t(n) order by n";
  await execute(sql);
  await expect.poll(status).toContain('500 rows');
  await filter('n>498');
  await expect.poll(status).toContain('2 of 500 rows');
  expect(await exported('CSV', 'awkward.csv', 'Fetched Rows Only')).toBe("n,f\n499,'=499\n500,'=500\n");
  await editor.page.locator('.notification-toast', { hasText: 'only part of the result' }).waitFor();
  await editor.runCommand('Notifications: Clear All Notifications');
  await editor.replaceText(sql.replace('900', '499'));
  const lines = (await exported('Raw CSV', 'awkward.csv', 'All Rows')).trim().split('\n');
  expect([lines.length, lines.at(-1)]).toEqual([403, '900,=900']);
  await runAgain();
  await expect.poll(status).toContain('1 of 499 rows');
  await filter('');
});

test('Run Again follows edits to a CTE', async () => {
  const model = (n: number) => `with a as (select ${n} as n)\nselect -1 from a`;
  await editor.replaceText(model(11));
  await editor.goTo(1, 15);
  await editor.runCommand('Headwater: Preview CTE');
  await expect.poll(column(1)).toEqual(['11']);
  for (const n of [22, 33]) {
    await editor.replaceText(`-- ${n}\n${model(n)}`);
    await expect.poll(() => editor.text()).toContain(`select ${n}`);
    await runAgain();
    await expect.poll(column(1)).toEqual([String(n)]);
  }
});

test('Run Again follows edits to a selection, in a model and in its Compiled Preview', async () => {
  const { keyboard } = editor.page;
  const runSecondLine = async () => {
    for (const key of ['ControlOrMeta+Home', 'ArrowDown', 'Shift+End', 'ControlOrMeta+Enter']) {
      await keyboard.press(key);
    }
  };
  const insert = async (line: number, at: number, text: string) => {
    await editor.focusGroup(0);
    await editor.goTo(line, at);
    await editor.paste(text);
    await expect.poll(() => editor.text()).toContain(text.trim());
  };
  await editor.replaceText('select -n from (\nselect {{ 2 + 2 }} as n\n)');
  await expect.poll(() => editor.text()).toContain('2 + 2');
  await runSecondLine();
  await expect.poll(column(1)).toEqual(['4']);
  await insert(1, 8, '100 * ');
  await insert(2, 11, '10 + ');
  await runAgain();
  await expect.poll(column(1)).toEqual(['14']);

  await insert(2, 11, '20 + ');
  await editor.clickTitleButton('Compiled Preview');
  await expect.poll(() => editor.text(1)).toContain('select 34 as n');
  await editor.focusGroup(1);
  await runSecondLine();
  await expect.poll(column(1)).toEqual(['34']);
  await insert(2, 11, '30 + ');
  await expect.poll(() => editor.text(1)).toContain('select 64 as n');
  await runAgain();
  await expect.poll(column(1)).toEqual(['64']);
  await editor.focusGroup(1);
  await editor.runCommand('View: Close Editor');
});

test('runs an untitled file with nothing selected, and locates its error', async () => {
  await editor.runCommand('File: New Untitled Text File');
  await editor.replaceText("select count(*)\nfrom {{ source('tiny', 'orders') }}");
  await editor.runCommand('Headwater: Execute SQL');
  await expect.poll(column(1)).toEqual(['15000']);
  await editor.replaceText('select {{ 1 }},\n  nope');
  await expect.poll(() => editor.text()).toContain('nope');
  await runAgain();
  await panel.getByRole('button', { name: 'Go to Line 2' }).click();
  await editor.statusItem('Ln 2, Col 3').waitFor();
});

test('profiles a model and estimates its cost', async () => {
  await editor.openFile('models/monthly_revenue.sql');
  await editor.runCommand('Headwater: Estimate Cost');
  await expect.poll(() => editor.page.locator('.quick-input-title').innerText()).toContain('15,000 rows');
  await editor.pick('Execute SQL');
  await expect.poll(status).toMatch(/monthly_revenue.*ms|monthly_revenue.* s/s);
  for (const name of ['Table', 'Chart', 'Profile']) {
    await tab(name);
  }
  const statuses = panel.locator('.profile tbody tr').nth(1).locator('td');
  expect((await statuses.allTextContents()).slice(1, 5)).toEqual(['0', '3', 'F', 'P']);
});

test('a language server killed in mid-query is reported, and the next one stops the query', async () => {
  const sql = `select max(comment) as ${uniqueName('endless')} from tpch.sf100000.lineitem`;
  const state = () => queryTrino(`select state from system.runtime.queries where query = '${sql}'`);
  await tab('Table');
  await execute(sql);
  await expect.poll(status).toContain('running');
  await expect.poll(state).toEqual([['RUNNING']]);
  process.kill(await languageServerId(), 'SIGKILL');
  await panel.getByText('The language server stopped').waitFor();
  await expect.poll(state).toEqual([['FAILED']]);
  await execute('select 42');
  await expect.poll(column(1)).toEqual(['42']);
});
