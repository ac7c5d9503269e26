import { typeError } from '../errors';
import { PyObject, type Value } from '../values';
import { compareItems, equalItems, equals, joinTexts, repr, reprItems, reprOnce } from './protocols';

/** Python's dict: ordered, with any hashable key. */
export class Dict extends PyObject {
  private readonly valuesBySlot = new Map<Slot, Value>();
  /** Only the keys that are not their own slot, so string keys cost nothing more. */
  private keysBySlot: Map<Slot, Value> | undefined;

  constructor(entries?: Iterable<readonly [Value, Value]>) {
    super();
    if (entries) for (const [key, value] of entries) this.set(key, value);
  }

  static of(record: Readonly<Record<string, Value>>): Dict {
    const dict = new Dict();
    for (const key in record) dict.valuesBySlot.set(key, record[key] as Value);
    return dict;
  }

  protected get slots(): Map<Slot, Value> {
    return this.valuesBySlot;
  }

  get typeName(): string {
    return 'dict';
  }

  get size(): number {
    return this.slots.size;
  }

  get(key: Value): Value | undefined {
    return this.slots.get(slotOf(key));
  }

  set(key: Value, value: Value): this {
    const slot = slotOf(key);
    if (slot !== key && !this.slots.has(slot)) {
      (this.keysBySlot ??= new Map()).set(slot, key);
    }
    this.slots.set(slot, value);
    return this;
  }

  has(key: Value): boolean {
    return this.slots.has(slotOf(key));
  }

  delete(key: Value): boolean {
    const slot = slotOf(key);
    this.keysBySlot?.delete(slot);
    return this.slots.delete(slot);
  }

  clear(): void {
    this.keysBySlot = undefined;
    this.slots.clear();
  }

  keys(): Value[] {
    const slots = [...this.slots.keys()];
    return this.keysBySlot ? slots.map((slot) => this.keysBySlot?.get(slot) ?? slot) : slots;
  }

  values(): Value[] {
    return [...this.slots.values()];
  }

  entries(): [Value, Value][] {
    const entries: [Value, Value][] = [];
    this.each((key, value) => entries.push([key, value]));
    return entries;
  }

  /** Unlike `entries`, this makes no copy, so `visit` must not add keys. */
  each(visit: (key: Value, value: Value) => void): void {
    this.slots.forEach((value, slot) => visit(this.keysBySlot?.get(slot) ?? slot, value));
  }

  copy(): Dict {
    const copy = new Dict();
    this.slots.forEach((value, slot) => copy.valuesBySlot.set(slot, value));
    copy.keysBySlot = this.keysBySlot && new Map(this.keysBySlot);
    return copy;
  }

  override getItem(key: Value): Value | undefined {
    return isHashable(key) ? this.get(key) : undefined;
  }

  override iterate(): Value[] {
    return this.keys();
  }

  override length(): number {
    return this.size;
  }

  override contains(key: Value): boolean {
    return this.has(key);
  }

  override equals(other: Value): boolean {
    if (!(other instanceof Dict) || other.size !== this.size) return false;
    return this.entries().every(([key, value]) => {
      const counterpart = other.get(key);
      return counterpart !== undefined && equals(value, counterpart);
    });
  }

  override repr(): string {
    const print = ([key, value]: [Value, Value]): string => `${repr(key)}: ${repr(value)}`;
    return reprOnce(this, '{...}', () => `{${joinTexts(this.entries(), ', ', print)}}`);
  }
}

/** A dict whose values cost much and are seldom all read. `make` gives undefined for a key to leave out. */
export class DeferredDict extends Dict {
  constructor(
    private pending: readonly string[] | undefined,
    private readonly make: (key: string) => Value | undefined,
  ) {
    super();
  }

  /** The keys that it may have, found without making their values. Undefined once all are made. */
  get pendingKeys(): readonly string[] | undefined {
    return this.pending;
  }

  override get(key: Value): Value | undefined {
    if (!this.pending || typeof key !== 'string') return super.get(key);
    const made = super.slots;
    if (made.has(key) || !this.pending.includes(key)) return made.get(key);
    const value = this.make(key);
    if (value !== undefined) made.set(key, value);
    return value;
  }

  protected override get slots(): Map<Slot, Value> {
    const slots = super.slots;
    if (!this.pending) return slots;
    const entries = this.pending.map((key) => [key, this.get(key)] as const);
    this.pending = undefined;
    slots.clear();
    for (const [key, value] of entries) if (value !== undefined) slots.set(key, value);
    return slots;
  }
}

export class Tuple extends PyObject {
  constructor(readonly items: Value[]) {
    super();
  }

  get typeName(): string {
    return 'tuple';
  }

