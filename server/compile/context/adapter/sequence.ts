import {
  boundMethod,
  compare,
  Dict,
  equals,
  JinjaError,
  methodTable,
  PyObject,
  PySet,
  repr,
  truthy,
  Tuple,
  type Value,
} from '../../../jinja';
import { itemsOf, type Json } from '../../../project';
import { toPython, type Transferable } from './python';

/** agate's MappedSequence: a row, or the list of a table's rows or columns. */
export class Sequence extends PyObject implements Transferable {
  constructor(
    readonly typeName: string,
    readonly items: Value[],
    readonly keys: Tuple | Value[] | null = null,
  ) {
    super();
  }

  toPython(): Json {
    return this.typeName === 'Row' ? { $row: toPython([this.keys, this.items]) } : toPython(this.items);
  }

  override getItem(key: Value): Value | undefined {
    return typeof key === 'bigint' ? this.items.at(Number(key)) : this.named(key);
  }

  /** As `getItem`, for agate's own code, in which a missing key is an error. */
  require(key: Value): Value {
    const item = this.getItem(key);
    if (item === undefined) throw new JinjaError('value', `The result has no column ${repr(key)}`);
    return item;
  }

  named(key: Value): Value | undefined {
    return this.items[itemsOf(this.keys)?.findLastIndex((each) => equals(each, key)) ?? -1];
  }

  override getAttr(name: string): Value | undefined {
    return boundMethod(METHODS, this, name);
  }

  override iterate(): Value[] {
    return this.items;
  }

  override length(): number {
    return this.items.length;
  }

  override equals(other: Value): boolean {
    const items = sequenceItems(other);
    return items !== undefined && equals(this.items, items);
  }

  override repr(): string {
    const sample = this.items.slice(0, 5).map(repr).join(', ');
    return `<agate.${this.typeName}: (${sample}${this.items.length > 5 ? ', ...' : ''})>`;
  }

  pairs(): [Value, Value][] {
    const keys = itemsOf(this.keys);
    if (!keys) throw new JinjaError('type', 'These rows have no names');
    return this.items.slice(0, keys.length).map((item, index) => [keys[index] ?? null, item]);
  }
}

/** agate's Column. */
export class TableColumn extends Sequence {
  constructor(
    items: Value[],
    rowNames: Tuple | null,
    private readonly attributes: Readonly<Record<string, Value>>,
  ) {
    super('Column', items, rowNames);
  }

  override getAttr(name: string): Value | undefined {
    if (Object.hasOwn(this.attributes, name)) return this.attributes[name];
    return boundMethod(COLUMN_METHODS, this.items, name) ?? super.getAttr(name);
  }
}

export class OrderedDict extends Dict {
  override repr(): string {
    return `OrderedDict(${this.size > 0 ? repr(this.entries().map((pair) => new Tuple(pair))) : ''})`;
  }
}

/** Undefined for a value that is no sequence, or is text. */
export function sequenceItems(value: Value | undefined): Value[] | undefined {
  return value instanceof Sequence ? value.items : itemsOf(value);
}

/** In agate, two keys that are both null in one position are ordered no further. */
export function compareNullsLast(a: Value, b: Value): number {
  if (a instanceof Tuple && b instanceof Tuple) {
    const at = a.items.findIndex((item, index) => item === null || !equals(item, b.items[index] ?? null));
    return at < 0 ? 0 : compareNullsLast(a.items[at] ?? null, b.items[at] ?? null);
  }
  return a === null || b === null ? Number(a === null) - Number(b === null) : compare(a, b);
}

/** Lays out text as agate prints it, in a Markdown table. */
export function markdownTable(header: string[], rows: string[][]): string {
  const widthOf = (text = ''): number => [...text].length;
  const widths = header.map((_, index) => Math.max(...[header, ...rows].map((row) => widthOf(row[index]))));
  const line = (cells: string[]): string =>
    `| ${widths.map((width, index) => cells[index] + ' '.repeat(width - widthOf(cells[index]))).join(' | ')} |\n`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('');
}

const METHODS = methodTable<Sequence>({
  'values()': (self) => new Tuple(self.items),
  'keys()': ({ keys }) => (Array.isArray(keys) ? [...keys] : keys),
  'items()': (self) => new Tuple(self.pairs().map((pair) => new Tuple(pair))),
  'dict()': (self) => new OrderedDict(self.pairs()),
  'get(key, default?)': (self, [key = null, other = null]) => {
    const item = self.named(key);
    return item !== undefined ? item : truthy(other) ? other : null;
  },
  'count(value)': (self, [value = null]) => BigInt(self.items.filter((item) => equals(item, value)).length),
  'index(value)': (self, [value = null]) => {
    const index = self.items.findIndex((item) => equals(item, value));
    if (index < 0) throw new JinjaError('value', `${repr(value)} is not in the sequence`);
    return BigInt(index);
  },
});

const withoutNulls = (items: Value[]): Value[] => items.filter((item) => item !== null);

const COLUMN_METHODS = methodTable<Value[]>({
  'values_distinct()': (items) => new Tuple(new PySet(items).iterate()),
  'values_without_nulls()': (items) => new Tuple(withoutNulls(items)),
  'values_without_nulls_sorted()': (items) => withoutNulls(items).sort(compareNullsLast),
  'values_sorted()': (items) => items.toSorted(compareNullsLast),
});
