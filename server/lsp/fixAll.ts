import * as l10n from '@vscode/l10n';
import { CodeActionKind } from 'vscode-languageserver';
import { difference } from '../base/textChange';
import { withDeprecationsFixed } from '../checks/deprecations';
import { isInstalledFile } from '../project/ownership';
import type { Server } from './server';

const FIX_ALL = `${CodeActionKind.SourceFixAll}.headwater`;

/** Fixes a file's deprecations: as a source action, on save, and beside the fix for one of them. */
export function serveFixAll(server: Server): void {
  const { convert } = server;
  const codeActionKinds = [CodeActionKind.QuickFix, CodeActionKind.Refactor, FIX_ALL];
  server.declare({ codeActionProvider: { codeActionKinds } });
  server.providers.codeAction.push(({ session: { project, settings }, file }, { textDocument, context }) => {
    const isAsked = context.only?.some((kind) => `${FIX_ALL}.`.startsWith(`${kind}.`));
    const isOnOne =
      context.only?.includes(CodeActionKind.QuickFix) !== false &&
      context.diagnostics.some(({ code }) => code === 'deprecated');
    if (
      !(isAsked || isOnOne) ||
      settings.ignoredDiagnostics.includes('deprecated') ||
      isInstalledFile(project, file)
    )
      return [];
    const changes = difference(project.files.read(file) ?? '', withDeprecationsFixed(project, file));
    const edits = changes.map((change) => ({
      range: convert.toRange({ ...change, file }),
      newText: change.text,
    }));
    const title = l10n.t('Fix all deprecations in this file');
    const kind = isAsked ? FIX_ALL : CodeActionKind.QuickFix;
    return edits.length > 0 ? [{ title, kind, edit: { changes: { [textDocument.uri]: edits } } }] : [];
  });
}
