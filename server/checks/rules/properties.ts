import { str } from '../../jinja';
import { below, errorAt, isReferable, textAt, warningAt } from '../../project';
import type { Entry, Node, Project, Properties, PropertySection, ResourceType } from '../../project';
import { versionsOf } from '../../project/nodes/versions';
import { withSuggestions } from '../suggestions';
import type { Check, Finding } from '../types';

/** Entries of properties files that describe nothing, or something that is described already. */
export const propertiesCheck: Check = {
  codes: ['unmatched-properties', 'duplicate-properties', 'unknown-doc'],
  ofFile({ project }, file) {
    const { properties } = project.indexes;
    if (!/\.ya?ml$/i.test(file)) return [];
    const entries = properties.keysOfFile(file).flatMap((key) => properties.file(key)?.entries ?? []);
    return entries.flatMap((entry) =>
      entry.section === 'macros' ? checkMacroEntry(project, entry) : checkNodeEntry(project, entry),
    );
  },
  ofNode({ project }, { properties, sourceProperties, packageName }) {
    const described = [properties ?? [], properties?.columns ?? [], sourceProperties ?? []].flat();
    return described.flatMap((each) => checkDescription(project, each, packageName));
  },
};

const DESCRIBED: Partial<Record<PropertySection, ResourceType>> = {
  models: 'model',
  seeds: 'seed',
  snapshots: 'snapshot',
  analyses: 'analysis',
  data_tests: 'test',
  functions: 'function',
};

function checkNodeEntry(project: Project, entry: Entry): Finding[] {
  const { section, name, place } = entry;
  const type = DESCRIBED[section];
  if (!type) return [];
  const named = project.indexes.nodes.named(name);
  const nodes = named.filter((node) => node.resourceType === type);
  if (entry.values.has('versions')) return [...checkVersions(entry, nodes), ...checkTwins(project, entry)];
  if (nodes.length > 0) return nodes.some((node) => node.enabled) ? checkTwins(project, entry) : [];
  const other = named.find(isReferable);
  if (other) {
    const message = `'${name}' is a ${other.resourceType}, so dbt ignores this entry. Move it under '${other.resourceType}s'.`;
    return [warningAt(place, 'unmatched-properties', message)];
  }
  const message = `There is no ${type} named '${name}', so dbt ignores this entry and its tests.`;
  const candidates = project.indexes.nodes
    .names(type)
    .filter((each) => project.indexes.properties.entriesNamed(section, each).length === 0);
  const finding = warningAt(place, 'unmatched-properties', message);
  return [withSuggestions(project, finding, name, candidates, project.locate(place))];
}

function checkVersions(entry: Entry, nodes: readonly Node[]): Finding[] {
  return versionsOf(entry)
    .filter(({ v }) => !nodes.some(({ version }) => version !== undefined && str(version) === str(v)))
    .map(({ v, stems, own }) =>
      warningAt(
        own.place,
        'unmatched-properties',
        `Version ${str(v)} of '${entry.name}' has no file. dbt looks for ${stems[0]}.sql.`,
      ),
    );
}

function checkMacroEntry(project: Project, entry: Entry): Finding[] {
  const { name, place, origin } = entry;
  const { macros } = project.indexes;
  const packageName = origin.package.name;
  if (macros.findIn(name, packageName))
    return [...checkTwins(project, entry), ...checkDescription(project, entry, packageName)];
  const message = `'${packageName}' has no macro named '${name}', so dbt ignores this entry.`;
  const finding = warningAt(place, 'unmatched-properties', message);
  return [withSuggestions(project, finding, name, macros.namesIn(packageName), project.locate(place))];
}

function checkTwins(project: Project, entry: Entry): Finding[] {
  // dbt lets a later entry for a singular test replace an earlier one.
  if (entry.section === 'data_tests') return [];
  const twins = project.indexes.properties
    .entriesNamed(entry.section, entry.name)
    .filter((other) => other !== entry && other.origin.package === entry.origin.package);
  if (!twins[0]) return [];
  const message = `'${entry.name}' is described also in ${twins[0].origin.originalFilePath}. dbt allows one entry.`;
  const related = twins.map(({ place }) => ({ place, message: 'The other entry.' }));
  return [{ ...errorAt(entry.place, 'duplicate-properties', message), related }];
}

function checkDescription(
  project: Project,
  { values, place }: Pick<Properties, 'values' | 'place'>,
  packageName: string,
): Finding[] {
  const description = textAt(values, 'description') ?? '';
  const { problem } = project.indexes.docs.render(description, packageName, below(place, 'description'));
  return problem ? [problem] : [];
}
