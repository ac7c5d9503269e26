import { choicesAt, quotedIfNeeded } from '../../sql';
import type { ColumnGraph } from '../../analysis/columns/graph';
import { descriptionOf } from './hover';
import { queryNodeAt, sqlOffsets } from '../../analysis/columns/positions';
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

export async function completionsAt(
  graph: ColumnGraph,
  { file, offset }: Cursor,
): Promise<ColumnCompletion[]> {
  const node = queryNodeAt(graph.project, file, offset);
  const lineage = node && (await graph.lineage(node));
  if (lineage?.compiled?.sql === undefined || !lineage.query) return [];
  const { sql } = lineage.compiled;
  const [at] = sqlOffsets(lineage.compiled, offset);
  const choices =
    at === undefined ? undefined : await choicesAt(sql, at, graph.dialect, lineage.query.lookup);
  if (!choices) return [];
  const spelled = (name: string): string => (choices.isInQuotes ? name : quotedIfNeeded(name, graph.dialect));
  const completions = new Map<string, ColumnCompletion>();
  for (const { column, source, needsQualifier } of choices.columns) {
    const { name, value } = column;
    const from = source?.name || undefined;
    const insertText =
      needsQualifier && from && !choices.isInQuotes ? `${spelled(from)}.${spelled(name)}` : spelled(name);
    if (name === '' || completions.has(insertText)) continue;
    const description = await descriptionOf(graph, lineage, column);
    const type = await graph.typeOf(value);
    completions.set(insertText, { kind: 'column', name, insertText, type, from, description });
  }
  const tables = choices.sources.map(({ name }): ColumnCompletion => ({
    kind: 'table',
    name,
    insertText: spelled(name),
  }));
  return [...completions.values(), ...tables];
}
