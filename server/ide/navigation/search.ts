import type { Place, Project, Span } from '../../project';
import { hasFile } from '../adapter/dispatch';
import { inventoryOf } from '../meaning/inventory';
import type { ItemKind } from './outline';

export interface Found {
  name: string;
  kind: ItemKind;
  packageName: string;
  span: Span;
}

const MOST_FOUND = 100;

/** The best matches for some letters of a name, in order: the whole name, its start, a part, then scattered. */
export function search(project: Project, query: string): Found[] {
  const wanted = query.toLowerCase().replaceAll(/\s+/g, '');
  const own = project.name();
  const matches: (Omit<Found, 'span'> & { place: Place; rank: number })[] = [];
  const consider = (name: string, kind: ItemKind, packageName: string, place: Place | undefined): void => {
    const rank = rankOf(name.toLowerCase(), wanted);
    if (rank !== undefined && place && name)
      matches.push({ name, kind, packageName, place, rank: 2 * rank + Number(packageName !== own) });
  };
  const inventory = inventoryOf(project);
  for (const { name, packageName, place } of inventory.nodes()) consider(name, 'model', packageName, place);
  for (const { name, source, place } of inventory.tables())
    consider(`${source.name}.${name}`, 'table', source.origin.package.name, place);
  for (const macro of project.macros())
    if (hasFile(macro)) consider(macro.name, 'macro', macro.packageName, macro.nameSpan);
  for (const { name, packageName, span } of project.docs()) consider(name, 'doc', packageName, span);
  for (const { name, place } of inventory.vars(own)) consider(name, 'var', own, place);
  for (const section of ['exposures', 'metrics', 'semantic_models', 'saved_queries', 'unit_tests'] as const)
    for (const { name, origin, place } of project.indexes.properties.entriesOf(section))
      consider(name, 'model', origin.package.name, place);
  return matches
    .sort((a, b) => a.rank - b.rank || a.name.length - b.name.length)
    .slice(0, MOST_FOUND)
    .map(({ name, kind, packageName, place }) => ({ name, kind, packageName, span: project.locate(place) }));
}

function rankOf(name: string, wanted: string): number | undefined {
  const index = name.indexOf(wanted);
  if (index >= 0) return name === wanted ? 0 : index === 0 ? 1 : 2;
  let position = 0;
  for (const letter of wanted) {
    position = name.indexOf(letter, position) + 1;
    if (position === 0) return undefined;
  }
  return 3;
}
