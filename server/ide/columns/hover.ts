import type { Span } from '../../project';
import { type Column, columnsNamed, type Relation, ROWS } from '../../sql';
import { code, codeBlock, escaped, listed } from '../markdown';
import type { NodeLineage } from '../../analysis/columns/resolve';
import type { DescribedGraph } from '../../analysis/columns/described';
import type { ColumnGraph } from '../../analysis/columns/graph';
import { copyChain } from '../../analysis/columns/service';
import type { Cursor } from '../semantics/site';
import { isOutput, symbolAt } from './symbols';
import { Tracer } from '../../analysis/columns/trace';
import type { ColumnId } from '../../analysis/columns/types';

export async function hoverAt(
  graph: DescribedGraph,
  cursor: Cursor,
): Promise<{ span: Span; markdown: string } | undefined> {
  const symbol = await symbolAt(graph, cursor);
  if (!symbol) return undefined;
  const paragraphs =
    symbol.kind === 'relation'
      ? describeRelation(symbol.reference.name, symbol.reference.relation)
      : await describeColumn(graph, symbol.model, symbol.column);
  return { span: symbol.span, markdown: paragraphs.filter(Boolean).join('\n\n') };
}

/** The model's own description of a column, or else that of the nearest column that it copies. */
export async function descriptionOf(
  graph: ColumnGraph,
  model: NodeLineage,
  column: Column,
): Promise<string | undefined> {
  const own = isOutput(model, column)
    ? model.documented.get(column.name.toLowerCase())?.description
    : undefined;
  const [input, ...others] = column.value.inputs;
  if (own || input?.kind !== 'copy' || others.length > 0) return own;
  const first = { node: input.table, column: input.column };
  for (const { node, column: name } of [first, ...(await copyChain(graph, first))]) {
    const description = (await graph.lineageOf(node))?.documented.get(name.toLowerCase())?.description;
    if (description) return description;
  }
  return undefined;
}

const MAX_LISTED = 12;
const MAX_EXPRESSION_LINES = 12;

async function describeColumn(graph: DescribedGraph, model: NodeLineage, column: Column): Promise<string[]> {
  const label = ({ node, column: name }: ColumnId): string => code(`${graph.labelOf(node)}.${name}`);
  const own =
    column.table === model.node.id || isOutput(model, column)
      ? (await graph.columns(model.node)).columns
      : [];
  const isDerived = column.value.inputs.length !== 1 || column.value.inputs[0]?.kind !== 'copy';
  const type =
    columnsNamed(own, column.name)[0]?.type ??
    (isDerived ? await graph.typeInCte(model, column) : undefined) ??
    (await graph.typeOf(column.value));
  const title = [
    `**${escaped(column.name)}**`,
    type && code(type),
    column.table && `in ${code(graph.labelOf(column.table))}`,
  ];
  const {
    columns,
    unknowns: [unknown],
  } = await new Tracer(graph).origins(column.value, model.query ? model.node.id : '');
  const origins = columns.filter(({ node }) => node !== column.table);
  const lines = (['copy', 'derived'] as const).map((kind) => {
    const names = origins.filter((origin) => origin.kind === kind).map(label);
    return names.length > 0
      ? `${kind === 'copy' ? 'Copied' : 'Derived'} from ${listed(names.sort(), MAX_LISTED)}`
      : '';
  });
  const counted = column.value.inputs.filter((input) => input.column === ROWS && input.kind === 'derived');
  const tables = counted.map(({ table }) => code(graph.labelOf(table)));
  const expression = column.value.inputs.find((input) => input.kind === 'derived')?.expression;
  return [
    title.filter(Boolean).join(' '),
    escaped((await descriptionOf(graph, model, column)) ?? ''),
    expression
      ? codeBlock(model.compiled?.sql?.slice(expression.start, expression.end) ?? '', MAX_EXPRESSION_LINES)
      : '',
    ...lines,
    tables.length > 0 ? `Derived from the rows of ${listed(tables, MAX_LISTED)}` : '',
    unknown ? `${columns.length > 0 ? 'Partly unknown' : 'Origin unknown'}: ${escaped(unknown.reason)}` : '',
  ];
}

function describeRelation(name: string, { columns, unlisted }: Relation): string[] {
  const names = columns.filter((column) => column.name !== '').map((column) => code(column.name));
  return [`**${escaped(name)}**`, listed(names, 4 * MAX_LISTED), escaped(unlisted[0]?.why.reason ?? '')];
}
