/** What an edit to a node's definition means for its table. */
import { isEphemeral, isReferable, type Node, textAt } from '../../project';
import { type SqlDialect, wordSet } from '../../sql/dialect';
import { splitStatements } from '../../sql/statements';
import { hasQueryMaterialization } from '../columns/materializations';
import { hasContract } from '../describe';
import { changesNoRows } from '../inputs/hiddenInputs';
import type { Definition } from './definition';
import type { Edit } from './edits';

export function isBuilt(node: Node): boolean {
  return (isReferable(node) && !isEphemeral(node)) || node.resourceType === 'function';
}

/** Whether an ordinary run leaves what earlier runs made. */
export function keepsOldRows(node: Node): boolean {
  const isReplaced = ['table', 'view', 'ephemeral', 'external'].includes(materializedAs(node));
  return node.resourceType === 'model' && !isReplaced;
}

export function isView(node: Node): boolean {
  return materializedAs(node).endsWith('view');
}

/** Whether a build sends anything else than before. */
export function changesBuild({ aspects, configKeys }: Edit): boolean {
  return aspects.some((aspect) => aspect !== 'config') || configKeys.some((key) => !NEVER_SENT.has(key));
}

/** Whether the same query may now fill the table with other rows. */
export function changesDataOtherwise({ aspects, configKeys, base, head }: Edit): boolean {
  const isExternal = head?.node.resourceType === 'source' && aspects.some((aspect) => aspect !== 'config');
  // An enforced contract casts the columns.
  const isCast = [base, head].some((side) => side && hasContract(side.node));
  return (
    isExternal ||
    aspects.includes('template') ||
    aspects.includes('materialization') ||
    (aspects.includes('properties') && isCast) ||
    (head?.node.resourceType !== 'source' &&
      configKeys.some((key) => !NEVER_SENT.has(key) && !KEEP_DATA.has(key) && !LAY_OUT_TABLE.has(key)))
  );
}

/** Whether a setting changed that only takes effect when the table is created. */
export function changesLayout({ configKeys }: Edit): boolean {
  return configKeys.some((key) => LAY_OUT_TABLE.has(key));
}

/** Whether the table holds just the rows of `sql`, whatever its parents hold. */
export function isPlainQuery(
  { node, sql, statements, asksWarehouse }: Definition,
  dialect: SqlDialect,
): boolean {
  return (
    sql !== undefined &&
    node.language === 'sql' &&
    node.resourceType === 'model' &&
    hasQueryMaterialization(node) &&
    !asksWarehouse &&
    !mayWriteRows(statements, dialect)
  );
}

export function mayWriteRows(scripts: readonly string[], dialect: SqlDialect): boolean {
  return scripts.some((script) =>
    splitStatements(script, dialect).some(({ text }) => !changesNoRows(text, dialect)),
  );
}

function materializedAs(node: Node): string {
  return textAt(node.config, 'materialized') ?? 'view';
}

const NEVER_SENT =
  wordSet(`tags meta docs group access enabled description full_refresh on_schema_change lookback
  event_time concurrent_batches on_configuration_change static_analysis freshness loaded_at_field`);
const KEEP_DATA =
  wordSet(`materialized schema database alias quoting grants persist_docs pre-hook post-hook labels
  query_tag snowflake_warehouse on_table_exists view_security views_enabled incremental_predicates copy_grants secure`);
const LAY_OUT_TABLE = wordSet('indexes cluster_by sort dist transient unlogged properties file_format');
