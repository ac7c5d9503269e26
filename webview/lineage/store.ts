import type {
  Expansion,
  FromLineagePage,
  LineageQuery,
  NodeAction,
  NodeActivity,
  Side,
} from '../../server/protocol/lineage';
import { hasColumns } from './cards';
import type { Scene } from './scene';

/** Working out columns compiles each node, so one click opens only so many. */
const MOST_NODES_TO_OPEN = 60;

/** What the page knows, and the changes that the user can ask of the host. */
export class Store {
  query: LineageQuery = { depth: { upstream: 0, downstream: 0 }, expansions: [], openNodes: [] };
  scene: Scene | undefined;
  activity: Record<string, NodeActivity> = {};
  selectedId: string | undefined;
  /** The card that the user last worked on, which stays in place while the graph changes around it. */
  anchorId: string | undefined;
  readonly showingAllColumns = new Set<string>();

  constructor(readonly send: (message: FromLineagePage) => void) {}

  change(change: Partial<LineageQuery>, anchorId?: string): void {
    this.anchorId = anchorId;
    // A selector takes the place of the changes.
    this.query = { ...this.query, ...(change.selector !== undefined && { showsChanges: false }), ...change };
    this.send({ type: 'query', query: this.query });
  }

  /** A node on the followed path opens at the column that the path runs through. */
  act(action: NodeAction, nodeId: string, column?: string): void {
    this.anchorId = nodeId;
    const onPath = this.scene?.cards.get(nodeId)?.rows.find((row) => row.path)?.text;
    this.send({ type: 'act', action, nodeId, column: column ?? onPath });
  }

  setSide(nodeId: string, side: Side, state: Expansion['state']): void {
    const others = this.query.expansions.filter((other) => other.nodeId !== nodeId || other.side !== side);
    this.change({ expansions: [...others, { nodeId, side, state }] }, nodeId);
  }

  /** Shows what is hidden on that side, or else puts the side away. */
  toggleSide(nodeId: string, side: Side): void {
    const node = this.scene?.cards.get(nodeId)?.node;
    if (node) this.setSide(nodeId, side, node.hidden[side] > 0 ? 'expanded' : 'collapsed');
  }

  toggleColumns(nodeId: string): void {
    const node = this.scene?.cards.get(nodeId)?.node;
    if (!node || !hasColumns(node)) return;
    const others = this.query.openNodes.filter((id) => id !== nodeId);
    this.showingAllColumns.delete(nodeId);
    this.change(
      { openNodes: others.length < this.query.openNodes.length ? others : [...others, nodeId] },
      nodeId,
    );
  }

  get anyColumnsShown(): boolean {
    return Object.keys(this.scene?.graph.columns ?? {}).length > 0;
  }

  toggleAllColumns(): void {
    const nodes = this.anyColumnsShown ? [] : (this.scene?.graph.nodes.filter(hasColumns) ?? []);
    this.change({ openNodes: nodes.slice(0, MOST_NODES_TO_OPEN).map((node) => node.id) });
  }

  toggleTrace(nodeId: string, column: string): void {
    const { trace } = this.query;
    const isTraced = trace?.nodeId === nodeId && trace.column === column;
    this.change({ trace: isTraced ? undefined : { nodeId, column } }, nodeId);
  }
}
