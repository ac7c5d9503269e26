import { type AdapterRecord, quote } from '../../../adapters';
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
  unsupported,
  type Value,
} from '../../../jinja';
import { define, type QuotingPolicy } from '../../../project';
import { Attributes } from '../../../base/objects';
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
import type { Lookup, Part, Path, RelationFields, Setting } from './relationFields';
import { refuseUnwritten } from '../../../base/unwritten';

export { isRelationType, PARTS, sameName, type Part, type Path } from './relationFields';

/** dbt's Relation. Immutable. */
export class Relation extends PyObject {
  override readonly isMapping = true;

  constructor(
    readonly adapter: AdapterRecord,
    readonly fields: RelationFields,
  ) {
    super();
  }

  static create(
    adapter: AdapterRecord,
    path: Path,
    type: string | null = null,
    quoting: Partial<QuotingPolicy> = {},
  ): Relation {
    const quotePolicy = { ...adapter.quoting, ...quoting };
    return new Relation(adapter, { path, type, quotePolicy, includePolicy: adapter.includePolicy });
  }

  get typeName(): string {
    return this.fields.informationView === undefined ? `${this.adapter.title}Relation` : 'InformationSchema';
  }

  with(changes: Partial<RelationFields>): Relation {
    return new Relation(this.adapter, { ...this.fields, ...changes });
  }

  /** An information schema is dbt's own class, whatever the adapter. */
  get traits(): Pick<
    AdapterRecord,
    'requiresAlias' | 'renameableTypes' | 'replaceableTypes' | 'relationFields'
  > {
    return this.fields.informationView === undefined ? this.adapter : BASE_TRAITS;
  }

  setting(name: Setting): Value {
    const value = this.fields.settings?.[name];
    if (value !== undefined) return value;
    if (name === 'quote_character') return this.adapter.quoteCharacter;
    return name === 'require_alias' ? this.traits.requiresAlias : name === 'dbt_created' ? false : null;
  }

  quoted(name: string): string {
    const mark = this.fields.settings?.quote_character;
    return quote(mark === undefined ? this.adapter : { ...this.adapter, quoteCharacter: str(mark) }, name);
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
    const own = this.adapter.informationSchemaPolicy?.(view);
    const include = own
      ? { ...includePolicy, ...own }
      : { database: path.database !== null, schema: false, identifier: true };
    return new Relation(this.adapter, {
      path: { database: path.database, schema: own ? path.schema : null, identifier: 'INFORMATION_SCHEMA' },
      type: 'view',
      includePolicy: include,
      quotePolicy: { ...quotePolicy, identifier: false },
      informationView: view,
    });
  }

  override str(): string {
    return this.fields.type === 'function' ? this.render() : this.renderLimited();
  }

  renderLimited(): string {
    const limit = this.setting('limit');
    if (limit === null) return this.render();
    const alias = truthy(this.setting('require_alias'))
      ? ` _dbt_limit_subq_${str(this.fields.path.identifier)}`
      : '';
    return `(select * from ${this.render()}${limit === 0n ? ' where false' : ''} limit ${str(limit)})${alias}`;
  }

  render(): string {
    const { path, includePolicy, quotePolicy, informationView, external } = this.fields;
    if (external) return external;
    const parts: string[] = [];
    for (const part of PARTS) {
      const name = includePolicy[part] ? path[part] : null;
      if (name !== null) parts.push(quotePolicy[part] ? this.quoted(name) : name);
    }
    if (informationView) parts.push(informationView);
    return parts.join('.');
  }

  override repr(): string {
    return `<${this.typeName} ${this.render()}>`;
  }

  override hashKey(): string {
    return `Relation ${this.toDict().repr()}`;
  }

  override equals(other: Value): boolean {
    return other instanceof Relation && this.toDict().equals(other.toDict());
  }

  override getAttr(name: string): Value | undefined {
    const attribute = ATTRIBUTES.get(this.adapter.relationAliases[name] ?? name);
    if (attribute) return attribute(this);
    return (
      boundMethod(METHODS, this, name) ??
      classAttribute(this.adapter, name) ??
      refuseUnwritten(this.typeName, name)
    );
  }

  override iterate(): Value[] {
    return this.toDict().keys();
  }

  toDict(): Dict {
    const { path, type, includePolicy, quotePolicy, informationView } = this.fields;
    const { renameableTypes, replaceableTypes, relationFields } = this.traits;
    return Dict.of({
      path: Dict.of(path),
      type,
      quote_character: this.setting('quote_character'),
      include_policy: Dict.of(includePolicy),
      quote_policy: Dict.of(quotePolicy),
      dbt_created: this.setting('dbt_created'),
      limit: this.setting('limit'),
      event_time_filter: null,
      require_alias: this.setting('require_alias'),
      catalog: this.setting('catalog'),
      renameable_relations: [...renameableTypes],
      replaceable_relations: [...replaceableTypes],
      ...Object.fromEntries(relationFields.map((name) => [name, this.fields[name] ?? null])),
      ...(informationView !== undefined && { information_schema_view: informationView }),
    });
  }
}

const BASE_TRAITS = { requiresAlias: true, renameableTypes: [], replaceableTypes: [], relationFields: [] };

/** `api.Relation`, which applies the project's quoting to what it creates. */
export class RelationClass extends PyObject {
  readonly typeName = 'RelationProxy';

  constructor(private readonly adapter: AdapterRecord) {
    super();
  }

  override getAttr(name: string): Value | undefined {
    const { adapter } = this;
    const attribute = name === 'create' ? creator(adapter, adapter.quoting) : classAttribute(adapter, name);
    const instance = Relation.create(adapter, { database: null, schema: null, identifier: null });
    if (attribute !== undefined || instance.getAttr(name) === undefined) return attribute;
    throw unsupported(`'${name}' of the class Relation`);
  }
}

export function expectRelation(value: Value | undefined): Relation {
  if (value instanceof Relation) return value;
  throw new JinjaError('type', `Expected a relation, not ${typeName(value ?? null)}`);
}

export function ephemeralName(identifier: string): string {
  return `__dbt__cte__${identifier}`;
}

function classAttribute(adapter: AdapterRecord, name: string): Value | undefined {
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

function creator(adapter: AdapterRecord, quoting: QuotingPolicy): Builtin {
  return new Builtin('create', (args, kwargs) => {
    const [database, schema, identifier, type] = [...PARTS, 'type'].map(
      (name, index) => args[index] ?? kwargs.get(name),
    );
    const path = { database: pathPart(database), schema: pathPart(schema), identifier: pathPart(identifier) };
    const changes = new Map([...kwargs].filter(([key]) => key !== 'path')).set('type', type ?? null);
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

const ATTRIBUTES = new Map<string, (self: Relation) => Value | undefined>(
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
    event_time_filter: () => null,
  }),
);

function withoutNones(value: Value): Value {
  if (!(value instanceof Dict)) return value;
  return new Dict(
    value.entries().flatMap(([key, item]) => (item === null ? [] : [[key, withoutNones(item)]])),
  );
}

const METHODS = methodTable<Relation>({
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
