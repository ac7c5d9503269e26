import { type KeyPath, type Json, itemsOf, unique } from '../../../base/values';
import { Dict, str, textOf, type Value } from '../../../jinja';

/** The part of JSON Schema that dbt's dataclasses use. */
export interface Shape {
  type?: string;
  enum?: Json[];
  /** dbt looks the text up in `enum` itself, in any case. */
  isLookedUp?: boolean;
  pattern?: string;
  items?: Shape;
  anyOf?: Shape[];
  properties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: false | Shape;
  hasTextKeys?: boolean;
}

/** What python/shapes.py answers. */
export interface Shapes {
  entries: Record<string, Shape | undefined>;
  configs: Record<string, Shape | undefined>;
  project: Shape;
  packages: Shape;
  selectors: Shape;
  convertsToText: boolean;
  constraintTypes: string[];
  colors: string[];
  reservedProjectNames: string[];
}

/** Something wrong inside a value. */
export interface Fault {
  path: KeyPath;
  message: string;
  /** A key or a value that may be a slip for one of some others. */
  slip?: { of: 'key' | 'value'; written: string; candidates: readonly string[] };
}

/** dbt validates an entry as written, but a config only after it has converted the values that it can. */
export type Conversion = 'none' | 'numbers' | 'numbers and text';

export function faultsOf(
  value: Value,
  shape: Shape,
  path: KeyPath = [],
  conversion: Conversion = 'none',
): Fault[] {
  const type = jsonTypeOf(value);
  // An object of Python's may convert to anything.
  if (conversion !== 'none' && type === undefined) return [];
  const choices = shape.anyOf ?? [shape];
  const fitting = choices.filter((choice) => hasType(value, type, choice, conversion));
  if (fitting.length === 0) {
    const wanted = unique(choices.filter(({ type }) => type !== 'null').map(describeShape)).join(' or ');
    const advice =
      choices.some(({ type }) => type === 'string') && isScalar(value) ? ' Put it in quotes.' : '';
    return [
      { path, message: `${subjectOf(path)} must be ${wanted}, but it is ${describeValue(value)}.${advice}` },
    ];
  }
  if (!shape.anyOf) return faultsInside(value, shape, path, conversion);
  const faults = fitting.map((choice) => faultsOf(value, choice, path, conversion));
  return faults.reduce((fewest, each) => (each.length < fewest.length ? each : fewest));
}

/** The fault of a value that is none of those allowed. */
export function notOneOf(path: KeyPath, value: Value, allowed: readonly string[]): Fault {
  const message = `${subjectOf(path)} must be one of ${allowed.join(', ')}, but it is ${describeValue(value)}.`;
  return { path, message, slip: { of: 'value', written: str(value), candidates: allowed } };
}

export function missingKey(path: KeyPath, key: string): Fault {
  return { path, message: `${subjectOf(path)} needs '${key}'.` };
}

function faultsInside(value: Value, shape: Shape, path: KeyPath, conversion: Conversion): Fault[] {
  if (value instanceof Dict && shape.type === 'object')
    return faultsOfMapping(value, shape, path, conversion);
  const { items } = shape;
  if (items)
    return (itemsOf(value) ?? []).flatMap((item, i) => faultsOf(item, items, [...path, i], conversion));
  const text = textOf(value);
  if (shape.enum) {
    const written = shape.isLookedUp ? text?.toLowerCase() : (text ?? value);
    const isAllowed = shape.enum.includes(written as Json) || (shape.isLookedUp && written === '');
    return isAllowed ? [] : [notOneOf(path, value, shape.enum.map(String))];
  }
  if (!shape.pattern || value === null || matches(text ?? str(value), shape.pattern)) return [];
  const form = FORMS[String(path.at(-1))] ?? `match ${shape.pattern}`;
  return [{ path, message: `${subjectOf(path)} must ${form}, but it is ${describeValue(value)}.` }];
}

function faultsOfMapping(mapping: Dict, shape: Shape, path: KeyPath, conversion: Conversion): Fault[] {
  const { properties = {}, required = [], additionalProperties: others } = shape;
  const faults = required.filter((key) => !mapping.has(key)).map((key) => missingKey(path, key));
  mapping.each((written, value) => {
    const key = str(written);
    const inner = Object.hasOwn(properties, key) ? properties[key] : others;
    if (shape.hasTextKeys && conversion !== 'numbers and text' && isScalar(written))
      faults.push({ path: [...path, key], message: `The key ${key} is not text. Put it in quotes.` });
    else if (inner) faults.push(...faultsOf(value, inner, [...path, key], conversion));
    // Converting drops the keys that a class does not have.
    else if (inner === false && conversion === 'none')
      faults.push({
        path: [...path, key],
        message: `dbt refuses the key '${key}' here.`,
        slip: {
          of: 'key',
          written: key,
          candidates: Object.keys(properties).filter((it) => !mapping.has(it)),
        },
      });
  });
  return faults;
}

function hasType(value: Value, type: string | undefined, shape: Shape, conversion: Conversion): boolean {
  if (!shape.type || shape.type === type) return true;
  if (shape.type === 'string') return conversion === 'numbers and text' && !shape.enum;
  if (shape.type !== 'integer' && shape.type !== 'number') return false;
  if (type === 'integer' || Number.isInteger(value)) return true;
  if (conversion === 'none') return false;
  return type === 'string' ? /^[\s+-]*[\p{Nd}_]+\s*$/u.test(str(value)) : isScalar(value);
}

function jsonTypeOf(value: Value): string | undefined {
  if (value === null) return 'null';
  if (typeof value !== 'object') return SCALAR_TYPES[typeof value];
  if (Array.isArray(value)) return 'array';
  if (value instanceof Dict) return 'object';
  return textOf(value) === undefined ? undefined : 'string';
}

const SCALAR_TYPES: Record<string, string> = {
  string: 'string',
  boolean: 'boolean',
  bigint: 'integer',
  number: 'number',
};

/** Whether YAML made a number or a boolean of it. */
function isScalar(value: Value): boolean {
  return typeof value !== 'object' && typeof value !== 'string';
}

/** Python's `\w` and `\d` go beyond ASCII, so other text passes. */
function matches(text: string, pattern: string): boolean {
  return /[^ -~]/.test(text) || new RegExp(pattern).test(text);
}

/** What the patterns of some keys mean. */
const FORMS: Record<string, string> = {
  name: 'have only letters, digits and underscores, and no digit first',
  version: 'be a version such as 1.0.0',
  severity: 'be warn or error',
};

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  boolean: 'true or false',
  integer: 'a whole number',
  number: 'a number',
  array: 'a list',
  object: 'a mapping',
};

function describeShape(shape: Shape): string {
  return shape.enum ? `one of ${shape.enum.join(', ')}` : (TYPE_NAMES[shape.type ?? ''] ?? 'something else');
}

function describeValue(value: Value): string {
  if (value === null) return 'empty';
  if (typeof value === 'boolean') return `the boolean ${value}`;
  if (isScalar(value)) return `the number ${str(value)}`;
  // Text is never cut short, as a part of a secret would get past redaction.
  if (typeof value === 'string') return value.length <= 40 && !value.includes('\n') ? `'${value}'` : 'text';
  return TYPE_NAMES[jsonTypeOf(value) ?? ''] ?? 'a date';
}

function subjectOf(path: KeyPath): string {
  const key = path.findLast((step) => typeof step === 'string');
  if (key === undefined) return 'This entry';
  return typeof path.at(-1) === 'number' ? `This item of '${key}'` : `'${key}'`;
}
