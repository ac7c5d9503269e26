/** From dbt 1.12, the file of a function's overload is no node: it belongs to the function that lists it. */
import { dictsAt, textAt } from '../../base/values';
import { below } from '../locate';
import type { PackageFile } from '../packages';
import { errorAt } from '../problems';
import type { Node, Properties, YamlPlace } from '../types';

/** The stem of each overload's file, and where it is named. */
export function overloadsOf({ values, place }: Properties): { stem: string; place: YamlPlace }[] {
  return dictsAt(values, 'overloads').map(([overload, index]) => ({
    stem: textAt(overload, 'defined_in') ?? '',
    place: below(place, 'overloads', index, 'defined_in'),
  }));
}

/**
 * A function that also depends on all that its overloads refer to.
 *
 * @param parse Gives the function of a stem as if it stood alone.
 */
export function withOverloads(
  root: Node,
  origin: PackageFile,
  parse: (stem: string) => Node | undefined,
): Node {
  const listed = root.properties ? overloadsOf(root.properties) : [];
  if (listed.length === 0) return root;
  const problems = [...root.problems];
  const overloads = listed.flatMap(({ stem, place }) => {
    const overload = stem === root.name ? undefined : parse(stem);
    const message = `An overload needs a file of its own, and ${origin.package.name} has no other function named '${stem}'.`;
    problems.push(...(overload?.problems ?? [errorAt(place, 'invalid-properties', message)]));
    return overload ?? [];
  });
  const merged = <Call extends { place: unknown }>(callsOf: (node: Node) => readonly Call[]): Call[] => {
    const keyOf = (call: Call): string => JSON.stringify({ ...call, place: null, writtenVersion: null });
    const seen = new Set(callsOf(root).map(keyOf));
    const added = overloads
      .flatMap(callsOf)
      .filter((call) => !seen.has(keyOf(call)) && seen.add(keyOf(call)));
    return [...callsOf(root), ...added];
  };
  return {
    ...root,
    refs: merged((node) => node.refs),
    sources: merged((node) => node.sources),
    functions: merged((node) => node.functions),
    overloads,
    problems,
  };
}
