import {
  boundMethod,
  Builtin,
  Dict,
  JinjaError,
  methodTable,
  PyObject,
  str,
  textOf,
  truthy,
  typeName,
  type Kwargs,
  type Value,
} from '../../../jinja';
import { asDict, define, type QuotingPolicy } from '../../../project';
import { quote, type Dialect } from './dialect';
import { Attributes } from './objects';
import { refuseUnwritten } from './unwritten';

export type Part = keyof QuotingPolicy;
export type Path = Record<Part, string | null>;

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
}

/** dbt's Relation. Immutable. */
export class Relation extends PyObject {
  override readonly isMapping = true;

  constructor(
    readonly dialect: Dialect,
    readonly fields: RelationFields,
  ) {
    super();
  }

  static create(
    dialect: Dialect,
    path: Path,
    type: string | null = null,
    quoting: Partial<QuotingPolicy> = {},
  ): Relation {
    const quotePolicy = { ...dialect.quoting, ...quoting };
    return new Relation(dialect, { path, type, quotePolicy, includePolicy: dialect.includePolicy });
  }

  get typeName(): string {
    return this.fields.informationView === undefined
      ? `${this.dialect.classPrefix}Relation`
      : 'InformationSchema';
  }

  with(changes: Partial<RelationFields>): Relation {
    return new Relation(this.dialect, { ...this.fields, ...changes });
  }

  withoutIdentifier(): Relation {
    const { path, includePolicy } = this.fields;
    return this.with({
      path: { ...path, identifier: null },
      includePolicy: { ...includePolicy, identifier: false },
    });
  }

  informationSchema(view: string | null): Relation {
    const { path, includePolicy, quotePolicy } = this.fields;
    const isBigQuery = this.dialect.type === 'bigquery';
    const include = isBigQuery
      ? {
          ...includePolicy,
          schema: !!view && !view.startsWith('SCHEMATA'),
          identifier: view !== '__TABLES__',
        }
      : { database: path.database !== null, schema: false, identifier: true };
    return new Relation(this.dialect, {
      path: {
        database: path.database,
        schema: isBigQuery ? path.schema : null,
        identifier: 'INFORMATION_SCHEMA',
      },
      type: 'view',
      includePolicy: include,
      quotePolicy: { ...quotePolicy, identifier: false },
      informationView: view,
    });
  }

  override str(): string {
    const { path, includePolicy, quotePolicy, informationView, external } = this.fields;
    if (external) return external;
    const parts: string[] = [];
    for (const part of PARTS) {
      const name = includePolicy[part] ? path[part] : null;
      if (name !== null) parts.push(quotePolicy[part] ? quote(this.dialect, name) : name);
    }
    if (informationView) parts.push(informationView);
    return parts.join('.');
  }

  override repr(): string {
    return `<${this.typeName} ${this.str()}>`;
  }

  override hashKey(): string {
    return `Relation ${JSON.stringify(this.fields)}`;
  }

  override equals(other: Value): boolean {
    return other instanceof Relation && this.toDict().equals(other.toDict());
  }

  override getAttr(name: string): Value | undefined {
    const attribute = ATTRIBUTES.get(name);
    return attribute
      ? attribute(this)
      : (boundMethod(METHODS, this, name) ?? classAttribute(this.dialect, name));
  }

  override iterate(): Value[] {
    return this.toDict().keys();
  }

  toDict(): Dict {
    const { path, type, includePolicy, quotePolicy } = this.fields;
    return Dict.of({
      path: Dict.of(path),
      type,
      quote_character: this.dialect.quoteCharacter,
      include_policy: Dict.of(includePolicy),
      quote_policy: Dict.of(quotePolicy),
      dbt_created: false,
      limit: null,
      event_time_filter: null,
      require_alias: this.dialect.requiresAlias,
      catalog: null,
    });
  }
}

/** `api.Relation`, which applies the project's quoting to what it creates. */
export class RelationClass extends PyObject {
  readonly typeName = 'RelationProxy';

  constructor(private readonly dialect: Dialect) {
    super();
  }

  override getAttr(name: string): Value | undefined {
    return name === 'create'
      ? creator(this.dialect, this.dialect.quoting)
      : classAttribute(this.dialect, name);
  }
}

export function expectRelation(value: Value | undefined): Relation {
  if (value instanceof Relation) return value;
  throw new JinjaError('type', `Expected a relation, not ${typeName(value ?? null)}`);
}

export function ephemeralName(identifier: string): string {
  return `__dbt__cte__${identifier}`;
}

