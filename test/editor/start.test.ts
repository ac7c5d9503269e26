import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startService, type Service } from '../../scripts/toolchain/processes';
import { repository } from '../support';
import { visitEditor, type Editor } from '../support/editor';
import { executedRows, lineageFromLeftToRight } from '../support/editor/panels';

let start: Service;
let editor: Editor;

/** The colour of the first token with this text, which tells how the grammars read it. */
const colourOf = (text: string) =>
  editor
    .group(0)
    .locator('.view-line span span')
    .filter({ hasText: new RegExp(`^\\s*${text}\\s*$`) })
    .first()
    .evaluate((it) => getComputedStyle(it).color);

beforeAll(async () => {
  start = startService(
    process.execPath,
    [join(repository, 'scripts/run.js'), 'scripts/start.ts', '--browser'],
    {
      cwd: repository,
    },
  );
  const url = await start.until(() => /^Open (http\S+)\n/m.exec(start.output())?.[1]);
  editor = await visitEditor(url, async () => {});
  await editor.group(0).locator('.tab.active', { hasText: 'README.md' }).waitFor();
  await editor.openFile('models/marts/region_summary.sql');
});

afterAll(async () => {
  await editor?.close();
  await start?.stop('SIGINT');
});

test('previews a model of examples/shop', async () => {
  await editor.clickTitleButton('Compiled Preview');
  await expect.poll(() => editor.text(1)).toContain('from "shop"."dev"."customers"');
});

test('executes it, as the example is already built', async () => {
  await editor.clickTitleButton('Execute SQL');
  const customersByRegion = async () => (await executedRows(editor)).map((row) => row.slice(0, 2).join(' '));
  await expect.poll(customersByRegion).toEqual(['Americas 48', 'Asia 24', 'Europe 48']);
});

test('builds it, although a query has just opened the database', async () => {
  await editor.clickTitleButton('Build Model');
  await editor.page.locator('.terminal-wrapper.active').waitFor();
  // This editor draws its terminal on a canvas, where a test cannot read.
  await editor.clickTitleButton('Show Lineage');
  const card = (await editor.webview('.card')).locator('.card[data-id$=".region_summary"]');
  await expect.poll(() => card.getAttribute('aria-label'), { timeout: 150_000 }).toContain('Succeeded');
});

test('shows its lineage', async () => {
  await expect
    .poll(async () => (await lineageFromLeftToRight(editor)).slice(-2))
    .toEqual(['customers', 'region_summary']);
});

test('highlights Jinja in SQL, in its strings and comments too', async () => {
  await editor.replaceText(
    [
      "{{ plain({'a': {'b': 1}}, after_dict) }}",
      "select '{{ in_string() }}' -- {{ in_comment() }}",
      '{% raw %}{{ in_raw() }}{% endraw %}',
      '{{ variable }}',
    ].join('\n'),
  );
  await expect.poll(() => colourOf('plain')).not.toBe(await colourOf('variable'));
  expect(await colourOf('in_string')).toBe(await colourOf('plain'));
  expect(await colourOf('in_comment')).toBe(await colourOf('plain'));
  expect(await colourOf('after_dict')).toBe(await colourOf('variable'));
  expect(await colourOf('.*in_raw.*')).not.toBe(await colourOf('plain'));
});
