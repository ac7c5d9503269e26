import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { Table } from '../../server/protocol/execute';
import type { ExportFormat } from '../../server/protocol/resultExport';
import { asText } from '../../server/protocol/text';

const EXTENSIONS: Record<ExportFormat, string> = {
  csv: 'csv',
  rawCsv: 'csv',
  tsv: 'tsv',
  json: 'json',
  markdown: 'md',
};
const STATUS_MESSAGE_MS = 3000;

export async function copyText(text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  vscode.window.setStatusBarMessage(`$(check) ${vscode.l10n.t('Copied')}`, STATUS_MESSAGE_MS);
}

export async function copyTable(table: Table, format: ExportFormat, header: boolean): Promise<void> {
  const { exportTable } = await import('../../server/protocol/resultExport');
  await copyText(exportTable(table, format, header));
}

/** Throws a `CancellationError` if the user chooses neither. */
export async function askWhichRows(fetchedCount: number): Promise<'all' | 'fetched'> {
  const [all, fetched] = [vscode.l10n.t('All Rows'), vscode.l10n.t('Fetched Rows Only')];
  const answer = await vscode.window.showInformationMessage(
    vscode.l10n.t('The query has more than the {0} rows that were fetched.', fetchedCount.toLocaleString()),
    {
      modal: true,
      detail: vscode.l10n.t('To export all rows, it runs again. The filter and the sort order still apply.'),
    },
    all,
    fetched,
  );
  if (!answer) throw new vscode.CancellationError();
  return answer === all ? 'all' : 'fetched';
}

export async function saveTable(
  table: Table,
  format: ExportFormat,
  label: string,
  isComplete: boolean,
): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const name = label.match(/[\p{L}\p{N}_-]+/gu)?.join('_') ?? 'results';
  const uri = await vscode.window.showSaveDialog({
    title: vscode.l10n.t('Export Rows'),
    defaultUri: vscode.Uri.joinPath(folder, `${name}.${EXTENSIONS[format]}`),
  });
  if (!uri) return;
  const { exportTable } = await import('../../server/protocol/resultExport');
  await vscode.workspace.fs.writeFile(uri, Buffer.from(exportTable(table, format)));
  const [count, file] = [table.rows.length.toLocaleString(), vscode.workspace.asRelativePath(uri)];
  if (isComplete) {
    const message = vscode.l10n.t('Exported to {0}. Rows: {1}', file, count);
    vscode.window.setStatusBarMessage(`$(check) ${message}`, STATUS_MESSAGE_MS);
  } else {
    const message = vscode.l10n.t('Exported only part of the result to {0}. Rows: {1}', asText(file), count);
    void vscode.window.showWarningMessage(message);
  }
}
