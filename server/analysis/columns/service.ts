import type { Node } from '../../project';
import { findColumn } from '../../sql';
import type { Analysis } from '../analysis';
import { Catalog } from './catalog';
import { EvidenceReader } from './evidence';
import { ColumnGraph } from './graph';
import { FactMemory } from './memory';
import { Tracer } from './trace';
import type { ColumnId, ColumnService, ColumnTrace, NodeColumns } from './types';

export class Columns implements ColumnService {
  private readonly memory = new FactMemory();
  readonly catalog: Catalog;
  private readonly reader: EvidenceReader;

  constructor(private readonly analysis: Analysis) {
    this.reader = new EvidenceReader(analysis);
    this.catalog = new Catalog(analysis.project, analysis.warehouseCache);
  }

  graph(signal?: AbortSignal): ColumnGraph {
    const { analysis, catalog, memory, reader } = this;
    return new ColumnGraph({ project: analysis.project, catalog, memory, reader }, signal);
  }

  async of(node: Node): Promise<NodeColumns> {
    return (await this.graph().summary(node)).columns;
  }

  async trace(node: Node, column: string, signal?: AbortSignal): Promise<ColumnTrace> {
    return new Tracer(this.graph(signal)).trace({ node: node.id, column });
  }

  async copiedFrom(node: Node, column: string): Promise<ColumnId[]> {
    return copyChain(this.graph(), { node: node.id, column });
  }

  /**
   * Asks the warehouse about these nodes, their parents, and whatever keeps a parent's columns from
   * being known. For a command, an opened file or a save: never for a keystroke.
   */
  async readCatalog(nodes: readonly Node[], signal?: AbortSignal): Promise<void> {
    const graph = this.graph(signal);
    const wanted = new Map(nodes.map((node) => [node.id, node]));
    for (const node of wanted.values()) {
      const facts = await graph.summary(node);
      if (facts.columns.complete && !nodes.includes(node)) continue;
      for (const parent of facts.parents) wanted.set(parent.node.id, parent.node);
    }
    await this.catalog.read([...wanted.values()], signal);
  }
}

export async function copyChain(graph: ColumnGraph, start: ColumnId): Promise<ColumnId[]> {
  const chain = [start];
  for (const { node, column } of chain) {
    const built = (await graph.summaryOf(node))?.query?.built;
    const value = built && findColumn(built, column)?.column.value;
    const [input, ...others] = value?.inputs.filter(({ table }) => table !== node) ?? [];
    if (input?.kind !== 'copy' || others.length > 0 || value?.unknowns.length) break;
    if (chain.every((link) => link.node !== input.table))
      chain.push({ node: input.table, column: input.column });
  }
  return chain.slice(1);
}
