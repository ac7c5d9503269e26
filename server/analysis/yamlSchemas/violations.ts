import type { Ajv } from 'ajv';
import type { Json, KeyPath } from '../../project';
import type { Schema } from './installed';
import { loadAjv } from './loadAjv.cjs';
import { formsOf } from './paths';

export interface Violation {
  /** For `unknown-key`, this ends in the key. */
  path: KeyPath;
  kind: 'unknown-key' | 'wrong-type';
  /** The paths of the values around it that match no form of their union. */
  unions: KeyPath[];
}

const validators = new WeakMap<Schema, Ajv>();

/**
 * Where data departs from one part of a schema. Only that part is compiled, as the whole takes much longer.
 * @param pointer As in `/properties/models`.
 */
export function violationsOf(schema: Schema, pointer: string, data: Json): Violation[] {
  let ajv = validators.get(schema);
  if (!ajv) {
    const quick = { validateSchema: false, inlineRefs: false, messages: false, code: { optimize: false } };
    ajv = new (loadAjv())({
      allErrors: true,
      strict: false,
      validateFormats: false,
      ownProperties: true,
      meta: false,
      ...quick,
    });
    validators.set(schema, ajv.addSchema(withoutPlainValues(schema), 'dbt'));
  }
  const validate = ajv.getSchema(`dbt#${pointer}`);
  if (!validate || validate(data)) return [];
  const errors = validate.errors ?? [];
  const unions = new Map<string, number>();
  for (const { keyword, instancePath } of errors)
    if (keyword === 'anyOf' || keyword === 'oneOf')
      unions.set(instancePath, (unions.get(instancePath) ?? 0) + 1);
  return errors.flatMap(({ keyword, instancePath, params }): Violation[] => {
    if (keyword !== 'additionalProperties' && keyword !== 'type') return [];
    const steps = instancePath.split('/');
    const path = pathIn(data, steps.slice(1));
    const around = steps.flatMap((_, length) =>
      Array.from({ length: unions.get(steps.slice(0, length + 1).join('/')) ?? 0 }, () =>
        path.slice(0, length),
      ),
    );
    return keyword === 'type'
      ? [{ kind: 'wrong-type', path, unions: around }]
      : [{ kind: 'unknown-key', path: [...path, String(params.additionalProperty)], unions: around }];
  });
}

/** Lets a known key that holds no mapping have any value. No caller asks about those, and they are most of the work. */
function withoutPlainValues(schema: Schema): Schema {
  const definitions = Object.entries(schema.definitions ?? {}).map(([name, definition]) => {
    if (typeof definition !== 'object' || !definition.properties) return [name, definition];
    const properties = Object.entries(definition.properties).map(([key, value]) => [
      key,
      mayHoldKeys(schema, value) ? value : true,
    ]);
    return [name, { ...definition, properties: Object.fromEntries(properties) }];
  });
  return { ...schema, definitions: Object.fromEntries(definitions) };
}

function mayHoldKeys(root: Schema, schema: Schema | boolean | undefined): boolean {
  return formsOf(root, schema).some(
    ({ properties, additionalProperties, items }) =>
      properties || additionalProperties || mayHoldKeys(root, items),
  );
}

/** Decodes the steps of a JSON pointer, in which a key of digits looks like an index. */
function pathIn(data: Json, steps: readonly string[]): KeyPath {
  let value: unknown = data;
  return steps.map((escaped) => {
    const step = Array.isArray(value) ? Number(escaped) : escaped.replaceAll('~1', '/').replaceAll('~0', '~');
    value = (value as Record<string, unknown>)[step];
    return step;
  });
}
