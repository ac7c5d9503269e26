import * as l10n from '@vscode/l10n';
import { range } from 'd3';
import type { Cell, Table } from '../../../server/protocol/execute';
import { cellText, isNumeric } from '../../../server/protocol/resultCells';
import type { ExportFormat } from '../../../server/protocol/resultExport';
import type { CopyMessage } from '../../../server/protocol/results';
import { element, type MenuEntry, showMenu } from '../../shared';
import { count } from '../format';
import { Grid } from '../grid/grid';
import { listenToGrid } from '../grid/input';
import { HEADER_ROW, rectangleOf } from '../grid/selection';
import { type RowChange, withChangeColumn } from '../model/diff';
import { applyFilter, equalityTerm } from '../model/filter';
import { sumNumbers } from '../model/numbers';
import { type SortKey, sortRows, toggleSort } from '../model/sort';
import { haveSameColumns } from '../run';
import { ValueViewer } from './viewer';

export interface TableHost {
  post(message: CopyMessage): void;
  addFilterTerm(term: string): void;
  onSelect(): void;
}

/** A sum of more cells than this would make dragging a selection stutter. */
const MAX_SUMMED_CELLS = 100_000;

/** A grid with its sort order, its menu and the viewer of one value. */
export class TableView {
  readonly element: HTMLElement;
  /** Why the filter could not be applied. */
  filterProblem: string | undefined;
  private readonly grid: Grid;
  private readonly viewer: ValueViewer;
  private readonly emptyNote = element('p', { class: 'grid-note', role: 'status' });
  private sort: readonly SortKey[] = [];
  private shown:
    { table: Table; rowCount: number; filter: string; changes?: readonly RowChange[] } | undefined;

  constructor(
    label: string,
    private readonly host: TableHost,
  ) {
    this.grid = new Grid(label, () => this.onSelect());
    this.viewer = new ValueViewer(host.post, () => this.grid.element.focus());
    this.element = element(
      'div',
      { class: 'table-view' },
      this.grid.element,
      this.emptyNote,
      this.viewer.element,
    );
    listenToGrid(this.grid, {
      sort: (column, add) => this.sortBy(toggleSort(this.sort, column, add)),
      openValue: () => this.openValue(),
      copy: () => this.copy(),
      showMenu: (at) => showMenu(at, this.menu()),
    });
    this.element.addEventListener('keydown', (event) => event.key === 'Escape' && this.viewer.close());
  }

  get shownRowCount(): number {
    return this.grid.content.order.length;
  }

  show(table: Table, filter: string, changes?: readonly RowChange[]): void {
    const { shown } = this;
    if (shown?.table === table && shown.rowCount === table.rows.length && shown.filter === filter) return;
    if (!haveSameColumns(shown?.table, table)) this.sort = [];
    this.shown = { table, rowCount: table.rows.length, filter, changes };
    this.arrange();
  }

  /** The rows that pass the filter, in the order on screen. */
  shownTable(): Table {
    const { table, order, changes } = this.grid.content;
    const { columns, rows } = changes ? withChangeColumn(table, changes) : table;
    return { columns, rows: order.map((row) => rows[row]!) };
  }

  /** The size and the exact sum of a selection of several cells. */
  selectionSummary(): string | undefined {
    const { top, bottom, left, right } = rectangleOf(this.grid.selection);
    const size = (bottom - top + 1) * (right - left + 1);
    if (size < 2) return undefined;
    const selected = l10n.t('{0} selected', count(size));
    if (size > MAX_SUMMED_CELLS) return selected;
    const { columns, rows } = this.selectedTable();
    const numbers = rows.flatMap((row) => row.filter((cell, at) => cell !== null && isNumeric(columns[at]!)));
    const sum = numbers.length > 1 ? sumNumbers(numbers) : undefined;
    return sum === undefined ? selected : l10n.t('{0}, sum {1}', selected, sum);
  }

