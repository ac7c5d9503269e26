import * as l10n from '@vscode/l10n';
import type { Table } from '../../server/protocol/execute';
import type { ExportFormat } from '../../server/protocol/resultExport';
import type { PastQuery, ToResultsPage } from '../../server/protocol/results';
import { element, placeholder } from '../shared';
import { ChartView } from './chart/view';
import { count } from './format';
import { sharedColumnNames } from './model/diff';
import { withTerm } from './model/filter';
import { parentNotices } from './parents';
import { haveSameColumns, isCut, type Post, type Run } from './run';
import { StatusLine } from './status';
import { type Tab, Toolbar } from './toolbar';
import { CompareView } from './views/compare';
import { historyView } from './views/history';
import { profileView } from './views/profile';
import { sqlView } from './views/sql';
import { stateView } from './views/states';
import { type TableHost, TableView } from './views/table';

/** Rows can stream in much faster than it is worth drawing them. */
const STREAM_REDRAW_MS = 100;

/** Holds the page's state, and shows the view that the state calls for. */
export class ResultsPanel {
  readonly elements: HTMLElement[];
  private readonly content = element('main', { class: 'stack', role: 'tabpanel' });
  private readonly parents = element('div', { class: 'parents', role: 'status' });
  private shownQuery: Run['query'];
  private readonly toolbar: Toolbar;
  private readonly status: StatusLine;
  private readonly table: TableView;
  private readonly compare: CompareView;
  private readonly chart = new ChartView();
  private tab: Tab = 'table';
  private run: Run | undefined;
  private lastTable: Table | undefined;
  private pinned: Run | undefined;
  /** Fetching all rows for an export may change the tab, and with it the rows that are shown. */
  private exportedTab: Tab = 'table';
  private compareNextResult = false;
  private history: readonly PastQuery[] = [];
  /** Rows and history each have their own. */
  private readonly filters = { rows: '', history: '' };
  private pendingRedraw: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly post: Post) {
    const host: TableHost = {
      post,
      addFilterTerm: (term) => this.setFilter(withTerm(this.filters.rows, term)),
      onSelect: () => this.status.showSelection(this.rowsView().selectionSummary()),
    };
    this.table = new TableView(l10n.t('Query results'), host);
    this.compare = new CompareView(host);
    this.status = new StatusLine(post);
    this.toolbar = new Toolbar({
      post,
      selectTab: (tab) => this.selectTab(tab),
      onFilter: () => this.setFilter(this.toolbar.filter.value),
      togglePin: () => this.togglePin(),
      export: (format) => this.export(format),
      shownTable: () => this.rowsView().shownTable(),
    });
    this.elements = [
      this.toolbar.element,
      this.status.progressBar,
      this.parents,
      this.content,
      this.status.element,
    ];
    document.addEventListener('keydown', (event) => {
      if (event.key !== 'f' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      event.stopPropagation();
      this.toolbar.filter.focus();
    });
    this.redraw();
  }

  receive(message: ToResultsPage): void {
    if (message.kind === 'history') {
      this.history = message.entries;
      if (this.tab === 'history') this.redraw();
    } else if (message.kind === 'exportShown') {
      this.selectTab(this.exportedTab);
      this.export(message.format);
    } else if (message.kind === 'began') {
      this.run = {};
      this.selectTab(this.tab === 'history' ? 'table' : this.tab);
    } else if (!this.run) {
      return;
    } else if (message.kind === 'started') {
      this.run.query = message.query;
      this.redraw();
    } else if (message.kind === 'progress') {
      this.run.progress = message.progress;
      this.updateStatus();
    } else if (message.kind === 'rows') {
      this.addRows(this.run, message);
    } else {
      this.run.outcome = message.outcome;
      this.selectTab(this.takeComparison(this.run) ? 'compare' : this.tab);
    }
  }

  private addRows(run: Run, { columns, rows }: Table): void {
    if (run.table) {
      for (const row of rows) run.table.rows.push(row);
      this.pendingRedraw ??= setTimeout(() => this.redraw(), STREAM_REDRAW_MS);
      return;
    }
    run.table = { columns, rows };
    // A filter left from another query would hide rows for no reason that the user can see.
    if (!haveSameColumns(this.lastTable, run.table)) this.filters.rows = '';
    this.lastTable = run.table;
    this.selectTab(this.tab);
  }

  /** The first comparable result after a pin opens on the comparison, which is what the pin was for. */
  private takeComparison({ table, outcome }: Run): boolean {
    if (!this.compareNextResult || !this.pinned?.table || !table || outcome?.status !== 'done') return false;
    this.compareNextResult = false;
    return sharedColumnNames(this.pinned.table, table).length > 0;
  }

  private export(format: ExportFormat): void {
    this.exportedTab = this.tab;
    this.post({ kind: 'export', table: this.rowsView().shownTable(), format });
  }

  private togglePin(): void {
    this.pinned = this.pinned ? undefined : this.run;
    this.compareNextResult = this.pinned !== undefined;
    this.selectTab(this.tab === 'compare' ? 'table' : this.tab);
  }

  private selectTab(tab: Tab): void {
    this.tab = tab;
    this.toolbar.filter.value = this.filters[tab === 'history' ? 'history' : 'rows'];
    this.redraw();
  }

  private setFilter(filter: string): void {
    this.filters[this.tab === 'history' ? 'history' : 'rows'] = filter;
    this.selectTab(this.tab);
  }

  private redraw(): void {
    clearTimeout(this.pendingRedraw);
    this.pendingRedraw = undefined;
    const table = this.usableTable();
    if (table) this.table.show(table, this.filters.rows);
    const view = this.view(table);
    if (this.content.firstChild !== view) this.content.replaceChildren(view);
    const { tab, run, pinned } = this;
    const filterProblem = table && tab !== 'history' ? this.rowsView().filterProblem : undefined;
    this.toolbar.update({ tab, run, pinned, hasTable: table !== undefined, filterProblem });
    this.updateParents(tab === 'history' ? undefined : run?.query);
    this.updateStatus();
    const showsGrid = view === this.table.element || view === this.compare.element;
    this.status.showSelection(showsGrid ? this.rowsView().selectionSummary() : undefined);
  }

  private updateParents(query: Run['query']): void {
    if (query !== this.shownQuery)
      this.parents.replaceChildren(...(query ? parentNotices(query, this.post) : []));
    this.shownQuery = query;
  }

  private updateStatus(): void {
    const isFiltered = this.filters.rows.trim() !== '' && this.tab !== 'compare';
    this.status.update(this.run, isFiltered ? this.table.shownRowCount : undefined);
  }

  /** The rows that came before a failure are not a result. */
  private usableTable(): Table | undefined {
    const { table, outcome } = this.run ?? {};
    return outcome?.status === 'failed' || table?.columns.length === 0 ? undefined : table;
  }

  private view(table: Table | undefined): HTMLElement {
    const { run, pinned, tab } = this;
    if (tab === 'history') return historyView(this.history, this.filters.history, this.post);
    if (tab === 'sql' && run?.query) return sqlView(run.query);
    if (!run || !table) return stateView(run, this.post);
    if (tab === 'table') return this.table.element;
    // The other views sum up the rows, and so wait for the last of them.
    if (!run.outcome) return stateView(run, this.post);
    const { filterProblem } = this.table;
    if (filterProblem && tab !== 'compare')
      return placeholder({ kind: 'empty', icon: 'filter', title: filterProblem });
    if (tab === 'chart') {
      this.chart.show(this.table.shownTable());
      return this.chart.element;
    }
    if (tab === 'profile') return profileView(this.table.shownTable(), this.profileNote(run, table));
    if (!pinned?.table || pinned === run) {
      const detail = l10n.t('Change the model or the target and run it again to see which rows differ.');
      return placeholder({ kind: 'empty', icon: 'pinned', title: l10n.t('This result is pinned'), detail });
    }
    const before = { table: pinned.table, isCut: isCut(pinned) };
    this.compare.show(before, { table, isCut: isCut(run) }, this.filters.rows);
    return this.compare.element;
  }

  private profileNote(run: Run, table: Table): string {
    const shown = count(this.table.shownRowCount);
    if (this.table.shownRowCount < table.rows.length) {
      return l10n.t('Of the fetched rows that match the filter ({0}).', shown);
    }
    return isCut(run)
      ? l10n.t('Of the fetched rows only ({0}). The query has more.', shown)
      : l10n.t('Of the fetched rows ({0}), which are all that the query gave.', shown);
  }

  private rowsView(): TableView {
    return this.compare.element.isConnected ? this.compare.rows : this.table;
  }
}
