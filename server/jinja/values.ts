/**
 * Python's values. None is null, int is bigint, float is number and list is an array.
 * Templates reach the host only through `PyObject`, never through JavaScript properties.
 */
export type Value = null | boolean | bigint | number | string | Value[] | PyObject;

export type Kwargs = ReadonlyMap<string, Value>;
export const NO_KWARGS: Kwargs = new Map();

/** Anything that is not a primitive or a list. A protocol that a type lacks is left undefined. */
export abstract class PyObject {
  abstract readonly typeName: string;

  /** `undefined` means that there is no such attribute. */
  getAttr?(name: string): Value | undefined;
  /** `undefined` means that there is no such item. */
  getItem?(key: Value): Value | undefined;
  call?(args: Value[], kwargs: Kwargs): Value;
  iterate?(): Iterable<Value>;
  length?(): number;
  contains?(item: Value): boolean;
  truthy?(): boolean;
  str?(): string;
  repr?(): string;
  equals?(other: Value): boolean;
  /** Negative, zero or positive; `undefined` when the two cannot be ordered. */
  compare?(other: Value): number | undefined;
  /** Equal objects give equal text. Without it an object is a key by its identity. */
  hashKey?(): string;
  /** True for a mapping that is not a `Dict`. */
  declare readonly isMapping?: boolean;
  /** Only for a subclass of str. */
  asText?(): string;
  /** Only for a subclass of int. */
  asInteger?(): bigint;
  /** Only for a number: the int that it equals, or else the nearest float. */
  asNumber?(): bigint | number;
  /** `format(value, specification)`, for a specification that is not empty. */
  format?(specification: string): string;
  /** `undefined` is Python's NotImplemented. `reflected` is true when this is the right operand. */
  operate?(operator: string, other: Value, reflected: boolean): Value | undefined;
}
