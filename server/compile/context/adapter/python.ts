/** A template's values, to and from the adapter's Python. warehouse/adapter/python/values.py is the other side. */
import type { AdapterRecord } from '../../../adapters';
import { Attributes, Unknowable } from '../../../base/objects';
import type { Json } from '../../../base/values';
import {
  dateFromIso,
  dateTimeFromIso,
  Decimal,
  decimalFromText,
  Dict,
  iterate,
  type Kwargs,
  PyObject,
  PySet,
  str,
  textOf,
  Tuple,
  typeName,
  Undefined,
  unsupported,
  type Value,
} from '../../../jinja';
import { Column, type DescribedColumn } from './column';
import { type DescribedObject, pythonObject } from './pythonObjects';
import { type DescribedRelation, Relation } from './relation';
import { Table } from './table';

/** One of dbt's objects that Python can rebuild. */
export interface Transferable {
  toPython(): Json;
}

export function toPython(value: Value): Json {
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? Number(value) : { $int: String(value) };
  if (typeof value === 'number') return { $float: String(value) };
  if (Array.isArray(value)) return value.map(toPython);
  if (!(value instanceof PyObject)) return value;
  if (value instanceof Unknowable) return { $unknown: null };
  if ('toPython' in value) return (value as Transferable).toPython();
  if (value instanceof Undefined) return null;
  if (value instanceof Dict) return { $dict: value.entries().map(toPython) };
  if (value instanceof Tuple) return { $tuple: value.items.map(toPython) };
  if (value instanceof PySet) return { $set: iterate(value).map(toPython) };
  if (value instanceof Decimal) return { $decimal: str(value) };
  if (value instanceof Attributes)
    return { $attributes: toPython([value.typeName, value.text ?? null, Dict.of(value.fields)]) };
  if (/^datetime\.date(time)?$/.test(value.typeName))
    return { [value.typeName.replace('datetime.', '$')]: str(value) };
  const text = textOf(value);
  if (text !== undefined) return text;
  throw unsupported(`passing a ${typeName(value)} to the adapter's Python`);
}

export function argumentsToPython(
  args: Value[],
  kwargs: Kwargs,
): { args: Json[]; kwargs: Record<string, Json> } {
  return {
    args: args.map(toPython),
    kwargs: Object.fromEntries([...kwargs].map(([key, value]) => [key, toPython(value)])),
  };
}

export function fromPython(adapter: AdapterRecord, json: Json): Value {
  if (typeof json === 'number') return BigInt(json);
  if (json === null || typeof json !== 'object') return json;
  const items = (list: Json): Value[] => (list as Json[]).map((item) => fromPython(adapter, item));
  if (Array.isArray(json)) return items(json);
  const [kind, content = null] = Object.entries(json)[0] ?? [];
  switch (kind) {
    case '$int':
      return BigInt(String(content));
    case '$float':
      return Number(content);
    case '$decimal':
      return decimalFromText(String(content)) ?? new Unknowable(`the decimal ${String(content)}`);
    case '$date':
      return dateFromIso(String(content));
    case '$datetime':
      return dateTimeFromIso(String(content));
    case '$tuple':
      return new Tuple(items(content));
    case '$dict':
      return new Dict(items(content) as [Value, Value][]);
    case '$relation':
      return Relation.fromPython(adapter, content as DescribedRelation);
    case '$column':
      return Column.fromPython(adapter, content as DescribedColumn);
    case '$table': {
      const [names, types, data] = items(content) as [string[], string[], Value[][]];
      return new Table({ names, types, data });
    }
    case '$attributes': {
      const [name, text, fields] = items(content) as [string, string | null, Dict];
      return new Attributes(name, Object.fromEntries(fields.entries()), text ?? undefined);
    }
    case '$object':
      return pythonObject(adapter, content as DescribedObject);
    default:
      return new Unknowable('a value that only dbt has');
  }
}
