import * as vscode from 'vscode';
import type { NodeResult, NodeStatus, SentStatement } from '../../server/protocol/build';
import { formatDuration, NO_NODE, type RunSummary } from '../../server/protocol/history';
import { RUN_OPERATION_COMMAND } from '../../server/protocol/operations';
import type { Context } from '../context';

export type Entry =
  | { kind: 'run'; run: RunSummary }
  | { kind: 'node'; run: RunSummary; nodeId: string; result?: NodeResult; statements: SentStatement[] }
  | { kind: 'statement'; run: RunSummary; nodeId: string; index: number; statement: SentStatement };

/** Runs, their nodes, and each node's statements. */
export class HistoryTree implements vscode.TreeDataProvider<Entry> {
  private readonly didChange = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.didChange.event;

  constructor(private readonly context: Context) {}

  refresh(): void {
    this.didChange.fire(undefined);
  }

  async getChildren(parent?: Entry): Promise<Entry[]> {
    if (!parent)
      return (await this.context.server.request('headwater/runs', {})).map((run) => ({ kind: 'run', run }));
    if (parent.kind === 'run') return this.nodesOf(parent.run);
    if (parent.kind === 'statement') return [];
    const { run, nodeId } = parent;
    return parent.statements.map((statement, index) => ({
      kind: 'statement',
      run,
      nodeId,
      index,
      statement,
    }));
  }

  getTreeItem(entry: Entry): vscode.TreeItem {
    if (entry.kind === 'run') return runItem(entry.run, this.context.active.projectUris.length > 1);
    const item = entry.kind === 'node' ? nodeItem(entry) : statementItem(entry.statement);
    item.id = [entry.run.id, entry.kind, entry.nodeId, entry.kind === 'statement' ? entry.index : ''].join(
      ' ',
    );
    item.command = {
      command: 'headwater.showSentSql',
      title: vscode.l10n.t('Show SQL Sent'),
      arguments: [entry],
    };
    return item;
  }

  private async nodesOf(run: RunSummary): Promise<Entry[]> {
    const details = await this.context.server.request('headwater/runDetails', {
      root: run.job.root,
      id: run.id,
    });
    const entries = new Map<string, Entry & { kind: 'node' }>();
    for (const result of details?.nodes ?? []) {
      entries.set(result.nodeId, { kind: 'node', run, nodeId: result.nodeId, result, statements: [] });
    }
    for (const statement of details?.statements ?? []) {
      const nodeId = statement.nodeId ?? NO_NODE;
      const entry = entries.get(nodeId) ?? { kind: 'node', run, nodeId, statements: [] };
      entry.statements.push(statement);
      entries.set(nodeId, entry);
    }
    return [...entries.values()];
  }
}

/** An id is `kind.package.name`, and a generic test's ends in a hash. */
export function nodeLabel(nodeId: string, run?: RunSummary): string {
  if (nodeId === NO_NODE) {
    // dbt gives no node for what an operation's macro sends.
    if (run?.job.again?.command === RUN_OPERATION_COMMAND) return vscode.l10n.t("The operation's statements");
    return vscode.l10n.t("dbt's own queries");
  }
  const name = nodeId.split('.').slice(2).join('.');
  return nodeId.startsWith('test.') ? name.replace(/\.[\da-f]{10}$/, '') : name;
}

const { Collapsed, None } = vscode.TreeItemCollapsibleState;

function runItem(run: RunSummary, showProject: boolean): vscode.TreeItem {
  const started = new Date(run.startedAt);
  const isToday = started.toDateString() === new Date().toDateString();
  const when = started.toLocaleString(vscode.env.language, {
    dateStyle: isToday ? undefined : 'short',
    timeStyle: 'short',
  });
  const project = showProject ? run.job.root.split(/[\\/]/).at(-1) : undefined;
  return {
    id: run.id,
    label: run.job.title,
    description: joined(project, run.job.target, when, formatDuration(run.elapsedMs)),
    tooltip: [run.job.title, run.summary, ...run.errors].filter(Boolean).join('\n'),
    iconPath: iconOf(run.status === 'failed' ? 'error' : run.status),
    contextValue: 'run',
    collapsibleState: Collapsed,
  };
}

function nodeItem({ run, nodeId, result, statements }: Entry & { kind: 'node' }): vscode.TreeItem {
  const ran = result?.status === 'skipped' ? vscode.l10n.t('skipped') : durationOf(result);
  const failing = result?.failures ? vscode.l10n.t('{0} failing', result.failures) : undefined;
  return {
    label: nodeLabel(nodeId, run),
    description: joined(ran, rowsOf(result), failing),
    tooltip: [nodeId, result?.message, result?.queryId].filter(Boolean).join('\n') || undefined,
    iconPath: result ? iconOf(result.status) : new vscode.ThemeIcon('gear'),
    contextValue: 'node',
    collapsibleState: statements.length > 0 ? Collapsed : None,
  };
}

const LABEL_LENGTH = 48;
const TOOLTIP_LENGTH = 1000;

function statementItem(statement: SentStatement): vscode.TreeItem {
  // Without dbt's query comment, and the catalog and schema that every name repeats.
  const sql = statement.sql.replace(/^(?:\s|\/\*[\s\S]*?\*\/|--.*)+/, '').slice(0, TOOLTIP_LENGTH);
  const label = sql.replace(/(?:"[^"]+"|`[^`]+`)\.(?:"[^"]+"|`[^`]+`|\w+)\./g, '').replace(/\s+/g, ' ');
  return {
    label: label.length > LABEL_LENGTH ? `${label.slice(0, LABEL_LENGTH)}…` : label,
    description: joined(durationOf(statement), rowsOf(statement), statement.queryId),
    tooltip: sql,
    iconPath:
      statement.status === 'success'
        ? new vscode.ThemeIcon('database')
        : iconOf(statement.status === 'error' ? 'error' : 'cancelled'),
    contextValue: statement.queryId ? 'statementWithId' : 'statement',
  };
}

const ICONS: Record<NodeStatus, [icon: string, color: string]> = {
  running: ['circle-large-outline', 'testing.iconUnset'],
  success: ['pass', 'testing.iconPassed'],
  pass: ['pass', 'testing.iconPassed'],
  warn: ['warning', 'problemsWarningIcon.foreground'],
  fail: ['error', 'testing.iconFailed'],
  error: ['error', 'testing.iconFailed'],
  skipped: ['debug-step-over', 'testing.iconSkipped'],
  cancelled: ['circle-slash', 'testing.iconSkipped'],
};

export function iconOf(status: NodeStatus): vscode.ThemeIcon {
  const [icon, color] = ICONS[status];
  return new vscode.ThemeIcon(icon, new vscode.ThemeColor(color));
}

function durationOf(timed: { elapsedMs?: number } | undefined): string | undefined {
  return timed?.elapsedMs === undefined ? undefined : formatDuration(timed.elapsedMs);
}

function rowsOf(counted: { rows?: number } | undefined): string | undefined {
  if (counted?.rows === undefined) return undefined;
  return counted.rows === 1
    ? vscode.l10n.t('1 row')
    : vscode.l10n.t('{0} rows', counted.rows.toLocaleString(vscode.env.language));
}

function joined(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}
