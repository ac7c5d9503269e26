import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  plainDbtPath,
  queryTrino,
  readArtifact,
  treasureData,
  type Manifest,
  type TreasureData,
} from '../support';
import { openEditor, type Editor } from '../support/editor';
import { executedRows, lineageFromLeftToRight } from '../support/editor/panels';

describe.each([
  { dbt: 'dbt', version: '1.11.7', quote: '"' },
  // dbt-trino 1.4 quotes nothing, and so the profile quotes the catalog itself.
  { dbt: 'dbt14', version: '1.4.9', quote: '' },
] as const)('examples/treasure-data on dbt $version', ({ dbt, version, quote }) => {
  let project: TreasureData;
  let editor: Editor;
  const seedIn = (schema: string) => `"td-presto".${quote}${schema}${quote}.${quote}seed_sample${quote}`;

  beforeAll(async () => {
    project = await treasureData({ dbt });
    editor = await openEditor(project.folder, { dbt: plainDbtPath(dbt) });
    await editor.openFile('dbt/models/dataset_a/append/daily_payments.sql');
  });

  afterAll(async () => {
    await editor?.close();
  });

  test('Compiled Preview names the development relation', async () => {
    await editor.clickTitleButton('Compiled Preview');
    await expect.poll(() => editor.text(1)).toContain(`from ${seedIn(`test_${project.dataset}_z`)}`);
    await editor.statusItem(`treasure_data · dev · dbt ${version}`).waitFor();
  });

  test('Lineage shows the seed before the model', async () => {
    await editor.clickTitleButton('Show Lineage');
    await expect.poll(() => lineageFromLeftToRight(editor)).toEqual(['seed_sample', 'daily_payments']);
  });

  test('Build Upstream builds both, and the hooks keep the older rows', async () => {
    await editor.clickTitleButton('Build Upstream');
    await expect
      .poll(() => editor.terminalText(), { timeout: 150_000 })
      .toContain('Done. PASS=2 WARN=0 ERROR=0');
    const table = `"td-presto".test_${project.dataset}_a.daily_payments`;
    const amounts = await queryTrino(`select amount from ${table} order by paid_on`);
    expect(amounts.flat()).toEqual([1200, 800, 1500, 600, 2000, 2000]);
  });

  test('the preview is the SQL that dbt built', async () => {
    const { nodes } = readArtifact<Manifest>(project.root, 'manifest');
    const built = nodes['model.treasure_data.daily_payments'].compiled_code;
    expect(await editor.text(1)).toBe(built);
  });

  test('Execute SQL shows the three days in range', async () => {
    await editor.clickTitleButton('Execute SQL');
    await expect
      .poll(() => executedRows(editor))
      .toEqual([
        ['1717477200', '2024-06-04', '1', '600'],
        ['1717570800', '2024-06-05', '1', '2000'],
        ['1717628400', '2024-06-06', '2', '2000'],
      ]);
  });

  test('switching to prod changes the names', async () => {
    await editor.statusItem('treasure_data · dev').click();
    await editor.pick('prod');
    await expect.poll(() => editor.text(1)).toContain(`from ${seedIn(`${project.dataset}_z`)}`);
  });
});
