import { createHash } from 'node:crypto';
import {
  call,
  Dict,
  getAttr,
  getItem,
  iterate,
  JinjaError,
  methodTable,
  str,
  truthy,
  unsupported,
  type Value,
} from '../../../jinja';
import { asDict, define, listAt } from '../../../project';
import type { Adapter } from './adapter';
import { renderColumns, renderModelConstraints } from './constraints';
import { Attributes } from '../../../base/objects';

/** The methods of every adapter that only materializations call, and that ask the warehouse nothing. */
export const BUILDING_METHODS = methodTable<Adapter>({
  'get_incremental_strategy_macro(model_context, strategy)': (self, [, strategy = null]) =>
    self.database ? strategyMacro(self, strategy === null ? 'default' : str(strategy)) : null,
  'build_catalog_relation(model)': ({ context }, [model = null]) =>
    catalogRelation(context.dialect.type, getAttr(model, 'config')),
  'standardize_grants_dict(grants_table)': (_, [table = null]) => granteesByPrivilege(table),
  'render_raw_columns_constraints(raw_columns)': ({ context }, [columns]) =>
    renderColumns(context, asDict(columns)),
  'render_raw_model_constraints(raw_constraints)': ({ context }, [constraints = null]) =>
    renderModelConstraints(context, iterate(constraints).map(asDict)),
  'get_hard_deletes_behavior(config)': (_, [config = null]) => hardDeletes(config),
  'valid_snapshot_target(relation, column_names?)': () => null,
  'assert_valid_snapshot_target_given_strategy(relation, column_names, strategy)': () => null,
});

/** Those of the adapters that make indexes. */
export const INDEX_METHODS = methodTable<Adapter>({
  'parse_index(raw_index)': (_, [written = null]) => (written === null ? null : indexConfig(written)),
});

/** `config.get(key)`, on Jinja's `config` or on a dict. */
export function setting(config: Value, key: string): Value {
  return call(getAttr(config, 'get'), [key]);
}

const BUILT_IN_STRATEGIES = ['append', 'delete+insert', 'merge', 'insert_overwrite', 'microbatch'];
const ADAPTERS_WITHOUT_INSERT_OVERWRITE = ['trino', 'duckdb', 'postgres'];

function strategyMacro({ context }: Adapter, strategy: string): Value {
  const { type } = context.dialect;
  if (strategy === 'insert_overwrite' && ADAPTERS_WITHOUT_INSERT_OVERWRITE.includes(type)) {
    throw new JinjaError('raised', `dbt-${type} does not have the incremental strategy '${strategy}'.`);
  }
  const name = `get_incremental_${strategy.replaceAll('+', '_')}_sql`;
  const macro = context.lookup(name);
  if (macro !== undefined) return macro;
  const known = BUILT_IN_STRATEGIES.join(', ');
  throw new JinjaError(
    'raised',
    `The incremental strategy '${strategy}' is not one of dbt's (${known}), and no macro is named ${name}.`,
  );
}

/** A catalog integration from catalogs.yml can move a model to another database. */
function catalogRelation(adapterType: string, config: Value): Value {
  if (truthy(getItem(config, 'catalog_name'))) throw unsupported('the config catalog_name');
  if (adapterType !== 'trino' && adapterType !== 'bigquery') return null;
  const storageUri = getItem(config, 'storage_uri');
  const format = adapterType === 'trino' ? null : 'default';
  return new Attributes('CatalogRelation', {
    table_format: format,
    file_format: format,
    external_volume: null,
    storage_uri: adapterType === 'trino' && truthy(storageUri) ? storageUri : null,
  });
}

function granteesByPrivilege(table: Value): Dict {
  const grants = new Dict();
  for (const row of iterate(table)) {
    const privilege = str(getItem(row, 'privilege_type'));
    grants.set(privilege, [...listAt(grants, privilege), getItem(row, 'grantee')]);
  }
  return grants;
}

function hardDeletes(config: Value): string {
  if (truthy(setting(config, 'invalidate_hard_deletes'))) return 'invalidate';
  return str(setting(config, 'hard_deletes') ?? 'ignore');
}

function indexConfig(written: Value): Value {
  const columns = written instanceof Dict ? listAt(written, 'columns') : [];
  if (columns.length === 0) throw new JinjaError('raised', 'An index must be a mapping with `columns`.');
  // dbt also hashes the time, so no name that we give can be the one that it will.
  const render = define('render(relation)', (relation = null) =>
    createHash('md5')
      .update(str([written, relation]))
      .digest('hex'),
  );
  const [unique = false, type = null] = ['unique', 'type'].map((key) => asDict(written).get(key));
  return new Attributes('IndexConfig', { columns, unique, type, render });
}
