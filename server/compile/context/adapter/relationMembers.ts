/** The members of dbt's Relation that are written here, and when the adapter's Python answers in their place. */
import type { AdapterRecord } from '../../../adapters';
import { Attributes, Unknowable } from '../../../base/objects';
import { refuseUnwritten } from '../../../base/unwritten';
import { Builtin, call, Dict, methodTable, str, textOf, truthy, type Value } from '../../../jinja';
import { define, type QuotingPolicy } from '../../../project';
import { ephemeralName, Relation } from './relation';
import {
  checkType,
  incorporate,
  matches,
  PARTS,
  pathObject,
  pathPart,
  policyObject,
  replace,
  SETTINGS,
  TYPES,
  withPath,
  withPolicy,
} from './relationFields';
import type { Lookup, Part } from './relationFields';
import { rendersInPython } from './sandbox';

/** What nearly every model uses, and so must not wait for Python. */
const PLAIN_FIELDS = 'database schema identifier table name type is_table is_view is_cte'.split(' ');
const RENDERING_METHODS =
  'create include incorporate quote quoted render replace_path without_identifier'.split(' ');
const BASE_ARGUMENTS: readonly string[] = [...PARTS, 'type', 'path', 'quote_policy', 'include_policy'];
const BASE_TYPES: readonly Value[] = [null, 'table', 'view', 'cte'];

/** Picks who answers for a member of a relation whose adapter is not written out. */
export function chooseMember(
  adapter: AdapterRecord,
  name: string,
  mayBeWritten: boolean,
  { written, python }: Record<'written' | 'python', () => Value | undefined>,
): Value | undefined {
  if (mayBeWritten && PLAIN_FIELDS.includes(name)) return written();
  if (!mayBeWritten || !RENDERING_METHODS.includes(name) || rendersInPython(adapter)) return python();
  return new Builtin(name, (args, kwargs) => {
    const type = (name === 'create' ? args[PARTS.length] : undefined) ?? kwargs.get('type') ?? null;
    const isPlain =
      BASE_TYPES.includes(textOf(type) ?? type) &&
      [...kwargs.keys()].every((key) => BASE_ARGUMENTS.includes(key));
    return call((isPlain ? written() : python()) ?? null, args, kwargs);
  });
}

export function classAttribute(adapter: AdapterRecord, name: string): Value | undefined {
  switch (name) {
    // Called on a relation and not on `api.Relation`, it knows nothing of the project's quoting.
    case 'create':
      return creator(adapter, adapter.quotePolicy);
    case 'add_ephemeral_prefix':
      return define('add_ephemeral_prefix(name)', (identifier = null) => ephemeralName(str(identifier)));
    case 'get_default_quote_policy':
      return define('get_default_quote_policy()', () => policyObject(adapter.quotePolicy));
    case 'get_default_include_policy':
      return define('get_default_include_policy()', () => policyObject(adapter.includePolicy));
    case 'get_relation_type':
      return new Attributes('RelationType', TYPES);
    case 'scd_args':
      return define('scd_args(primary_key, updated_at)', (key = null, updatedAt = null) =>
        [key, updatedAt].flat(),
      );
    default:
      return Object.hasOwn(TYPES, name) ? TYPES[name] : refuseUnwritten('Relation', name);
  }
}

export function creator(adapter: AdapterRecord, quoting: QuotingPolicy): Builtin {
  return new Builtin('create', (args, kwargs) => {
    const [database, schema, identifier, type] = [...PARTS, 'type'].map(
      (name, index) => args[index] ?? kwargs.get(name),
    );
    const path = { database: pathPart(database), schema: pathPart(schema), identifier: pathPart(identifier) };
    const changes = new Map(kwargs).set('path', Dict.of(path)).set('type', type ?? null);
    return checkType(incorporate(Relation.create(adapter, path, null, quoting), changes));
  });
}

