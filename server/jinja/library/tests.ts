import { Dict, Tuple } from '../python/collections';
import { bindUnchanged, methodTable, type Method } from '../python/functions';
import { COMPARISONS, OPERATORS } from '../python/operators';
import { contains, equals, isIterable, isNumeric, str, textOf } from '../python/protocols';
import { PyRange } from '../python/sequences';
import { isLower, isUpper } from '../python/string-methods';
import { Undefined } from '../python/undefined';
import { PyObject, type Value } from '../values';
import { Markup } from './markup';

const COMPARISON_NAMES = {
  '==': ['eq', 'equalto'],
  '!=': ['ne'],
  '<': ['lt', 'lessthan'],
  '<=': ['le'],
  '>': ['gt', 'greaterthan'],
  '>=': ['ge'],
};

/** What follows `is`. The tests `filter` and `test` are added along with the filters. */
export const TESTS = methodTable<Value, boolean>({
  'defined()': (value) => !(value instanceof Undefined),
  'undefined()': (value) => value instanceof Undefined,
  'none()': (value) => value === null,
  'boolean()': (value) => typeof value === 'boolean',
  'true()': (value) => value === true,
  'false()': (value) => value === false,
  'integer()': (value) =>
    typeof value === 'bigint' || (value instanceof PyObject && value.asInteger !== undefined),
  'float()': (value) => typeof value === 'number',
  'number()': (value) => isNumeric(value) || (value instanceof PyObject && value.asNumber !== undefined),
  'string()': (value) => textOf(value) !== undefined,
  'mapping()': (value) => value instanceof Dict || (value instanceof PyObject && value.isMapping === true),
  'sequence()': isSequence,
  'iterable()': isIterable,
  'callable()': (value) => value instanceof PyObject && value.call !== undefined,
  'escaped()': (value) => value instanceof Markup,
  'lower()': (value) => isLower(str(value)),
  'upper()': (value) => isUpper(str(value)),
  'odd()': (value) => equals(OPERATORS['%'](value, 2n), 1n),
  'even()': (value) => equals(OPERATORS['%'](value, 2n), 0n),
  'divisibleby(num)': (value, [divisor = null]) => equals(OPERATORS['%'](value, divisor), 0n),
  'sameas(other)': (value, [other]) => value === other,
  'in(seq)': (value, [container = null]) => contains(container, value),
});

for (const [symbol, names] of Object.entries(COMPARISON_NAMES)) {
  const holds = COMPARISONS[symbol as keyof typeof COMPARISON_NAMES];
  const test: Method<Value, boolean> = (value, args, kwargs) =>
    holds(value, bindUnchanged(symbol, ['other'], args, kwargs)[0] ?? null);
  for (const name of [symbol, ...names]) TESTS.set(name, test);
}

function isSequence(value: Value): boolean {
  if (
    Array.isArray(value) ||
    value instanceof Tuple ||
    value instanceof PyRange ||
    textOf(value) !== undefined
  )
    return true;
  return value instanceof PyObject && value.length !== undefined && value.getItem !== undefined;
}
