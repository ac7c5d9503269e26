import { ephemeralName } from '../../compile';
import { isEphemeral, type Node } from '../../project';
import type { Table, TableLookup } from '../../sql';

export interface NodeTable {
  node: Node;
  table: Table;
}

/** Finds, among the nodes that a model depends on, the one that a name in its SQL means. */
export function lookupAmong(candidates: readonly NodeTable[], sql: string): TableLookup {
  const named = candidates.map(({ node, table }) => {
    const cte = isEphemeral(node) ? [node.name, node.alias, `${node.name}_v${String(node.version)}`] : [];
    return {
      table,
      ctes: cte.map((name) => ephemeralName(name).toLowerCase()),
      path: [node.database ?? '', node.schema, node.alias].map(unquoted),
      // A project may override `ref` or `source` to drop or swap the database, or to rename the schema.
      mayBeRewritten: node.relationName !== null && !sql.includes(node.relationName),
    };
  });
  return (parts, isCte) => {
    const written = parts.map(unquoted);
    if (written.length === 1) {
      const ephemeral = named.find(({ ctes }) => ctes.includes(written[0] ?? ''));
      if (ephemeral || isCte) return ephemeral?.table;
    }
    for (let length = written.length; length > 0; length--) {
      const suffix = written.slice(-length).join('.');
      const isWhole = length === written.length && length > 1;
      const matches = named.filter(
        ({ path, ctes, mayBeRewritten }) =>
          ctes.length === 0 && (isWhole || mayBeRewritten) && path.slice(-length).join('.') === suffix,
      );
      // Two sources may be one table, but two tables that merely end alike cannot be told apart.
      if (matches.length > 0) return isWhole || matches.length === 1 ? matches[0]?.table : undefined;
    }
    return undefined;
  };
}

export function unquoted(name: string): string {
  return name.replace(/^(["`])(.*)\1$/s, '$2').toLowerCase();
}
