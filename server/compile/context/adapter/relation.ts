import { isDeepStrictEqual } from 'node:util';
import { type AdapterRecord, quote } from '../../../adapters';
import {
  boundMethod,
  Dict,
  iterate,
  JinjaError,
  PyObject,
  str,
  truthy,
  typeName,
  unsupported,
  type Value,
} from '../../../jinja';
import { type Json, type QuotingPolicy } from '../../../project';
import { PARTS, SETTINGS } from './relationFields';
import type { Path, RelationFields, Setting } from './relationFields';
import { isUnwritten, refuseUnwritten } from '../../../base/unwritten';
import { fromPython, toPython, type Transferable } from './python';
import { ATTRIBUTES, chooseMember, classAttribute, creator, METHODS } from './relationMembers';
import { callPython, delegatesToPython, pythonMember, rendersInPython } from './sandbox';

export { isRelationType, PARTS, sameName, type Part, type Path } from './relationFields';

export type DescribedRelation = Path & {
  type: string | null;
  quote_policy: QuotingPolicy;
  include_policy: QuotingPolicy;
  own: Record<string, Json>;
};

/** dbt's Relation. Immutable. */
export class Relation extends PyObject implements Transferable {
  override readonly isMapping = true;
  readonly fields: RelationFields;

  constructor(
    readonly adapter: AdapterRecord,
    fields: RelationFields,
  ) {
    super();
    this.fields = adapter.relationPath ? { ...fields, path: adapter.relationPath(fields.path) } : fields;
  }

  static fromPython(adapter: AdapterRecord, described: DescribedRelation): Relation {
    const {
      type,
      quote_policy: quotePolicy,
      include_policy: includePolicy,
      own: others,
      ...path
    } = described;
    const isSetting = (name: string): boolean => SETTINGS.includes(name as Setting);
    const entries = Object.entries(others);
    const own = Object.fromEntries(entries.filter(([name]) => !isSetting(name)));
    const settings = Object.fromEntries(
      entries.flatMap(([name, value]) => (isSetting(name) ? [[name, fromPython(adapter, value)]] : [])),
    );
    return new Relation(adapter, { path, type, quotePolicy, includePolicy, settings, own });
  }

  toPython(): { $relation: DescribedRelation } {
    const { path, type, quotePolicy, includePolicy, settings = {}, location, external } = this.fields;
    const set = Object.entries({ ...settings, location, external }).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, toPython(value)]],
    );
    const own = { ...this.fields.own, ...Object.fromEntries(set) };
    return { $relation: { ...path, type, quote_policy: quotePolicy, include_policy: includePolicy, own } };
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
    if (this.fields.informationView !== undefined) return 'InformationSchema';
    return this.adapter.classNames?.Relation ?? `${this.adapter.title}Relation`;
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
    const isLimited = this.setting('limit') !== null && delegatesToPython(this.adapter);
    if (isLimited || this.fields.own?.event_time_filter || rendersInPython(this.adapter))
      return str(callPython(this.adapter, this.toPython(), '__str__'));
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
    return this.adapter.joinName(parts);
  }

  override repr(): string {
    return `<${this.typeName} ${this.render()}>`;
  }

  override hashKey(): string {
    return `Relation ${this.toDict().repr()}`;
  }

  override equals(other: Value): boolean {
    if (!(other instanceof Relation) || !this.toDict().equals(other.toDict())) return false;
    return (
      isDeepStrictEqual(this.fields.own ?? {}, other.fields.own ?? {}) ||
      truthy(callPython(this.adapter, 'headwater', 'equals', [this, other]))
    );
  }

  override getAttr(name: string): Value | undefined {
    const { adapter } = this;
    if (isLeftToPython(adapter, name)) return pythonMember(adapter, this.toPython(), name);
    if (name === 'get' || !delegatesToPython(adapter)) return this.writtenMember(name);
    const isEnum = name === 'type' && adapter.relationTypeMethods.length > 0;
    return chooseMember(adapter, name, !isEnum, {
      written: () => this.writtenMember(name),
      python: () => pythonMember(adapter, this.toPython(), name),
    });
  }

  private writtenMember(name: string): Value | undefined {
    const attribute = ATTRIBUTES.get(this.adapter.relationAliases[name] ?? name);
    if (attribute) return attribute(this);
    return (
      boundMethod(METHODS, this, name) ??
      classAttribute(this.adapter, name) ??
      refuseUnwritten(this.typeName, name)
    );
  }

  override iterate(): Value[] {
    return delegatesToPython(this.adapter)
      ? iterate(callPython(this.adapter, this.toPython(), '__iter__'))
      : this.toDict().keys();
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

/** Even an adapter that is written out leaves the configs of materialized views to its Python. */
function isLeftToPython({ python }: AdapterRecord, name: string): boolean {
  return python !== undefined && name.includes('materialized_view') && isUnwritten('Relation', name);
}

/** `api.Relation`, which applies the project's quoting to what it creates. */
export class RelationClass extends PyObject {
  readonly typeName = 'RelationProxy';

  constructor(private readonly adapter: AdapterRecord) {
    super();
  }

  override getAttr(name: string): Value | undefined {
    const { adapter } = this;
    if (isLeftToPython(adapter, name)) return pythonMember(adapter, 'api.Relation', name);
    if (!delegatesToPython(adapter)) return this.writtenMember(name);
    return chooseMember(adapter, name, name === 'create', {
      written: () => this.writtenMember(name),
      python: () => pythonMember(adapter, 'api.Relation', name),
    });
  }

  private writtenMember(name: string): Value | undefined {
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
