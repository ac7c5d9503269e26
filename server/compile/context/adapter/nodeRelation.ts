import type { AdapterRecord } from '../../../adapters';
import { Attributes } from '../../../base/objects';
import { Dict } from '../../../jinja';
import { dictAt, isEphemeral, mergeDicts, type Node, pathOf } from '../../../project';
import { ephemeralName, expectRelation, Relation } from './relation';
import { callPython, rendersInPython } from './sandbox';

/** A node's own relation, as `this` gives it. */
export function relationOf(adapter: AdapterRecord, node: Node, usesProjectQuoting = true): Relation {
  if (rendersInPython(adapter))
    return expectRelation(
      callPython(adapter, 'headwater', 'relation_of', [relationConfig(node), usesProjectQuoting]),
    );
  const { name, alias: identifier, schema, database, properties, sourceProperties, config } = node;
  const quoting = { ...(usesProjectQuoting ? {} : adapter.quotePolicy), ...sourceProperties?.quoting };
  const relation = Relation.create(adapter, pathOf(adapter, node), null, quoting);
  if (!sourceProperties)
    return adapter.nodeRelationFields ? relation.with({ own: adapter.nodeRelationFields(config) }) : relation;
  if (!adapter.externalLocation) return relation;
  const metas = [sourceProperties.values, properties?.values ?? new Dict(), config].map((each) =>
    dictAt(each, 'meta'),
  );
  const names = Dict.of({ name, identifier, schema, database });
  return relation.with({ external: adapter.externalLocation(mergeDicts(...metas, config), names) });
}

/** What `ref`, `source` or `function` gives for a node. */
export function referenceTo(adapter: AdapterRecord, node: Node, ignoresProjectQuoting: boolean): Relation {
  if (!isEphemeral(node)) {
    const relation = relationOf(adapter, node, !ignoresProjectQuoting);
    return node.resourceType === 'function' ? relation.with({ type: 'function' }) : relation;
  }
  if (rendersInPython(adapter))
    return expectRelation(callPython(adapter, 'headwater', 'ephemeral_relation_of', [relationConfig(node)]));
  const path = { database: null, schema: null, identifier: ephemeralName(node[adapter.ephemeralKey]) };
  return Relation.create(adapter, path, 'cte', { identifier: false });
}

/** What dbt's protocol lets an adapter read of a node, when it makes the node's relation. */
function relationConfig(node: Node): Attributes {
  const { name, database, schema, alias: identifier, config, sourceProperties } = node;
  return new Attributes('RelationConfig', {
    name,
    database,
    schema,
    identifier,
    config,
    resource_type: node.resourceType,
    source_name: node.sourceName ?? null,
    quoting_dict: Dict.of(sourceProperties?.quoting ?? {}),
  });
}
