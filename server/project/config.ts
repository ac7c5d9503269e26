import { CORE_KEYS } from '../adapters';
import { dateTimeFromIso, Dict, loadJson, str, truthy, typeName, Undefined, type Value } from '../jinja';
import { defaultConfig, isField } from './configDefaults';
import { NESTED_DEFAULTS } from './configFields';
import type { Configuration } from './configuration';
import { below } from './locate';
import type { Package } from './packages';
import { errorAt, ProblemError } from './problems';
import type { ConfigLayer, ResourceType, YamlPlace } from './types';
import { asDict, dictAt, itemsOf, listify, mergeDicts, textAt } from '../base/values';

/** The layers of one package's dbt_project.yml that reach a node, outermost first. */
export function projectLayers(owner: Package, type: ResourceType, fqn: readonly string[]): ConfigLayer[] {
  const section = sectionOf(type, owner);
  let level = owner.values.get(section);
  let unrendered = dictAt(owner.unrendered, section);
  let place: YamlPlace = { file: owner.file, path: [section] };
  const layers: ConfigLayer[] = [];
  for (let depth = 0; level instanceof Dict; depth++) {
    let layer = layersByLevel.get(level);
    if (!layer) {
      layer = { values: settingsOf(level), unrendered: settingsOf(unrendered), place };
      layersByLevel.set(level, layer);
      resultsByLayer.set(layer, new WeakMap());
    }
    if (layer.values.size > 0) layers.push(layer);
    const step = fqn[depth];
    if (step === undefined) break;
    [level, unrendered, place] = [level.get(step), dictAt(unrendered, step), below(place, step)];
  }
  return layers;
}

/** The key of dbt_project.yml that configures a kind of node. */
export function sectionOf(type: ResourceType, owner: Package): string {
  if (type === 'test') return owner.values.has('tests') ? 'tests' : 'data_tests';
  if (type === 'analysis' && owner.hasAnalysesSection) return 'analyses';
  return SECTIONS[type] ?? 'models';
}

/**
 * Merges layers over the defaults, as dbt does. Throws a `ProblemError` at the layer at fault.
 * Nodes share the result, so do not change it.
 */
export function resolveConfig(
  configuration: Configuration,
  type: ResourceType,
  layers: readonly ConfigLayer[],
): Dict {
  let config = defaultConfig(configuration, type);
  for (const layer of layers) {
    if (layer.values.size === 0) continue;
    const known = resultsByLayer.get(layer);
    const next = known?.get(config) ?? withLayer(configuration, type, config, layer);
    known?.set(config, next);
    config = next;
  }
  if (type === 'test' && config.has('store_failures_as')) return reconcileStoreFailures(config);
  return type === 'model' && config.get('incremental_strategy') === 'microbatch'
    ? completeBegin(config)
    : config;
}

/** dbt lays each pass of a node's config over the last, and a None does not replace a value. */
export function overlay(configuration: Configuration, type: ResourceType, earlier: Dict, later: Dict): Dict {
  let result = later;
  earlier.each((key, value) => {
    if (value !== null && later.get(key) === null && isField(configuration, type, str(key)))
      result = result.copy().set(key, value);
  });
  return result;
}

/** The SQL of the hooks that one layer adds, unrendered. */
export function hooksOf({ values }: ConfigLayer, kind: 'pre-hook' | 'post-hook'): string[] {
  return listify(values.get(kind) ?? values.get(kind.replace('-', '_'))).map(
    (hook) => textAt(asDict(typeof hook === 'string' ? hookFromText(hook) : hook), 'sql') ?? '',
  );
}

/** Before dbt 1.7, a hook spelt with an underscore in YAML replaces the hooks of the layers under it. */
export function withoutReplacedHooks(layers: readonly ConfigLayer[]): ConfigLayer[] {
  return layers.map((layer, index) => {
    const above = layers.slice(index + 1).filter(({ place }) => 'path' in place);
    const replaced = ['pre_hook', 'post_hook']
      .filter((key) => above.some(({ values }) => values.has(key)))
      .flatMap((key) => [key, key.replace('_', '-')]);
    const kept = layer.values.entries().filter(([key]) => !replaced.includes(str(key)));
    return kept.length === layer.values.size ? layer : { ...layer, values: new Dict(kept) };
  });
}

export function canonicalKey(configuration: Configuration, key: string): string {
  if (key === 'pre_hook' || key === 'post_hook') return key.replace('_', '-');
  return Object.hasOwn(configuration.adapter.aliases, key)
    ? (configuration.adapter.aliases[key] as string)
    : key;
}

const layersByLevel = new WeakMap<Dict, ConfigLayer>();
/** A layer of dbt_project.yml is laid over the same config for thousands of nodes. */
const resultsByLayer = new WeakMap<ConfigLayer, WeakMap<Dict, Dict>>();

const SECTIONS: Partial<Record<ResourceType, string>> = {
  seed: 'seeds',
  snapshot: 'snapshots',
  source: 'sources',
  metric: 'metrics',
  semantic_model: 'semantic-models',
  saved_query: 'saved-queries',
  exposure: 'exposures',
  unit_test: 'unit_tests',
  function: 'functions',
};

