import type { Node } from '../../project';
import type {
  ColumnReference,
  ColumnTrace,
  LineageGroup,
  NodeColumns,
  Side,
  TraceEdge,
} from '../../protocol/lineage';
import type { ColumnGraph } from '../../analysis/columns/graph';
import { Tracer } from '../../analysis/columns/trace';
import type { ColumnEdge, ColumnTrace as FullTrace } from '../../analysis/columns/types';
import type { Analysis } from '../../analysis';

export interface TracedPath extends FullTrace {
  node: Node;
  column: string;
}

/**
 * The columns and the path to draw, for one request. Half-typed SQL has no columns, so while that of the
 * node in focus cannot be read they stay as they were, and nothing moves.
 */
export class ColumnView {
  /** Set once something from before has been given. */
  staleBecause: string | undefined;

  private constructor(
    private readonly graph: ColumnGraph,
    private readonly memory: Memory,
    private readonly gap: string | undefined,
  ) {}

  static async open(analysis: Analysis, focus: Node | undefined, signal?: AbortSignal): Promise<ColumnView> {
    const graph = analysis.columns.graph(signal);
    const gap = focus && (await graph.facts(focus)).query?.analysis.gap;
    const known = memories.get(analysis);
    const isForFocus = known !== undefined && known.focusId === focus?.id;
    // Only what was drawn while this node's SQL could be read is worth going back to.
    const memory = isForFocus ? known : { focusId: focus?.id, columns: new Map() };
    memories.set(analysis, memory);
    return new ColumnView(graph, memory, gap && analysis.project.redact(gap));
  }

  async columnsOf(nodes: readonly Node[]): Promise<Record<string, NodeColumns>> {
    const drawn: Record<string, NodeColumns> = {};
    for (const node of nodes) {
      const { columns, reason } = (await this.graph.summary(node)).columns;
      const current = {
        columns: columns.map(({ name, type, description }) => ({ name, type, description })),
        incomplete: reason && this.graph.project.redact(reason),
      };
      drawn[node.id] = this.whileUnread(this.memory.columns.get(node.id)) ?? current;
      if (this.gap === undefined) this.memory.columns.set(node.id, current);
    }
    return drawn;
  }

  /** Undefined when the node has gone. */
  async trace(start: ColumnReference, followsFilters: boolean): Promise<TracedPath | undefined> {
    const { project } = this.graph;
    const node = project.node(start.nodeId);
    if (!node) return undefined;
    const key = JSON.stringify([start, followsFilters]);
    const earlier = this.whileUnread(this.memory.path?.key === key ? this.memory.path.path : undefined);
    if (earlier) return { ...earlier, node };
    const trace = await new Tracer(this.graph, !followsFilters).trace({
      node: node.id,
      column: start.column,
    });
    const unknowns = trace.unknowns.map((unknown) => ({
      ...unknown,
      reason: project.redact(unknown.reason),
    }));
    const path = { ...trace, unknowns, node, column: start.column };
    if (this.gap === undefined) this.memory.path = { key, path };
    return path;
  }

  private whileUnread<Drawn>(earlier: Drawn | undefined): Drawn | undefined {
    if (this.gap === undefined || earlier === undefined) return undefined;
    this.staleBecause = this.gap;
    return earlier;
  }
}

export function readCatalog(
  analysis: Analysis,
  nodeIds: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  return analysis.columns.readCatalog(
    nodeIds.flatMap((id) => analysis.project.node(id) ?? []),
    signal,
  );
}

/** Keeps the part of a path that joins drawn nodes. An edge to a folded node goes to its group. */
export function traceToDraw(
  path: TracedPath,
  drawn: ReadonlySet<string>,
  groups: readonly LineageGroup[],
): ColumnTrace | undefined {
  if (!drawn.has(path.node.id)) return undefined;
  const endOf = (end: ColumnEdge['from'], otherId: string, side: Side): TraceEdge['from'] | undefined => {
    if (drawn.has(end.node)) return { nodeId: end.node, column: end.column };
    const group = groups.find((candidate) => candidate.ownerId === otherId && candidate.side === side);
    return group && { nodeId: group.id };
  };
  const edges = new Map<string, TraceEdge>();
  for (const edge of withoutImpliedEdges(path.edges)) {
    const from = endOf(edge.from, edge.to.node, 'upstream');
    const to = endOf(edge.to, edge.from.node, 'downstream');
    if (from && to) edges.set(JSON.stringify([from, to, edge.kind]), { ...edge, from, to });
  }
  return {
    start: { nodeId: path.node.id, column: path.column },
    edges: [...edges.values()],
    unknowns: path.unknowns
      .filter(({ node }) => drawn.has(node))
      .map(({ node, column, reason }) => ({ nodeId: node, column, reason })),
  };
}

/** That rows pass from one node to the next goes without saying where a column passes too. */
function withoutImpliedEdges(edges: readonly ColumnEdge[]): ColumnEdge[] {
  const hasColumn = ({ from, to }: ColumnEdge): boolean => (from.column ?? to.column) !== undefined;
  const nodesOf = ({ from, to }: ColumnEdge): string => `${from.node}\n${to.node}`;
  const joined = new Set(edges.filter(hasColumn).map(nodesOf));
  return edges.filter((edge) => hasColumn(edge) || !joined.has(nodesOf(edge)));
}

interface Memory {
  focusId: string | undefined;
  columns: Map<string, NodeColumns>;
  path?: { key: string; path: TracedPath };
}

const memories = new WeakMap<Analysis, Memory>();
