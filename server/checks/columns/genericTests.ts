import type { ColumnGraph } from '../../analysis/columns/graph';
import { listify, type Node, placeOf } from '../../project';
import { comparedName, type Table } from '../../sql';
import type { Finding } from '../types';
import { findInEntry } from './mentions';
import { type Locate, queryFindings } from './queryFindings';

/** A generic test is checked as the SQL that it compiles to, so its `where` and any argument of any test count. */
export async function genericTestFindings(graph: ColumnGraph, node: Node): Promise<Finding[]> {
  const { project } = graph;
  const tables = [];
  for (const parent of project.parents(node)) tables.push(await graph.table(parent));
  if (
    !node.config.get('where') &&
    (!tables.some(({ complete }) => complete) || namesOnlyColumns(graph, node, tables))
  )
    return [];
  const lineage = await graph.testLineage(node);
  const entry = project.locate(placeOf(node));
  const locate: Locate = (range) => {
    const word = range && lineage.compiled?.sql?.slice(range.start, range.end);
    return (word && findInEntry(project, placeOf(node), word)) || entry;
  };
  return queryFindings(graph, lineage, locate);
}

/** Most tests only name columns that are there, and a project may have ten thousand: those are not compiled. */
function namesOnlyColumns({ dialect }: ColumnGraph, { test }: Node, tables: readonly Table[]): boolean {
  const [table, ...others] = tables;
  if (!test || !table || others.length > 0) return false;
  const isColumn = (name: string): boolean =>
    table.columns.some((column) => comparedName(column, dialect) === comparedName({ name }, dialect));
  return test.kwargs
    .entries()
    .filter(([key]) => key !== 'model' && !(test.name === 'accepted_values' && key === 'values'))
    .flatMap(([, value]) => listify(value))
    .every((value) => typeof value !== 'string' || isColumn(value));
}
