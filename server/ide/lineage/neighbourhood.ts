import { displayName, type Node } from '../../project';
import type { Expansion, LineageEdge, LineageGroup, Side } from '../../protocol/lineage';
import type { Links } from './links';

export const MAX_NODES = 1000;
/** More neighbours than this on one side fold into a group. */
const MAX_NEIGHBOURS = 25;

const SIDES = ['upstream', 'downstream'] as const;

export interface DrawnNodes {
  nodes: { node: Node; hidden: Record<Side, number> }[];
  groups: LineageGroup[];
  edges: LineageEdge[];
  truncated: boolean;
}

interface Visit {
  node: Node;
  side: Side;
  depth: number;
}

/** Gathers the nodes to draw. Nearer nodes come first, so the limit cuts off the farthest. */
export class Neighbourhood {
  private readonly shown = new Map<string, Node>();
  private readonly folded = new Set<string>();
  private readonly states: ReadonlyMap<string, Expansion['state']>;
  private truncated = false;

  constructor(
    private readonly links: Links,
    expansions: readonly Expansion[],
  ) {
    this.states = new Map(expansions.map(({ nodeId, side, state }) => [sideKey(nodeId, side), state]));
  }

  add(nodes: readonly Node[]): void {
    for (const node of nodes) this.show(node);
  }

  addAround(focus: Node, depth: Record<Side, number>): void {
    this.show(focus);
    this.walk(SIDES.map((side) => ({ node: focus, side, depth: depth[side] })));
  }

  /** Follows the given edges from a node, however far they lead. */
  addPath(start: Node, edges: readonly { from: { node: string }; to: { node: string } }[]): void {
    const onPath = new Set(edges.map(({ from, to }) => `${from.node}\n${to.node}`));
    this.show(start);
    this.walk(
      SIDES.map((side) => ({ node: start, side, depth: Infinity })),
      (parent, child) => onPath.has(`${parent.id}\n${child.id}`),
    );
  }

  finish(): DrawnNodes {
    // A map's iterator also meets the nodes that these expansions add.
    for (const node of this.shown.values()) {
      const expanded = SIDES.filter((side) => this.states.has(sideKey(node.id, side)));
      this.walk(expanded.map((side) => ({ node, side, depth: 1 })));
    }
    const drawn: DrawnNodes = { nodes: [], groups: [], edges: [], truncated: this.truncated };
    for (const node of [...this.shown.values()].sort(byName)) {
      const hidden = { upstream: 0, downstream: 0 };
      for (const side of SIDES) {
        const members = this.links.neighbours(node, side).filter(({ id }) => !this.shown.has(id));
        if (members.length > 0 && this.folded.has(sideKey(node.id, side)))
          addGroup(drawn, node, side, members);
        else hidden[side] = members.length;
      }
      drawn.nodes.push({ node, hidden });
      drawn.edges.push(...this.edgesInto(node));
    }
    return drawn;
  }

  private walk(queue: Visit[], follows?: (parent: Node, child: Node) => boolean): void {
    const visited = new Set<string>();
    for (const { node, side, depth } of queue) {
      const key = sideKey(node.id, side);
      const state = this.states.get(key);
      if (depth === 0 || state === 'collapsed' || visited.has(key)) continue;
      visited.add(key);
      const neighbours = this.links
        .neighbours(node, side)
        .filter((other) => !follows || (side === 'upstream' ? follows(other, node) : follows(node, other)));
      if (neighbours.length > MAX_NEIGHBOURS && state !== 'unfolded') {
        this.folded.add(key);
        continue;
      }
      for (const next of neighbours) if (this.show(next)) queue.push({ node: next, side, depth: depth - 1 });
    }
  }

  private show(node: Node): boolean {
    if (this.shown.size < MAX_NODES) this.shown.set(node.id, node);
    this.truncated ||= !this.shown.has(node.id);
    return this.shown.has(node.id);
  }

  private edgesInto(node: Node): LineageEdge[] {
    const remembered = this.links.rememberedParents(node);
    return this.links
      .neighbours(node, 'upstream')
      .filter(({ id }) => this.shown.has(id))
      .map((parent) => ({
        from: parent.id,
        to: node.id,
        ...(remembered.includes(parent) && { remembered: true }),
      }));
  }
}

function addGroup(drawn: DrawnNodes, owner: Node, side: Side, members: Node[]): void {
  const id = `group.${side}.${owner.id}`;
  const listed = members.sort(byName).map((member) => ({ id: member.id, name: displayName(member) }));
  drawn.groups.push({ id, ownerId: owner.id, side, members: listed });
  drawn.edges.push(side === 'upstream' ? { from: id, to: owner.id } : { from: owner.id, to: id });
}

function sideKey(nodeId: string, side: Side): string {
  return `${side} ${nodeId}`;
}

const collator = new Intl.Collator('en', { numeric: true });

function byName(first: Node, second: Node): number {
  return collator.compare(first.name, second.name) || collator.compare(first.id, second.id);
}
