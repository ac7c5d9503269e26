import type { Cell, ResultColumn } from '../../../server/protocol/execute';
import { cellText, isNumeric } from '../../../server/protocol/resultCells';
import { canonicalNumber, compareNumbers } from './numbers';
import { compareTimes, milliseconds, timeOf, timeReader } from './times';

export type Value = NonNullable<Cell>;

export function isTemporal(column: ResultColumn): boolean {
  return column.kind === 'date' || column.kind === 'timestamp';
}

/** Whether the column's values lie on an axis, as numbers and points in time do. */
export function isContinuous(column: ResultColumn): boolean {
  return isNumeric(column) || isTemporal(column);
}

/** Where a value lies on its axis, to a double's precision. NaN when it lies nowhere. */
export function position(column: ResultColumn, cell: Cell): number {
  if (cell === null) return NaN;
  return timeReader(column) ? milliseconds(timeOf(column, cellText(cell))) : Number(cell);
}

/** The exact order of two values of the column. */
export function compareValues(column: ResultColumn, left: Value, right: Value): number {
  if (isNumeric(column)) return compareNumbers(left, right);
  const a = cellText(left);
  const b = cellText(right);
  if (a === b) return 0;
  if (!timeReader(column)) return a < b ? -1 : 1;
  const [first, second] = [timeOf(column, a), timeOf(column, b)];
  if (first && second) return compareTimes(first.absolute, second.absolute);
  // Text that cannot be read as a time comes after the times.
  return Number(!first) - Number(!second) || (a < b ? -1 : 1);
}

/** Equal for equal values, and for no others. */
export function identity(column: ResultColumn, cell: Cell): string | null {
  if (cell === null) return null;
  return isNumeric(column) && !Number.isSafeInteger(cell) ? canonicalNumber(cell) : cellText(cell);
}
