import type { AdapterRecord } from '../../../adapters';
import { Dict } from '../../../jinja';
import { dictAt, isEphemeral, mergeDicts, type Node } from '../../../project';
import { ephemeralName, Relation } from './relation';

/** A node's own relation, as `this` gives it. */
export function relationOf(adapter: AdapterRecord, node: Node): Relation {
  const path = { database: node.database, schema: node.schema, identifier: node.alias };
  const relation = Relation.create(adapter, path, null, node.sourceProperties?.quoting);
  const { name, alias: identifier, schema, database, properties, sourceProperties, config } = node;
  if (!sourceProperties || !adapter.externalLocation) return relation;
  const metas = [sourceProperties.values, properties?.values ?? new Dict(), config].map((each) =>
    dictAt(each, 'meta'),
  );
  const names = Dict.of({ name, identifier, schema, database });
  return relation.with({ external: adapter.externalLocation(mergeDicts(...metas, config), names) });
}

/** What `ref`, `source` or `function` gives for a node. */
export function referenceTo(adapter: AdapterRecord, node: Node, ignoresProjectQuoting: boolean): Relation {
  if (isEphemeral(node)) {
    const path = { database: null, schema: null, identifier: ephemeralName(node[adapter.ephemeralKey]) };
    return Relation.create(adapter, path, 'cte', { identifier: false });
  }
  const relation = relationOf(adapter, node);
  const type = node.resourceType === 'function' ? 'function' : null;
  if (!ignoresProjectQuoting) return relation;
  return relation.with({ type, quotePolicy: { ...adapter.quotePolicy, ...node.sourceProperties?.quoting } });
}
