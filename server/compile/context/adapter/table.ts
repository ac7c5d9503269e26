import type { AdapterRecord } from '../../../adapters';
import {
  boundMethod,
  Builtin,
  call,
  Dict,
  getAttr,
  iterate,
  JinjaError,
  methodTable,
  PyObject,
  slice,
  str,
  truthy,
  Tuple,
  typeName,
  unsupported,
  type Value,
} from '../../../jinja';
import type { ColumnKind, QueryResult, ResultColumn } from '../../../warehouse/types';
import type { Json } from '../../../base/values';
import { valueOf } from './cells';
import { toPython, type Transferable } from './python';
import { Attributes } from '../../../base/objects';
import {
  compareNullsLast,
  markdownTable,
  OrderedDict,
  Sequence,
  sequenceItems,
  TableColumn,
} from './sequence';
import { distinctNames, joinTables, keysOf, mergeTables, type TableFields } from './tableOperations';
import { refuseUnwritten } from '../../../base/unwritten';

/** agate's Table, which is what `run_query` gives. */
export class Table extends PyObject implements Transferable {
  readonly typeName = 'Table';
  private madeRows: Sequence | undefined;

  constructor(readonly fields: TableFields) {
    super();
  }

  /** Before dbt 1.7, integers too were decimals. */
  static from(result: QueryResult, adapter: AdapterRecord, hasIntegers: boolean): Table {
    let table = tables.get(result);
    if (!table) {
      const columns = result.columns.map((column): ResultColumn =>
        column.kind === 'integer' && !hasIntegers ? { ...column, kind: 'decimal' } : column,
      );
      const data = result.rows.map((row) =>
        columns.map((column, index) => valueOf(row[index] ?? null, column, adapter)),
      );
      const types = columns.map(({ kind }, index) =>
        data.some((row) => row[index] !== null) ? (AGATE_TYPES[kind] ?? 'Text') : 'Integer',
      );
      const names = distinctNames(columns.map(({ name }) => name));
      tables.set(result, (table = new Table({ names, types, data })));
    }
    return table;
  }

  toPython(): Json {
    const { names, types, data } = this.fields;
    return { $table: toPython([[...names], [...types], [...data]]) };
  }

  get data(): readonly Value[][] {
    return this.fields.data;
  }

  get rows(): Sequence {
    const { names, data, hasListOfKeys } = this.fields;
    if (this.madeRows) return this.madeRows;
    const keys = hasListOfKeys ? [...names] : new Tuple([...names]);
    const rows = data.map((row) => new Sequence('Row', row, keys));
    return (this.madeRows = new Sequence('MappedSequence', rows, this.rowNames));
  }

  get columns(): Sequence {
    const { names, types, data } = this.fields;
    const columns = names.map((name, index) => {
      const attributes = { name, index: BigInt(index), data_type: typeObject(types[index]) };
      return new TableColumn(
        data.map((row) => row[index] ?? null),
        this.rowNames,
        attributes,
      );
    });
    return new Sequence('MappedSequence', columns, new Tuple([...names]));
  }

  private get rowNames(): Tuple | null {
    const { rowNames = [] } = this.fields;
    return rowNames.length > 0 ? new Tuple([...rowNames]) : null;
  }

  /** The rows at these positions, with their names. */
  pick(positions: readonly number[]): Table {
    const { data, rowNames } = this.fields;
    return new Table({
      ...this.fields,
      data: pick(data, positions),
      rowNames: rowNames && pick(rowNames, positions),
    });
  }

  override getAttr(name: string): Value | undefined {
    if (name === 'rows' || name === 'columns') return this[name];
    if (name === 'column_names') return new Tuple([...this.fields.names]);
    if (name === 'column_types') return new Tuple(this.fields.types.map(typeObject));
    if (name === 'row_names') return this.rowNames;
    return boundMethod(TABLE_METHODS, this, name) ?? refuseUnwritten('Table', name);
  }

  override getItem(key: Value): Value | undefined {
    return this.rows.getItem(key);
  }

  override iterate(): Value[] {
    return this.rows.items;
  }

  override length(): number {
    return this.data.length;
  }

  override str(): string {
    const { names, types } = this.fields;
    const rows = names.map((name, index) => [asText(name) ?? '', types[index] ?? '']);
    return markdownTable(['column', 'data_type'], rows);
  }
}

export const EMPTY_TABLE = new Table({ names: [], types: [], data: [] });

/** agate's TableSet, which is what `group_by` gives. Grouping one again nests them. */
class TableSet extends Sequence {
  constructor(
    members: Value[],
    readonly groupKeys: Value[],
    readonly key: { name: string; type: string },
  ) {
    super('TableSet', members, new Tuple(groupKeys));
  }

