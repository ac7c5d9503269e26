import * as vscode from 'vscode';
import type { NodeResult, NodeStatus } from '../../server/protocol/build';
import { formatAge, isInFuture, type SourceFreshness } from '../../server/protocol/freshness';
import type { NodeActivity, ToLineagePage } from '../../server/protocol/lineage';
import type { Context } from '../context';

const STATES: Record<NodeStatus | SourceFreshness['status'], NodeActivity['state']> = {
  running: 'running',
  success: 'passed',
  pass: 'passed',
  warn: 'warned',
  fail: 'failed',
  error: 'failed',
  failed: 'failed',
  skipped: 'skipped',
  cancelled: 'skipped',
};

/** The build results and source freshness of the project that the panel shows. */
export class Activity {
  private root: string | undefined;
  private readonly builds = new Map<string, NodeResult>();
  private freshness: readonly SourceFreshness[] = [];

  constructor(
    private readonly context: Context,
    private readonly onChange: () => void,
  ) {
    const { server } = context;
    context.extension.subscriptions.push(
      server.onNotification('headwater/buildStatus', ({ root, results, replace }) => {
        if (root === this.root) this.record(results, replace, this.freshness);
      }),
      server.onNotification('headwater/freshnessChanged', ({ root, sources }) => {
        if (root === this.root) this.record([], false, sources);
      }),
      server.onDidStop(() => this.record([], true, [])),
    );
  }

  watch(root: string): void {
    if (root === this.root) return;
    this.root = root;
    this.record([], true, []);
    const { server, log } = this.context;
    Promise.all([
      server.request('headwater/buildStatuses', { root }),
      server.request('headwater/freshness', { root }),
    ])
      .then(([results, sources]) => root === this.root && this.record(results, true, sources))
      .catch((error: unknown) => log.error(String(error)));
  }

  message(): ToLineagePage {
    const entries = [
      ...[...this.builds.values()].map((result) => [result.nodeId, ofBuild(result)] as const),
      ...this.freshness.map((source) => [source.nodeId, ofFreshness(source)] as const),
    ];
    return { type: 'activity', nodes: Object.fromEntries(entries) };
  }

  private record(
    results: readonly NodeResult[],
    replace: boolean,
    freshness: readonly SourceFreshness[],
  ): void {
    if (replace) this.builds.clear();
    for (const result of results) this.builds.set(result.nodeId, result);
    this.freshness = freshness;
    this.onChange();
  }
}

function ofBuild({ status, message }: NodeResult): NodeActivity {
  return { state: STATES[status], isFreshness: false, message };
}

function ofFreshness({ status, ageSeconds, message }: SourceFreshness): NodeActivity {
  return {
    state: STATES[status],
    // A check that could not run says nothing of how stale the source is.
    isFreshness: status !== 'failed',
    message: ageSeconds === undefined ? message : describeAge(ageSeconds),
  };
}

function describeAge(seconds: number): string {
  const age = formatAge(seconds, vscode.env.language);
  return isInFuture(seconds)
    ? vscode.l10n.t('the newest row was {0} in the future', age)
    : vscode.l10n.t('the newest row was {0} old', age);
}
