import type { Node, Project } from '..';
import { relativesOf } from '../relatives';
import { matcherFor } from './methods';

const CRITERION = /^(?<at>@)?(?:(?<up>\d*)\+)?(?:(?<method>[\w.]+):)?(?<value>.*?)(?:\+(?<down>\d*))?$/;

/**
 * What `dbt ls --select SELECTOR --indirect-selection empty` lists. Spaces unite and commas intersect.
 * Throws a message for the user when dbt would refuse the selector, or needs a past run to answer it.
 */
export function select(project: Project, selector: string): Node[] {
  const selected = new Set<string>();
  for (const intersection of selector.trim().split(/\s+/)) {
    const [first = [], ...others] = intersection.split(',').map((criterion) => selectOne(project, criterion));
    for (const id of first) if (others.every((other) => other.has(id))) selected.add(id);
  }
  return project.nodes().filter(({ id }) => selected.has(id));
}

function selectOne(project: Project, criterion: string): Set<string> {
  const { at, up, method, value = '', down } = CRITERION.exec(criterion)?.groups ?? {};
  if (at && down !== undefined) throw new Error(`"${criterion}" cannot both start with @ and end with +.`);
  const matched = project.nodes().filter(matcherFor(project, method, value));
  const depthOf = (digits: string): number => (digits === '' ? Infinity : Number(digits));

  const below =
    at || down !== undefined ? relativesOf(project, matched, 'downstream', depthOf(down ?? '')) : [];
  const above = at
    ? relativesOf(project, [...matched, ...below], 'upstream')
    : relativesOf(project, matched, 'upstream', up === undefined ? 0 : depthOf(up));
  return new Set([...matched, ...below, ...above].map(({ id }) => id));
}
