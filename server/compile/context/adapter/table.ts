import {
  boundMethod,
  call,
  compare,
  Dict,
  getItem,
  iterate,
  methodTable,
  PyObject,
  repr,
  str,
  truthy,
  Tuple,
  unsupported,
  type Value,
} from '../../../jinja';
import { asDict, listify } from '../../../project';
import type { ColumnKind, QueryResult, ResultColumn } from '../../../warehouse/types';
import { valueOf } from './cells';
import { Attributes } from './objects';

/** agate's Table, which is what `run_query` gives. */
export class Table extends PyObject {
  readonly typeName = 'Table';
  private madeRows: Sequence | undefined;

  constructor(
    readonly names: readonly string[],
    readonly types: readonly string[],
    readonly data: readonly Value[][],
  ) {
    super();
  }

  /** Before dbt 1.7, integers too were decimals. */
  static from(result: QueryResult, adapterType: string, hasIntegers: boolean): Table {
    let table = tables.get(result);
    if (!table) {
      const columns = result.columns.map((column): ResultColumn =>
        column.kind === 'integer' && !hasIntegers ? { ...column, kind: 'decimal' } : column,
      );
      const data = result.rows.map((row) =>
        columns.map((column, index) => valueOf(row[index] ?? null, column, adapterType)),
      );
      const types = columns.map(({ kind }, index) =>
        data.some((row) => row[index] !== null) ? (AGATE_TYPES[kind] ?? 'Text') : 'Integer',
      );
      tables.set(result, (table = new Table(distinctNames(result), types, data)));
    }
    return table;
  }

  get rows(): Sequence {
    return (this.madeRows ??= new Sequence(
      'MappedSequence',
      this.data.map((row) => new Sequence('Row', row, this.names)),
    ));
  }

  get columns(): Sequence {
    const columns = this.names.map((name, index) => {
      const attributes = { name, index: BigInt(index), data_type: typeObject(this.types[index]) };
      return new Sequence(
        'Column',
        this.data.map((row) => row[index] ?? null),
        undefined,
        attributes,
      );
    });
    return new Sequence('MappedSequence', columns, this.names);
  }

  withRows(data: readonly Value[][]): Table {
    return new Table(this.names, this.types, data);
  }

  withColumns(names: readonly string[]): Table {
    const indexes = names.map((name) => this.names.indexOf(name));
    const pick = <T>(items: readonly T[]): T[] => indexes.map((index) => items[index] as T);
    return new Table(names, pick(this.types), this.data.map(pick));
  }

  override getAttr(name: string): Value | undefined {
    if (name === 'rows' || name === 'columns') return this[name];
    if (name === 'column_names') return new Tuple([...this.names]);
    if (name === 'column_types') return new Tuple(this.types.map(typeObject));
    if (name === 'row_names') return null;
    if (UNSUPPORTED.includes(name)) throw unsupported(`a result table's ${name}()`);
    return boundMethod(TABLE_METHODS, this, name);
  }

  override getItem(key: Value): Value | undefined {
    return typeof key === 'string' ? undefined : this.rows.getItem(key);
  }

  override iterate(): Value[] {
    return this.rows.items;
  }

  override length(): number {
    return this.data.length;
  }

  override str(): string {
    throw unsupported('printing a result table');
  }
}

export const EMPTY_TABLE = new Table([], [], []);

/** agate's MappedSequence: a row, a column, or the list of either. */
class Sequence extends PyObject {
  constructor(
    readonly typeName: string,
    readonly items: Value[],
    readonly keys?: readonly string[],
    private readonly attributes: Readonly<Record<string, Value>> = {},
  ) {
    super();
  }

  override getItem(key: Value): Value | undefined {
    if (typeof key === 'string') return this.items[this.keys?.indexOf(key) ?? -1];
    return getItem(new Tuple(this.items), key);
  }

  override getAttr(name: string): Value | undefined {
    return Object.hasOwn(this.attributes, name)
      ? this.attributes[name]
      : boundMethod(SEQUENCE_METHODS, this, name);
  }

  override iterate(): Value[] {
    return this.items;
  }

  override length(): number {
    return this.items.length;
  }

  override equals(other: Value): boolean {
    return new Tuple(this.items).equals(new Tuple(other instanceof Sequence ? other.items : listify(other)));
  }

