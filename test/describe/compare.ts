import { isDescribable } from '../../server/analysis/describe';
import type { Node } from '../../server/project';
import { columnsIn, columnsQuestion, type TableColumn } from '../../server/warehouse/tableColumns';
import type { ProjectSession } from '../../server/workspace/session';

/** The nodes that dbt builds a table or view for. */
export function tableNodes({ project }: ProjectSession): Node[] {
  return project
    .nodes()
    .filter((node) => isDescribable(node) && node.resourceType !== 'test' && node.relationName);
}

/** Trino's catalog leaves out the quotes around a field's name. */
export function withoutQuotes(type: string | undefined): string | undefined {
  return type?.replaceAll('"', '');
}

/** What the warehouse's catalog has for a node now. Empty if it has no table. */
export async function builtColumns(
  { analysis, project }: ProjectSession,
  node: Node,
): Promise<TableColumn[]> {
  const cache = analysis.warehouseCache;
  const question = columnsQuestion(project.configuration.adapter, node);
  if (!question) return [];
  await cache.ask(question, cache.freshness());
  return columnsIn(cache.known(question) ?? {});
}
