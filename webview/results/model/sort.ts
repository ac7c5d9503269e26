import type { Table } from '../../../server/protocol/execute';
import { isNumeric } from '../../../server/protocol/resultCells';
import { timeReader } from './times';
import { compareValues, position } from './values';

export interface SortKey {
  column: number;
  descending: boolean;
}

/** Sorts row numbers in place. Ties keep the warehouse's order, and NULL is last in both directions. */
export function sortRows(table: Table, rowNumbers: number[], keys: readonly SortKey[]): number[] {
  if (keys.length === 0) return rowNumbers;
  const comparisons = keys.map((key) => comparison(table, key));
  return rowNumbers.sort((a, b) => {
    for (const compare of comparisons) {
      const order = compare(a, b);
      if (order !== 0) return order;
    }
    return 0;
  });
}

/** A click steps a column through ascending, descending and unsorted. `add` keeps the other keys. */
export function toggleSort(keys: readonly SortKey[], column: number, add: boolean): SortKey[] {
  const kept = add ? keys : keys.filter((key) => key.column === column);
  if (!kept.some((key) => key.column === column)) return [...kept, { column, descending: false }];
  return kept.flatMap((key) => {
    if (key.column !== column) return [key];
    return key.descending ? [] : [{ column, descending: true }];
  });
}

function comparison({ columns, rows }: Table, key: SortKey): (a: number, b: number) => number {
  const column = columns[key.column]!;
  const direction = key.descending ? -1 : 1;
  const cells = rows.map((row) => row[key.column] ?? null);
  // Parsing once for each row, rather than for each comparison, settles nearly every pair.
  const positions =
    isNumeric(column) || timeReader(column)
      ? Float64Array.from(cells, (cell) => position(column, cell))
      : undefined;
  return (a, b) => {
    const left = cells[a] ?? null;
    const right = cells[b] ?? null;
    if (left === null || right === null) return Number(left === null) - Number(right === null);
    return direction * ((positions && positions[a]! - positions[b]!) || compareValues(column, left, right));
  };
}
