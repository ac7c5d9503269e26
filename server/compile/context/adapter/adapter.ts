import { type AdapterHost, INHERITED_METHODS, quote } from '../../../adapters';
import {
  boundMethod,
  Builtin,
  type Dict,
  JinjaError,
  methodTable,
  PyObject,
  str,
  textOf,
  truthy,
  Tuple,
  type Value,
} from '../../../jinja';
import { DbtError } from '../../../project';
import type { Context } from '../context';
import { RuntimeConfig } from '../runtimeConfig';
import { BUILDING_METHODS } from './building';
import { Column, ColumnClass } from './column';
import type { Database } from './database';
import { expectRelation, type Part, Relation, RelationClass } from './relation';
import { EMPTY_TABLE } from './table';
import { unwrittenMethod } from '../../../base/unwritten';

/** Jinja's `adapter`. With no database, as while parsing, each question has a fixed empty answer. */
export class Adapter extends PyObject implements AdapterHost {
  readonly typeName = 'DatabaseWrapper';

  constructor(
    readonly context: Context,
    readonly database: Database | undefined,
  ) {
    super();
  }

  get target(): Dict {
    return this.context.configuration.target;
  }

  column(name: string, dtype: string): Column {
    return new Column(this.context.adapter, { name, dtype });
  }

  isRelation(value: Value): boolean {
    return value instanceof Relation;
  }

  override getAttr(name: string): Value | undefined {
    const { context, database } = this;
    const { adapter } = context;
    const replaced = context.options.adapterMember?.(name);
    if (replaced !== undefined) return replaced;
    if (adapter.hiddenMethods.includes(name)) return undefined;
    const table = [METHODS, INHERITED_METHODS, BUILDING_METHODS, adapter.methods].find((each) =>
      each.has(name),
    );
    if (table) return boundMethod<Adapter>(table, this, name);
    if (name === 'Relation') return new RelationClass(adapter);
    if (name === 'Column' && !context.configuration.isAtLeast('1.5')) return new ColumnClass(adapter);
    if (name === 'config') return new RuntimeConfig(context);
    if (name === 'behavior') return new Behavior(context);
    if (WAREHOUSE_METHODS.has(name)) {
      return database
        ? boundMethod(WAREHOUSE_METHODS, database, name)
        : new Builtin(name, () => parseTimeAnswer(name));
    }
    if (adapter.isVerified && !adapter.pythonMethods.includes(name)) return unwrittenMethod(name);
    return new Builtin(name, (args, kwargs) => database?.callPython(name, args, kwargs) ?? null);
  }
}

/** `adapter.behavior.NAME`, and its `.no_warn`. */
class Behavior extends PyObject {
  readonly typeName = 'Behavior';

  constructor(
    private readonly context: Context,
    private readonly isOn?: boolean,
  ) {
    super();
  }

  override getAttr(name: string): Value {
    return this.isOn ?? new Behavior(this.context, this.context.configuration.hasFlag(name));
  }

  override truthy(): boolean {
    return this.isOn ?? true;
  }
}

function dispatch({ context }: Adapter, name: string, namespace: Value): Value {
  if (name.includes('.'))
    throw new JinjaError(
      'raised',
      `adapter.dispatch takes a macro's name and its namespace apart, not '${name}'.`,
    );
  const [macro] = context.indexes.macros.dispatch(name, textOf(namespace), context.packageName);
  if (macro) return context.bind(macro);
  const tried = [...context.configuration.adapter.types, 'default']
    .map((prefix) => `${prefix}__${name}`)
    .join(' or ');
  throw new DbtError(
    'unknown-macro',
    `There is no macro named ${tried}${namespace === null ? '' : ` for '${str(namespace)}'`}.`,
  );
}

