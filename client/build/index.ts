import * as vscode from 'vscode';
import {
  type BuildAction,
  type BuildRequest,
  NODE_BUILD_COMMANDS,
  PROJECT_BUILD_COMMANDS,
} from '../../server/protocol/build';
import type { Context } from '../context';
import { startBuild } from './start';
import { isSubject, rootFor } from './subject';
import { cancelTasks } from './task';

export function activate(context: Context): void {
  for (const [action, id] of Object.entries(NODE_BUILD_COMMANDS) as [BuildAction, string][]) {
    context.command(id, async (argument?: unknown) => {
      const request = await nodeRequest(context, action, argument);
      // The terminal would cover the lineage panel, which shows the build as it goes.
      return request && startBuild(context, request, { quiet: isSubject(argument) });
    });
  }
  for (const [action, id] of Object.entries(PROJECT_BUILD_COMMANDS) as [BuildAction, string][]) {
    context.command(id, async (argument?: unknown) => {
      const root = await rootFor(context, argument);
      return root === undefined ? undefined : startBuild(context, { root, action, nodeIds: [] });
    });
  }
  context.command('headwater.cancelBuild', cancelTasks);
}

const BUILT_KINDS = ['model', 'snapshot', 'seed', 'test'];

export async function nodeRequest(
  context: Context,
  action: BuildAction,
  argument: unknown,
): Promise<BuildRequest | undefined> {
  if (isSubject(argument) && argument.nodeId)
    return { root: argument.root, action, nodeIds: [argument.nodeId] };
  const file = await context.active.fileFor(argument);
  const nodes = file?.nodes.filter((node) => BUILT_KINDS.includes(node.resourceType)) ?? [];
  if (!file || nodes.length === 0)
    throw new Error(vscode.l10n.t('Open a dbt model, seed, snapshot or test first.'));

  const items = nodes.map((node) => ({ label: node.name, description: node.resourceType, id: node.id }));
  const title = vscode.l10n.t('This file holds several nodes. Choose one');
  const chosen = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title });
  return chosen && { root: file.root, action, nodeIds: [chosen.id] };
}
