import type { Comparison } from '../../analysis/changes';
import { isTest, type Node } from '../../project';
import type { ChangeKind } from '../../protocol/changes';
import type { ChangedColumn, LineageGraph } from '../../protocol/lineage';
import { summarise } from './describe';

/** The nodes of the working tree that the changes reach. */
export function reachedNodes({ changed, affected, exposures }: Comparison): Node[] {
  const present = changed.filter(({ change }) => change !== 'removed');
  return [...[...present, ...affected].map(({ node }) => node), ...exposures];
}

/** Marks the nodes and columns that differ, and adds the removed nodes where they stood. */
export function withChanges(
  graph: LineageGraph,
  { base, changed, affected, exposures }: Comparison,
): LineageGraph {
  const all = [...changed, ...affected.map((it) => ({ ...it, change: 'affected' as const }))];
  const kinds = new Map<string, ChangeKind>([
    ...exposures.map(({ id }) => [id, 'affected'] as const),
    ...all.map(({ node, change }) => [node.id, change] as const),
  ]);
  const before = base.analysis.project;
  const removed = changed.flatMap(({ node, change }) => (change === 'removed' && !isTest(node) ? node : []));
  const nodes = [
    ...graph.nodes,
    ...removed.map((node) => ({
      ...summarise(before, node),
      testCount: 0,
      hidden: { upstream: 0, downstream: 0 },
    })),
  ].map((node) => ({ ...node, change: kinds.get(node.id) }));
  const drawn = new Set(nodes.map(({ id }) => id));
  const formerEdges = changed.flatMap(({ before: old }) =>
    (old ? before.parents(old) : []).flatMap(({ id: from }) => {
      const to = old?.id ?? '';
      const isGone = [from, to].some((id) => kinds.get(id) === 'removed');
      return isGone && drawn.has(from) && drawn.has(to) ? { from, to, remembered: true } : [];
    }),
  );
  const columnsOf = ({ change, columns }: (typeof all)[number]): ChangedColumn[] => {
    const marked = (names: readonly string[], kind: ChangeKind): ChangedColumn[] =>
      names.map((name) => ({ name, change: kind }));
    if (change === 'added' || change === 'removed') return [];
    return [
      ...marked(columns.changed, change),
      ...marked(columns.added, 'added'),
      ...marked(columns.removed, 'removed'),
    ];
  };
  return {
    ...graph,
    nodes,
    edges: [...graph.edges, ...formerEdges],
    changes: { base: base.label, columns: Object.fromEntries(all.map((it) => [it.node.id, columnsOf(it)])) },
  };
}
