import type { Analysis } from '../../analysis';
import { isDescribable } from '../../analysis/describe';
import { groupBy, type Node } from '../../project';
import { isInstalledFile } from '../../project/ownership';
import type { Finding } from '../types';

/**
 * `invalid-sql`, `contract-type` and `missing-source-table`, from the answers at hand. This is no `Check`,
 * because one node's answer needs its parents' first: `Describer.describe` asks for them in that order.
 */
export function warehouseFindings({ describer, project }: Analysis, nodes: readonly Node[]): Finding[] {
  return nodes
    .flatMap((node) => describer.known(node)?.problems ?? [])
    .filter(({ severity, place }) => severity === 'error' || !isInstalledFile(project, place.file));
}

export interface UncheckedNodes {
  /** A clause that follows "because". */
  reason: string;
  nodes: Node[];
}

/** The nodes that the warehouse has not checked in full, by reason, the commonest first. */
export function uncheckedNodes(
  analysis: Analysis,
  nodes: readonly Node[],
  outage?: string,
): UncheckedNodes[] {
  const reasonOf = (node: Node): string => {
    const description = analysis.describer.known(node);
    return description ? (description.unchecked ?? '') : (outage ?? 'the warehouse has not answered');
  };
  return [...groupBy(nodes.filter(isDescribable), reasonOf)]
    .filter(([reason]) => reason !== '')
    .map(([reason, among]) => ({ reason, nodes: among }))
    .sort((a, b) => b.nodes.length - a.nodes.length);
}
