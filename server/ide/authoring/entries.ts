import { basename, dirname, join, relative } from 'node:path';
import * as l10n from '@vscode/l10n';
import { Dict } from '../../jinja';
import {
  displayName,
  groupBy,
  type Node,
  type Project,
  type Properties,
  type PropertySection,
  textAt,
} from '../../project';
import { unquoted } from '../../analysis/columns/tables';

/** A node's or a column's mapping in a properties file. */
export type Owner = Properties['columns'][number];

/** Why a node's YAML cannot be written, as a sentence for the user. */
export function whyReadOnly(project: Project, node: Node): string | undefined {
  const name = displayName(node);
  if (node.packageName !== project.name()) {
    return l10n.t(
      '{0} belongs to the package {1}, and dbt deps would undo a change to it.',
      name,
      node.packageName,
    );
  }
  return node.resourceType === 'source' || sectionOf(node)
    ? undefined
    : l10n.t('{0} is not a model, seed, snapshot or source.', name);
}

export function sectionOf({ resourceType }: Node): PropertySection | undefined {
  return SECTIONS[resourceType];
}

export function documentedColumn(node: Node, column: string): Owner | undefined {
  const columns = node.properties?.columns ?? [];
  const nameOf = ({ values }: Owner): string => textAt(values, 'name') ?? '';
  return (
    columns.findLast((each) => nameOf(each) === column) ??
    columns.findLast((each) => unquoted(nameOf(each)) === unquoted(column))
  );
}

export function testsWrittenFor(project: Project, node: Node, column: string | undefined): Node[] {
  const nodes = node.properties ? project.nodesInFile(node.properties.place.file) : [];
  return nodes.filter(
    ({ test }) => test?.attachedTo === node.id && unquoted(test.columnName ?? '') === unquoted(column ?? ''),
  );
}

/** A version takes its description and its tests from the model's entry, unless it has its own. */
export function ownerOf(project: Project, node: Node, keys: readonly string[]): Owner | undefined {
  const { properties } = node;
  if (properties?.place.path[2] !== 'versions') return properties;
  const entry = project.indexes.properties
    .entriesNamed('models', node.name)
    .find(({ place }) => place.file === properties.place.file);
  const versions = entry?.values.get('versions');
  const own = Array.isArray(versions) ? versions[Number(properties.place.path[3])] : undefined;
  return own instanceof Dict && keys.some((key) => own.has(key))
    ? { values: own, place: properties.place }
    : entry;
}

/** Chooses the file for an undocumented node's entry, following the convention of nearby entries. */
export function fileForNewEntry(project: Project, node: Node): string {
  const { properties } = project.indexes;
  const files = properties.keys().flatMap((key) => properties.file(key) ?? []);
  // A second entry for the node would make dbt refuse the project, once the first can be read again.
  const broken = files.find(
    ({ origin, problems }) =>
      problems.some(({ code }) => code === 'yaml-syntax') &&
      project.files.read(origin.file)?.includes(node.name),
  );
  if (broken)
    throw new Error(l10n.t('Fix the YAML of {0} first.', relative(project.root, broken.origin.file)));

  const section = sectionOf(node);
  const folder = dirname(node.file);
  const entries = files
    .filter(({ origin }) => origin.package.kind === 'root')
    .flatMap((file) => file.entries.filter((entry) => entry.section === section));
  const near = entries.filter(({ place }) => dirname(place.file) === folder);
  const [largest = []] = [
    ...groupBy(near.length > 0 ? near : entries, ({ place }) => place.file).values(),
  ].sort((a, b) => b.length - a.length);
  const [example] = largest;
  const exampleName = basename(example?.place.file ?? '');
  const [, prefix, stem, extension] = /^(_*)(.*)(\.ya?ml)$/.exec(exampleName) ?? [];
  if (largest.length === 1 && stem === example?.name)
    return join(folder, `${prefix}${node.name}${extension}`);
  if (example && near.length > 0) return example.place.file;
  return join(folder, stem === 'schema' ? exampleName : `_${section}.yml`);
}

const SECTIONS: Partial<Record<Node['resourceType'], PropertySection>> = {
  model: 'models',
  seed: 'seeds',
  snapshot: 'snapshots',
};
