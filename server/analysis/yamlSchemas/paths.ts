import type { KeyPath } from '../../project';
import type { Schema } from './installed';

/** Every form that the value at a path may take, with references and unions resolved. */
export function schemasAt(root: Schema, path: KeyPath): Schema[] {
  return path.reduce(
    (schemas: Schema[], step) => schemas.flatMap((schema) => formsOf(root, childOf(schema, step))),
    formsOf(root, root),
  );
}

/** The keys that the mapping at a path may have, each with whether it must. */
export function keysAt(root: Schema, path: KeyPath): Map<string, { isRequired: boolean }> {
  return new Map(
    schemasAt(root, path).flatMap(({ properties = {}, required }) =>
      Object.keys(properties).map((key) => [key, { isRequired: required?.includes(key) ?? false }] as const),
    ),
  );
}

/** The words that the value at a path is limited to, or that are known for it. */
export function valuesAt(root: Schema, path: KeyPath): (string | boolean)[] {
  const values = schemasAt(root, path).flatMap((schema): (string | boolean)[] =>
    typesOf(schema).includes('boolean')
      ? [true, false]
      : // `unknown` is the schema's own name for a value that it does not list.
        (schema.enum ?? []).flatMap((value) =>
          typeof value === 'string' && value !== 'unknown' ? value : [],
        ),
  );
  return [...new Set(values)];
}

export function typesOf({ type = [] }: Schema): string[] {
  return [type].flat().filter((each) => each !== 'null');
}

function childOf(
  { items, properties = {}, additionalProperties }: Schema,
  step: string | number,
): Schema | boolean | undefined {
  if (typeof step === 'number') return items;
  return Object.hasOwn(properties, step) ? properties[step] : additionalProperties;
}

export function formsOf(root: Schema, schema: Schema | boolean | undefined): Schema[] {
  if (typeof schema !== 'object') return [];
  const { $ref, anyOf = [], oneOf = [], allOf = [] } = schema;
  const referred = $ref === undefined ? [] : [root.definitions?.[$ref.slice($ref.lastIndexOf('/') + 1)]];
  return [schema, ...[...referred, ...anyOf, ...oneOf, ...allOf].flatMap((form) => formsOf(root, form))];
}
