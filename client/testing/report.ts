import * as vscode from 'vscode';
import type { NodeResult } from '../../server/protocol/build';
import { toTerminalText } from '../build/task';
import { hasFailingRows, type TestTree } from './tree';

export function isTestResult({ nodeId }: NodeResult): boolean {
  return /^(unit_)?test\./.test(nodeId);
}

/** Puts what dbt says of one project's tests into a run of the Testing view. */
export class TestReport {
  private readonly byNodeId: Map<string, vscode.TestItem>;
  private readonly waiting = new Set<vscode.TestItem>();

  constructor(
    private readonly tree: TestTree,
    private readonly run: vscode.TestRun,
    private readonly project: vscode.TestItem,
  ) {
    this.byNodeId = new Map(tree.testsUnder(project).map((test) => [tree.nodeIdOf(test), test]));
  }

  enqueue(tests: readonly vscode.TestItem[]): void {
    for (const test of tests) {
      this.waiting.add(test);
      this.tree.noteResult(test, undefined);
      this.run.enqueued(test);
    }
  }

  add(result: NodeResult): void {
    const test = this.byNodeId.get(result.nodeId) ?? this.tree.addUnlisted(this.project, result.nodeId);
    this.byNodeId.set(result.nodeId, test);
    this.tree.noteResult(test, result);
    if (result.status === 'running') this.waiting.add(test);
    else this.waiting.delete(test);
    this.show(test, result);
  }

  /** `errors` belong to no test. They go to the tests that dbt never ran, or else to the project, so the run is not green. */
  end(errors: readonly string[] = []): void {
    const message = errors.length > 0 ? new vscode.TestMessage(errors.join('\n')) : undefined;
    if (message && this.waiting.size === 0) this.run.errored(this.project, message);
    for (const test of this.waiting) {
      if (message) this.run.errored(test, message);
      else this.run.skipped(test);
    }
    this.tree.showResults(this.project);
  }

  private show(test: vscode.TestItem, result: NodeResult): void {
    const { run } = this;
    // The editor shows only the first line, where dbt repeats the test's name.
    const text = result.message?.replace(/^\w+ Error in .*\n\s*(?=\S)/, '') ?? result.status;
    const message = new vscode.TestMessage(text);
    if (test.uri && test.range) message.location = new vscode.Location(test.uri, test.range);
    if (hasFailingRows(result)) message.contextValue = 'headwater.failingRows';
    switch (result.status) {
      case 'running':
        return run.started(test);
      case 'fail':
        return run.failed(test, message, result.elapsedMs);
      case 'error':
        return run.errored(test, message, result.elapsedMs);
      case 'skipped':
      case 'cancelled':
        return run.skipped(test);
      case 'warn':
        // dbt does not count a warning as a failure, and VS Code has no state for one, so the tree marks it.
        run.appendOutput(toTerminalText(text), message.location, test);
        return run.passed(test, result.elapsedMs);
      default:
        return run.passed(test, result.elapsedMs);
    }
  }
}
