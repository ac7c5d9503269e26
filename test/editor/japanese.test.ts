import { expect, onTestFinished, test } from 'vitest';
import { copyProject } from '../support';
import { openEditor } from '../support/editor';

test("the manifest, the client, the server and the panels follow VS Code's language", async () => {
  const editor = await openEditor(copyProject('examples/shop'), { language: 'ja' });
  onTestFinished(editor.close);
  await editor.openFile('models/marts/customers.sql');
  await editor.clickTitleButton('コンパイル プレビュー');
  await editor.group(1).locator('.tab', { hasText: 'コンパイル プレビュー' }).waitFor();
  await editor.group(0).locator('.codelens-decoration', { hasText: 'CTE をプレビュー' }).waitFor();
  await editor.clickTitleButton('リネージを表示');
  const panel = await editor.webview('.card');
  expect(await panel.locator('body').innerText()).toContain('上流');
});
