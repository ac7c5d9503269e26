import { memoize } from '../../base/memo';
import { str, walk, type Syntax } from '../../jinja';
import {
  defaultConfig,
  groupBy,
  unique,
  type IndexedMacro,
  type Project,
  type ResourceType,
  type Span,
} from '../../project';
import { CONFIG_KEYS, CONFIG_VALUES } from './configDocs';
import { spellingsOf } from '../../analysis/symbols';
import { argumentOf, calleeOf, insideQuotes, stringOf } from '../../analysis/symbols/calls';
import { pythonOf } from './source';

export interface ConfigKey {
  /** As `config()` takes it: `pre_hook`, never `pre-hook`. */
  name: string;
  summary?: string;
  /** The adapter or package that adds it to dbt's own. */
  addedBy?: string;
}

/** A `config.get('key')` in a macro, with the values that the macro then compares it to. */
export interface ConfigRead {
  key: string;
  macro: IndexedMacro;
  span: Span;
  values: string[];
}

/** dbt's keys for this version, then what the adapter declares and what macros read. */
export function configKeys(project: Project, type: ResourceType): ConfigKey[] {
  const { configuration } = project;
  const keys = new Map<string, ConfigKey>();
  const add = (name: string, addedBy?: string): void => {
    if (!keys.has(name))
      keys.set(name, {
        name,
        addedBy,
        summary: Object.hasOwn(CONFIG_KEYS, name) ? CONFIG_KEYS[name] : undefined,
      });
  };
  for (const key of defaultConfig(configuration, type).keys()) add(str(key).replace('-', '_'));
  if (type === 'snapshot') add(configuration.isAtLeast('1.9') ? 'hard_deletes' : 'invalidate_hard_deletes');
  if (type !== 'model' && type !== 'snapshot' && type !== 'seed') return [...keys.values()];
  if (type === 'model') for (const key of MODEL_EXTRAS) add(key);
  const python = pythonOf(project);
  for (const { name, parameters } of python.members(python.adapterField('AdapterSpecificConfigs')))
    if (!parameters) add(name, configuration.profile.adapterType);
  for (const { key, macro } of configReads(project)) {
    const isOwnKey =
      macro.packageName === 'dbt' || key.startsWith('_') || defaultConfig(configuration, 'snapshot').has(key);
    if (!isOwnKey) add(key, macro.packageName);
  }
  return [...keys.values()];
}

export function configValues(project: Project, key: string): (string | boolean)[] {
  const macros = project.macros();
  if (key === 'materialized') {
    const defined = macros.filter(({ kind }) => kind === 'materialization').flatMap(spellingsOf);
    const usable = defined.filter((name) => !NOT_FOR_MODELS.includes(name) && project.materialization(name));
    return unique(['view', 'table', 'incremental', 'ephemeral', ...usable]);
  }
  if (key === 'group') return project.indexes.properties.entriesOf('groups').map(({ name }) => name);
  const known = Object.hasOwn(CONFIG_VALUES, key) ? CONFIG_VALUES[key] : undefined;
  if (known) return known;
  const python = pythonOf(project);
  const [field] = python.definitions(python.adapterField('AdapterSpecificConfigs'), key);
  if (/^(?:Optional\[)?bool\b/.test(field?.type ?? '')) return [true, false];
  const compared = configReads(project, key).flatMap(({ values }) => values);
  if (key !== 'incremental_strategy') return unique(compared);
  const custom = macros.flatMap(
    ({ name, owner }) => (owner.kind !== 'builtin' && /^get_incremental_(\w+)_sql$/.exec(name)?.[1]) || [],
  );
  return unique([...python.stringsReturnedBy('valid_incremental_strategies'), ...compared, ...custom]);
}

/**
 * The config reads in dbt's and the adapter's macros, and in the materializations of the project and its
 * packages.
 */
export function configReads(project: Project, key?: string): ConfigRead[] {
  const byKey = readsByKey(project);
  return key === undefined ? [...byKey.values()].flat() : (byKey.get(key) ?? []);
}

const MODEL_EXTRAS = [
  'sql_header',
  'incremental_predicates',
  'merge_update_columns',
  'merge_exclude_columns',
];
const NOT_FOR_MODELS = ['seed', 'snapshot', 'test', 'unit', 'clone', 'function'];

const readsByKey = memoize((project: Project) => {
  const readers = project
    .macros()
    .filter(({ owner, kind }) => owner.kind === 'builtin' || kind === 'materialization');
  return groupBy(readers.flatMap(readsIn), (read) => read.key);
});

function readsIn(macro: IndexedMacro): ConfigRead[] {
  const { source } = macro.template;
  if (!source.slice(macro.span.start, macro.span.end).includes('config.')) return [];
  const reads: ConfigRead[] = [];
  const variables = new Map<string, ConfigRead>();
  let assignment: Syntax.Assignment | undefined;
  walk(macro.template.tree, (node) => {
    if (node.typename === 'Set') assignment = node;
    if (node.typename === 'FunCall' && ['config.get', 'config.require'].includes(calleeOf(node) ?? '')) {
      const argument = argumentOf(node, 0, 'name');
      const key = stringOf(argument);
      if (!argument || !key) return;
      const read = { key, macro, span: { file: macro.file, ...insideQuotes(source, argument) }, values: [] };
      reads.push(read);
      if (assignment?.target.typename === 'Symbol' && node.end <= assignment.end)
        variables.set(assignment.target.value, read);
    } else if (node.typename === 'Compare' && node.expr.typename === 'Symbol') {
      const list = node.ops[0]?.expr;
      if (list?.typename === 'Array')
        variables.get(node.expr.value)?.values.push(...list.children.flatMap((item) => stringOf(item) ?? []));
    }
  });
  return reads;
}