  /** All the tables of a set have the same columns. */
  get sample(): Table {
    const [first = null] = this.items;
    return first instanceof TableSet ? first.sample : expectTable(first);
  }

  override getAttr(name: string): Value | undefined {
    if (name === 'key_name') return this.key.name;
    if (name === 'key_type') return typeObject(this.key.type);
    if (name === 'column_names' || name === 'column_types') return this.sample.getAttr(name);
    if (!APPLIED_TO_EACH.includes(name))
      return boundMethod(SET_METHODS, this, name) ?? super.getAttr(name) ?? refuseUnwritten('TableSet', name);
    return new Builtin(name, (args, kwargs) => {
      const results = this.pairs().map(([, member]) => call(getAttr(member, name), args, kwargs));
      if (results.length === 0) throw new JinjaError('value', `${name}() needs at least one group`);
      return new TableSet(results, this.groupKeys, this.key);
    });
  }

  override str(): string {
    const shown = this.pairs().slice(0, 20);
    const rows = shown.map(([key, member]) => [asText(key) ?? '', String(expectTable(member).length())]);
    return markdownTable(['table', 'rows'], rows);
  }

  override repr(): string {
    return this.str();
  }
}

const tables = new WeakMap<QueryResult, Table>();

const AGATE_TYPES: Partial<Record<ColumnKind, string>> = {
  integer: 'Integer',
  decimal: 'Number',
  float: 'Number',
  boolean: 'Boolean',
  date: 'Date',
  timestamp: 'DateTime',
};

const APPLIED_TO_EACH = ['distinct', 'exclude', 'group_by', 'join', 'limit', 'order_by', 'select', 'where'];

function typeObject(name = 'Text'): Attributes {
  return new Attributes(name, {});
}

/** agate's text type takes a few words for null. */
function asText(value: Value): string | null {
  const isNull = typeof value === 'string' && /^\s*(na|n\/a|none|null|\.)?\s*$/i.test(value);
  return value === null || isNull ? null : str(value);
}

function expectTable(value: Value): Table {
  if (value instanceof Table) return value;
  throw new JinjaError('type', `Expected a result table, not ${typeName(value)}`);
}

function pick<T>(items: readonly T[], positions: readonly number[]): T[] {
  return positions.map((position) => items[position] as T);
}

function positionsOf(table: Table): number[] {
  return [...table.data.keys()];
}

function select({ fields }: Table, wanted: Value[], hasListOfKeys: boolean): Table {
  const positions = wanted.map((name) => {
    const position = fields.names.findIndex((each) => each === name);
    if (position < 0) throw new JinjaError('value', `The result has no column '${str(name)}'`);
    return position;
  });
  const [names, types] = [distinctNames(wanted.map(str)), pick(fields.types, positions)];
  return new Table({
    ...fields,
    names,
    types,
    data: fields.data.map((row) => pick(row, positions)),
    hasListOfKeys,
  });
}

function groupBy(table: Table, key: Value, keyName: Value): TableSet {
  const column = key instanceof PyObject && key.call ? undefined : table.columns.require(key);
  const groups = new Dict();
  keysOf(table.rows, key).forEach((found, position) => {
    const group = column ? found : asText(found);
    if (!groups.has(group)) groups.set(group, []);
    (groups.get(group) as Value[]).push(table.data[position] ?? []);
  });
  const members = (groups.size > 0 ? groups.values() : [[]]).map(
    (data) => new Table({ ...table.fields, data: data as Value[][] }),
  );
  return new TableSet(members, groups.keys(), {
    name: str(truthy(keyName) ? keyName : column ? getAttr(column, 'name') : 'group'),
    type: column ? typeName(getAttr(column, 'data_type')) : 'Text',
  });
}

/** @param rowNames A column's name, a function of a row, or the names themselves. */
function withRowNames(fields: TableFields, rowNames: Value): Table {
  const table = new Table(fields);
  if (!truthy(rowNames)) return table;
  if (rowNames instanceof Dict) throw unsupported("renaming a result table's rows with a dict");
  const names = sequenceItems(rowNames) ?? keysOf(table.rows, rowNames);
  if (names.some((name) => typeof name === 'bigint'))
    throw new JinjaError('value', 'Row names cannot be integers');
  return new Table({ ...fields, rowNames: names });
}

function renamed({ fields }: Table, given: Value): TableFields {
  if (given === null) return fields;
  const names = given instanceof Dict ? fields.names.map((name) => given.get(name) ?? name) : iterate(given);
  if (names.length !== fields.names.length)
    throw new JinjaError('value', `rename() needs ${fields.names.length} names (${names.length} given)`);
  return { ...fields, names: distinctNames(names.map(str)), hasListOfKeys: false };
}

