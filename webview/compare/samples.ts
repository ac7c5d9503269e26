import * as l10n from '@vscode/l10n';
import type { DataComparisonPlan, DataDiff, SampleRow } from '../../server/protocol/compareData';
import type { CopyMessage } from '../../server/protocol/results';
import { count } from '../results/format';
import type { RowChange } from '../results/model/diff';
import { withTerm } from '../results/model/filter';
import { TableView } from '../results/views/table';
import { element, icon } from '../shared';

/** A kind of change, or the index of a column that differs. */
export type Focus = SampleRow['change'] | number;

/** The sample rows, with the key first and then the columns that differ. */
export class Samples {
  readonly element: HTMLElement;
  private readonly table: TableView;
  private readonly caption = element('span', { class: 'muted', role: 'status' });
  private readonly filter = element('input', {
    type: 'text',
    spellcheck: 'false',
    'aria-label': l10n.t('Filter'),
    placeholder: l10n.t('Filter'),
  });
  private focus: Focus | undefined;

  constructor(
    private readonly plan: DataComparisonPlan,
    private readonly diff: DataDiff,
    post: (message: CopyMessage) => void,
  ) {
    this.table = new TableView(l10n.t('Sample rows'), {
      post,
      addFilterTerm: (term) => {
        this.filter.value = withTerm(this.filter.value, term);
        this.draw();
      },
      onSelect: () => undefined,
    });
    this.filter.addEventListener('input', () => this.draw());
    const options = element(
      'div',
      { class: 'options' },
      this.caption,
      element('span', { class: 'spacer' }),
      element('label', { class: 'filter' }, icon('filter'), this.filter),
    );
    this.element = element('div', { class: 'stack samples' }, options, this.table.element);
    this.draw();
  }

  focusOn(focus: Focus | undefined): void {
    this.focus = focus;
    this.draw();
  }

  private draw(): void {
    const { plan, diff, focus } = this;
    const samples = diff.samples.filter(
      ({ change, before }) =>
        focus === undefined || focus === change || before.some(([index]) => index === focus),
    );
    const rank = (index: number): number => {
      if (plan.key.includes(plan.columns[index]!.name)) return 0;
      return index === focus ? 1 : diff.columns[index] ? 2 : 3;
    };
    const order = [...plan.columns.keys()].sort((a, b) => rank(a) - rank(b));
    const changes = samples.map(({ change, before }): RowChange =>
      change === 'changed'
        ? { kind: change, before: new Map(before.map(([index, cell]) => [order.indexOf(index), cell])) }
        : { kind: change },
    );
    const table = {
      columns: order.map((index) => plan.columns[index]!),
      rows: samples.map(({ cells }) => order.map((index) => cells[index] ?? null)),
    };
    this.table.show(table, this.filter.value, changes);
    const { added, removed, changed } = diff.rows;
    const total =
      focus === undefined
        ? added + removed + changed
        : typeof focus === 'number'
          ? diff.columns[focus]
          : diff.rows[focus];
    this.caption.textContent = l10n.t('Sample rows: {0} of {1}', count(samples.length), count(total ?? 0));
  }
}