function named(args: readonly (Value | undefined)[]): Lookup {
  return { get: (key) => args[PARTS.indexOf(key as Part)] };
}

const isType =
  (type: string) =>
  (self: Relation): boolean =>
    self.fields.type === type;
const partOf =
  (part: Part) =>
  (self: Relation): string | null =>
    self.fields.path[part];
const ownField =
  (name: AdapterRecord['relationFields'][number]) =>
  (self: Relation): Value | undefined =>
    self.traits.relationFields.includes(name) ? (self.fields[name] ?? null) : undefined;

export const ATTRIBUTES = new Map<string, (self: Relation) => Value | undefined>(
  Object.entries({
    database: partOf('database'),
    schema: partOf('schema'),
    identifier: partOf('identifier'),
    table: partOf('identifier'),
    name: partOf('identifier'),
    is_table: isType('table'),
    is_view: isType('view'),
    is_cte: isType('cte'),
    is_materialized_view: isType('materialized_view'),
    is_pointer: isType('pointer_table'),
    is_function: isType('function'),
    type: (self: Relation) => self.fields.type,
    path: (self: Relation) => pathObject(self.fields.path),
    quote_policy: (self: Relation) => policyObject(self.fields.quotePolicy),
    include_policy: (self: Relation) => policyObject(self.fields.includePolicy),
    ...Object.fromEntries(SETTINGS.map((name) => [name, (self: Relation) => self.setting(name)])),
    information_schema_view: (self: Relation) => self.fields.informationView,
    external: ownField('external'),
    location: ownField('location'),
    can_be_renamed: (self: Relation) => self.traits.renameableTypes.includes(self.fields.type ?? ''),
    can_be_replaced: (self: Relation) => self.traits.replaceableTypes.includes(self.fields.type ?? ''),
    relation_max_name_length: ({ adapter: { maxNameLength } }: Relation) =>
      maxNameLength === undefined
        ? undefined
        : define('relation_max_name_length()', () => BigInt(maxNameLength)),
    event_time_filter: ({ fields }: Relation) =>
      fields.own?.event_time_filter ? new Unknowable("a batch's event_time_filter") : null,
  }),
);

function withoutNones(value: Value): Value {
  if (!(value instanceof Dict)) return value;
  return new Dict(
    value.entries().flatMap(([key, item]) => (item === null ? [] : [[key, withoutNones(item)]])),
  );
}

export const METHODS = methodTable<Relation>({
  'render()': (self) => self.render(),
  'render_limited()': (self) => self.renderLimited(),
  'quoted(identifier)': (self, [name = null]) => self.quoted(str(name)),
  'include(database?, schema?, identifier?)': (self, parts) =>
    self.with({ includePolicy: withPolicy(self.fields.includePolicy, named(parts)) }),
  'quote(database?, schema?, identifier?)': (self, parts) =>
    self.with({ quotePolicy: withPolicy(self.fields.quotePolicy, named(parts)) }),
  'replace_path(database?, schema?, identifier?)': (self, parts) =>
    self.with({ path: withPath(self.fields.path, named(parts)) }),
  'incorporate(*)': (self, _, kwargs) => checkType(incorporate(self, kwargs)),
  'replace(*)': (self, _, kwargs) => replace(self, kwargs),
  'without_identifier()': (self) => self.withoutIdentifier(),
  'information_schema(*)': (self, [view], kwargs) =>
    self.informationSchema(textOf(view ?? kwargs.get('view_name') ?? kwargs.get('identifier')) ?? null),
  'information_schema_only()': (self) => self.informationSchema(null),
  'matches(database?, schema?, identifier?)': matches,
  'to_dict(omit_none?)': (self, [omitsNone = false]) =>
    truthy(omitsNone) ? withoutNones(self.toDict()) : self.toDict(),
  'get(key, default?)': (self, [key = null, other = null]) =>
    key === 'metadata' ? Dict.of({ type: self.typeName }) : (self.getAttr(str(key)) ?? other),
});
