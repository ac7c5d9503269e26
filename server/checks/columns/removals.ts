import { readFile } from 'node:fs/promises';
import type { Node, Problem, Span } from '../../project';
import { analyse, type Column, sameName, type TableLookup } from '../../sql';
import type { Facts } from '../../analysis/columns/facts';
import type { ColumnGraph } from '../../analysis/columns/graph';
import { spanOf, startOfCode } from '../../analysis/columns/positions';

export interface RemovalProblem extends Problem {
  /** Where the column is still read. */
  uses: { model: string; span: Span }[];
}

/** Tells which models an edit breaks, by comparing a node's columns with those it had before. */
export class Removals {
  /** As when the node was first looked at, so that saving does not make the warning go. */
  private readonly earlier = new Map<string, readonly string[]>();

  async problemsOf(graph: ColumnGraph, node: Node): Promise<RemovalProblem[]> {
    const facts = await graph.facts(node);
    const before = this.earlier.get(node.id) ?? (await savedColumns(graph, facts));
    if (before) this.earlier.set(node.id, before);
    if (!before || !facts.columns.complete) return [];
    const problems: RemovalProblem[] = [];
    for (const name of before.filter((each) => !has(facts, each))) {
      const uses = await brokenUses(graph, facts, name);
      const models = [...new Set(uses.map((use) => use.model))];
      const more = models.length > MAX_NAMED ? ` and ${models.length - MAX_NAMED} more` : '';
      const message = `Removing the column "${name}" breaks ${models.slice(0, MAX_NAMED).join(', ')}${more}.`;
      if (uses.length > 0)
        problems.push({
          code: 'removed-column',
          severity: 'warning',
          message,
          place: placeIn(graph, facts),
          uses,
        });
    }
    return problems;
  }

  /** Call when a node's file is closed. */
  forget(node: Node): void {
    this.earlier.delete(node.id);
  }
}

const MAX_NAMED = 5;

function has(facts: Facts, name: string): boolean {
  return facts.columns.columns.some((column) => sameName(column.name, name));
}

/** The buffer may already differ from the disk when it is first looked at. */
async function savedColumns(graph: ColumnGraph, facts: Facts): Promise<string[] | undefined> {
  const { node } = facts;
  const saved =
    node.resourceType === 'model' ? await readFile(node.file, 'utf8').catch(() => undefined) : undefined;
  const { columns } = (saved === undefined ? facts : await graph.supposing(facts, saved)).columns;
  return columns.length > 0 ? columns.map(({ name }) => name) : undefined;
}

/** Puts the column back, and sees which names downstream then find it. A `*` carries it further. */
async function brokenUses(graph: ColumnGraph, start: Facts, name: string): Promise<RemovalProblem['uses']> {
  const uses: RemovalProblem['uses'] = [];
  const losers = new Map([[start.node.id, start.node]]);
  for (const [id, loser] of losers) {
    const isLost = (column: Column): boolean => column.table === id && sameName(column.name, name);
    for (const { node } of await graph.readersOf(loser)) {
      const reader = await graph.facts(node);
      const { parsed, compiled, query } = reader;
      if (!parsed || !compiled || !query) continue;
      const lookup: TableLookup = (parts, isCte) => {
        const table = query.lookup(parts, isCte);
        return table?.id === id ? { ...table, columns: [...table.columns, { name }] } : table;
      };
      const { references, output } = analyse(parsed, lookup);
      const stillFound = query.analysis.references.filter(({ status }) => status === 'listed');
      for (const { column, range } of references) {
        if (!isLost(column) || stillFound.some((each) => each.range === range && each.column.table === id))
          continue;
        uses.push({
          model: reader.table.label,
          span: spanOf(graph.project, compiled, range) ?? startOfCode(reader.node),
        });
      }
      if (output.columns.some(isLost) && !has(reader, name)) losers.set(reader.node.id, reader.node);
    }
  }
  return uses;
}

/** The `select` that lists the columns, as the removed one is no longer there to point at. */
function placeIn(graph: ColumnGraph, { compiled, query, node, seed }: Facts): Span {
  const item = query?.built.columns.find((column) => column.item)?.item;
  const start = item ? (compiled?.sql?.slice(0, item.start).toLowerCase().lastIndexOf('select') ?? -1) : -1;
  const span =
    compiled && start >= 0
      ? spanOf(graph.project, compiled, { start, end: start + 'select'.length })
      : undefined;
  return span ?? { ...startOfCode(node), ...seed?.[0]?.range };
}
