import * as l10n from '@vscode/l10n';
import { group as groupBy, mean } from 'd3';
import type { ChangeKind } from '../../server/protocol/changes';
import type { ColumnTrace, LineageGraph, LineageGroup, LineageNode } from '../../server/protocol/lineage';
import { type Glyph, glyphOf } from './glyphs';
import { changeLabel, groupTitle, subtitleOf, titleOf } from './labels';
import type { LayoutNode } from './layout';
import { shorten, textWidth } from './text';

export const HEADER_HEIGHT = 46;
export const ROW_HEIGHT = 20;
export const ROWS_PADDING = 4;
export const TEXT_LEFT = 46;
/** The room before a column's name for the mark of its change. */
export const MARK_WIDTH = 16;
/** The room at the right of the title, for the button that shows the columns. */
export const TITLE_RIGHT = 32;

const MIN_WIDTH = 168;
const MAX_WIDTH = 320;
const ROWS_AT_FIRST = 12;
const MAX_TYPE_WIDTH = 84;

/** A node or a group, as it is drawn. */
export interface Card extends LayoutNode {
  node?: LineageNode;
  group?: LineageGroup;
  title: string;
  subtitle: string;
  glyph: Glyph;
  isOpen: boolean;
  rows: Row[];
}

export interface Row {
  kind: 'column' | 'more' | 'note';
  text: string;
  type?: string;
  tooltip?: string;
  /** Whether the followed path starts at this column or runs through it. */
  path?: 'start' | 'through';
  /** The path could not be followed beyond this column. */
  unknown?: boolean;
  change?: ChangeKind;
}

/** `showingAll` names the nodes whose long list of columns the user has asked to see in full. */
export function toCards(graph: LineageGraph, showingAll: ReadonlySet<string>): Card[] {
  const traced = tracedColumns(graph.trace);
  const nodeCards = graph.nodes.map((node) =>
    measure({
      id: node.id,
      node,
      title: titleOf(node),
      subtitle: [node.change && changeLabel(node.change), subtitleOf(node)].filter(Boolean).join(' · '),
      glyph: glyphOf(node),
      isOpen: node.id in graph.columns,
      rows: rowsOf(graph, node.id, traced.get(node.id) ?? new Set(), showingAll.has(node.id)),
    }),
  );
  const groupCards = graph.groups.map((group) =>
    measure({
      id: group.id,
      group,
      title: groupTitle(group),
      subtitle: l10n.t('Click to unfold'),
      glyph: 'group',
      isOpen: false,
      rows: [],
    }),
  );
  return [...nodeCards, ...groupCards];
}

/** How far below the card's top the edges of a column attach; without that column, those of the card. */
export function portOffsetOf(card: Card, column: string | undefined): number {
  const index = card.rows.findIndex((row) => row.kind === 'column' && row.text === column);
  return index < 0 ? HEADER_HEIGHT / 2 : rowTop(index) + ROW_HEIGHT / 2;
}

export function rowTop(index: number): number {
  return HEADER_HEIGHT + ROWS_PADDING + index * ROW_HEIGHT;
}

