import { join } from 'node:path';
import { memoize } from '../../base/memo';
import { type Node, type Problem, type Project, warningAt } from '../../project';
import type { TableColumn } from '../../warehouse/tableColumns';

export const CATALOG_FILE = 'headwater-catalog.json';
const VERSION = 1;

/** The columns of a project's sources, as they are committed. It names no host, database or schema. */
export interface CatalogFile {
  /** The `type` of the profile that it was read with. */
  adapter: string;
  /** By unique id. */
  sources: ReadonlyMap<string, CatalogEntry>;
}

export interface CatalogEntry {
  identifier: string;
  columns: readonly TableColumn[];
}

export function catalogPath({ files, root }: Project): string {
  return files.real(join(root, CATALOG_FILE));
}

/** Empty when the project has no such file. */
export const readCatalogFile = memoize((project: Project): { catalog?: CatalogFile; problem?: Problem } => {
  const file = catalogPath(project);
  const { text, fault } = project.files.contents(file);
  const ignored = (reason: string, start = 0): { problem: Problem } => ({
    problem: warningAt({ file, start, end: start }, 'invalid-catalog', `This catalog is not used. ${reason}`),
  });
  if (text === undefined) return fault ? ignored('It cannot be read.') : {};
  let json: { version?: unknown; adapter?: unknown; sources?: unknown } | null;
  try {
    json = JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)/.exec(String(error))?.[1] ?? text.search(/^<{7} /m);
    return ignored(
      'It is not valid JSON. Run "headwater catalog" to write it again.',
      Math.max(0, Number(position)),
    );
  }
  const { version, adapter, sources } = json ?? {};
  if (typeof version === 'number' && version > VERSION) return ignored('A newer Headwater wrote it.');
  if (version !== VERSION || typeof adapter !== 'string' || typeof sources !== 'object' || !sources)
    return ignored('It needs "version", "adapter" and "sources".');
  const entries = Object.entries(sources);
  const [broken] = entries.find(([, entry]) => !isEntry(entry)) ?? [];
  if (broken !== undefined)
    return ignored(
      `${broken} needs an "identifier", and "columns" with a "name" and a "type".`,
      offsetOfEntry(text, broken),
    );
  return { catalog: { adapter, sources: new Map(entries) } };
});

/** The catalog, unless it is of another kind of warehouse, whose tables and types may differ. */
export function usableCatalog(project: Project): CatalogFile | undefined {
  const { catalog } = readCatalogFile(project);
  return catalog?.adapter === project.configuration.adapter.type ? catalog : undefined;
}

/** Undefined too for a source that has since been pointed at another table. */
export function committedColumns(project: Project, node: Node): readonly TableColumn[] | undefined {
  const entry = node.resourceType === 'source' ? usableCatalog(project)?.sources.get(node.id) : undefined;
  return entry?.identifier === node.alias && entry.columns.length > 0 ? entry.columns : undefined;
}

/** Sources are sorted, and each column has a line, in its table's order. So a diff shows only what changed. */
export function formatCatalog({ adapter, sources }: CatalogFile): string {
  const sorted = [...sources].sort(([a], [b]) => (a < b ? -1 : 1));
  const text = JSON.stringify(
    { version: VERSION, adapter, sources: Object.fromEntries(sorted) },
    undefined,
    2,
  );
  return `${text.replace(/\{\n +("name": .*)\n +("type": .*)\n +\}/g, '{ $1 $2 }')}\n`;
}

export function offsetOfEntry(text: string, id: string): number {
  return Math.max(0, text.indexOf(JSON.stringify(id)));
}

function isEntry(entry: Partial<CatalogEntry> | null): boolean {
  const isColumn = (column: Partial<TableColumn> | null): boolean =>
    typeof column?.name === 'string' && typeof column.type === 'string';
  return (
    typeof entry?.identifier === 'string' && Array.isArray(entry.columns) && entry.columns.every(isColumn)
  );
}
