import * as l10n from '@vscode/l10n';
import type { Decision } from '../../protocol/skipping';
import { coloursOnly, DIM, GREEN, RED, styled, YELLOW } from '../build/terminal';

export function noteLine(text: string): string {
  return styled(DIM, coloursOnly(text));
}

/** Each decision with its reason, in columns, and then the counts. */
export function summaryLines(decisions: readonly Decision[]): string[] {
  const words = {
    built: l10n.t('Built'),
    skipped: l10n.t('Skipped'),
    failed: l10n.t('Failed'),
    blocked: l10n.t('Not run'),
  };
  const widthOf = (texts: readonly string[]): number => Math.max(...texts.map(({ length }) => length));
  const wordWidth = widthOf(Object.values(words));
  const nameWidth = widthOf(decisions.map(({ name }) => name));
  const rows = decisions.map(({ outcome, name, reason }) => {
    const details = `${name.padEnd(nameWidth)}  ${reason.replace(/\s+/g, ' ')}`;
    return `${styled(COLOURS[outcome], words[outcome].padEnd(wordWidth))}  ${coloursOnly(details)}`;
  });
  return ['', ...rows, '', countsOf(decisions)];
}

export function countsOf(decisions: readonly Decision[]): string {
  const count = (...outcomes: Decision['outcome'][]): number =>
    decisions.filter(({ outcome }) => outcomes.includes(outcome)).length;
  return count('failed', 'blocked') === 0
    ? l10n.t('{0} built, {1} skipped.', count('built'), count('skipped'))
    : l10n.t(
        '{0} built, {1} skipped, {2} failed, {3} not run.',
        count('built'),
        count('skipped'),
        count('failed'),
        count('blocked'),
      );
}

const COLOURS = { built: GREEN, skipped: DIM, failed: RED, blocked: YELLOW };
