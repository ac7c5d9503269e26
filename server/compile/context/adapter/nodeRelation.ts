import { Dict, formatMap, str } from '../../../jinja';
import { dictAt, isEphemeral, mergeDicts, textAt, type Node } from '../../../project';
import type { Dialect } from './dialect';
import { ephemeralName, Relation } from './relation';

/** A node's own relation, as `this` gives it. */
export function relationOf(dialect: Dialect, node: Node): Relation {
  const path = { database: node.database, schema: node.schema, identifier: node.alias };
  const relation = Relation.create(dialect, path, null, node.sourceProperties?.quoting);
  return node.sourceProperties && dialect.type === 'duckdb'
    ? relation.with({ external: externalLocation(node) })
    : relation;
}

/** What `ref`, `source` or `function` gives for a node. */
export function referenceTo(dialect: Dialect, node: Node, ignoresProjectQuoting: boolean): Relation {
  if (isEphemeral(node)) {
    const path = { database: null, schema: null, identifier: ephemeralName(node[dialect.ephemeralKey]) };
    return Relation.create(dialect, path, 'cte', { identifier: false });
  }
  const relation = relationOf(dialect, node);
  const type = node.resourceType === 'function' ? 'function' : null;
  if (!ignoresProjectQuoting) return relation;
  return relation.with({ type, quotePolicy: { ...dialect.quotePolicy, ...node.sourceProperties?.quoting } });
}

function externalLocation(source: Node): string | undefined {
  const { properties, sourceProperties, config } = source;
  const metas = [sourceProperties?.values, properties?.values, config].map((values) =>
    dictAt(values ?? new Dict(), 'meta'),
  );
  const settings = mergeDicts(...metas, config);
  const template = textAt(settings, 'external_location');
  if (template === undefined || settings.has('plugin')) return undefined;
  const { name, alias: identifier, schema, database } = source;
  const fields = mergeDicts(Dict.of({ name, identifier, schema, database }), settings);
  const field = (_: string, ...keys: string[]): string => str(fields.get(keys[0] ?? keys[1] ?? '') ?? '');
  const formatter = textAt(settings, 'formatter');
  const location =
    formatter === 'oldstyle'
      ? template.replace(/%\((\w+)\)s/g, field)
      : formatter === 'template'
        ? template.replace(/\$(?:(\w+)|\{(\w+)\})/g, field)
        : formatMap(template, fields);
  return location.includes('(') || location.startsWith("'")
    ? location
    : `'${location.replaceAll("'", "''")}'`;
}
