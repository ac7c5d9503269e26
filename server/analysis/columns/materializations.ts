import { dictAt, type Node, textAt, toJson } from '../../project';
import { type Column, derivedFrom, filteredBy, type Relation, type Value, withFilters } from '../../sql';

/** The table that dbt builds from a query: a snapshot adds columns, and a unique key decides rows. */
export function builtFrom(query: Relation, node: Node): Relation {
  const keys = columnsNamedIn(query, node, ['unique_key']);
  if (node.resourceType !== 'snapshot') {
    const merges = textAt(node.config, 'materialized') === 'incremental';
    return merges ? withFilters(query, [filteredBy(keys, undefined)]) : query;
  }
  const watched =
    textAt(node.config, 'check_cols') === 'all'
      ? query.columns.map((column) => column.value)
      : columnsNamedIn(query, node, ['updated_at', 'check_cols']);
  const renamed = dictAt(node.config, 'snapshot_meta_column_names');
  const tracksDeletes = textAt(node.config, 'hard_deletes') === 'new_record';
  const added = [...SNAPSHOT_COLUMNS, ...(tracksDeletes ? ['dbt_is_deleted'] : [])].map((name): Column => ({
    name: textAt(renamed, name) ?? name,
    value: derivedFrom(name === 'dbt_scd_id' ? [...keys, ...watched] : watched, undefined),
  }));
  const columns = [...query.columns, ...added];
  return withFilters({ ...query, columns }, [filteredBy([...keys, ...watched], undefined)]);
}

/** Whether the node's SQL is sent as a query. */
export function hasQueryMaterialization(node: Node): boolean {
  return PLAIN_MATERIALIZATIONS.has(textAt(node.config, 'materialized') ?? 'view');
}

/** Why the built table may have other columns than its query. */
export function mayChangeColumns(node: Node): string | undefined {
  const materialized = textAt(node.config, 'materialized') ?? 'view';
  if (!PLAIN_MATERIALIZATIONS.has(materialized))
    return `The materialization "${materialized}" may add columns.`;
  const hooks = JSON.stringify(toJson(node.config.get('post-hook') ?? null));
  return /(?:add|rename)[\s_]+column/i.test(hooks) ? 'A post-hook changes its columns.' : undefined;
}

const SNAPSHOT_COLUMNS = ['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to'];
const PLAIN_MATERIALIZATIONS = new Set(
  'view table incremental ephemeral materialized_view dynamic_table external snapshot test'.split(' '),
);

/** These settings may be a name, a list of names or an expression. */
function columnsNamedIn(query: Relation, node: Node, settings: readonly string[]): Value[] {
  const values = settings.flatMap((setting) => toJson(node.config.get(setting) ?? null) ?? []);
  const words = new Set(
    values
      .join(' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}_]+/gu),
  );
  return query.columns.filter(({ name }) => words.has(name.toLowerCase())).map((column) => column.value);
}
