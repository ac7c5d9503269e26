import { isDeepStrictEqual } from 'node:util';
import type { Analysis } from '../../analysis';
import {
  catalogPath,
  committedColumns,
  offsetOfEntry,
  readCatalogFile,
  usableCatalog,
} from '../../analysis/columns/catalogFile';
import { dottedName, type Node, warningAt } from '../../project';
import type { TableColumn } from '../../warehouse/tableColumns';
import type { Check, Finding } from '../types';

export const catalogCheck: Check = {
  codes: ['invalid-catalog'],
  ofProject({ project }) {
    const { problem } = readCatalogFile(project);
    return problem ? [problem] : [];
  },
};

/** The sources whose columns in the warehouse, as far as it has told them, are not those of the committed catalog. */
export function outdatedSources({ project, columns }: Analysis): Node[] {
  if (!usableCatalog(project)) return [];
  return project.nodes().filter((node) => {
    const live = node.resourceType === 'source' && columns.catalog.liveColumnsOf(node);
    return live && !isDeepStrictEqual(live, committedColumns(project, node));
  });
}

export function outdatedCatalogFindings(analysis: Analysis): Finding[] {
  const { project, columns } = analysis;
  const file = catalogPath(project);
  return outdatedSources(analysis).map((node) => {
    const committed = committedColumns(project, node);
    const change = committed
      ? difference(committed, columns.catalog.liveColumnsOf(node) ?? [])
      : 'is not in it';
    const start = offsetOfEntry(project.files.read(file) ?? '', node.id);
    const place = { file, start, end: start && start + JSON.stringify(node.id).length };
    const message = `The catalog is out of date: ${dottedName(node)} ${change}. Run "headwater catalog", or Update Catalog.`;
    return warningAt(place, 'outdated-catalog', message);
  });
}

function difference(committed: readonly TableColumn[], live: readonly TableColumn[]): string {
  const before = new Map(committed.map(({ name, type }) => [name, type]));
  const changes = [
    ...live.flatMap(({ name, type }) => {
      if (!before.has(name)) return `gained "${name}"`;
      return before.get(name) === type ? [] : `changed "${name}" to ${type}`;
    }),
    ...committed.flatMap(({ name }) => (live.some((column) => column.name === name) ? [] : `lost "${name}"`)),
  ];
  if (changes.length === 0) return 'has its columns in another order';
  return `has ${changes.slice(0, CHANGES_SHOWN).join(', ')}${changes.length > CHANGES_SHOWN ? ', and more' : ''}`;
}

const CHANGES_SHOWN = 5;
