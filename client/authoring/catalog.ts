import * as vscode from 'vscode';
import { asText } from '../../server/protocol/text';
import { rootFor } from '../build/subject';
import type { Context } from '../context';
import { answered, applyEdit, withProgress } from './apply';

export function activateCatalog(context: Context): void {
  context.command('headwater.updateCatalog', (argument?: unknown) => updateCatalog(context, argument));
  context.command('headwater.generateSourceYaml', (argument?: unknown) => generateSource(context, argument));
}

async function updateCatalog(context: Context, argument: unknown): Promise<void> {
  const root = await answered(rootFor(context, argument));
  const catalog = await withProgress((token) => context.server.request('headwater/catalog', { root }, token));
  const uri = vscode.Uri.parse(catalog.uri);
  await vscode.workspace.fs.writeFile(uri, Buffer.from(catalog.text));
  await vscode.window.showTextDocument(uri);
  if (catalog.missing.length === 0) return;
  const names =
    catalog.missing.slice(0, NAMES_SHOWN).join(', ') + (catalog.missing.length > NAMES_SHOWN ? ', …' : '');
  void vscode.window.showWarningMessage(vscode.l10n.t('The warehouse has no table for: {0}', asText(names)));
}

async function generateSource(context: Context, argument: unknown): Promise<void> {
  const { server } = context;
  const root = await answered(rootFor(context, argument));
  const title = vscode.l10n.t('Generate Source YAML');
  const prompt = vscode.l10n.t('Name a schema, or database.schema, with no quotes.');
  const schema = await answered(vscode.window.showInputBox({ title, prompt, ignoreFocusOut: true }));
  const found = await withProgress((token) =>
    server.request('headwater/undeclaredTables', { root, schema }, token),
  );
  if (found.length === 0) {
    void vscode.window.showInformationMessage(
      vscode.l10n.t('Every table of {0} is declared already.', asText(schema)),
    );
    return;
  }
  const items = found.map((table) => ({ label: asText(table), table, picked: true }));
  const options = { title, placeHolder: vscode.l10n.t('Choose the tables to declare'), ignoreFocusOut: true };
  const chosen = await answered(vscode.window.showQuickPick(items, { ...options, canPickMany: true }));
  const tables = chosen.map(({ table }) => table);
  if (tables.length === 0) return;
  await applyEdit(
    await withProgress((token) => server.request('headwater/sourceYaml', { root, schema, tables }, token)),
  );
}

const NAMES_SHOWN = 5;
