import type { Place, Project, Span } from '../../project';
import { symbolsOf } from '../../analysis/symbols';
import { hasFile } from '../adapter/dispatch';
import { listNodeNames, listVars, listTables } from '../semantics/nameIndex';
import type { ItemKind } from './outline';

export interface Found {
  name: string;
  kind: ItemKind;
  packageName: string;
  span: Span;
}

const MAX_FOUND = 100;
/** Larger than any name's length, which only breaks ties within a rank. */
const RANK_WEIGHT = 1e6;

/** The best matches for some letters of a name, in order: the whole name, its start, a part, then scattered. */
export function search(project: Project, query: string): Found[] {
  const wanted = query.toLowerCase().replaceAll(/\s+/g, '');
  const own = project.name();
  let best: (Omit<Found, 'span'> & { place: Place; score: number })[] = [];
  let cutoff = Infinity;
  const keepBest = (): void => {
    best = best.sort((a, b) => a.score - b.score).slice(0, MAX_FOUND);
    cutoff = best[MAX_FOUND - 1]?.score ?? Infinity;
  };
  const consider = (name: string, kind: ItemKind, packageName: string, place: Place | undefined): void => {
    const rank = rankOf(name.toLowerCase(), wanted);
    if (rank === undefined || !place || !name) return;
    const score = (2 * rank + Number(packageName !== own)) * RANK_WEIGHT + name.length;
    // A short query matches thousands of names, so only those that can still be among the best are kept.
    if (score < cutoff && best.push({ name, kind, packageName, place, score }) > 2 * MAX_FOUND) keepBest();
  };
  for (const { name, packageName, place } of listNodeNames(project))
    consider(name, 'model', packageName, place);
  for (const source of project.indexes.properties.entriesOf('sources'))
    for (const { qualifiedName, place } of listTables(source))
      consider(qualifiedName, 'table', source.origin.package.name, place);
  for (const macro of project.macros())
    if (hasFile(macro)) consider(macro.name, 'macro', macro.packageName, macro.nameSpan);
  for (const { name, packageName, span } of project.docs()) consider(name, 'doc', packageName, span);
  for (const { name, place } of listVars(project, own)) consider(name, 'var', own, place);
  for (const section of ['exposures', 'metrics', 'semantic_models', 'saved_queries', 'unit_tests'] as const)
    for (const { name, origin, place } of project.indexes.properties.entriesOf(section))
      consider(name, 'model', origin.package.name, place);
  keepBest();
  return best.map(({ name, kind, packageName, place }) => {
    // The symbol index has the span of most tables, so their YAML need not be parsed again.
    const indexed = kind === 'table' ? symbolsOf(project).tableSpan(place.file, name) : undefined;
    return { name, kind, packageName, span: indexed ?? project.locate(place) };
  });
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
