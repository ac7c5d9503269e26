import * as l10n from '@vscode/l10n';
import { parse, stringify } from 'lossless-json';
import type { Cell, ResultColumn } from '../../../server/protocol/execute';
import { cellText } from '../../../server/protocol/resultCells';
import type { CopyMessage } from '../../../server/protocol/results';
import { element, highlighted, setChildren, toolbarButton } from '../../shared';
import { count, valueNode } from '../format';

/** The browser takes seconds to wrap more than this. Copy still gives the whole value. */
const MAX_SHOWN_LENGTH = 500_000;

/** The whole of one value, beside the grid. It follows the active cell while it is open. */
export class ValueViewer {
  readonly element = element('aside', { class: 'viewer', hidden: true, 'aria-label': l10n.t('Value') });

  constructor(
    private readonly post: (message: CopyMessage) => void,
    private readonly onClose: () => void,
  ) {}

  get isOpen(): boolean {
    return !this.element.hidden;
  }

  open(): void {
    this.element.hidden = false;
  }

  close(): void {
    this.element.hidden = true;
    this.onClose();
  }

  /** `cell` is undefined while the header is active. */
  show(column: ResultColumn, cell: Cell | undefined): void {
    const text = cell === undefined || cell === null ? '' : cellText(cell);
    const length = column.kind === 'text' && text !== '' && l10n.t('length {0}', count([...text].length));
    setChildren(
      this.element,
      element(
        'header',
        {},
        element(
          'span',
          { class: 'heading' },
          element('span', { class: 'column-name' }, column.name),
          element(
            'span',
            { class: 'column-type', title: column.type },
            column.type,
            length && ` · ${length}`,
          ),
        ),
        toolbarButton('copy', l10n.t('Copy Value'), () => this.post({ kind: 'copyText', text })),
        toolbarButton('close', l10n.t('Close'), () => this.close()),
      ),
      cell !== undefined && body(cell, text),
      text.length > MAX_SHOWN_LENGTH &&
        element('p', { class: 'notice' }, l10n.t('Only the start is shown. Copy Value gives all of it.')),
    );
  }
}

function body(cell: Cell, text: string): HTMLElement {
  const json = text.length <= MAX_SHOWN_LENGTH ? indentedJson(text) : undefined;
  if (json) return highlighted(json);
  return element('pre', { class: 'code', tabindex: 0 }, text.slice(0, MAX_SHOWN_LENGTH) || valueNode(cell));
}

/** Text columns often hold JSON too. Its numbers keep their digits, which `JSON.parse` would round. */
function indentedJson(text: string): string | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return stringify(parse(text), undefined, 2);
  } catch {
    return undefined;
  }
}
