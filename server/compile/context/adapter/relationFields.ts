/** What a relation holds, and how a template's arguments change it. */
import type { AdapterRecord, RelationPath } from '../../../adapters';
import {
  JinjaError,
  str,
  textOf,
  truthy,
  typeName,
  unsupported,
  type Kwargs,
  type Value,
} from '../../../jinja';
import { asDict, define, type Json, type QuotingPolicy } from '../../../project';
import { Attributes } from '../../../base/objects';
import type { Relation } from './relation';

export type Part = keyof QuotingPolicy;
export type Path = RelationPath;

export const PARTS: readonly Part[] = ['database', 'schema', 'identifier'];

export interface RelationFields {
  path: Path;
  type: string | null;
  quotePolicy: QuotingPolicy;
  includePolicy: QuotingPolicy;
  /** Set for an information schema, even with no view. */
  informationView?: string | null;
  /** DuckDB reads a source from a file in place of a table. */
  external?: string;
  /** BigQuery's region. */
  location?: string;
  /** The fields that only a template sets, under dbt's names. */
  settings?: Readonly<Partial<Record<Setting, Value>>>;
  /** The other fields that are not at their defaults, in Python's form. Only the adapter's Python reads them. */
  own?: Readonly<Record<string, Json>>;
}

export const SETTINGS = ['quote_character', 'dbt_created', 'limit', 'require_alias', 'catalog'] as const;
export type Setting = (typeof SETTINGS)[number];

export const TYPES: Record<string, string> = {
  Table: 'table',
  View: 'view',
  CTE: 'cte',
  MaterializedView: 'materialized_view',
  Ephemeral: 'ephemeral',
  External: 'external',
  PointerTable: 'pointer_table',
  Function: 'function',
};

export function isRelationType(type: string): boolean {
  return Object.values(TYPES).includes(type);
}

export function pathPart(value: Value | undefined): string | null {
  if (value === undefined || value === null) return null;
  const text = textOf(value);
  if (text === undefined)
    throw new JinjaError('type', `A part of a relation's name must be text, not ${typeName(value)}`);
  return text;
}

function withParts<T>(current: Record<Part, T>, read: (part: Part) => T | undefined): Record<Part, T> {
  const valueOf = (part: Part): T => {
    const value = read(part);
    return value === undefined ? current[part] : value;
  };
  return { database: valueOf('database'), schema: valueOf('schema'), identifier: valueOf('identifier') };
}

export type Lookup = { get(key: string): Value | undefined };

export function withPolicy(policy: QuotingPolicy, changes: Lookup): QuotingPolicy {
  return withParts(policy, (part) =>
    (changes.get(part) ?? null) === null ? undefined : truthy(changes.get(part) ?? null),
  );
}

export function withPath(path: Path, changes: Lookup): Path {
  return withParts(path, (part) =>
    changes.get(part) === undefined ? undefined : pathPart(changes.get(part)),
  );
}

export function incorporate(relation: Relation, changes: Kwargs): Relation {
  const { path, type, quotePolicy, includePolicy, informationView, location, external } = relation.fields;
  if (truthy(changes.get('event_time_filter') ?? null))
    throw unsupported("setting a relation's event_time_filter");
  const mapping = (key: string): Lookup => {
    const value = changes.get(key);
    return value instanceof Attributes ? { get: (name) => value.getAttr(name) } : asDict(value);
  };
  const text = (key: string, current: string | null | undefined): string | null | undefined =>
    changes.has(key) ? pathPart(changes.get(key)) : current;
  const settings = [...changes].filter(([key]) => SETTINGS.includes(key as Setting));
  const newPath = withPath(path, mapping('path'));
  const changed = relation.with({
    path: newPath,
    type: text('type', type) ?? null,
    quotePolicy: withPolicy(quotePolicy, mapping('quote_policy')),
    includePolicy: withPolicy(includePolicy, mapping('include_policy')),
    informationView: text('information_schema_view', informationView),
    location: text('location', location) ?? undefined,
    external: relation.traits.relationFields.includes('external')
      ? (text('external', external) ?? undefined)
      : undefined,
    settings: { ...relation.fields.settings, ...Object.fromEntries(settings) },
  });
  return checkPath(changed, newPath.database);
}

/** @param database As it was given, since some adapters then drop it. */
function checkPath(relation: Relation, database: string | null): Relation {
  const {
    adapter: { maxNameLength = Infinity, hasNoDatabases, title },
    fields: { type, path },
  } = relation;
  if (hasNoDatabases && database && database !== path.schema)
    throw new JinjaError('raised', `A relation in ${title} has no database, so it cannot be '${database}'.`);
  if (type === null || [...(path.identifier ?? '')].length <= maxNameLength) return relation;
  throw new JinjaError('raised', `The name '${path.identifier}' is longer than ${maxNameLength} characters.`);
}

/** `create` and `incorporate` read their arguments as data, so they check the type. Other adapters add types. */
export function checkType(relation: Relation): Relation {
  const {
    adapter,
    fields: { type },
  } = relation;
  if (type === null || isRelationType(type) || !adapter.checksRelationTypes) return relation;
  throw new JinjaError('value', `'${type}' is not a type of relation.`);
}

export function replace(relation: Relation, changes: Kwargs): Relation {
  const fields = relation.toDict();
  const unknown = [...changes.keys()].find((key) => !fields.has(key));
  if (unknown === undefined || !relation.adapter.isWrittenOut) return incorporate(relation, changes);
  throw new JinjaError('type', `A relation has no field '${unknown}'.`);
}

export function matches(relation: Relation, wanted: readonly (Value | undefined)[]): boolean {
  const { path, quotePolicy } = relation.fields;
  const searched = PARTS.flatMap((part, index) =>
    (wanted[index] ?? null) === null ? [] : [{ part, name: str(wanted[index] ?? null) }],
  );
  const { matchesWithoutErrors } = relation.adapter;
  if (searched.length === 0 && !matchesWithoutErrors)
    throw new JinjaError('raised', 'matches() needs a database, a schema or an identifier.');
  const isNear = ({ part, name }: (typeof searched)[number]): boolean =>
    path[part]?.toLowerCase() === name.toLowerCase();
  const isExact = searched.every((each) =>
    truthy(relation.setting('dbt_created')) && !quotePolicy[each.part]
      ? isNear(each)
      : sameName(relation.adapter, path[each.part], each.name),
  );
  if (isExact || matchesWithoutErrors || !searched.every(isNear)) return isExact;
  throw new JinjaError(
    'raised',
    `${relation.render()} matches only in another case, and dbt will not guess.`,
  );
}

export function pathObject(path: Path): Attributes {
  const part = (key: Value | undefined): string | null => path[str(key ?? null) as Part] ?? null;
  return new Attributes('Path', {
    ...path,
    get: define('get(key, default?)', (key, other = null) =>
      PARTS.includes(key as Part) ? part(key) : other,
    ),
    get_part: define('get_part(key)', part),
    get_lowered_part: define('get_lowered_part(key)', (key) => part(key)?.toLowerCase() ?? null),
  });
}

export function policyObject(policy: QuotingPolicy): Attributes {
  const getPart = define('get_part(key)', (key = null) => policy[str(key) as Part] ?? null);
  return new Attributes('Policy', { ...policy, get: getPart, get_part: getPart });
}

export function sameName(adapter: AdapterRecord, stored: string | null, wanted: string): boolean {
  return adapter.ignoresCaseOf === 'all' ? stored?.toLowerCase() === wanted.toLowerCase() : stored === wanted;
}
