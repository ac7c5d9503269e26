import { typeError, unsupported } from '../errors';
import { PyObject, type Kwargs, type Value } from '../values';
import { textOf, typeName } from './protocols';
import { Undefined } from './undefined';

/** A function of the host that templates can call. */
export class Builtin extends PyObject {
  constructor(
    readonly name: string,
    private readonly body: (args: Value[], kwargs: Kwargs) => Value,
  ) {
    super();
  }

  get typeName(): string {
    return 'function';
  }

  override call(args: Value[], kwargs: Kwargs): Value {
    return this.body(args, kwargs);
  }

  override repr(): string {
    return `<function ${this.name}>`;
  }
}

/** Arguments in the order of their parameters; an optional one that was left out is undefined. */
export type Bound = (Value | undefined)[];

/**
 * Python's argument binding. A parameter written `name?` is optional.
 * An instance of a subclass of str arrives as a plain string.
 */
export function bind(
  name: string,
  parameters: readonly string[],
  args: readonly Value[],
  kwargs: Kwargs,
): Bound {
  return bindUnchanged(name, parameters, args, kwargs).map((value) => textOf(value) ?? value);
}

export function bindUnchanged(
  name: string,
  parameters: readonly string[],
  args: readonly Value[],
  kwargs: Kwargs,
): Bound {
  if (args.length > parameters.length) {
    const most = `${parameters.length} argument${parameters.length === 1 ? '' : 's'}`;
    throw typeError(`${name}() takes at most ${most} (${args.length} given)`);
  }
  const bound: Bound = args.slice();
  while (bound.length < parameters.length) bound.push(undefined);
  for (const [keyword, value] of kwargs) {
    const index = Math.max(parameters.indexOf(keyword), parameters.indexOf(`${keyword}?`));
    if (index < 0) throw typeError(`${name}() got an unexpected keyword argument '${keyword}'`);
    if (index < args.length) {
      throw typeError(`${name}() got multiple values for argument '${keyword}'`);
    }
    bound[index] = value;
  }
  for (let index = args.length; index < parameters.length; index++) {
    if (bound[index] === undefined && !parameters[index]?.endsWith('?')) {
      throw typeError(`${name}() missing 1 required positional argument: '${parameters[index]}'`);
    }
  }
  return bound;
}

/** A method, filter or test: something called on a value of its own. */
export type Method<Self, Context = void> = (
  self: Self,
  args: Value[],
  kwargs: Kwargs,
  context: Context,
) => Value;

/**
 * Builds a table from signatures such as `'split(sep?, maxsplit?)'`. A body gets its arguments
 * bound, except under the signature `name(*)`, where it gets them as they came.
 */
export function methodTable<Self, Context = void>(
  bodies: Record<string, (self: Self, bound: Bound, kwargs: Kwargs, context: Context) => Value>,
): Map<string, Method<Self, Context>> {
  const table = new Map<string, Method<Self, Context>>();
  for (const [signature, body] of Object.entries(bodies)) {
    const [name = '', ...parameters] = signature.match(/[\w?*]+/g) ?? [];
    const checked: Method<Self, Context> = (self, args, kwargs, context) =>
      body(self, bindUnchanged(name, parameters, args, kwargs), kwargs, context);
    table.set(name, parameters[0] === '*' ? body : checked);
  }
  return table;
}

export function boundMethod<Self>(
  table: ReadonlyMap<string, Method<Self>>,
  self: Self,
  name: string,
): Builtin | undefined {
  const method = table.get(name);
  return method && new Builtin(name, (args, kwargs) => method(self, args, kwargs));
}

/** Like `methodTable`, for functions that belong to no value. */
export function functionTable(
  bodies: Record<string, (bound: Bound, kwargs: Kwargs) => Value>,
): Map<string, Value> {
  const table = new Map<string, Value>();
  for (const [signature, body] of Object.entries(bodies)) {
    for (const [name, method] of methodTable<null>({
      [signature]: (_, bound, kwargs) => body(bound, kwargs),
    })) {
      table.set(name, new Builtin(name, (args, kwargs) => method(null, args, kwargs)));
    }
  }
  return table;
}

/** The body of something that Python has and Headwater lacks. */
export function notSupported(construct: string): () => never {
  return () => {
    throw unsupported(construct);
  };
}

/** The arguments of a `name(*)` signature, none of which can have been left out. */
export function given(args: Bound): Value[] {
  return args as Value[];
}

export function isNone(value: Value | undefined): value is null | undefined {
  return value === undefined || value === null;
}

export function expectText(value: Value | undefined): string {
  const text = textOf(value);
  if (text !== undefined) return text;
  throw typeError(`expected a str, not ${typeName(value ?? null)}`);
}

export function expectInteger(value: Value | undefined): number {
  if (typeof value === 'bigint' || typeof value === 'boolean') return Number(value);
  if (value instanceof PyObject && value.asInteger) return Number(value.asInteger());
  if (value instanceof Undefined) throw value.error();
  throw typeError(`'${typeName(value ?? null)}' object cannot be interpreted as an integer`);
}
