import { type AdapterRecord, type Comparing, quote } from '../../adapters';
import type { ComparedColumn } from '../../protocol/compareData';
import type { ColumnKind, ResultColumn } from '../../protocol/execute';
import { isNumeric } from '../../protocol/resultCells';
import { columnNamed } from './keys';

/** A column of both sides, as two expressions of one type that can be grouped and ordered. */
export interface ColumnPair {
  column: ComparedColumn;
  baseName: string;
  base: string;
  head: string;
  /** Its values are compared within a tolerance. */
  isFloat: boolean;
}

/** In the head's order. */
export function pairColumns(
  adapter: AdapterRecord,
  comparing: Comparing,
  base: readonly ResultColumn[],
  head: readonly ResultColumn[],
): ColumnPair[] {
  const headNames = head.map(({ name }) => name);
  const unmatched = base.map(({ name }) => name).filter((name) => !headNames.includes(name));
  return head.flatMap((after) => {
    const name = base.some((each) => each.name === after.name)
      ? after.name
      : columnNamed(unmatched, after.name);
    const before = base.find((each) => each.name === name);
    if (!before) return [];
    const { kind, express, isFloat = false } = commonForm(comparing, before, after);
    const [baseValue = '', headValue = ''] = [before, after].map((column) =>
      express(quote(adapter, column.name), column),
    );
    const column = {
      name: after.name,
      type: after.type,
      kind,
      ...(before.type !== after.type && { baseType: before.type }),
    };
    return { column, baseName: before.name, base: baseValue, head: headValue, isFloat };
  });
}

interface Form {
  /** That of the samples' cells. */
  kind: ColumnKind;
  express(value: string, column: ResultColumn): string;
  isFloat?: boolean;
}

/** Numbers and times are compared by value, so that 1 equals 1.00. All else is compared as text. */
function commonForm(comparing: Comparing, before: ResultColumn, after: ResultColumn): Form {
  const both = [before, after];
  const asItIs: Form = { kind: after.kind, express: (value) => value };
  const isSameType = before.type === after.type;
  if (both.every(isNumeric)) {
    if (!both.some(({ kind }) => kind === 'float'))
      return isSameType ? asItIs : { ...asItIs, kind: 'decimal' };
    const express: Form['express'] = (value, column) => {
      const float = isSameType ? value : `cast(${value} as ${comparing.doubleType})`;
      return comparing.hasStrictTypes ? comparing.text(float, column) : float;
    };
    return { kind: 'float', express, isFloat: true };
  }
  const isTime =
    both.every(({ kind }) => kind === 'date' || kind === 'timestamp') ||
    both.every(({ kind }) => kind === 'time');
  if (isTime && (isSameType || !comparing.hasStrictTypes))
    return before.kind === after.kind ? asItIs : { ...asItIs, kind: 'timestamp' };
  return {
    kind: before.kind === after.kind ? (TEXT_KINDS[after.kind] ?? 'text') : 'text',
    express: (value, column) =>
      column.kind === 'boolean'
        ? `case when ${value} then 'true' when not ${value} then 'false' end`
        : comparing.text(value, column),
  };
}

const TEXT_KINDS: Partial<Record<ColumnKind, ColumnKind>> = {
  boolean: 'boolean',
  json: 'json',
  nested: 'json',
};
