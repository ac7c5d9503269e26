import * as l10n from '@vscode/l10n';
import type { ChangeKind } from '../../server/protocol/changes';
import type { LineageNode, NodeActivity, Side } from '../../server/protocol/lineage';
import { type Child, setChildren } from '../shared';
import {
  type Card,
  hasColumns,
  HEADER_HEIGHT,
  MARK_WIDTH,
  type Row,
  ROW_HEIGHT,
  rowTop,
  TEXT_LEFT,
  TITLE_RIGHT,
  typeLabel,
} from './cards';
import { activityGlyph } from './glyphs';
import { activityLabel, changeLabel, testCountLabel } from './labels';
import { glyphAt, svg } from './svg';
import { shorten, textWidth } from './text';

/** Everything that a card's drawing depends on. */
export interface CardDrawing {
  card: Card;
  width: number;
  activity?: NodeActivity;
  /** The sides on which neighbours are drawn and can be put away. */
  collapsible: Record<Side, boolean>;
}

const ROW_INSET = 12;

/** The card's shape and its name for assistive technology, which is all that a distant card needs. */
export function drawOutline(target: SVGGElement, { card, width, activity }: CardDrawing): void {
  const { node } = card;
  const summary = [
    card.title,
    card.subtitle,
    node?.testCount && testCountLabel(node.testCount),
    activity && activityLabel(activity),
    node?.problem && l10n.t('Incomplete: {0}', node.problem),
  ].filter(Boolean);
  target.setAttribute('aria-label', summary.join(', '));
  target.dataset.glyph = card.glyph;
  target.dataset.change = node?.change ?? '';
  target.classList.toggle('incomplete', node?.problem !== undefined);

  const radius = isTerminal(card) && card.rows.length === 0 ? HEADER_HEIGHT / 2 : 7;
  const frame = { width, height: card.height, rx: radius };
  setChildren(
    target,
    svg('title', {}, summary.join('\n')),
    card.group && svg('rect', { class: 'frame', ...frame, x: 5, y: 5 }),
    svg('rect', { class: 'ring', x: -3, y: -3, width: width + 6, height: card.height + 6, rx: radius + 3 }),
    svg('rect', { class: 'frame', ...frame }),
  );
}

/** Parts that react to a click carry `data-part`. */
export function drawCard(target: SVGGElement, drawing: CardDrawing): void {
  const { card, width } = drawing;
  const { node } = card;
  drawOutline(target, drawing);
  setChildren(
    target,
    ...target.children,
    svg('rect', { class: 'tile', x: 9, y: 9, width: 28, height: 28, rx: isTerminal(card) ? 14 : 6 }),
    glyphAt(card.glyph, 15, 15),
    svg(
      'text',
      { class: 'name', x: TEXT_LEFT, y: 20 },
      shorten(card.title, 'title', width - TEXT_LEFT - TITLE_RIGHT),
    ),
    svg(
      'text',
      { class: 'small', x: TEXT_LEFT, y: 36 },
      shorten(card.subtitle, 'small', width - TEXT_LEFT - 48, 'end'),
    ),
    card.rows.length > 0 && svg('path', { class: 'divider', d: `M0,${HEADER_HEIGHT}h${width}` }),
    ...card.rows.map((row, index) => drawRow(row, index, width)),
    ...(node ? nodeParts(node, drawing) : []),
  );
}

/** What enters or leaves the project has round ends, so that its outline differs from a model's. */
function isTerminal(card: Card): boolean {
  return ['source', 'seed', 'exposure'].includes(card.glyph);
}

function nodeParts(node: LineageNode, { card, width, activity, collapsible }: CardDrawing): Child[] {
  return [
    node.testCount > 0 && testCount(node.testCount, width),
    hasColumns(node) && columnsToggle(card.isOpen, width),
    sideHandle('upstream', node.hidden.upstream, collapsible.upstream, 0),
    sideHandle('downstream', node.hidden.downstream, collapsible.downstream, width),
    node.problem !== undefined && problemBadge(node.problem),
    node.change && changeBadge(node.change, width),
    activity && activityBadge(activity),
  ];
}

function testCount(count: number, width: number): SVGGElement {
  const right = width - 15;
  return svg(
    'g',
    { class: 'tests', 'data-part': 'details' },
    svg('title', {}, testCountLabel(count)),
    glyphAt('test', right - textWidth(`${count}`, 'small') - 13, 26, 0.72),
    svg('text', { class: 'small', x: right, y: 36, 'text-anchor': 'end' }, `${count}`),
  );
}

