import { ephemeralName } from '../../compile';
import { dottedName, groupBy, isEphemeral, type Node } from '../../project';
import type { Table, TableLookup } from '../../sql';

/** A node as its children's SQL sees it. Plain data, so that an unchanged one can be recognised. */
export interface NodeTable extends Table {
  relationName: string | null;
  /** The database, schema and identifier, unquoted and in lower case. */
  path: readonly string[];
  /** The names that dbt may give an ephemeral model's CTE. */
  ctes: readonly string[];
}

export function tableOf(node: Node, columns: Table['columns'], complete: boolean): NodeTable {
  const { id, name, alias, relationName } = node;
  const names = isEphemeral(node) ? [name, alias, `${name}_v${String(node.version)}`] : [];
  const ctes = [...new Set(names.map((each) => ephemeralName(each).toLowerCase()))];
  const path = [node.database ?? '', node.schema, alias].map(unquoted);
  const isKeyless = isEphemeral(node) || node.config.get('materialized') === 'view';
  return { id, label: dottedName(node), columns, complete, isKeyless, relationName, path, ctes };
}

/** Finds, among the nodes that a model depends on, the one that a name in its SQL means. */
export function lookupAmong(tables: readonly NodeTable[], sql: string): TableLookup {
  const byCte = new Map(
    tables.toReversed().flatMap((table) => table.ctes.map((name) => [name, table] as const)),
  );
  const byIdentifier = groupBy(
    tables.filter(({ ctes }) => ctes.length === 0),
    ({ path }) => lastPart(path),
  );
  // A project may override `ref` or `source` to drop or swap the database, or to rename the schema.
  const mayBeRewritten = ({ relationName }: NodeTable): boolean =>
    relationName !== null && !sql.includes(relationName);
  return (parts) => {
    const written = parts.map(unquoted);
    const ephemeral = byCte.get(written.join('.'));
    if (ephemeral) return ephemeral;
    for (let length = written.length; length > 0; length--) {
      const suffix = written.slice(-length).join('.');
      const isWhole = length === written.length && length > 1;
      const matches = (byIdentifier.get(lastPart(written)) ?? []).filter(
        (table) => table.path.slice(-length).join('.') === suffix && (isWhole || mayBeRewritten(table)),
      );
      // Two sources may be one table, but two tables that merely end alike cannot be told apart.
      if (matches.length > 0) return isWhole || matches.length === 1 ? matches[0] : undefined;
    }
    return undefined;
  };
}

export function unquoted(name: string): string {
  return name.replace(/^(["`])(.*)\1$/s, '$2').toLowerCase();
}

function lastPart(path: readonly string[]): string {
  return path.join('.').split('.').at(-1) ?? '';
}
