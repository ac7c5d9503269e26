import { setTimeout } from 'node:timers/promises';
import { memoize } from '../../base/memo';
import { isTest, type Node, type Project } from '../../project';
import type { Side } from '../../protocol/lineage';

const INDEX_WAIT_MS = 150;

/** By id, each drawn node and its parents as they were when the node last had no error. */
const lastValidNodesOf = memoize((_: Project) => new Map<string, { node: Node; parentIds: string[] }>());

/**
 * The project's graph for one request. A node that is being typed into is broken half of the time,
 * so while it is broken it keeps the parents that it had.
 */
export class Links {
  private rememberedChildren: Map<string, Node[]> | undefined;

  /** @param indexed Whether the index is complete. Until then no children are listed, to avoid waiting for it. */
  constructor(
    private readonly project: Project,
    private readonly indexed: boolean,
  ) {}

  /** Tests are left out. */
  neighbours(node: Node, side: Side): Node[] {
    if (side === 'upstream') return [...this.project.parents(node), ...this.rememberedParents(node)];
    if (!this.indexed) return [];
    this.rememberedChildren ??= this.findRememberedChildren();
    const children = [...this.project.children(node), ...(this.rememberedChildren.get(node.id) ?? [])];
    return children.filter((child) => !isTest(child));
  }

  /** A `relationships` test reads two nodes, and belongs to the one that declares it. */
  tests(node: Node): Node[] {
    const children = this.indexed ? this.project.children(node) : [];
    return children.filter((child) => isTest(child) && (child.test?.attachedTo ?? node.id) === node.id);
  }

  /** The parents that a broken node had, and is not now known to have. */
  rememberedParents(node: Node): Node[] {
    const parentIds = this.project.parents(node).map(({ id }) => id);
    if (!this.isBroken(node)) {
      lastValidNodesOf(this.project).set(node.id, { node, parentIds });
      return [];
    }
    const lost =
      lastValidNodesOf(this.project)
        .get(node.id)
        ?.parentIds.filter((id) => !parentIds.includes(id)) ?? [];
    return lost.flatMap((id) => this.project.node(id) ?? []);
  }

  /** The node as it was before it broke, since an error can hide the `config()` call that decides how it is drawn. */
  lastValid(node: Node): Node {
    return (this.isBroken(node) && lastValidNodesOf(this.project).get(node.id)?.node) || node;
  }

  private isBroken(node: Node): boolean {
    return (
      node.problems.some((problem) => problem.severity === 'error') ||
      node.refs.some((ref) => !this.project.resolveRef(node, ref)) ||
      node.sources.some(({ source, table }) => !this.project.resolveSource(node, source, table))
    );
  }

  private findRememberedChildren(): Map<string, Node[]> {
    const children = new Map<string, Node[]>();
    for (const [id, { node: remembered }] of lastValidNodesOf(this.project)) {
      const node = this.project.node(id);
      if (!node || node === remembered) continue;
      for (const parent of this.rememberedParents(node)) {
        children.set(parent.id, [...(children.get(parent.id) ?? []), node]);
      }
    }
    return children;
  }
}

/** Resolves to whether the index is complete. Without `waitsForIndex`, it gives up after a short time. */
export function awaitIndex(project: Project, waitsForIndex: boolean, signal?: AbortSignal): Promise<boolean> {
  const indexed = project.index({ signal }).then(() => true);
  return waitsForIndex ? indexed : Promise.race([indexed, setTimeout(INDEX_WAIT_MS, false, { ref: false })]);
}
