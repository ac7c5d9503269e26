/** What Python can ask of any value. */
import { typeError } from '../errors';
import { checkItemCount, checkStringLength, countWork } from '../limits';
import { NO_KWARGS, PyObject, type Kwargs, type Value } from '../values';
import { codePoints, compareText, reprText } from './text';

export function typeName(value: Value): string {
  switch (typeof value) {
    case 'string':
      return 'str';
    case 'bigint':
      return 'int';
    case 'number':
      return 'float';
    case 'boolean':
      return 'bool';
  }
  if (value === null) return 'NoneType';
  return Array.isArray(value) ? 'list' : value.typeName;
}

export function str(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof PyObject && value.str ? value.str() : repr(value);
}

export function repr(value: Value): string {
  switch (typeof value) {
    case 'string':
      return reprText(value);
    case 'bigint':
      return value.toString();
    case 'number':
      return reprFloat(value);
    case 'boolean':
      return value ? 'True' : 'False';
  }
  if (value === null) return 'None';
  if (Array.isArray(value)) return reprOnce(value, '[...]', () => `[${reprItems(value)}]`);
  return value.repr?.() ?? `<${value.typeName} object>`;
}

export function truthy(value: Value): boolean {
  if (typeof value !== 'object') return typeof value === 'number' ? value !== 0 : Boolean(value);
  if (value === null) return false;
  if (Array.isArray(value)) return value.length > 0;
  if (value.truthy) return value.truthy();
  return value.length ? value.length() > 0 : true;
}

export function equals(left: Value, right: Value): boolean {
  if (left === right) return true;
  if (typeof left !== 'object' && typeof left === typeof right) return false;
  countWork(1);
  if (left instanceof PyObject && left.equals?.(right)) return true;
  if (right instanceof PyObject) {
    const isSameKind = left instanceof PyObject && left.constructor === right.constructor;
    return !isSameKind && (right.equals?.(left) ?? false);
  }
  if (Array.isArray(left)) return Array.isArray(right) && equalItems(left, right);
  return isNumeric(left) && isNumeric(right) && compareNumbers(left, right) === 0;
}

/** Negative, zero or positive, and NaN when neither is greater. `operator` is for the message. */
export function compare(left: Value, right: Value, operator = '<'): number {
  countWork(1);
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right);
  if (isNumeric(left) && isNumeric(right)) return compareNumbers(left, right);
  if (Array.isArray(left) && Array.isArray(right)) return compareItems(left, right, operator);
  const order = left instanceof PyObject ? left.compare?.(right) : undefined;
  if (order !== undefined) return order;
  const reflected = right instanceof PyObject ? right.compare?.(left) : undefined;
  if (reflected !== undefined) return -reflected;
  throw typeError(
    `'${operator}' not supported between instances of '${typeName(left)}' and '${typeName(right)}'`,
  );
}

/** A list is returned as it is, so copy the result before changing it. */
export function iterate(value: Value): Value[] {
  if (Array.isArray(value)) return counted(value);
  const items: Value[] = [];
  for (const item of iterateLazily(value)) checkItemCount(items.push(item));
  return items;
}

export function iterateLazily(value: Value): Iterable<Value> {
  if (typeof value === 'string' || Array.isArray(value)) return counted(value);
  if (value instanceof PyObject && value.iterate) return value.iterate();
  throw typeError(`'${typeName(value)}' object is not iterable`);
}

/** Counts the work of going through a value once. */
export function counted<T extends Value>(value: T): T {
  countWork(typeof value === 'string' || Array.isArray(value) ? value.length : 1);
  return value;
}

export function isIterable(value: Value): boolean {
  if (value instanceof PyObject) return value.iterate !== undefined;
  return typeof value === 'string' || Array.isArray(value);
}

export function length(value: Value): number {
  if (typeof value === 'string') return codePoints(value).length;
  if (Array.isArray(value)) return value.length;
  if (value instanceof PyObject && value.length) return value.length();
  throw typeError(`object of type '${typeName(value)}' has no len()`);
}

export function contains(container: Value, item: Value): boolean {
  if (typeof container === 'string') {
    const text = textOf(item);
    if (text !== undefined) return counted(container).includes(text);
    throw typeError(`'in <string>' requires string as left operand, not ${typeName(item)}`);
  }
  if (container instanceof PyObject && container.contains) return container.contains(item);
  if (!isIterable(container)) {
    throw typeError(`argument of type '${typeName(container)}' is not iterable`);
  }
  for (const candidate of iterateLazily(container)) if (equals(candidate, item)) return true;
  return false;
}

export function call(callee: Value, args: Value[], kwargs: Kwargs = NO_KWARGS): Value {
  if (callee instanceof PyObject && callee.call) return callee.call(args, kwargs);
  throw typeError(`'${typeName(callee)}' object is not callable`);
}

/** The text of a `str` or of an instance of a subclass. */
export function textOf(value: Value | undefined): string | undefined {
  if (typeof value === 'string') return value;
  return value instanceof PyObject ? value.asText?.() : undefined;
}

export function isNumeric(value: Value): value is boolean | bigint | number {
  return typeof value === 'bigint' || typeof value === 'number' || typeof value === 'boolean';
}

export function equalItems(left: readonly Value[], right: readonly Value[]): boolean {
  countWork(left.length);
  return left.length === right.length && left.every((item, at) => equals(item, right[at] ?? null));
}

export function compareItems(left: Value[], right: Value[], operator?: string): number {
  for (const [index, item] of left.entries()) {
    const other = right[index];
    if (other === undefined) break;
    if (!equals(item, other)) return compare(item, other, operator);
  }
  return left.length - right.length;
}

export function reprItems(items: readonly Value[]): string {
  return joinTexts(items, ', ', repr);
}

/** A join that stops at the limit on strings, before the memory is spent. */
export function joinTexts<Item>(
  items: Iterable<Item>,
  separator: string,
  toText: (item: Item) => string,
): string {
  let joined: string | undefined;
  for (const item of items) {
    joined = joined === undefined ? toText(item) : joined + separator + toText(item);
    checkStringLength(joined.length);
  }
  return joined ?? '';
}

const containersBeingPrinted = new Set<object>();

/** Gives `placeholder` for a container that holds itself. */
export function reprOnce(container: object, placeholder: string, print: () => string): string {
  if (containersBeingPrinted.has(container)) return placeholder;
  containersBeingPrinted.add(container);
  try {
    return print();
  } finally {
    containersBeingPrinted.delete(container);
  }
}

function reprFloat(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/(?<=e[+-])(?=\d$)/, '0');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function compareNumbers(left: boolean | bigint | number, right: boolean | bigint | number): number {
  if (left < right) return -1;
  if (left > right) return 1;
  return left <= right ? 0 : NaN;
}
