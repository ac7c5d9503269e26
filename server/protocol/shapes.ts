/** Says whether stored JSON has the shape that its reader expects. */
type Check = (value: unknown) => boolean;

export const text: Check = (value) => typeof value === 'string';
export const number: Check = (value) => typeof value === 'number';

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function oneOf(...choices: unknown[]): Check {
  return (value) => choices.includes(value);
}

export function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

export function objectWith<Shape>(fields: Record<string, Check>): (value: unknown) => value is Shape {
  return (value): value is Shape =>
    typeof value === 'object' &&
    value !== null &&
    Object.entries(fields).every(([name, check]) => check(Reflect.get(value, name)));
}
