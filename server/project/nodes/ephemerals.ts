import type { Node } from '../types';
import { isEphemeral } from './parse';

/** The nodes, with each ephemeral model replaced by its nearest ancestors that are in the warehouse. */
export function throughEphemerals(graph: { parents(node: Node): Node[] }, nodes: Iterable<Node>): Node[] {
  const reached = new Set(nodes);
  for (const node of reached)
    if (isEphemeral(node)) for (const parent of graph.parents(node)) reached.add(parent);
  return [...reached].filter((node) => !isEphemeral(node));
}