/** Without a `+`, a mapping is a folder and anything else is a setting. */
function settingsOf(level: Dict): Dict {
  const settings = new Dict();
  for (const [key, value] of level.entries()) {
    const name = str(key);
    if (name.startsWith('+')) settings.set(name.slice(1).trim(), value);
    else if (!(value instanceof Dict)) settings.set(name, value);
  }
  return settings;
}

function withLayer(
  configuration: Configuration,
  type: ResourceType,
  earlier: Dict,
  layer: ConfigLayer,
): Dict {
  const defaults = defaultConfig(configuration, type);
  const config = earlier.copy();
  layer.values.each((written, value) => {
    const key = canonicalKey(configuration, str(written));
    const fail = (expected: string): never => {
      const reason = value instanceof Undefined ? value.error().message : `it is ${typeName(value)}`;
      throw new ProblemError(
        errorAt(layer.place, 'invalid-config', `'${key}' must be ${expected}, but ${reason}.`),
      );
    };
    if (value instanceof Undefined) fail('defined');
    config.set(key, defaults.has(key) ? mergeField(type, key, config.get(key) ?? null, value, fail) : value);
  });
  return config;
}

type Fail = (expected: string) => never;

function mergeField(type: ResourceType, key: string, current: Value, value: Value, fail: Fail): Value {
  const mapping = (): Dict => (value instanceof Dict ? value : fail('a mapping'));
  switch (key) {
    case 'pre-hook':
    case 'post-hook':
      return [...listify(current), ...listify(value).map((hook) => toHook(hook, fail))];
    case 'tags':
    case 'packages':
      return [...(type === 'source' ? [] : listify(current)), ...listify(value).map(str)];
    case 'meta':
    case 'quoting':
    case 'column_types':
    case 'docs':
    case 'contract':
    case 'latest_version_pointer':
      return mergeDicts(asDict(current), mapping());
    case CORE_KEYS.functionSettings:
      return mergeDicts(Dict.of({ quote_args: true }), mapping());
    case 'static_analysis':
      // YAML reads a bare `off` as a boolean, and dbt makes `False` of it.
      return value === null ? null : str(value);
    case 'grants':
      return mergeGrants(asDict(current), mapping());
    case 'snapshot_meta_column_names':
      return mergeDicts(NESTED_DEFAULTS.snapshotColumnNames, mapping());
    case 'freshness':
      return type === 'model' ? modelFreshness(value) : value;
    case 'enabled':
      return typeof value === 'boolean' ? value : fail('true or false');
    case 'full_refresh':
    case 'store_failures':
    case 'quote_columns':
      return value === null || typeof value === 'boolean' ? value : fail('true or false');
    case 'materialized':
      return typeof value === 'string' ? value : fail('text');
    default:
      return itemsOf(value) ?? value;
  }
}

function toHook(written: Value, fail: Fail): Dict {
  const hook = typeof written === 'string' ? hookFromText(written) : written;
  const sql = hook instanceof Dict ? hook.get('sql') : undefined;
  if (!(hook instanceof Dict) || typeof sql !== 'string') return fail('SQL, or a mapping with `sql`');
  return Dict.of({
    sql,
    transaction: truthy(hook.get('transaction') ?? true),
    index: hook.get('index') ?? null,
  });
}

/** `before_begin` and its kin give a hook as JSON. */
function hookFromText(sql: string): Value {
  try {
    if (/^\s*\{\s*"/.test(sql)) return loadJson(sql);
  } catch {
    // It only looked like JSON.
  }
  return Dict.of({ sql });
}

function mergeGrants(current: Dict, added: Dict): Dict {
  const grants = current.copy();
  for (const [key, grantees] of added.entries()) {
    const privilege = str(key).replace(/^\++/, '');
    const kept = privilege === key ? [] : listify(grants.get(privilege));
    grants.set(privilege, [...kept, ...listify(grantees)]);
  }
  return grants;
}

function modelFreshness(value: Value): Value {
  if (!(value instanceof Dict) || !value.has('build_after')) return null;
  return value
    .copy()
    .set('build_after', mergeDicts(NESTED_DEFAULTS.buildAfter, dictAt(value, 'build_after')));
}

function reconcileStoreFailures(config: Dict): Dict {
  const [stores, storedAs] = [config.get('store_failures'), config.get('store_failures_as')];
  if (storedAs !== null) return config.copy().set('store_failures', storedAs !== 'ephemeral');
  return stores === null ? config : config.copy().set('store_failures_as', stores ? 'table' : 'ephemeral');
}

/** dbt reads the start of a microbatch model as a moment, so templates get a datetime. */
function completeBegin(config: Dict): Dict {
  const begin = textAt(config, 'begin');
  if (begin === undefined || config.get('materialized') !== 'incremental') return config;
  return config.copy().set('begin', dateTimeFromIso(begin));
}
