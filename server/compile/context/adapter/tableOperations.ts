/** How agate combines tables. */
import { call, contains, Dict, JinjaError, PyObject, str, Tuple, type Value } from '../../../jinja';
import { sequenceItems, type Sequence } from './sequence';

export interface TableFields {
  names: readonly string[];
  /** The names of agate's data types. */
  types: readonly string[];
  data: readonly Value[][];
  rowNames?: readonly Value[];
  /** Some methods give rows whose `keys()` is a list, where it is usually a tuple. */
  hasListOfKeys?: boolean;
}

interface JoinSide {
  fields: TableFields;
  rows: Sequence;
}

interface JoinOptions {
  /** None joins rows by their position. */
  leftKey: Value;
  rightKey: Value;
  isInner: boolean;
  isFullOuter: boolean;
  requiresMatch: boolean;
  /** The right table's columns to keep, or None for all but the key. */
  columns: Value;
}

/** Each row's key. `key` is a column, a list of columns, or a function of a row. */
export function keysOf(rows: Sequence, key: Value): Value[] {
  const parts = sequenceItems(key);
  return (rows.items as Sequence[]).map((row) => {
    if (key instanceof PyObject && key.call) return call(key, [row]);
    return parts ? new Tuple(parts.map((part) => row.require(part))) : row.require(key);
  });
}

/** A repeated name gains `_2`, `_3` and so on. */
export function distinctNames(names: readonly string[]): string[] {
  const taken = new Set<string>();
  for (const name of names) {
    let candidate = name;
    for (let count = 2; taken.has(candidate); count++) candidate = `${name}_${count}`;
    taken.add(candidate);
  }
  return [...taken];
}

export function joinTables(left: JoinSide, right: JoinSide, options: JoinOptions): TableFields {
  const { leftKey, rightKey, isInner, isFullOuter, requiresMatch } = options;
  if (isInner && isFullOuter) throw new JinjaError('value', 'A join cannot be both inner and full_outer');
  const keysIn = ({ rows }: JoinSide, key: Value): Value[] =>
    leftKey === null ? rows.items.map((_, position) => BigInt(position)) : keysOf(rows, key);
  const [leftKeys, rightKeys] = [keysIn(left, leftKey), keysIn(right, rightKey)];
  const isKept = right.fields.names.map((name, position) => keepsColumn(name, position, options));
  const kept = <T>(items: readonly T[]): T[] => items.filter((_, position) => isKept[position]);

  const matches = new Dict(rightKeys.map((key) => [key, []]));
  right.fields.data.forEach((row, position) =>
    (matches.get(rightKeys[position] ?? null) as Value[]).push(kept(row)),
  );
  const unmatched = isInner ? [] : [kept(isKept).map(() => null)];
  const joined = left.fields.data.flatMap((row, position) => {
    const key = leftKeys[position] ?? null;
    const found = matches.get(key) as Value[][] | undefined;
    if (!found && requiresMatch)
      throw new JinjaError('value', `The key ${str(key)} has no match on the right`);
    return (found ?? unmatched).map((cells) => ({ row: [...row, ...cells], position }));
  });
  // agate can read keys of several columns only once, so by now it sees none of them.
  const seen = new Dict(sequenceItems(leftKey) ? [] : leftKeys.map((key) => [key, null]));
  const others = isFullOuter && !sequenceItems(rightKey) ? right.fields.data : [];
  const onlyRight = others.filter((_, position) => !seen.has(rightKeys[position] ?? null));

  const { names, types, rowNames } = left.fields;
  const added = kept(right.fields.names).map((name) => (names.includes(name) ? `${name}2` : name));
  return {
    names: distinctNames([...names, ...added]),
    types: [...types, ...kept(right.fields.types)],
    data: [...joined.map(({ row }) => row), ...onlyRight.map((row) => [...names.map(() => null), ...row])],
    rowNames: rowNames && !isFullOuter ? joined.map(({ position }) => rowNames[position] ?? null) : rowNames,
    hasListOfKeys: true,
  };
}

/** The rows of all the tables, under the columns that any of them has. */
export function mergeTables(tables: readonly TableFields[], wanted: Value): TableFields {
  const columns = new Map<string, string>();
  for (const { names, types } of tables) {
    for (const [position, name] of names.entries()) {
      if (wanted !== null && !contains(wanted, name)) continue;
      const type = types[position] ?? '';
      if ((columns.get(name) ?? type) !== type)
        throw new JinjaError('type', `The tables have different types for the column '${name}'`);
      columns.set(name, type);
    }
  }
  const all = [...columns.keys()];
  const data = tables.flatMap(({ names, data: rows }) =>
    rows.map((row) => all.map((name) => row[names.indexOf(name)] ?? null)),
  );
  return { names: all, types: [...columns.values()], data };
}

function keepsColumn(name: string, position: number, options: JoinOptions): boolean {
  const { leftKey, rightKey, isFullOuter, columns } = options;
  if (isFullOuter) return true;
  if (columns !== null) return contains(columns, name);
  const keys = leftKey === null ? [] : (sequenceItems(rightKey) ?? [rightKey]);
  return !keys.includes(name) && !keys.includes(BigInt(position));
}