  override iterate(): Value[] {
    return this.items;
  }

  override length(): number {
    return this.items.length;
  }

  override equals(other: Value): boolean {
    return other instanceof Tuple && equalItems(this.items, other.items);
  }

  override compare(other: Value): number | undefined {
    return other instanceof Tuple ? compareItems(this.items, other.items) : undefined;
  }

  override hashKey(): string {
    return `(${joinTexts(this.items, ',', (item) => slotText(slotOf(item)))})`;
  }

  override repr(): string {
    return `(${reprItems(this.items)}${this.items.length === 1 ? ',' : ''})`;
  }
}

/** Python's set. It keeps the order of insertion, where Python's order changes from run to run. */
export class PySet extends PyObject {
  readonly typeName = 'set';
  private readonly members = new Dict();

  constructor(items: Iterable<Value> = []) {
    super();
    for (const item of items) this.add(item);
  }

  add(item: Value): void {
    this.members.set(item, null);
  }

  delete(item: Value): boolean {
    return this.members.delete(item);
  }

  isSubsetOf(other: PySet): boolean {
    return this.iterate().every((item) => other.contains(item));
  }

  override iterate(): Value[] {
    const items = this.members.keys();
    // Integers hash to themselves, so in Python they come out in a fixed order.
    return items.every((item) => typeof item === 'bigint') ? inHashOrder(items) : items;
  }

  override length(): number {
    return this.members.size;
  }

  override contains(item: Value): boolean {
    return this.members.has(item);
  }

  override equals(other: Value): boolean {
    return other instanceof PySet && this.length() === other.length() && this.isSubsetOf(other);
  }

  override compare(other: Value): number | undefined {
    if (!(other instanceof PySet)) return undefined;
    const areNested = this.isSubsetOf(other) || other.isSubsetOf(this);
    return areNested ? this.length() - other.length() : NaN;
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (operator !== '-' || reflected || !(other instanceof PySet)) return undefined;
    return new PySet(this.iterate().filter((item) => !other.contains(item)));
  }

  override repr(): string {
    return this.length() === 0 ? 'set()' : `{${reprItems(this.iterate())}}`;
  }
}

/** What a JavaScript Map is keyed by: equal Python keys have the same slot. */
type Slot = Value;

/** No valid text starts with a low surrogate, so these slots never meet a string key. */
const OBJECT_SLOT_PREFIX = '\udfff\0';

function isHashable(value: Value): boolean {
  return !(Array.isArray(value) || value instanceof Dict || value instanceof PySet);
}

function slotOf(key: Value): Slot {
  if (typeof key === 'string' || typeof key === 'bigint' || key === null) return key;
  if (typeof key === 'boolean') return BigInt(key);
  if (typeof key === 'number') return Number.isInteger(key) ? BigInt(key) : key;
  if (Array.isArray(key)) throw typeError("unhashable type: 'list'");
  if (!isHashable(key)) throw typeError(`unhashable type: '${key.typeName}'`);
  const primitive = key.asText?.() ?? key.asNumber?.();
  if (primitive !== undefined) return slotOf(primitive);
  return key.hashKey ? OBJECT_SLOT_PREFIX + key.hashKey() : key;
}

const identities = new WeakMap<PyObject, number>();
let identityCount = 0;

function slotText(slot: Slot): string {
  if (!(slot instanceof PyObject)) return repr(slot);
  if (!identities.has(slot)) identities.set(slot, identityCount++);
  return `#${identities.get(slot)}`;
}

/** The order in which CPython's table holds integers that were added one by one. */
function inHashOrder(integers: bigint[]): bigint[] {
  let table = Array.from<bigint | undefined>({ length: 8 });
  integers.forEach((integer, index) => {
    table[freePlace(table, integer)] = integer;
    const count = index + 1;
    if (count * 5 < (table.length - 1) * 3) return;
    const old = table;
    table = Array.from({ length: 2 ** (Math.floor(Math.log2(count * (count > 50_000 ? 2 : 4))) + 1) });
    for (const kept of old) if (kept !== undefined) table[freePlace(table, kept)] = kept;
  });
  return table.filter((integer) => integer !== undefined);
}

function freePlace(table: (bigint | undefined)[], integer: bigint): number {
  const mask = BigInt(table.length - 1);
  const hash = integer % (2n ** 61n - 1n);
  let perturbation = BigInt.asUintN(64, hash === -1n ? -2n : hash);
  for (let start = perturbation & mask; ; start = (start * 5n + 1n + (perturbation >>= 5n)) & mask) {
    const last = Number(start + 9n <= mask ? start + 9n : start);
    for (let place = Number(start); place <= last; place++) if (table[place] === undefined) return place;
  }
}