  private arrange(): void {
    if (!this.shown) return;
    const { table, filter, changes } = this.shown;
    const { rows, problem } = applyFilter(table, filter);
    const order = sortRows(table, rows, this.sort);
    this.filterProblem = problem;
    this.grid.show({ table, order, sort: this.sort, changes });
    this.emptyNote.hidden = order.length > 0;
    const note = table.rows.length > 0 ? l10n.t('No fetched row matches the filter.') : l10n.t('No rows.');
    this.emptyNote.textContent = problem ?? note;
    this.emptyNote.className = `grid-note ${problem ? 'warning' : 'muted'}`;
    this.updateViewer();
  }

  private sortBy(keys: readonly SortKey[]): void {
    this.sort = keys;
    this.arrange();
    this.grid.element.scrollTop = 0;
  }

  private onSelect(): void {
    this.updateViewer();
    this.host.onSelect();
  }

  private openValue(): void {
    this.viewer.open();
    this.updateViewer();
  }

  private updateViewer(): void {
    const column = this.grid.content.table.columns[this.grid.selection.active.column];
    if (column && this.viewer.isOpen) this.viewer.show(column, this.activeCell());
  }

  private activeCell(): Cell | undefined {
    const { table, order } = this.grid.content;
    const { row, column } = this.grid.selection.active;
    return table.rows[order[row] ?? -1]?.[column];
  }

  private selectedTable(): Table {
    const { table, order } = this.grid.content;
    const { top, bottom, left, right } = rectangleOf(this.grid.selection);
    return {
      columns: table.columns.slice(left, right + 1),
      rows: range(top, bottom + 1).map((row) => table.rows[order[row]!]!.slice(left, right + 1)),
    };
  }

  /** One value is copied as it is. A range is copied for a spreadsheet. */
  private copy(): void {
    const { columns, rows } = this.selectedTable();
    const cell = rows[0]?.[0] ?? null;
    if (rows.length === 0) this.copyText(columns.map((column) => column.name).join(', '));
    else if (rows.length * columns.length === 1) this.copyText(cell === null ? '' : cellText(cell));
    else this.copyAs('tsv', false);
  }

  private copyText(text: string): void {
    this.host.post({ kind: 'copyText', text });
  }

  private copyAs(format: ExportFormat, header: boolean): void {
    this.host.post({ kind: 'copyTable', table: this.selectedTable(), format, header });
  }

  private menu(): MenuEntry[] {
    const { row, column } = this.grid.selection.active;
    const { columns } = this.grid.content.table;
    const columnEntries: MenuEntry[] = [
      { label: l10n.t('Sort Ascending'), run: () => this.sortBy([{ column, descending: false }]) },
      { label: l10n.t('Sort Descending'), run: () => this.sortBy([{ column, descending: true }]) },
      { label: l10n.t('Fit Column Width'), run: () => this.grid.resizeColumn(column) },
    ];
    if (row === HEADER_ROW) {
      const names = columns.map(({ name }) => name);
      return [
        { label: l10n.t('Copy Name'), run: () => this.copy() },
        { label: l10n.t('Copy All Names'), run: () => this.copyText(names.join(', ')) },
        'separator',
        ...columnEntries,
      ];
    }
    return [
      { label: l10n.t('Copy'), run: () => this.copy() },
      { label: l10n.t('Copy with Names'), run: () => this.copyAs('tsv', true) },
      { label: l10n.t('Copy as Markdown'), run: () => this.copyAs('markdown', true) },
      { label: l10n.t('Copy as JSON'), run: () => this.copyAs('json', true) },
      'separator',
      { label: l10n.t('View Value'), run: () => this.openValue() },
      {
        label: l10n.t('Filter to This Value'),
        run: () => this.host.addFilterTerm(equalityTerm(columns, column, this.activeCell() ?? null)),
      },
      'separator',
      ...columnEntries,
    ];
  }
}
