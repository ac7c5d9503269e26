import type { Node, Project } from '.';
import type { Side } from '../protocol/lineage';

/** Ancestors or descendants, nearest first. A start is among them only if another node leads to it. */
export function relativesOf(project: Project, starts: readonly Node[], side: Side, depth = Infinity): Node[] {
  const found = new Map<string, Node>();
  for (let level = 0, frontier = starts; level < depth && frontier.length > 0; level++) {
    const next: Node[] = [];
    for (const node of frontier.flatMap((each) => directRelatives(project, each, side))) {
      if (!found.has(node.id)) next.push(node);
      found.set(node.id, node);
    }
    frontier = next;
  }
  return [...found.values()];
}

export function directRelatives(project: Project, node: Node, side: Side): readonly Node[] {
  return side === 'upstream' ? project.parents(node) : project.children(node);
}
