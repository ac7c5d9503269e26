import * as vscode from 'vscode';
import { EXECUTE_NODE_COMMAND } from '../../server/protocol/execute';
import { onDidStartTask } from '../build/task';
import type { Context } from '../context';
import { followBuild, runTests } from './run';
import { TestTree } from './tree';

export function activate(context: Context): void {
  const controller = vscode.tests.createTestController('headwater', 'dbt');
  const tree = new TestTree(context, controller);
  // Nothing is listed until VS Code first shows tests, or a build runs some.
  let isWanted = false;
  const whenWanted = (update: () => Promise<void>): void => {
    if (isWanted) update().catch((error: unknown) => context.log.error(String(error)));
  };

  controller.refreshHandler = () => tree.loadAll(context.active.projectUris);
  controller.resolveHandler = (item) => {
    isWanted = true;
    return item ? tree.locate(tree.testsUnder(item)) : tree.loadAll(context.active.projectUris);
  };
  context.extension.subscriptions.push(
    controller,
    context.server.onNotification('headwater/projectsChanged', ({ projectUris }) =>
      whenWanted(() => tree.loadAll(projectUris)),
    ),
    context.server.onNotification('headwater/projectChanged', ({ projectUri, causes }) => {
      // dbt sees only what is saved.
      const mayHaveChanged = causes.some(
        (cause) => cause === 'save' || cause === 'disk' || cause === 'options',
      );
      if (mayHaveChanged) whenWanted(() => tree.load(projectUri));
    }),
    // After a switch of target or vars, the results are of other tables.
    context.server.onNotification('headwater/buildStatus', ({ root, replace }) => {
      const project = replace && tree.projectAt(root);
      if (project) tree.invalidate(project);
    }),
    onDidStartTask((task) =>
      followBuild(context, tree, task, async () => {
        isWanted = true;
        await tree.loadAll(context.active.projectUris);
        // The last argument keeps Test Results from covering the build's terminal.
        const request = new vscode.TestRunRequest(undefined, undefined, undefined, false, true);
        return controller.createTestRun(request, task.title);
      }).catch((error: unknown) => context.log.error(String(error))),
    ),
    vscode.window.onDidChangeVisibleTextEditors(() => whenWanted(() => tree.locateVisible())),
  );

  const showRows = (test: vscode.TestItem): Thenable<unknown> =>
    vscode.commands.executeCommand(EXECUTE_NODE_COMMAND, {
      root: tree.rootOf(test),
      nodeId: tree.nodeIdOf(test),
    });
  // The button on a failure's message passes the test beside the message.
  context.command('headwater.showFailingRows', (argument: vscode.TestItem | { test: vscode.TestItem }) =>
    showRows('test' in argument ? argument.test : argument),
  );

  const runRequest = async (request: vscode.TestRunRequest): Promise<void> => {
    const run = controller.createTestRun(request);
    const tests: vscode.TestItem[] = [];
    try {
      for (const [, project] of controller.items) {
        if (run.token.isCancellationRequested) return;
        tests.push(...(await runTests(context, tree, { request, run, project })));
      }
    } finally {
      run.end();
    }
    const [first] = tests;
    if (!first)
      void vscode.window.showInformationMessage(vscode.l10n.t('The saved files have no such tests to run.'));
    // The rows cost one more query, so they come unasked only for a test that was run by itself.
    else if (tests.length === 1 && tree.hasFailingRows(first)) await showRows(first);
  };
  controller.createRunProfile('dbt test', vscode.TestRunProfileKind.Run, runRequest, true);
}