/** dbt gives a template no way to make one of agate's aggregations, so only an empty list is valid. */
function expectNoAggregations(aggregations: Value): void {
  if (sequenceItems(aggregations)?.length !== 0)
    throw new JinjaError('type', "aggregate() takes agate's aggregations, which a template cannot make");
}

function refuseOptions(method: string, options: (Value | undefined)[]): void {
  if (options.some((option) => truthy(option ?? null))) throw unsupported(`these arguments of ${method}()`);
}

const TABLE_METHODS = methodTable<Table>({
  'select(key)': (self, [key = null]) => select(self, sequenceItems(key) ?? [key], !(key instanceof Tuple)),
  'exclude(key)': (self, [key = null]) => {
    const excluded = sequenceItems(key) ?? [key];
    const kept = self.fields.names.filter((name) => !excluded.includes(name));
    return select(self, kept, false);
  },
  'where(test)': (self, [test = null]) =>
    self.pick(self.rows.items.flatMap((row, position) => (truthy(call(test, [row])) ? [position] : []))),
  'find(test)': (self, [test = null]) => self.rows.items.find((row) => truthy(call(test, [row]))) ?? null,
  'limit(start_or_stop?, stop?, step?)': (self, [first = null, stop = null, step = null]) => {
    const bounds = truthy(stop) || truthy(step) ? [first, stop, step] : [null, first];
    return self.pick(slice(positionsOf(self), bounds) as number[]);
  },
  'distinct(key?)': (self, [key = null]) => {
    // agate compares generators when it is given several columns, so it finds no two rows equal.
    if (sequenceItems(key)) return self;
    const firsts = new Dict();
    keysOf(self.rows, key ?? [...self.fields.names]).forEach((each, position) => {
      if (!firsts.has(each)) firsts.set(each, position);
    });
    return self.pick(firsts.values() as number[]);
  },
  'order_by(key, reverse?)': (self, [key = null, reverse = false]) => {
    const [keys, sign] = [keysOf(self.rows, key), truthy(reverse) ? -1 : 1];
    return self.pick(
      positionsOf(self).sort((a, b) => sign * compareNullsLast(keys[a] ?? null, keys[b] ?? null)),
    );
  },
  'rename(column_names?, row_names?, slug_columns?, slug_rows?)': (
    self,
    [names = null, rowNames = null, ...slugs],
  ) => {
    refuseOptions('rename', slugs);
    return withRowNames(renamed(self, names), rowNames);
  },
  'group_by(key, key_name?, key_type?)': (self, [key = null, keyName = null, keyType]) => {
    refuseOptions('group_by', [keyType]);
    return groupBy(self, key, keyName);
  },
  'aggregate(aggregations)': (_, [aggregations = null]) => {
    expectNoAggregations(aggregations);
    return new OrderedDict();
  },
  'join(right_table, left_key?, right_key?, inner?, full_outer?, require_match?, columns?)': (
    self,
    [right = null, leftKey = null, rightKey, inner = false, outer = false, mustMatch = false, columns],
  ) =>
    new Table(
      joinTables(self, expectTable(right), {
        leftKey,
        rightKey: rightKey ?? leftKey,
        isInner: truthy(inner),
        isFullOuter: truthy(outer),
        requiresMatch: truthy(mustMatch),
        columns: columns ?? null,
      }),
    ),
  'merge(tables, row_names?, column_names?)': (_, [all = null, rowNames = null, names = null]) => {
    const merged = iterate(all).map((each) => expectTable(each).fields);
    return withRowNames(mergeTables(merged, names), rowNames);
  },
  // These write to dbt's console or to a file, not into the SQL.
  'print_table(*)': () => null,
  'print_csv(*)': () => null,
  'print_json(*)': () => null,
  'print_structure(*)': () => null,
  'to_csv(path, delimiter?, lineterminator?, quotechar?, quoting?)': () => null,
  'to_json(path, key?, newline?, indent?)': () => null,
});

const SET_METHODS = methodTable<TableSet>({
  'merge(groups?, group_name?, group_type?)': (self, [groups, name = null, type]) => {
    refuseOptions('merge', [groups, type]);
    const { names, types } = self.sample.fields;
    return new Table({
      names: distinctNames([truthy(name) ? str(name) : self.key.name, ...names]),
      types: [self.key.type, ...types],
      data: self.pairs().flatMap(([key, member]) => expectTable(member).data.map((row) => [key, ...row])),
    });
  },
  'aggregate(aggregations)': ({ items, groupKeys, key }, [aggregations = null]) => {
    expectNoAggregations(aggregations);
    if (items[0] instanceof TableSet) throw unsupported('aggregating nested groups');
    return withRowNames(
      { names: [key.name], types: [key.type], data: groupKeys.map((each) => [each]) },
      key.name,
    );
  },
  'print_structure(*)': () => null,
});
