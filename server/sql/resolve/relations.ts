import type { Column, Relation, Table, Unknown, Unlisted, Value } from '../types';
import { CONSTANT, mergeValues, unknownValue } from './values';

const NO_ELEMENTS: readonly never[] = [];

export const NO_COLUMNS: Relation = {
  columns: [],
  unlisted: [],
  positioned: 0,
  filters: CONSTANT,
  tables: [],
};

export type Found = { status: 'listed' | 'assumed' | 'ambiguous'; column: Column } | undefined;

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** The column of this name: a listed one, or else the one that an unlisted part must hold. */
export function findColumn(relation: Relation, name: string): Found {
  return findListed(relation.columns, name) ?? findUnlisted(relation, name);
}

export function findListed(columns: readonly Column[], name: string): Found {
  const all = columnsNamed(columns, name);
  if (all.length <= 1) return all[0] && { status: 'listed', column: all[0] };
  // Valid SQL has only one, so a column that is certainly there rules out one that is only said to be.
  const certain = all.filter((column) => !column.isClaimed);
  const matches = certain.length > 0 ? certain : all;
  const exact = matches.length > 1 ? matches.filter((column) => column.name === name) : matches;
  const [column] = exact;
  if (column && exact.every((other) => other.value === column.value)) return { status: 'listed', column };
  return ambiguous(name, `More than one column is named "${name}".`);
}

export function findUnlisted(relation: Relation, name: string): Found {
  const holders = relation.unlisted.flatMap((part) => {
    const column = part.column(name);
    return column ? [{ column, label: part.label }] : [];
  });
  const [first] = holders;
  if (!first) return undefined;
  if (holders.length === 1) return { status: 'assumed', column: first.column };
  const labels = [...new Set(holders.map((holder) => holder.label))].join(' or ');
  return ambiguous(name, `"${name}" may be in ${labels}, whose columns are not known.`);
}

export function ambiguous(name: string, reason: string): Found {
  return { status: 'ambiguous', column: { name, value: unknownValue({ code: 'ambiguous', reason }) } };
}

export function relationOfColumns(columns: readonly Column[], unlisted: readonly Unlisted[] = []): Relation {
  return { ...NO_COLUMNS, columns, unlisted, positioned: columns.length };
}

export function relationOfTable(table: Table): Relation {
  const column = (name: string, type?: string, isQuoted?: boolean): Column => ({
    name,
    isQuoted,
    table: table.id,
    isClaimed: !table.complete,
    value: { inputs: [{ table: table.id, column: name, kind: 'copy' }], unknowns: NO_ELEMENTS, type },
  });
  const columns = table.columns.map(({ name, type, isQuoted }) => column(name, type, isQuoted));
  if (table.complete) return { ...relationOfColumns(columns), tables: [table.id] };
  const why: Unknown = {
    code: 'star',
    reason: `The columns of ${table.label} are not known.`,
    table: table.id,
  };
  return { ...NO_COLUMNS, columns, unlisted: [{ label: table.label, why, column }], tables: [table.id] };
}

export function unknownRelation(label: string, why: Unknown): Relation {
  return { ...relationOfColumns([], [unlistedOf(label, why)]), filters: unknownValue(why) };
}

/** Any number of columns that we cannot name, made from `value` in a way that we cannot follow. */
export function unknownColumns(label: string, reason: string, value: Value = CONSTANT): Relation {
  const why: Unknown = { code: 'unreadable', reason };
  return relationOfColumns([], [unlistedOf(label, why, mergeValues([value, unknownValue(why)]))]);
}

/** Columns of any name, which all come from the same place. */
export function unlistedOf(label: string, why: Unknown, value: Value = unknownValue(why)): Unlisted {
  return { label, why, column: (name) => ({ name, value }) };
}

/** One after the other, as `from a, b` or `select a.*, b.*` has them. */
export function concatenate(relations: readonly Relation[]): Relation {
  const columns = joined(relations.map((relation) => relation.columns));
  const unlisted = joined(relations.map((relation) => relation.unlisted));
  if (columns.length + unlisted.length > MAX_COLUMNS) throw new RangeError('Too many columns.');
  let positioned = 0;
  for (const relation of relations) {
    positioned += relation.positioned;
    if (relation.unlisted.length > 0) break;
  }
  return { columns, unlisted, positioned, ...rowsOf(relations) };
}

export function rowsOf(relations: readonly Relation[]): Pick<Relation, 'filters' | 'tables'> {
  return {
    filters: mergeValues(relations.map((relation) => relation.filters)),
    tables: [...new Set(joined(relations.map((relation) => relation.tables)))],
  };
}

/** A list that stands alone is not copied, so a wide table keeps its index in each select that reads it. */
function joined<Element>(lists: readonly (readonly Element[])[]): readonly Element[] {
  const filled = lists.filter((list) => list.length > 0);
  return filled.length > 1 ? filled.flat() : (filled[0] ?? NO_ELEMENTS);
}

export function withFilters(relation: Relation, filters: readonly Value[]): Relation {
  return { ...relation, filters: mergeValues([relation.filters, ...filters]) };
}

/** The values of all its columns, those that cannot be listed included. */
export function valuesOf(relation: Relation): Value[] {
  return [
    ...relation.columns.map((each) => each.value),
    ...relation.unlisted.map((part) => unknownValue(part.why)),
  ];
}

export function without(relation: Relation, names: readonly string[]): Relation {
  const dropped = new Set(names.map((name) => name.toLowerCase()));
  return dropped.size === 0 ? relation : keeping(relation, (name) => !dropped.has(name.toLowerCase()));
}

export function keeping(relation: Relation, isKept: (name: string) => boolean): Relation {
  return {
    ...relation,
    columns: relation.columns.filter(({ name }) => isKept(name)),
    positioned: relation.columns.slice(0, relation.positioned).filter(({ name }) => isKept(name)).length,
    unlisted: relation.unlisted.map((part) => ({
      ...part,
      column: (name) => (isKept(name) ? part.column(name) : undefined),
    })),
  };
}

/** The value at a position, when that can be told. */
export function valueAt(relation: Relation, index: number): Value {
  const column = index < relation.positioned ? relation.columns[index] : undefined;
  if (column) return column.value;
  return unknownValue(
    relation.unlisted[0]?.why ?? { code: 'missing', reason: `There is no column ${index + 1}.` },
  );
}

/** No warehouse allows as many. A chain of self-joins doubles them at each step. */
const MAX_COLUMNS = 20_000;

const indexes = new WeakMap<object, { size: number; byName: Map<string, unknown[]> }>();

/** Looks a name up whatever its case. A long list is indexed once, and may be appended to but not changed. */
export function columnsNamed<Named extends { name: string }>(
  columns: readonly Named[],
  name: string,
): readonly Named[] {
  const wanted = name.toLowerCase();
  // Most lists are short, and for those an index costs more in garbage than it saves.
  if (columns.length <= 64)
    return columns.filter((each) => each.name.length === name.length && each.name.toLowerCase() === wanted);
  let index = indexes.get(columns);
  if (!index) indexes.set(columns, (index = { size: 0, byName: new Map() }));
  for (; index.size < columns.length; index.size++) {
    const column = columns[index.size] as Named;
    const key = column.name.toLowerCase();
    if (!index.byName.get(key)?.push(column)) index.byName.set(key, [column]);
  }
  return (index.byName.get(wanted) ?? []) as Named[];
}
