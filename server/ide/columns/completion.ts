import { type Choices, choicesAt, Code, findColumn, quotedIfNeeded, type TableLookup } from '../../sql';
import type { ColumnGraph } from '../../analysis/columns/graph';
import { descriptionOf } from './hover';
import type { NodeLineage } from '../../analysis/columns/resolve';
import { cursorInSql } from './cursorInSql';
import { probeAt } from './probe';
import type { Cursor } from '../semantics/site';

export interface ColumnCompletion {
  kind: 'column' | 'table';
  name: string;
  /** Quoted where it must be, and qualified where several tables have the name. */
  insertText: string;
  type?: string;
  /** The alias or table that it is read from. */
  from?: string;
  description?: string;
}

export async function completionsAt(graph: ColumnGraph, cursor: Cursor): Promise<ColumnCompletion[]> {
  const found = await cursorInSql(graph, cursor);
  const probe = found && probeAt(new Code(found.sql, graph.dialect), found.offset);
  if (!found || !probe) return [];
  if (probe.kind === 'table') return probe.ctes.map((name) => ({ kind: 'table', name, insertText: name }));
  const { lineage } = found;
  const choices = await choicesAt(probe.sql, probe.offset, graph.dialect, lookupWithOwnColumns(lineage));
  if (!choices) return [];
  const spelled = (name: string): string => (choices.isInQuotes ? name : quotedIfNeeded(name, graph.dialect));
  const isBare = probe.kind !== 'expression';
  const completions = new Map<string, ColumnCompletion>();
  for (const { column, source, needsQualifier } of probe.kind === 'using'
    ? sharedColumns(choices)
    : choices.columns) {
    const { name, value } = column;
    const from = source?.name || undefined;
    const isQualified = needsQualifier && from && !choices.isInQuotes && !isBare;
    const insertText = isQualified ? `${spelled(from)}.${spelled(name)}` : spelled(name);
    if (name === '' || name === '_' || completions.has(insertText) || (isBare && !source)) continue;
    const description = await descriptionOf(graph, lineage, column);
    const type = await graph.typeOf(value);
    completions.set(insertText, { kind: 'column', name, insertText, type, from, description });
  }
  const tables = (isBare ? [] : choices.sources).map(({ name }): ColumnCompletion => ({
    kind: 'table',
    name,
    insertText: spelled(name),
  }));
  return [...completions.values(), ...tables];
}

/** In an incremental model, `this` has the columns that the model selects. */
function lookupWithOwnColumns({ node, query, columns }: NodeLineage): TableLookup {
  return (parts) => {
    const table = query?.lookup(parts);
    return table?.id === node.id ? { ...table, columns: columns.map(({ name }) => ({ name })) } : table;
  };
}

/** The columns that may be on both sides of the last join. */
function sharedColumns({ columns, sources }: Choices): Choices['columns'] {
  const [left, right] = [sources.slice(0, -1), sources.slice(-1)];
  return columns.filter(({ column }) =>
    [left, right].every((side) => side.some(({ relation }) => findColumn(relation, column.name))),
  );
}