const METHODS = methodTable<Adapter>({
  'type()': ({ context }) => context.adapter.type,
  'dispatch(macro_name, macro_namespace?)': (self, [name = null, namespace = null]) =>
    dispatch(self, str(name), namespace),
  'quote(identifier)': ({ context }, [name = null]) => quote(context.adapter, str(name)),
  'quote_as_configured(identifier, quote_key)': ({ context: { adapter } }, [name = null, part = null]) =>
    adapter.quoting[str(part) as Part] === true ? quote(adapter, str(name)) : name,
  'quote_seed_column(column, quote_config)': ({ context }, [name = null, quotes]) =>
    quotes === false ? name : quote(context.adapter, str(name)),
  'commit()': ({ database }) => database?.commit() ?? null,
});

function nameOrNull(value: Value | undefined): string | null {
  return value === undefined || value === null ? null : str(value);
}

function missingColumns(database: Database, from: Value, to: Value): Value[] {
  const nameOf = (column: Value): string => (column instanceof Column ? column.fields.name : str(column));
  const present = new Set(database.getColumns(expectRelation(to)).map(nameOf));
  return database.getColumns(expectRelation(from)).filter((column) => !present.has(nameOf(column)));
}

const WAREHOUSE_METHODS = methodTable<Database>({
  'execute(sql, auto_begin?, fetch?, limit?)': (self, [sql = null, begins = false, fetch = false]) =>
    self.execute(str(sql), truthy(fetch), truthy(begins)),
  'add_query(sql, auto_begin?, bindings?, abridge_sql_log?)': (self, [sql = null, begins = true]) =>
    self.execute(str(sql), false, truthy(begins)),
  'get_relation(database, schema, identifier)': (self, [database, schema, identifier]) =>
    self.getRelation({
      database: nameOrNull(database),
      schema: nameOrNull(schema),
      identifier: nameOrNull(identifier),
    }),
  'already_exists(schema, name)': (self, [schema, name]) =>
    self.alreadyExists(nameOrNull(schema), nameOrNull(name)),
  'list_relations_without_caching(schema_relation)': (self, [schema]) =>
    self.listRelations(expectRelation(schema).fields.path),
  'get_columns_in_relation(relation)': (self, [relation = null]) => self.getColumns(relation),
  'get_pseudocolumns_for_relation(relation)': () => [],
  'get_missing_columns(from_relation, to_relation)': (self, [from = null, to = null]) =>
    missingColumns(self, from, to),
  'get_column_schema_from_query(sql)': (self, [sql = null]) => self.getColumnsOfQuery(str(sql)),
  'check_schema_exists(database, schema)': (self, [database = null, schema = null]) =>
    self.schemaExists(database, schema),
  'drop_relation(relation)': (self, [relation = null]) => self.change('drop_relation', { relation }),
  'truncate_relation(relation)': (self, [relation = null]) => self.change('truncate_relation', { relation }),
  'rename_relation(from_relation, to_relation)': (self, [from = null, to = null]) =>
    self.change('rename_relation', { from_relation: from, to_relation: to }),
  'create_schema(relation)': (self, [relation]) =>
    self.change('create_schema', { relation: expectRelation(relation).withoutIdentifier() }),
  'drop_schema(relation)': (self, [relation]) =>
    self.change('drop_schema', { relation: expectRelation(relation).withoutIdentifier() }),
  'expand_target_column_types(from_relation, to_relation)': (self, [from, to]) =>
    self.expandColumnTypes(expectRelation(from), expectRelation(to)),
  'cache_added(relation)': (self, [relation]) => self.updateCache(undefined, expectRelation(relation)),
  'cache_dropped(relation)': (self, [relation]) => self.updateCache(expectRelation(relation), undefined),
  'cache_renamed(from_relation, to_relation)': (self, [from, to]) =>
    self.updateCache(expectRelation(from), expectRelation(to)),
});

function parseTimeAnswer(name: string): Value {
  if (name === 'execute') return new Tuple(['', EMPTY_TABLE]);
  if (name === 'add_query') return new Tuple([null, null]);
  if (name.endsWith('exists')) return false;
  if (name.startsWith('cache_')) return '';
  return /^(list_|get_(?!relation))/.test(name) ? [] : null;
}
