import { typeError, valueError } from '../errors';
import { Decimal } from '../python/decimal';
import { formatValue } from '../python/format-spec';
import { expectInteger, methodTable } from '../python/functions';
import { parseFloatText, parseIntegerText, roundNumber, toFloat, truncate } from '../python/numbers';
import { applySign, OPERATORS } from '../python/operators';
import { isNumeric, repr, textOf, truthy, typeName } from '../python/protocols';
import { Undefined } from '../python/undefined';
import { PyObject, type Value } from '../values';

const SIZE_PREFIXES = 'KMGTPEZY';

export const NUMBER_FILTERS = methodTable<Value, boolean>({
  'abs()': (value) => applySign('abs', value),
  'int(default?, base?)': (value, [fallback = 0n, base = 10n]) => {
    if (typeof value === 'bigint') return value;
    if (value instanceof Decimal) return value.toInteger('down') ?? fallback;
    const text = textOf(value);
    const exact =
      text !== undefined && typeof base === 'bigint' ? parseIntegerText(text, Number(base)) : undefined;
    if (exact !== undefined) return exact;
    const float = asFloat(value) ?? NaN;
    return Number.isNaN(float) || (text !== undefined && !Number.isFinite(float))
      ? fallback
      : truncate(float);
  },
  'float(default?)': (value, [fallback = 0]) => asFloat(value) ?? fallback,
  'round(precision?, method?)': (value, [places = 0n, method = 'common']) => {
    if (method === 'common') return round(value, places);
    if (method !== 'ceil' && method !== 'floor') throw valueError('method must be common, ceil or floor');
    const scale = OPERATORS['**'](10n, places);
    return OPERATORS['/'](toWhole(OPERATORS['*'](expectNumber(value), scale), method), scale);
  },
  'filesizeformat(binary?)': (value, [isBinary = false]) => {
    const bytes = asFloat(value);
    if (bytes === undefined) throw valueError(`could not convert ${repr(value)} to float`);
    return formatFileSize(bytes, truthy(isBinary));
  },
});

/** `float(value)`; undefined where Python raises TypeError or ValueError. */
function asFloat(value: Value): number | undefined {
  if (value instanceof Undefined) throw value.error();
  if (value instanceof PyObject && value.asNumber) return Number(value.asNumber());
  if (isNumeric(value)) return toFloat(value);
  const text = textOf(value);
  return text === undefined ? undefined : parseFloatText(text);
}

function expectNumber(value: Value): bigint | number | Decimal {
  if (typeof value === 'boolean') return BigInt(value);
  if (typeof value === 'bigint' || typeof value === 'number' || value instanceof Decimal) return value;
  throw typeError(`expected a number, not ${typeName(value)}`);
}

function round(value: Value, places: Value): Value {
  const number = expectNumber(value);
  const rounded = (count: number): Value =>
    number instanceof Decimal ? number.quantize(-count) : roundNumber(number, count);
  return places === null ? toWhole(rounded(0), 'floor') : rounded(expectInteger(places));
}

function toWhole(value: Value, method: 'ceil' | 'floor'): bigint {
  const number = expectNumber(value);
  if (number instanceof Decimal) return number.toInteger(method) ?? truncate(NaN);
  return typeof number === 'bigint' ? number : truncate(Math[method](number));
}

function formatFileSize(bytes: number, isBinary: boolean): string {
  const base = isBinary ? 1024 : 1000;
  if (bytes < base) return bytes === 1 ? '1 Byte' : `${truncate(bytes)} Bytes`;
  let index = 0;
  while (index < SIZE_PREFIXES.length - 1 && !(bytes < base ** (index + 2))) index++;
  const prefix = SIZE_PREFIXES.charAt(index);
  const unit = isBinary ? `${prefix}iB` : `${prefix.replace('K', 'k')}B`;
  return `${formatValue((base * bytes) / base ** (index + 2), '.1f')} ${unit}`;
}
