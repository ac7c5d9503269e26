import * as l10n from '@vscode/l10n';
import type { Table } from '../../server/protocol/execute';
import type { ExportFormat } from '../../server/protocol/resultExport';
import { element, icon, showMenuBelow, toolbarButton } from '../shared';
import type { Post, Run } from './run';
import { Tabs } from './tabs';

export type Tab = 'table' | 'chart' | 'profile' | 'compare' | 'sql' | 'history';

export interface ToolbarHost {
  post: Post;
  selectTab(tab: Tab): void;
  onFilter(): void;
  togglePin(): void;
  export(format: ExportFormat): void;
  /** What Copy and Export act on. */
  shownTable(): Table;
}

export interface ToolbarState {
  tab: Tab;
  run: Run | undefined;
  pinned: Run | undefined;
  hasTable: boolean;
  filterProblem: string | undefined;
}

const FILTER_DELAY_MS = 120;

export class Toolbar {
  readonly element: HTMLElement;
  readonly filter = element('input', {
    type: 'text',
    spellcheck: 'false',
    'aria-label': l10n.t('Filter'),
    title: l10n.t(
      'Text to find in any column, name:text, or conditions as in SQL: amount > 10 and email is null',
    ),
  });
  private readonly tabs: Tabs<Tab>;
  private readonly buttons: Record<'run' | 'cancel' | 'pin' | 'copy' | 'export' | 'clear', HTMLButtonElement>;
  private state: ToolbarState | undefined;

  constructor(private readonly host: ToolbarHost) {
    const { post } = host;
    const labels = {
      table: l10n.t('Table'),
      chart: l10n.t('Chart'),
      profile: l10n.t('Profile'),
      compare: l10n.t('Compare'),
      sql: 'SQL',
      history: l10n.t('History'),
    };
    this.tabs = new Tabs(labels, (tab) => host.selectTab(tab));
    this.buttons = {
      run: toolbarButton('refresh', l10n.t('Run Again'), () => post({ kind: 'runAgain' })),
      cancel: toolbarButton('debug-stop', l10n.t('Cancel Query'), () => post({ kind: 'cancel' })),
      pin: toolbarButton('pin', l10n.t('Pin to Compare with the Next Result'), () => host.togglePin()),
      copy: toolbarButton('copy', l10n.t('Copy'), (button) => this.copy(button)),
      export: toolbarButton('desktop-download', l10n.t('Export'), (button) => this.export(button)),
      clear: toolbarButton('clear-all', l10n.t('Clear History'), () => post({ kind: 'clearHistory' })),
    };
    this.element = element(
      'div',
      { class: 'toolbar' },
      this.tabs.element,
      element('span', { class: 'spacer' }),
      element('label', { class: 'filter' }, icon('filter'), this.filter),
      ...Object.values(this.buttons),
    );
    let timer: ReturnType<typeof setTimeout> | undefined;
    this.filter.addEventListener('input', () => {
      clearTimeout(timer);
      timer = setTimeout(() => host.onFilter(), FILTER_DELAY_MS);
    });
    this.filter.addEventListener('keydown', (event) => {
      if (event.key !== 'Escape' || event.isComposing) return;
      this.filter.value = '';
      host.onFilter();
    });
  }

  update(state: ToolbarState): void {
    this.state = state;
    const { tab, run, pinned, hasTable, filterProblem } = state;
    const isRunning = run !== undefined && !run.outcome;
    this.tabs.update(tab, pinned ? [] : ['compare']);
    this.filter.placeholder =
      tab === 'history' ? l10n.t('Filter queries') : l10n.t('Filter rows, as in amount>10');
    this.filter.disabled = tab === 'sql' || (tab !== 'history' && !hasTable);
    this.filter.ariaInvalid = String(filterProblem !== undefined);
    this.buttons.run.hidden = isRunning;
    this.buttons.run.disabled = !run;
    this.buttons.cancel.hidden = !isRunning;
    this.buttons.pin.disabled = !pinned && (!hasTable || isRunning);
    this.buttons.pin.ariaPressed = String(pinned !== undefined);
    this.buttons.pin.title = pinned
      ? l10n.t('Unpin {0}', pinned.query?.label ?? '')
      : this.buttons.pin.ariaLabel!;
    this.buttons.copy.disabled = tab === 'sql' ? !run?.query : !hasTable;
    this.buttons.export.disabled = !hasTable;
    this.buttons.copy.hidden = this.buttons.export.hidden = this.buttons.pin.hidden = tab === 'history';
    this.buttons.clear.hidden = tab !== 'history';
  }

  private copy(button: HTMLElement): void {
    const { post } = this.host;
    if (this.state?.tab === 'sql') return post({ kind: 'copyText', text: this.state.run?.query?.sql ?? '' });
    const copyAs = (format: ExportFormat) => () =>
      post({ kind: 'copyTable', table: this.host.shownTable(), format, header: true });
    showMenuBelow(button, [
      { label: l10n.t('Copy for a Spreadsheet'), run: copyAs('tsv') },
      { label: l10n.t('Copy as CSV'), run: copyAs('csv') },
      { label: l10n.t('Copy as JSON'), run: copyAs('json') },
      { label: l10n.t('Copy as Markdown'), run: copyAs('markdown') },
    ]);
  }

  private export(button: HTMLElement): void {
    const exportAs = (format: ExportFormat) => () => this.host.export(format);
    showMenuBelow(button, [
      { label: l10n.t('Export as CSV…'), run: exportAs('csv') },
      { label: l10n.t('Export Raw CSV (No Formula Guard)…'), run: exportAs('rawCsv') },
      { label: l10n.t('Export as JSON…'), run: exportAs('json') },
      { label: l10n.t('Export as Markdown…'), run: exportAs('markdown') },
    ]);
  }
}
