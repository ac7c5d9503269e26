import type { Node, Project } from '..';
import { relativesOf } from '../relatives';
import { matcherFor } from './methods';
import { type Criterion, type Intersection, parseSelection } from './syntax';

/**
 * What `dbt ls --indirect-selection empty` lists for a selector, which may go on with `--exclude`.
 * Throws a message for the user when dbt would refuse the selector, or needs a past run to answer it.
 */
export function select(project: Project, text: string): Node[] {
  const { select: wanted, exclude, errors } = parseSelection(text);
  if (errors[0]) throw new Error(errors[0].message);
  const [included, excluded] = [idsOf(project, wanted), idsOf(project, exclude)];
  const includesAll = wanted.length === 0 && exclude.length > 0;
  return project.nodes().filter(({ id }) => (includesAll || included.has(id)) && !excluded.has(id));
}

function idsOf(project: Project, union: readonly Intersection[]): Set<string> {
  const ids = union.flatMap((intersection) => {
    const [first = [], ...others] = intersection.map((criterion) => idsMatching(project, criterion));
    return [...first].filter((id) => others.every((other) => other.has(id)));
  });
  return new Set(ids);
}

function idsMatching(project: Project, criterion: Criterion): Set<string> {
  const { method, value, parents, children, childrensParents } = criterion;
  const matched = project.nodes().filter(matcherFor(project, method, value.text));
  const below = relativesOf(project, matched, 'downstream', childrensParents ? Infinity : children);
  const above = childrensParents
    ? relativesOf(project, [...matched, ...below], 'upstream')
    : relativesOf(project, matched, 'upstream', parents);
  return new Set([...matched, ...below, ...above].map(({ id }) => id));
}
