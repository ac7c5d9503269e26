import * as vscode from 'vscode';
import { DEFAULT_RESULT_ROWS, type ExecuteSubject, type InlineParents } from '../../server/protocol/execute';

export function configuredLimit(subject: ExecuteSubject): number {
  const limit = setting(subject, 'rowLimit');
  return typeof limit === 'number' && limit >= 1 ? Math.floor(limit) : DEFAULT_RESULT_ROWS;
}

export function configuredInlining(subject: ExecuteSubject): InlineParents {
  const choice = setting(subject, 'inlineParents');
  return choice === 'always' || choice === 'never' ? choice : 'whenFree';
}

function setting(subject: ExecuteSubject, name: string): unknown {
  const place = 'uri' in subject ? subject.uri : subject.root;
  const scope = place.startsWith('file:') ? vscode.Uri.parse(place) : vscode.Uri.file(place);
  return vscode.workspace.getConfiguration('headwater', scope).get(name);
}