/** Warehouses and YAML differ in case. A long type loses its size or fields, which the tooltip keeps. */
export function typeLabel({ type = '' }: Row): string {
  const whole = type.toLowerCase();
  const fits = textWidth(whole, 'small') <= MAX_TYPE_WIDTH;
  return fits ? whole : shorten(whole.replace(/[(<].*/s, ''), 'small', MAX_TYPE_WIDTH, 'end');
}

export function hasColumns(node: LineageNode): boolean {
  return node.change !== 'removed' && ['model', 'seed', 'snapshot', 'source', 'analysis'].includes(node.kind);
}

function tracedColumns(trace: ColumnTrace | undefined): Map<string, Set<string>> {
  const ends = trace ? [trace.start, ...trace.edges.flatMap((edge) => [edge.from, edge.to])] : [];
  return new Map(
    [...groupBy(ends, (end) => end.nodeId)].map(([nodeId, ofNode]) => [
      nodeId,
      new Set(ofNode.flatMap((end) => end.column ?? [])),
    ]),
  );
}

/** A closed node on the followed path still shows the columns that the path runs through, and those that differ. */
function rowsOf(graph: LineageGraph, nodeId: string, traced: ReadonlySet<string>, showAll: boolean): Row[] {
  const { columns = [], incomplete } = graph.columns[nodeId] ?? {};
  const changes = graph.changes?.columns[nodeId] ?? [];
  const changeOf = (name: string): ChangeKind | undefined =>
    changes.find((it) => it.name.toLowerCase() === name.toLowerCase())?.change;
  const listed = new Set(columns.map(({ name }) => name.toLowerCase()));
  const others = new Set([...traced, ...changes.map(({ name }) => name)]);
  const all = [
    ...columns,
    ...[...others].filter((name) => !listed.has(name.toLowerCase())).map((name) => ({ name })),
  ];
  const fits = showAll || all.length <= ROWS_AT_FIRST + 1;
  const shown: typeof columns = all.filter(
    ({ name }, index) =>
      fits || index < ROWS_AT_FIRST || traced.has(name) || (listed.size > 0 && changeOf(name)),
  );
  const unknowns = graph.trace?.unknowns.filter((unknown) => unknown.nodeId === nodeId) ?? [];
  const start = graph.trace?.start;
  const incoming =
    graph.trace?.edges.filter(({ to, kind }) => to.nodeId === nodeId && kind === 'derived') ?? [];

  const rows = shown.map(({ name, type, description }): Row => {
    const reasons = unknowns.filter((unknown) => unknown.column === name).map((unknown) => unknown.reason);
    const expressions = new Set(
      incoming.flatMap(({ to, expression }) => (to.column === name && expression) || []),
    );
    const change = changeOf(name);
    const isStart = start?.nodeId === nodeId && start.column === name;
    return {
      kind: 'column',
      text: name,
      type,
      change,
      tooltip: [name, change && changeLabel(change), type, description, ...expressions, ...reasons]
        .filter(Boolean)
        .join('\n'),
      path: isStart ? 'start' : traced.has(name) ? 'through' : undefined,
      unknown: reasons.length > 0,
    };
  });
  if (shown.length < all.length) {
    rows.push({ kind: 'more', text: l10n.t('Show {0} more', all.length - shown.length) });
  }
  const gap =
    incomplete ?? unknowns.find((unknown) => !rows.some((row) => row.text === unknown.column))?.reason;
  if (gap !== undefined || (nodeId in graph.columns && rows.length === 0)) {
    const text = rows.length > 0 ? l10n.t('Other columns unknown') : l10n.t('Columns unknown');
    rows.push({ kind: 'note', text, tooltip: gap, unknown: true });
  }
  return rows;
}

function measure(card: Omit<Card, 'width' | 'height' | 'portOffset'>): Card {
  const widths = [
    MIN_WIDTH,
    TEXT_LEFT + textWidth(card.title, 'title') + TITLE_RIGHT,
    // There is always room for a count of tests, so that nothing moves when the counts arrive.
    TEXT_LEFT + textWidth(card.subtitle, 'small') + 48,
    ...card.rows.map(
      (row) =>
        textWidth(row.text, 'row') + textWidth(typeLabel(row), 'small') + 40 + (row.change ? MARK_WIDTH : 0),
    ),
  ];
  return {
    ...card,
    width: Math.min(Math.max(...widths), MAX_WIDTH),
    height: card.rows.length > 0 ? rowTop(card.rows.length) + ROWS_PADDING : HEADER_HEIGHT,
    // The layout lines these up, and so a followed column's path runs level.
    portOffset:
      mean(card.rows, (row, index) => row.path && rowTop(index) + ROW_HEIGHT / 2) ?? HEADER_HEIGHT / 2,
  };
}
