import * as vscode from 'vscode';
import { DRY_RUN_COMMAND, type Operation, RUN_OPERATION_COMMAND } from '../../server/protocol/operations';
import { asText } from '../../server/protocol/text';
import { isSubject, rootFor } from '../build/subject';
import type { Context } from '../context';
import { describeLocation } from '../plan/places';
import { askArguments, type Invocation } from './arguments';
import { DryRunPanel } from './panel';
import { RememberedArguments } from './remembered';
import { runOperation } from './run';

export function activate(context: Context): void {
  const panel = new DryRunPanel(context);
  new RememberedArguments(context.extension.workspaceState)
    .forgetSecrets()
    .catch((error: unknown) => context.log.error(String(error)));
  context.command(DRY_RUN_COMMAND, async (argument?: unknown) => {
    await panel.show(await invocationFor(context, argument));
  });
  context.command(RUN_OPERATION_COMMAND, async (argument?: unknown) =>
    runOperation(context, panel, await invocationFor(context, argument)),
  );
}

async function invocationFor(context: Context, argument: unknown): Promise<Invocation> {
  const root = await rootFor(context, argument);
  if (root === undefined) throw new vscode.CancellationError();
  const operations = await context.server.request('headwater/operations', { root });
  const wanted = isSubject(argument) ? argument.nodeId : undefined;
  const operation =
    wanted === undefined ? await choose(operations) : operations.find(({ id }) => id === wanted);
  if (!operation) throw new Error(vscode.l10n.t('This project has no macro named "{0}".', wanted ?? ''));
  return askArguments(context, root, operation);
}

async function choose(operations: Operation[]): Promise<Operation> {
  if (operations.length === 0) throw new Error(vscode.l10n.t('This project has no macro to run.'));
  const open = vscode.window.activeTextEditor?.document.uri.toString();
  const isOpen = ({ location }: Operation): number => Number(location.uri === open);
  const chosen = await vscode.window.showQuickPick(
    operations
      .toSorted((a, b) => isOpen(b) - isOpen(a))
      .map((operation) => ({
        label: operation.name,
        description: operation.parameters.map(({ name }) => name).join(', '),
        detail: asText(describeLocation(operation.location)),
        operation,
      })),
    { placeHolder: vscode.l10n.t('Choose a macro') },
  );
  if (!chosen) throw new vscode.CancellationError();
  return chosen.operation;
}
