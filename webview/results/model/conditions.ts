import * as l10n from '@vscode/l10n';
import type { Cell, ResultColumn } from '../../../server/protocol/execute';
import { cellText, isNumeric, NUMERAL } from '../../../server/protocol/resultCells';
import { compareNumbers } from './numbers';
import { compareTimes, timeReader } from './times';
import { compareValues, type Value } from './values';

export type CellTest = (cell: Cell) => boolean;

/** A filter that cannot be applied. Its message is for the user. */
export class FilterError extends Error {}

const ORDER_TESTS: Record<string, (order: number) => boolean> = {
  '=': (order) => order === 0,
  '==': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<>': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};
const BOOLEANS = new Map([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);
const PADDED_TYPE = /^(?:char|character|bpchar)(?:\(|$)/i;

export function containsTest(text: string): CellTest {
  const sought = text.toLowerCase();
  return (cell) => cell !== null && cellText(cell).toLowerCase().includes(sought);
}

/** NULL equals NULL, differs from every value, and is neither less nor greater than any. */
export function comparisonTest(column: ResultColumn, operator: string, operand: string | null): CellTest {
  const holds = ORDER_TESTS[operator]!;
  if (operand === null) return (cell) => holds(cell === null ? 0 : NaN);
  const order = orderAgainst(column, operand);
  if (!order) {
    throw new FilterError(l10n.t('{0} is not a value of {1} ({2}).', operand, column.name, column.type));
  }
  return (cell) => holds(cell === null ? NaN : order(cell));
}

/** SQL's `like`. Each piece between two `%` is sought once, as one regular expression could backtrack for minutes. */
export function likeTest(pattern: string, ignoresCase: boolean): CellTest {
  const pieces = pattern.split('%').map((piece, index, all) => {
    const source = piece.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('_', '.');
    const anchored = `${index === 0 ? '^' : ''}${source}${index === all.length - 1 ? '$' : ''}`;
    return new RegExp(anchored, ignoresCase ? 'gisu' : 'gsu');
  });
  return (cell) => {
    if (cell === null) return false;
    const text = cellText(cell);
    let offset = 0;
    return pieces.every((piece) => {
      piece.lastIndex = offset;
      const isFound = piece.test(text);
      offset = piece.lastIndex;
      return isFound;
    });
  };
}

/** Undefined when the operand is no value of the column's type. */
function orderAgainst(column: ResultColumn, operand: string): ((cell: Value) => number) | undefined {
  const readTime = timeReader(column);
  if (readTime) {
    const time = readTime(operand.trim());
    if (!time) return undefined;
    // A time typed without a zone means the clock that the table shows.
    const clock = time.hasZone ? 'absolute' : 'asWritten';
    return (cell) => {
      const own = readTime(cellText(cell));
      return own ? compareTimes(own[clock], time[clock]) : NaN;
    };
  }
  if (isNumeric(column)) {
    const number = operand.replace(/inf(?:inity)?$/i, 'Infinity');
    const isNumber = NUMERAL.test(number) || /^(?:nan|[+-]?Infinity)$/i.test(number);
    return isNumber ? (cell) => compareNumbers(cell, number) : undefined;
  }
  if (column.kind === 'boolean') {
    const value = BOOLEANS.get(operand.toLowerCase());
    return value === undefined ? undefined : (cell) => compareValues(column, cell, value);
  }
  if (!PADDED_TYPE.test(column.type)) return (cell) => compareValues(column, cell, operand);
  return (cell) => compareValues(column, cellText(cell).trimEnd(), operand.trimEnd());
}
