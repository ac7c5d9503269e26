import { type Node, type Project, type YamlPlace } from '../../project';
import { queryNodeAt } from '../../analysis/columns/positions';

/** The node of a file; in a properties file, the one whose entry holds the offset. */
export function nodeAt(project: Project, file: string, offset: number): Node | undefined {
  if (!/\.ya?ml$/i.test(file)) return queryNodeAt(project, file, offset) ?? project.nodesInFile(file)[0];
  const text = project.files.read(file) ?? '';
  const lineEnd = text.indexOf('\n', offset);
  const isAbove = (place: YamlPlace): boolean => lineEnd < 0 || project.locate(place).start <= lineEnd;
  const { properties } = project.indexes;
  const entry = properties
    .keysOfFile(file)
    .flatMap((key) => properties.file(key)?.entries ?? [])
    .filter(({ place }) => isAbove(place))
    .sort((a, b) => project.locate(a.place).start - project.locate(b.place).start)
    .at(-1);
  if (!entry) return undefined;
  // One entry holds a source's tables, or a model's versions.
  const nodes = [...project.nodesInFile(file), ...project.indexes.nodes.named(entry.name)].filter(
    ({ properties: own, test }) =>
      !test &&
      own?.place.file === file &&
      entry.place.path.every((step, index) => own.place.path[index] === step),
  );
  const node = nodes.findLast(({ properties: own }) => own && isAbove(own.place)) ?? nodes[0];
  return node?.resourceType === 'unit_test' ? project.parents(node)[0] : node;
}