  override repr(): string {
    const sample = this.items.slice(0, 5).map(repr).join(', ');
    return `<agate.${this.typeName}: (${sample}${this.items.length > 5 ? ', ...' : ''})>`;
  }

  pairs(): [Value, Value][] {
    return this.items.map((item, index) => [this.keys?.[index] ?? null, item]);
  }
}

class OrderedDict extends Dict {
  override repr(): string {
    return `OrderedDict(${repr(this.entries().map((pair) => new Tuple(pair)))})`;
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

const UNSUPPORTED =
  'aggregate bins compute denormalize group_by homogenize join merge normalize pivot to_csv to_json'.split(
    ' ',
  );

function typeObject(name = 'Text'): Attributes {
  return new Attributes(name, {});
}

function distinctNames({ columns }: QueryResult): string[] {
  const counts = new Map<string, number>();
  return columns.map(({ name }) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name}_${count}`;
  });
}

function keyFunction(key: Value): (row: Value) => Value {
  if (key instanceof PyObject && key.call) return (row) => call(key, [row]);
  return (row) => new Tuple(listify(key).map((name) => getItem(row, name) ?? null));
}

function rowsOf(rows: Value[]): Value[][] {
  return rows.map((row) => iterate(row));
}

function distinctBy(items: Value[], keyOf: (item: Value) => Value): Value[] {
  const firsts = new Dict();
  for (const item of items) if (!firsts.has(keyOf(item))) firsts.set(keyOf(item), item);
  return firsts.values();
}

const SEQUENCE_METHODS = methodTable<Sequence>({
  'values()': (self) => new Tuple(self.items),
  'keys()': (self) => (self.keys ? new Tuple([...self.keys]) : null),
  'items()': (self) => new Tuple(self.pairs().map((pair) => new Tuple(pair))),
  'dict()': (self) => new OrderedDict(self.pairs()),
  'get(key, default?)': (self, [key = null, other = null]) =>
    self.keys?.includes(str(key)) ? (self.getItem(key) ?? null) : other,
  'values_distinct()': (self) => new Tuple(distinctBy(self.items, (item) => item)),
  'values_without_nulls()': (self) => new Tuple(self.items.filter((item) => item !== null)),
  'values_without_nulls_sorted()': (self) =>
    self.items.filter((item) => item !== null).sort(compareNullsLast),
  'values_sorted()': (self) => self.items.toSorted(compareNullsLast),
});

const TABLE_METHODS = methodTable<Table>({
  'select(key)': (self, [key]) => self.withColumns(listify(key).map(str)),
  'exclude(key)': (self, [key]) =>
    self.withColumns(self.names.filter((name) => !listify(key).includes(name))),
  'where(test)': (self, [test = null]) =>
    self.withRows(rowsOf(self.rows.items.filter((row) => truthy(call(test, [row]))))),
  'limit(start_or_stop?, stop?)': (self, [first, stop]) =>
    self.withRows(
      stop === undefined ? self.data.slice(0, Number(first)) : self.data.slice(Number(first), Number(stop)),
    ),
  'distinct(key?)': (self, [key]) =>
    self.withRows(rowsOf(distinctBy(self.rows.items, keyFunction(key ?? [...self.names])))),
  'order_by(key, reverse?)': (self, [key = null, reverse = false]) => {
    const [keyOf, sign] = [keyFunction(key), truthy(reverse) ? -1 : 1];
    return self.withRows(
      rowsOf(self.rows.items.toSorted((a, b) => sign * compareNullsLast(keyOf(a), keyOf(b)))),
    );
  },
  'rename(column_names?)': (self, [names = null]) => {
    const renamed = self.names.map((name, index) =>
      str((names instanceof Dict ? asDict(names).get(name) : listify(names)[index]) ?? name),
    );
    return new Table(renamed, self.types, self.data);
  },
  // These write to dbt's console, not into the SQL.
  'print_table(*)': () => null,
  'print_csv(*)': () => null,
  'print_json(*)': () => null,
  'print_structure(*)': () => null,
});

function compareNullsLast(a: Value, b: Value): number {
  if (a instanceof Tuple && b instanceof Tuple) {
    return a.items.map((item, index) => compareNullsLast(item, b.items[index] ?? null)).find(Boolean) ?? 0;
  }
  return a === null || b === null ? Number(a === null) - Number(b === null) : compare(a, b);
}
