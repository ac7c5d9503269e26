import type { Span } from '../../project';
import {
  type Column,
  contains,
  findColumn,
  type Range,
  type RelationReference,
  ROWS,
  sameName,
} from '../../sql';
import type { NodeLineage, ResolvedNode } from '../../analysis/columns/resolve';
import type { ColumnGraph } from '../../analysis/columns/graph';
import { queryNodeAt, spanOf, sqlOffsets } from '../../analysis/columns/positions';
import type { Cursor } from '../semantics/site';
import type { ColumnId } from '../../analysis/columns/types';

/** What the cursor is on. `span` is its name in the file. */
export type SqlSymbol = { model: ResolvedNode; span: Span } & (
  | {
      kind: 'column';
      /** The column that the name reads, or else the one that it makes. */
      column: Column;
      /** The column that it makes, if it does: a bare name in a select list both reads and makes. */
      made?: Column;
    }
  | { kind: 'relation'; reference: RelationReference }
);

export async function symbolAt(graph: ColumnGraph, { file, offset }: Cursor): Promise<SqlSymbol | undefined> {
  const node = queryNodeAt(graph.project, file, offset);
  if (!node) return seedColumnAt(graph, { file, offset });
  const model = await graph.resolve(node);
  const { compiled, analysis } = model;
  if (!compiled || !analysis) return undefined;
  const { references, relationReferences, definitions } = analysis;
  for (const at of sqlOffsets(compiled, offset)) {
    const located = (range: Range): { model: ResolvedNode; span: Span } => ({
      model,
      span: spanOf(graph.project, compiled, range) ?? { file, start: offset, end: offset },
    });
    const made = definitions.find(({ definition }) => definition && contains(definition, at));
    const read = references.find(({ range }) => contains(range, at));
    if (read) return { kind: 'column', column: read.column, made, ...located(read.range) };
    if (made?.definition) return { kind: 'column', column: made, made, ...located(made.definition) };
    const used = relationReferences.find(({ range }) => contains(range, at));
    if (used) return { kind: 'relation', reference: used, ...located(used.range) };
    const defined = relationReferences.find(({ definition }) => contains(definition, at));
    if (defined) return { kind: 'relation', reference: defined, ...located(defined.definition) };
  }
  return undefined;
}

/** The node's own column if the name makes one, or else the parent's column that it comes from. */
export async function nodeColumnAt(graph: ColumnGraph, cursor: Cursor): Promise<ColumnId | undefined> {
  const symbol = await symbolAt(graph, cursor);
  if (symbol?.kind !== 'column') return undefined;
  const { model, column, made = column } = symbol;
  if (isOutput(model, made)) return { node: model.node.id, column: made.name };
  const input = column.value.inputs.find((each) => each.kind !== 'filter' && each.column !== ROWS);
  return input && { node: input.table, column: input.column };
}

/** Whether the node outputs this column of one of its selects, unchanged and under the same name. */
export function isOutput({ query }: NodeLineage, column: Column): boolean {
  const output = query && findColumn(query.built, column.name)?.column;
  if (!output || !sameName(output.name, column.name)) return false;
  return (
    output.value === column.value ||
    (column.definition !== undefined && output.definition === column.definition)
  );
}

async function seedColumnAt(graph: ColumnGraph, { file, offset }: Cursor): Promise<SqlSymbol | undefined> {
  const node = graph.project
    .nodesInFile(file)
    .find((each) => each.resourceType === 'seed' && each.file === file);
  const model = node && (await graph.resolve(node));
  const header = model?.seed?.find(({ range }) => contains(range, offset));
  if (!model || !header) return undefined;
  const { name, range } = header;
  const inputs = [{ table: model.node.id, column: name, kind: 'copy' as const }];
  const column = { name, table: model.node.id, value: { inputs, unknowns: [] } };
  return { kind: 'column', column, model, span: { file, ...range } };
}
