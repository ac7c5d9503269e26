import { CORE_KEYS } from '../adapters';
import { Dict, type Value } from '../jinja';
import { defaultConfig as configOfPinnedVersion } from './configFields';
import type { Configuration } from './configuration';
import type { ResourceType } from './types';

/** The config keys that the installed dbt knows for a kind of node, in its order. Do not change the result. */
export function defaultConfig(configuration: Configuration, type: ResourceType): Dict {
  const cacheKey = `${configuration.dbtVersion} ${type}`;
  let defaults = cache.get(cacheKey);
  if (!defaults) {
    const entries = configOfPinnedVersion(configuration, type).entries();
    for (const { key, value = null, since, types, after } of ADDED_KEYS) {
      if (!types.includes(type) || !configuration.isAtLeast(since)) continue;
      const index = entries.findIndex(([other]) => other === after);
      entries.splice(index < 0 ? entries.length : index + 1, 0, [key, value]);
    }
    cache.set(cacheKey, (defaults = new Dict(entries)));
  }
  return defaults;
}

export function isField(configuration: Configuration, type: ResourceType, key: string): boolean {
  return defaultConfig(configuration, type).has(key);
}

const cache = new Map<string, Dict>();

interface AddedKey {
  key: string;
  value?: Value;
  since: string;
  types: readonly ResourceType[];
  /** The key that it follows. By default it is the last. */
  after?: string;
}

const ADDED_KEYS: readonly AddedKey[] = [
  {
    key: 'static_analysis',
    since: '1.11.9',
    types: ['model', 'analysis', 'operation', 'seed', 'snapshot', 'function', 'test', 'source', 'unit_test'],
    after: 'group',
  },
  { key: 'sql_header', since: '1.12', types: ['test'], after: 'store_failures_as' },
  { key: 'on_error', since: '1.12', types: ['model'] },
  {
    key: 'latest_version_pointer',
    value: Dict.of({ enabled: null, alias: null }),
    since: '1.12',
    types: ['model'],
  },
  {
    key: CORE_KEYS.functionSettings,
    value: Dict.of({ quote_args: true }),
    since: '1.12',
    types: ['function'],
  },
];
