/** What `dbt parse --show-all-deprecations` reports of the files that the user writes. */
import { join } from 'node:path';
import { symbolsOf, type Document } from '../../analysis/symbols';
import { calleeOf } from '../../analysis/symbols/calls';
import { memoize } from '../../base/memo';
import { listOf, pairsOf, type YamlNode } from '../../base/yaml';
import { type Dict, str, truthy, walk } from '../../jinja';
import { dictAt, type Entry, listAt, type Node, type Project, readYamlFile, toJson } from '../../project';
import { keyAt, moveKeys } from '../yamlMoves';
import { movedUnder, renamed } from './fixes';
import { configCallDeprecations, type KeyDeprecation, schemaDeprecations } from './schemas';
import { testDeprecations } from './tests';
import type { Deprecation } from './types';

export function deprecationsInFile(project: Project, file: string): Deprecation[] {
  const isYaml = /\.ya?ml$/i.test(file);
  const isWorthParsing = isYaml || project.files.read(file)?.includes('itertools');
  const document = isWorthParsing ? symbolsOf(project).document(file) : undefined;
  return document ? raised(project, [...inYaml(project, document), ...usesOfItertools(document)]) : [];
}

export function deprecationsOfNode(project: Project, node: Node): Deprecation[] {
  return raised(project, configCallDeprecations(project, node));
}

/** A file's text after every fix that leaves dbt's manifest as it is. */
export function withDeprecationsFixed(project: Project, file: string): string {
  const fixes = new Set(
    deprecationsInFile(project, file).flatMap(({ fix }) => (fix?.keepsManifest ? fix : [])),
  );
  return moveKeys(
    project.files.read(file) ?? '',
    [...fixes].flatMap(({ moves }) => moves),
  );
}

/** The events that the installed dbt has, less those that the project silences. */
const eventsOf = memoize(({ configuration, files }: Project): ReadonlySet<string> => {
  const sources = (configuration.options.dbt?.sitePackages ?? []).map((folder) =>
    files.read(files.real(join(folder, 'dbt', 'deprecations.py'))),
  );
  const silenced = listAt(dictAt(configuration.flagInputs.projectFlags, 'warn_error_options'), 'silence').map(
    str,
  );
  const names = [...(sources.find(Boolean) ?? '').matchAll(/_event = "(\w+)"/g)].map(([, name = '']) => name);
  return new Set(silenced.includes('Deprecations') ? [] : names.filter((name) => !silenced.includes(name)));
});

function raised(project: Project, deprecations: Deprecation[]): Deprecation[] {
  return deprecations.filter(({ event }) => eventsOf(project).has(event));
}

function inYaml(project: Project, { file, kind, yaml }: Document): Deprecation[] {
  const { properties } = project.indexes;
  const { root } = project.configuration;
  const isProject = file === root.file;
  const parsed = properties.keysOfFile(file).flatMap((key) => properties.file(key) ?? []);
  const problems = isProject ? project.configuration.problems : parsed.flatMap((each) => each.problems);
  if (!yaml || (kind === 'project' && !isProject)) return [];
  if (problems.some(({ code, place }) => code === 'yaml-syntax' && place.file === file)) return [];
  const read = (): Dict => readYamlFile(project.files, file);
  const entries = parsed.flatMap((each) => each.entries);
  const ofKeys = [
    ...schemaDeprecations(project, isProject ? 'project' : 'properties', () => toJson(read())),
    ...(isProject ? inProjectFile(root.values) : []),
    ...entries.flatMap((entry) => [...testDeprecations(project, entry), ...inEntry(project, entry)]),
  ];
  return [
    ...duplicateKeys(file, yaml),
    ...ofKeys.flatMap(({ path, ...deprecation }) => {
      const key = keyAt(yaml, path);
      return key ? { ...deprecation, span: { file, start: key.start, end: key.end } } : [];
    }),
  ];
}

function inProjectFile(values: Dict): KeyDeprecation[] {
  const renames = [
    ['ConfigSourcePathDeprecation', ['source-paths'], 'model-paths'],
    ['ConfigDataPathDeprecation', ['data-paths'], 'seed-paths'],
    ['WEOIncludeExcludeDeprecation', ['flags', 'warn_error_options', 'include'], 'error'],
    ['WEOIncludeExcludeDeprecation', ['flags', 'warn_error_options', 'exclude'], 'warn'],
  ] as const;
  const folders = [
    ['ConfigLogPathDeprecation', 'log-path', 'logs', 'DBT_LOG_PATH'],
    ['ConfigTargetPathDeprecation', 'target-path', 'target', 'DBT_TARGET_PATH'],
  ] as const;
  return [
    // A key that the file lacks is dropped when it is located.
    ...renames.map(([event, path, name]) => ({
      event,
      path,
      message: `dbt deprecates '${path.at(-1)}'. Its name is now '${name}'.`,
      fix: renamed(path, name, true),
    })),
    ...folders
      .filter(([, key, usual]) => values.get(key) !== usual)
      .map(([event, key, , variable]) => ({
        event,
        path: [key],
        message: `dbt deprecates '${key}' in this file. Set ${variable}, or pass --${key}.`,
      })),
  ];
}

function inEntry({ configuration }: Project, { section, name, values, place }: Entry): KeyDeprecation[] {
  if (section === 'exposures' && !/^[\p{L}\p{N}_-]+$/u.test(name)) {
    const message =
      "dbt deprecates an exposure's name with more than letters, digits, _ and -. Put this one in 'label'.";
    return [{ event: 'ExposureNameDeprecation', message, path: [...place.path, 'name'] }];
  }
  if (section !== 'metrics' || configuration.hasFlag('require_nested_cumulative_type_params', '1.12'))
    return [];
  return ['window', 'grain_to_date']
    .filter((key) => truthy(dictAt(values, 'type_params').get(key) ?? null))
    .map((key) => ({
      event: 'MFCumulativeTypeParamsDeprecation',
      message: `dbt deprecates '${key}' here. It belongs under 'cumulative_type_params'.`,
      path: [...place.path, 'type_params', key],
      fix: movedUnder([...place.path, 'type_params', key], ['cumulative_type_params'], false),
    }));
}

/** dbt does not look at a mapping that starts by merging another. */
function duplicateKeys(file: string, node: YamlNode): Deprecation[] {
  const pairs = pairsOf(node);
  const seen = new Set<string>();
  const repeated =
    pairs[0]?.key.value === '<<' ? [] : pairs.filter(({ key }) => seen.size === seen.add(key.value).size);
  return [
    ...repeated.map(({ key: { value, start, end } }) => ({
      event: 'DuplicateYAMLKeysDeprecation',
      message: `'${value}' is here twice, and dbt reads only the last. It deprecates duplicate keys.`,
      span: { file, start, end },
    })),
    ...[...listOf(node), ...pairs.map(({ value }) => value)].flatMap((inner) =>
      inner.type === 'scalar' ? [] : duplicateKeys(file, inner),
    ),
  ];
}

/** dbt reports each call when it runs. */
function usesOfItertools({ fragments }: Document): Deprecation[] {
  const found: Deprecation[] = [];
  for (const fragment of fragments.filter(
    ({ source, role }) => role !== 'text' && source.includes('itertools'),
  )) {
    walk(fragment.tree, (node) => {
      if (node.typename !== 'FunCall' || !calleeOf(node)?.startsWith('modules.itertools.')) return;
      const message = 'dbt deprecates modules.itertools. Use loops, zip() or the filter batch.';
      found.push({ event: 'ModulesItertoolsUsageDeprecation', message, span: fragment.toFile(node.name) });
    });
  }
  return found;
}
