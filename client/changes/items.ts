import * as vscode from 'vscode';
import type { ChangeKind, ChangeReport, ReportedChange } from '../../server/protocol/changes';
import type { TextLocation } from '../../server/protocol/messages';
import { asText } from '../../server/protocol/text';
import { toLocation } from '../convert';

export const SHOW_SQL_COMMAND = 'headwater.showChangedSql';

/** A row of the view. `root`, `nodeId` and `ref` make it the subject of a command in its menu. */
export interface Item extends vscode.TreeItem {
  children?: Item[];
  root?: string;
  nodeId?: string;
  ref?: string;
}

type Report = ChangeReport<TextLocation>;
type Change = ReportedChange<TextLocation>;

/** The groups, the most severe first. */
export function itemsOf(report: Report, root: string, ref: string | undefined): Item[] {
  const { changes, broken, destructive, exposures, rebuild, notes } = report;
  const ofKinds = (...kinds: ChangeKind[]): Item[] =>
    kinds
      .flatMap((kind) => changes.filter(({ change }) => change === kind))
      .map((it) => ({ ...changeItem(it, root), root, ref }));
  const refresh = vscode.l10n.t('full refresh');
  return [
    group(
      'broken',
      vscode.l10n.t('Breaks'),
      broken.map(({ node, path, message, place }) =>
        leaf(node?.name ?? path, message, icon('error', 'problemsErrorIcon.foreground'), place),
      ),
    ),
    group(
      'destructive',
      vscode.l10n.t('New destructive statements'),
      destructive.map(({ node, sql, place }) =>
        leaf(node.name, sql, icon('trash', 'problemsWarningIcon.foreground'), place),
      ),
    ),
    group('changed', vscode.l10n.t('Changed'), ofKinds('removed', 'modified', 'added')),
    group('affected', vscode.l10n.t('Affected'), ofKinds('affected')),
    group(
      'exposures',
      vscode.l10n.t('Exposures reached'),
      exposures.map(({ name, place }) => leaf(name, '', icon('graph'), place)),
    ),
    group(
      'rebuild',
      vscode.l10n.t('To build'),
      rebuild.map(({ name, reason, needsFullRefresh, place }) =>
        leaf(
          name,
          needsFullRefresh ? `${refresh} · ${reason}` : reason,
          icon(needsFullRefresh ? 'sync' : 'tools'),
          place,
        ),
      ),
    ),
    group(
      'notes',
      vscode.l10n.t('Notes'),
      notes.map((note) => leaf(note, '', icon('info'))),
    ),
  ].filter(({ children }) => children?.length);
}

function group(id: string, label: string, children: Item[]): Item {
  return {
    id,
    label,
    description: `${children.length}`,
    children,
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
  };
}

function leaf(label: string, description: string, iconPath: vscode.ThemeIcon, place?: TextLocation): Item {
  const location = place && toLocation(place);
  return {
    label: asText(label),
    description: asText(description.trim().replace(/\s+/g, ' ').slice(0, 200)),
    tooltip: [label, description.slice(0, 2000)].filter(Boolean).join('\n'),
    iconPath,
    command: location && {
      command: 'vscode.open',
      title: label,
      arguments: [location.uri, { selection: location.range }],
    },
  };
}

const ICONS: Record<ChangeKind, vscode.ThemeIcon> = {
  added: icon('diff-added', 'gitDecoration.addedResourceForeground'),
  removed: icon('diff-removed', 'gitDecoration.deletedResourceForeground'),
  modified: icon('diff-modified', 'editorWarning.foreground'),
  affected: icon('arrow-small-right'),
};

function changeItem(change: Change, root: string): Item {
  const { id, name, resourceType, columns, causes, rowsChanged } = change;
  const isWhole = change.change === 'added' || change.change === 'removed';
  const typeOf = (column: string): string | undefined => {
    const retyped = columns.retyped.find((it) => it.name === column);
    return retyped && `${retyped.from} → ${retyped.to}`;
  };
  const children = [
    ...causes.map(({ path, line, place }) =>
      leaf(`${path.split('/').at(-1)}:${line}`, vscode.l10n.t('cause'), icon('go-to-file'), place),
    ),
    ...(isWhole ? [] : columns.removed).map((it) => leaf(it, vscode.l10n.t('column removed'), ICONS.removed)),
    ...columns.changed.map((it) => leaf(it, typeOf(it) ?? vscode.l10n.t('column changed'), ICONS.modified)),
    ...(isWhole ? [] : columns.added).map((it) => leaf(it, vscode.l10n.t('column added'), ICONS.added)),
  ];
  const count = columns.added.length + columns.removed.length + columns.changed.length;
  const summary = [
    resourceType !== 'model' && resourceType.replace('_', ' '),
    change.change === 'added' && vscode.l10n.t('added'),
    change.change === 'removed' && vscode.l10n.t('removed'),
    rowsChanged && vscode.l10n.t('rows'),
    !isWhole && count > 0 && (count === 1 ? vscode.l10n.t('1 column') : vscode.l10n.t('{0} columns', count)),
    ...change.aspects.flatMap((aspect) =>
      aspect === 'config'
        ? change.configKeys
        : aspect.endsWith('sql') && (rowsChanged || count > 0)
          ? []
          : aspect,
    ),
  ];
  const item = leaf(name, summary.filter(Boolean).join(' · '), ICONS[change.change], change.place);
  return {
    ...item,
    id,
    nodeId: id,
    children,
    collapsibleState: children.length > 0 ? vscode.TreeItemCollapsibleState.Collapsed : undefined,
    contextValue: ['model', 'seed', 'snapshot'].includes(resourceType) ? 'table' : undefined,
    command: change.hasSql
      ? { command: SHOW_SQL_COMMAND, title: name, arguments: [{ root, nodeId: id, name }] }
      : item.command,
  };
}

function icon(id: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, color === undefined ? undefined : new vscode.ThemeColor(color));
}
