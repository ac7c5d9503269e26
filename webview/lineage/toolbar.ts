import * as l10n from '@vscode/l10n';
import { ANY_DEPTH, type Side } from '../../server/protocol/lineage';
import { element, icon, setChildren, showMenuBelow, toolbarButton } from '../shared';
import { type Canvas, ZOOM_STEP } from './canvas';
import { SearchBox } from './search';
import type { Store } from './store';

const DEPTHS = [0, 1, 2, 3, 4, 5, ANY_DEPTH];

export class Toolbar {
  readonly element: HTMLElement;
  readonly search: SearchBox;
  private readonly depths = {
    upstream: this.depthPicker('upstream'),
    downstream: this.depthPicker('downstream'),
  };
  private readonly depthControls = element(
    'div',
    { class: 'depths' },
    depthLabel(l10n.t('Levels upstream'), 'arrow-left', l10n.t('Upstream'), this.depths.upstream),
    depthLabel(l10n.t('Levels downstream'), 'arrow-right', l10n.t('Downstream'), this.depths.downstream),
  );
  private readonly chips = element('div', { class: 'chips' });
  private readonly count = element('span', { class: 'count muted', role: 'status' });
  private readonly columns = toolbarButton('list-flat', l10n.t('Show Columns'), () =>
    this.store.toggleAllColumns(),
  );
  private readonly changes = toolbarButton('git-compare', l10n.t('Show Changes'), () =>
    this.store.change({ showsChanges: !this.store.query.showsChanges, selector: undefined, expansions: [] }),
  );
  private readonly pin = toolbarButton('pin', l10n.t('Pin: Do Not Follow the Editor'), (button) =>
    this.store.send({ type: 'pin', pinned: button.ariaPressed !== 'true' }),
  );
  readonly details: HTMLButtonElement;

  constructor(
    private readonly store: Store,
    canvas: Canvas,
    toggleDetails: () => void,
  ) {
    this.search = new SearchBox(store, canvas);
    this.details = toolbarButton('info', l10n.t('Show Details'), toggleDetails);
    this.element = element(
      'div',
      { class: 'toolbar', role: 'toolbar', 'aria-label': l10n.t('Lineage') },
      this.search.element,
      this.depthControls,
      this.chips,
      element('span', { class: 'spacer' }),
      this.count,
      this.changes,
      this.columns,
      this.details,
      this.pin,
      element('span', { class: 'toolbar-separator' }),
      toolbarButton('zoom-out', l10n.t('Zoom Out'), () => canvas.viewport.zoomBy(1 / ZOOM_STEP)),
      toolbarButton('zoom-in', l10n.t('Zoom In'), () => canvas.viewport.zoomBy(ZOOM_STEP)),
      toolbarButton('screen-full', l10n.t('Fit to View'), () => canvas.fit()),
      toolbarButton('desktop-download', l10n.t('Export…'), (button) =>
        showMenuBelow(button, [
          { label: l10n.t('Export as SVG'), run: () => void canvas.export('svg') },
          { label: l10n.t('Export as PNG'), run: () => void canvas.export('png') },
        ]),
      ),
    );
  }

  update(pinned: boolean): void {
    const { query, scene } = this.store;
    const { selector, trace } = query;
    for (const side of ['upstream', 'downstream'] as const) this.depths[side].value = `${query.depth[side]}`;
    this.depthControls.hidden = selector !== undefined || query.showsChanges === true;
    this.changes.ariaPressed = `${query.showsChanges ?? false}`;
    this.pin.ariaPressed = `${pinned}`;
    this.columns.ariaPressed = `${this.store.anyColumnsShown}`;
    const nodes = scene?.graph.nodes.length;
    this.count.textContent =
      nodes === undefined ? '' : nodes === 1 ? l10n.t('1 node') : l10n.t('{0} nodes', nodes);
    setChildren(
      this.chips,
      selector !== undefined &&
        chip(
          'filter',
          selector,
          () => this.search.focus(selector),
          l10n.t('Clear Selector'),
          () => this.store.change({ selector: undefined, expansions: [] }),
        ),
      trace &&
        chip(
          'symbol-field',
          trace.column,
          () => this.details.click(),
          l10n.t('Stop Following the Column'),
          () => this.store.change({ trace: undefined }, trace.nodeId),
        ),
    );
  }

  private depthPicker(side: Side): HTMLSelectElement {
    const picker = element(
      'select',
      { 'aria-label': side === 'upstream' ? l10n.t('Levels upstream') : l10n.t('Levels downstream') },
      ...DEPTHS.map((value) =>
        element('option', { value }, value === ANY_DEPTH ? l10n.t('All') : `${value}`),
      ),
    );
    picker.addEventListener('change', () => {
      const { depth, expansions } = this.store.query;
      this.store.change({
        depth: { ...depth, [side]: Number(picker.value) },
        expansions: expansions.filter((expansion) => expansion.side !== side),
      });
    });
    return picker;
  }
}

/** The word gives way to the arrow in a narrow panel. */
function depthLabel(title: string, arrow: string, word: string, picker: HTMLElement): HTMLElement {
  return element('label', { title }, icon(arrow), element('span', { class: 'word muted' }, word), picker);
}

function chip(
  iconName: string,
  text: string,
  onClick: () => void,
  clearLabel: string,
  clear: () => void,
): HTMLElement {
  const label = element('button', { type: 'button', class: 'chip-text', title: text }, text);
  label.addEventListener('click', onClick);
  return element('span', { class: 'chip' }, icon(iconName), label, toolbarButton('close', clearLabel, clear));
}
