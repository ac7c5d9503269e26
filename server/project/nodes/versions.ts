import { Dict, str, type Value } from '../../jinja';
import type { Configuration } from '../configuration';
import { below } from '../locate';
import { configLayersOf, propertiesOf, type Entry } from '../properties';
import type { ConfigLayer, Node, Properties } from '../types';
import { asDict, dictAt, dictsAt, listAt, listify, mergeDicts, textAt } from '../../base/values';
import type { Identity } from './renderer';

/** One item of a model's `versions`. */
export interface Version {
  entry: Entry;
  v: Value;
  latest: Value;
  /** The names that its file may have, without the extension, the preferred one first. */
  stems: readonly string[];
  own: Properties;
}

export function versionsOf(entry: Entry): readonly Version[] {
  let versions = cache.get(entry);
  if (!versions) cache.set(entry, (versions = readVersions(entry)));
  return versions;
}

/** The model's columns that a version includes, and then its own. */
export function versionProperties({ entry, own }: Version): Properties {
  const [choice] = dictsAt(own.values, 'columns').find(([column]) => column.has('include')) ?? [];
  const include = choice?.get('include') ?? '*';
  const excluded = choice ? listAt(choice, 'exclude') : [];
  const inherited = entry.columns.filter(({ values }) => {
    const name = values.get('name') ?? null;
    return (
      (include === '*' || include === 'all' || listify(include).includes(name)) && !excluded.includes(name)
    );
  });
  const shared = entry.values.entries().filter(([key]) => key !== 'deprecation_date' && key !== 'time_spine');
  const values = mergeDicts(new Dict(shared), own.values);
  return { values, place: own.place, columns: [...inherited, ...own.columns] };
}

export function versionPatch(
  identity: Identity,
  version: Version,
): { patched: Partial<Node>; patchLayers: ConfigLayer[] } {
  const { entry, v, latest, own } = version;
  const patched = {
    id: `model.${identity.packageName}.${entry.name}.v${str(v)}`,
    name: entry.name,
    fqn: [...identity.fqn.slice(0, -1), entry.name, `v${str(v)}`],
    version: v,
    latestVersion: latest,
    properties: versionProperties(version),
  };
  const shared = configLayersOf(entry);
  const values = deepMerge(
    mergeDicts(...shared.map((layer) => layer.values).reverse()),
    dictAt(own.values, 'config'),
  );
  const place = own.values.has('config') ? below(own.place, 'config') : below(entry.place, 'config');
  return { patched, patchLayers: [{ values, place }] };
}

/** Whether dbt, from 1.12, follows the build of this model with a view under the name that has no version. */
export function hasLatestVersionPointer(configuration: Configuration, node: Node): boolean {
  const isLatest = node.version !== undefined && str(node.version) === str(node.latestVersion ?? null);
  const enabled = dictAt(node.config, 'latest_version_pointer').get('enabled');
  const isOn = enabled ?? configuration.hasFlag('latest_version_pointer_enabled_by_default');
  return isLatest && isOn === true && configuration.isAtLeast('1.12');
}

/** dbt puts a version's list items before the model's. */
export function deepMerge(model: Dict, version: Dict): Dict {
  const merged = model.copy();
  for (const [key, value] of version.entries()) {
    if (value instanceof Dict) merged.set(key, deepMerge(asDict(model.get(key)), value));
    else merged.set(key, Array.isArray(value) ? [...value, ...listify(model.get(key))] : value);
  }
  return merged;
}

const cache = new WeakMap<Entry, readonly Version[]>();

function readVersions(entry: Entry): Version[] {
  const items = dictsAt(entry.values, 'versions');
  const numberOf = (item: Dict): Value => item.get('v') ?? null;
  const highest =
    items
      .map(([item]) => numberOf(item))
      .sort(compareVersions)
      .at(-1) ?? null;
  const latest = entry.values.get('latest_version') ?? highest;
  return items.map(([item, index]) => {
    const v = numberOf(item);
    const stem = textAt(item, 'defined_in') ?? `${entry.name}_v${str(v)}`;
    const stems = str(v) === str(latest) ? [stem, entry.name] : [stem];
    return { entry, v, latest, stems, own: propertiesOf(item, below(entry.place, 'versions', index)) };
  });
}

function compareVersions(a: Value, b: Value): number {
  const difference = Number(str(a)) - Number(str(b));
  return Number.isNaN(difference) ? (str(a) < str(b) ? -1 : 1) : difference;
}