const TYPES: Record<string, string> = {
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

function classAttribute(dialect: Dialect, name: string): Value | undefined {
  switch (name) {
    // Called on a relation and not on `api.Relation`, it knows nothing of the project's quoting.
    case 'create':
      return creator(dialect, dialect.quotePolicy);
    case 'add_ephemeral_prefix':
      return define('add_ephemeral_prefix(name)', (identifier = null) => ephemeralName(str(identifier)));
    case 'get_default_quote_policy':
      return define('get_default_quote_policy()', () => policyObject(dialect.quotePolicy));
    case 'get_default_include_policy':
      return define('get_default_include_policy()', () => policyObject(dialect.includePolicy));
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

function creator(dialect: Dialect, quoting: QuotingPolicy): Builtin {
  return new Builtin('create', (args, kwargs) => {
    const [database, schema, identifier, type] = [...PARTS, 'type'].map(
      (name, index) => args[index] ?? kwargs.get(name),
    );
    const path = { database: pathPart(database), schema: pathPart(schema), identifier: pathPart(identifier) };
    const changes = new Map([...kwargs].filter(([key]) => key !== 'path')).set('type', type ?? null);
    return incorporate(Relation.create(dialect, path, null, quoting), changes);
  });
}

function pathPart(value: Value | undefined): string | null {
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

type Lookup = { get(key: string): Value | undefined };

function withPolicy(policy: QuotingPolicy, changes: Lookup): QuotingPolicy {
  return withParts(policy, (part) =>
    (changes.get(part) ?? null) === null ? undefined : truthy(changes.get(part) ?? null),
  );
}

function withPath(path: Path, changes: Lookup): Path {
  return withParts(path, (part) =>
    changes.get(part) === undefined ? undefined : pathPart(changes.get(part)),
  );
}

function incorporate(relation: Relation, changes: Kwargs): Relation {
  const { path, type, quotePolicy, includePolicy, informationView, location } = relation.fields;
  const mapping = (key: string): Lookup => {
    const value = changes.get(key);
    return value instanceof Attributes ? { get: (name) => value.getAttr(name) } : asDict(value);
  };
  const text = (key: string, current: string | null | undefined): string | null | undefined =>
    changes.has(key) ? pathPart(changes.get(key)) : current;
  return relation.with({
    path: withPath(path, mapping('path')),
    type: text('type', type) ?? null,
    quotePolicy: withPolicy(quotePolicy, mapping('quote_policy')),
    includePolicy: withPolicy(includePolicy, mapping('include_policy')),
    informationView: text('information_schema_view', informationView),
    location: text('location', location) ?? undefined,
  });
}

function policyObject(policy: QuotingPolicy): Attributes {
  const getPart = define('get_part(key)', (key = null) => policy[str(key) as Part] ?? null);
  return new Attributes('Policy', { ...policy, get: getPart, get_part: getPart });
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
const onBigQuery =
  (part: Part) =>
  (self: Relation): Value | undefined =>
    self.dialect.type === 'bigquery' ? self.fields.path[part] : undefined;

const ATTRIBUTES = new Map<string, (self: Relation) => Value | undefined>(
  Object.entries({
    database: partOf('database'),
    schema: partOf('schema'),
    identifier: partOf('identifier'),
    table: partOf('identifier'),
    name: partOf('identifier'),
    project: onBigQuery('database'),
    dataset: onBigQuery('schema'),
    is_table: isType('table'),
    is_view: isType('view'),
    is_cte: isType('cte'),
    is_materialized_view: isType('materialized_view'),
    is_pointer: isType('pointer_table'),
    is_function: isType('function'),
    type: (self: Relation) => self.fields.type,
    path: (self: Relation) => new Attributes('Path', self.fields.path),
    quote_policy: (self: Relation) => policyObject(self.fields.quotePolicy),
    include_policy: (self: Relation) => policyObject(self.fields.includePolicy),
    quote_character: (self: Relation) => self.dialect.quoteCharacter,
    require_alias: (self: Relation) => self.dialect.requiresAlias,
    information_schema_view: (self: Relation) => self.fields.informationView,
    external: (self: Relation) =>
      self.dialect.type === 'duckdb' ? (self.fields.external ?? null) : undefined,
    location: (self: Relation) =>
      self.dialect.type === 'bigquery' ? (self.fields.location ?? null) : undefined,
    can_be_renamed: (self: Relation) => self.dialect.renameableTypes.includes(self.fields.type ?? ''),
    can_be_replaced: (self: Relation) => self.dialect.replaceableTypes.includes(self.fields.type ?? ''),
    relation_max_name_length: (self: Relation) =>
      self.dialect.type === 'postgres' ? define('relation_max_name_length()', () => 63n) : undefined,
    dbt_created: () => false,
    limit: () => null,
    event_time_filter: () => null,
    catalog: () => null,
  }),
);

const METHODS = methodTable<Relation>({
  'render()': (self) => self.str(),
  'render_limited()': (self) => self.str(),
  'quoted(identifier)': (self, [name = null]) => quote(self.dialect, str(name)),
  'include(database?, schema?, identifier?)': (self, parts) =>
    self.with({ includePolicy: withPolicy(self.fields.includePolicy, named(parts)) }),
  'quote(database?, schema?, identifier?)': (self, parts) =>
    self.with({ quotePolicy: withPolicy(self.fields.quotePolicy, named(parts)) }),
  'replace_path(database?, schema?, identifier?)': (self, parts) =>
    self.with({ path: withPath(self.fields.path, named(parts)) }),
  'incorporate(*)': (self, _, kwargs) => incorporate(self, kwargs),
  'replace(*)': (self, _, kwargs) => incorporate(self, kwargs),
  'without_identifier()': (self) => self.withoutIdentifier(),
  'information_schema(*)': (self, [view], kwargs) =>
    self.informationSchema(textOf(view ?? kwargs.get('view_name') ?? kwargs.get('identifier')) ?? null),
  'information_schema_only()': (self) => self.informationSchema(null),
  'matches(database?, schema?, identifier?)': (self, parts) =>
    PARTS.every(
      (part, index) =>
        (parts[index] ?? null) === null ||
        sameName(self.dialect, self.fields.path[part], str(parts[index] ?? null)),
    ),
  'to_dict(omit_none?)': (self) => self.toDict(),
  'get(key, default?)': (self, [key = null, other = null]) =>
    key === 'metadata' ? Dict.of({ type: self.typeName }) : (self.getAttr(str(key)) ?? other),
});

export function sameName(dialect: Dialect, stored: string | null, wanted: string): boolean {
  return dialect.type === 'trino' ? stored?.toLowerCase() === wanted.toLowerCase() : stored === wanted;
}
