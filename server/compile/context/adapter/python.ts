import type { AdapterRecord } from '../../../adapters';
import { Dict, str, type Value } from '../../../jinja';
import { asDict, fromJson, itemsOf, toJson, type Json, type QuotingPolicy } from '../../../project';
import { Column } from './column';
import { Relation, type Path } from './relation';

/** A value as the helper that runs the user's adapter takes it. See `AdapterCall`. */
export function toPython(value: Value): Json {
  if (value instanceof Relation) return { $relation: { ...value.fields.path, type: value.fields.type } };
  if (value instanceof Column) {
    const { name, dtype, charSize = null, precision = null, scale = null } = value.fields;
    const sizes = {
      char_size: toJson(charSize),
      numeric_precision: toJson(precision),
      numeric_scale: toJson(scale),
    };
    const described = toPython(value.fields.described ?? new Dict()) as Record<string, Json>;
    return { $column: { ...described, name, dtype, data_type: value.dataType, ...sizes } };
  }
  if (value instanceof Dict)
    return Object.fromEntries(value.entries().map(([key, item]) => [str(key), toPython(item)]));
  return itemsOf(value)?.map(toPython) ?? toJson(value);
}

export function fromPython(adapter: AdapterRecord, json: Json): Value {
  if (json === null || typeof json !== 'object') return fromJson(json);
  if (Array.isArray(json)) return json.map((item) => fromPython(adapter, item));
  if (json.$relation) {
    const {
      database = null,
      schema = null,
      identifier = null,
      type,
      quote_policy: quoting,
    } = json.$relation as Path & { type: string | null; quote_policy?: QuotingPolicy };
    return Relation.create(adapter, { database, schema, identifier }, type, quoting);
  }
  if (json.$column) {
    const column = json.$column as Record<string, Json>;
    return new Column(adapter, {
      name: String(column.name),
      dtype: String(column.dtype),
      described: asDict(fromPython(adapter, column)),
      charSize: fromJson(column.char_size ?? null),
      precision: fromJson(column.numeric_precision ?? null),
      scale: fromJson(column.numeric_scale ?? null),
    });
  }
  return new Dict(Object.entries(json).map(([key, item]) => [key, fromPython(adapter, item)]));
}
