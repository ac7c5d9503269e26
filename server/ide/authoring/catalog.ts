import * as l10n from '@vscode/l10n';
import type { Analysis } from '../../analysis';
import {
  type CatalogEntry,
  catalogPath,
  committedColumns,
  formatCatalog,
} from '../../analysis/columns/catalogFile';
import { dottedName } from '../../project';

export interface NewCatalog {
  file: string;
  text: string;
  /** How many sources it has. */
  count: number;
  /** The sources that the warehouse did not list. Each keeps the entry that it had. */
  missing: string[];
}

/** Reads every source's columns afresh, and writes nothing. Rejects if the warehouse cannot be reached. */
export async function newCatalog(analysis: Analysis, signal?: AbortSignal): Promise<NewCatalog> {
  const { project, columns, warehouseCache } = analysis;
  requireWarehouse(analysis);
  await project.index({ signal });
  // The sources of a file that cannot be read would drop out of the catalog.
  const unreadable = project.indexes.graph.unreadable.anywhere();
  if (unreadable) throw new Error(l10n.t('Fix the YAML of {0} first.', unreadable.place.file));
  const nodes = project.nodes().filter(({ resourceType }) => resourceType === 'source');
  await columns.catalog.require(nodes, warehouseCache.freshness(true), signal);
  const sources = new Map<string, CatalogEntry>();
  for (const node of nodes) {
    const listed = columns.catalog.liveColumnsOf(node) ?? committedColumns(project, node);
    if (listed) sources.set(node.id, { identifier: node.alias, columns: listed });
  }
  const text = formatCatalog({ adapter: project.configuration.adapter.type, sources });
  const names = JSON.stringify([...sources].map(([id, entry]) => [id, entry.columns]));
  return {
    file: catalogPath(project),
    text: project.redact(text, { source: names }),
    count: sources.size,
    missing: nodes.filter((node) => !columns.catalog.liveColumnsOf(node)).map(dottedName),
  };
}

export function requireWarehouse({ project, warehouseCache }: Analysis): void {
  const { fatalProblem } = project.configuration;
  if (fatalProblem) throw new Error(fatalProblem.message);
  if (!warehouseCache.canAsk)
    throw new Error(
      l10n.t('This needs the warehouse, which is not asked offline or in an untrusted workspace.'),
    );
}
