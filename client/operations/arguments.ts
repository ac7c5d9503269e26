import * as vscode from 'vscode';
import type { Operation, OperationCall, OperationParameter } from '../../server/protocol/operations';
import { holdsSecret, isSecretName } from '../../server/protocol/secrets';
import { asText } from '../../server/protocol/text';
import type { Context } from '../context';
import { type Answer, RememberedArguments } from './remembered';

export interface Invocation {
  operation: Operation;
  call: OperationCall;
}

/** Asks for each parameter in turn, starting from the last answers. Throws a `CancellationError` on Escape. */
export async function askArguments(
  context: Context,
  root: string,
  operation: Operation,
): Promise<Invocation> {
  const store = new RememberedArguments(context.extension.workspaceState);
  const remembered = store.of(root, operation.id);
  const answers: Answer[] = [];
  for (const [index, parameter] of operation.parameters.entries()) {
    const { name, defaultSource } = parameter;
    const answer = await vscode.window.showInputBox({
      title: `${operation.name}: ${name} (${index + 1}/${operation.parameters.length})`,
      value: remembered.get(name),
      placeHolder: defaultSource && vscode.l10n.t('Leave empty for the default, {0}', defaultSource),
      prompt: asText(parameter.description ?? vscode.l10n.t('A YAML value: text, 7, true or [a, b].')),
      password: isSecretName(name),
      ignoreFocusOut: true,
      validateInput: (text) => validate(context, parameter, text),
    });
    if (answer === undefined) throw new vscode.CancellationError();
    if (answer.trim() !== '') answers.push([name, answer]);
  }
  await store.remember(root, operation.id, answers);
  // Quoted, as YAML reads a parameter called `on` or `no` as a boolean.
  const args = answers.map(([name, text]) => `${JSON.stringify(name)}: ${text}`).join('\n');
  return { operation, call: { root, macroId: operation.id, args } };
}

/** Shows what the macro will get, since YAML makes a number of `007` and a date of `2024-06-01`. */
async function validate(
  { server }: Context,
  { name, defaultSource }: OperationParameter,
  text: string,
): Promise<vscode.InputBoxValidationMessage | undefined> {
  const { Error: error, Warning: warning, Info: info } = vscode.InputBoxValidationSeverity;
  if (text.trim() === '') {
    const message = vscode.l10n.t('{0} has no default. Left empty, it is undefined.', name);
    return defaultSource === undefined ? { message, severity: warning } : undefined;
  }
  const reading = await server.request('headwater/readOperationArgument', { text });
  if (holdsSecret(name, text)) {
    // YAML's own message may quote the text.
    const message = vscode.l10n.t('Put text in quotes.');
    return 'error' in reading ? { message, severity: error } : undefined;
  }
  if ('error' in reading) return { message: asText(reading.error), severity: error };
  const message = vscode.l10n.t('The macro gets {0} ({1}).', reading.value, reading.type);
  return { message: asText(message), severity: info };
}