function columnsToggle(isOpen: boolean, width: number): SVGGElement {
  return svg(
    'g',
    { class: 'toggle', 'data-part': 'columns', transform: `translate(${width - 30},6)` },
    svg('title', {}, isOpen ? l10n.t('Hide Columns') : l10n.t('Show Columns')),
    svg('rect', { width: 20, height: 18, rx: 5 }),
    glyphAt(isOpen ? 'chevronUp' : 'chevronDown', 2, 1),
  );
}

function sideHandle(side: Side, hidden: number, collapsible: boolean, x: number): Child {
  if (hidden === 0 && !collapsible) return undefined;
  const text = hidden > 0 ? `+${hidden}` : '−';
  const width = Math.max(16, textWidth(text, 'small') + 8);
  const labels =
    side === 'upstream'
      ? { expand: l10n.t('Expand Upstream'), collapse: l10n.t('Collapse Upstream') }
      : { expand: l10n.t('Expand Downstream'), collapse: l10n.t('Collapse Downstream') };
  const action = hidden > 0 ? 'expand' : 'collapse';
  const centre = x + (width / 2 - 6) * (side === 'upstream' ? -1 : 1);
  return svg(
    'g',
    { class: `handle ${action}`, 'data-part': side, transform: `translate(${centre},${HEADER_HEIGHT / 2})` },
    svg('title', {}, labels[action]),
    svg('rect', { x: -width / 2, y: -8, width, height: 16, rx: 8 }),
    svg('text', { class: 'small', y: 4, 'text-anchor': 'middle' }, text),
  );
}

function problemBadge(problem: string): SVGGElement {
  return svg(
    'g',
    { class: 'badge problem', 'data-part': 'problem', transform: 'translate(8,5)' },
    svg('title', {}, problem),
    svg('path', { class: 'plate', d: 'M0,-10L10,7H-10z' }),
    glyphAt('warned', -6.4, -5.4, 0.8),
  );
}

function changeBadge(change: ChangeKind, width: number): SVGGElement {
  return svg(
    'g',
    { class: 'badge change', transform: `translate(${width - 4},0)` },
    svg('title', {}, changeLabel(change)),
    svg('rect', { class: 'plate', x: -8, y: -8, width: 16, height: 16, rx: change === 'affected' ? 8 : 4 }),
    glyphAt(change, -7.2, -7.2, 0.9),
  );
}

function activityBadge(activity: NodeActivity): SVGGElement {
  return svg(
    'g',
    { class: 'badge', 'data-state': activity.state, 'data-part': 'details', transform: 'translate(34,34)' },
    svg('title', {}, [activityLabel(activity), activity.message].filter(Boolean).join('\n')),
    svg('circle', { class: 'plate', r: 8 }),
    svg('g', { class: 'mark' }, glyphAt(activityGlyph(activity), -7.2, -7.2, 0.9)),
  );
}

function drawRow(row: Row, index: number, width: number): SVGGElement {
  const left = ROW_INSET + (row.change ? MARK_WIDTH : 0);
  const inner = width - left - ROW_INSET;
  const note = row.unknown ? '?' : typeLabel(row);
  return svg(
    'g',
    {
      class: `row ${row.kind}${row.unknown ? ' unknown' : ''}`,
      'data-part': 'row',
      'data-row': index,
      'data-path': row.path,
      'data-change': row.change,
      role: 'button',
      tabindex: -1,
      'aria-label': row.tooltip ?? row.text,
      'aria-pressed': row.kind === 'column' ? `${row.path === 'start'}` : undefined,
      transform: `translate(0,${rowTop(index)})`,
    },
    svg('title', {}, row.tooltip ?? row.text),
    svg('rect', { x: 4, y: 1, width: width - 8, height: ROW_HEIGHT - 2, rx: 4 }),
    ...(row.change ? [glyphAt(row.change, ROW_INSET - 3, 2)] : []),
    svg(
      'text',
      { class: 'label', x: left, y: 14 },
      shorten(row.text, 'row', inner - textWidth(note, 'small') - 8),
    ),
    svg('text', { class: 'small', x: width - ROW_INSET, y: 14, 'text-anchor': 'end' }, note),
  );
}
