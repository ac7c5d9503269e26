/** The deprecations that dbt raises by validating against its JSON schemas, which it does on a few adapters only. */
import { locateSetting } from '../../analysis/plans/places';
import {
  type Schema,
  schemaOf,
  type SchemaKind,
  validatorSource,
} from '../../analysis/yamlSchemas/installed';
import { keysAt } from '../../analysis/yamlSchemas/paths';
import { violationsOf, type Violation } from '../../analysis/yamlSchemas/violations';
import { memoize } from '../../base/memo';
import { type Json, type KeyPath, type Node, type Project, toJson } from '../../project';
import { movedUnder, renamed } from './fixes';
import type { Deprecation, DeprecationFix } from './types';

export type KeyDeprecation = Omit<Deprecation, 'span'> & { path: KeyPath };
type Data = Record<string, Json>;

interface Rules {
  /** The config keys that dbt allows on this adapter though its schemas lack them. */
  extraKeys: string[];
  /** The sections of dbt_project.yml whose keys are looked at. */
  sections: string[];
  /** From dbt 1.12, only a known key is said to lack its plus. */
  knowsProjectKeys: boolean;
}

/** Read from the installed dbt's source, as each release changes them. Undefined where it does not validate. */
const rulesOf = memoize((project: Project): Rules | undefined => {
  const text = validatorSource(project)?.text ?? '';
  const { adapterType } = project.configuration.profile;
  const stringsAfter = (start: string): string[] => {
    const body = new RegExp(`${start}([^\\]}]*)`).exec(text)?.[1] ?? '';
    return [...body.matchAll(/"(\w+)"/g)].map(([, each = '']) => each);
  };
  const optIn = /environ\.get\("(DBT_ENV_PRIVATE\w+)"\)/.exec(text)?.[1];
  if (!stringsAfter('_SUPPORTED_ADAPTERS = \\{').includes(adapterType) || (optIn && !project.env()[optIn]))
    return undefined;
  return {
    extraKeys: stringsAfter(`"${adapterType}": \\[`),
    sections: stringsAfter('_HIERARCHICAL_CONFIG_KEYS = \\{'),
    knowsProjectKeys: text.includes('_allowed_config_fields_for_project_property'),
  };
});

export function schemaDeprecations(project: Project, kind: SchemaKind, read: () => Json): KeyDeprecation[] {
  const rules = rulesOf(project);
  const schema = rules && schemaOf(project, kind);
  if (!rules || !schema) return [];
  const data = read() as Data;
  return Object.entries(data).flatMap(([section, value]): KeyDeprecation[] => {
    if (!Object.hasOwn(schema.properties ?? {}, section)) {
      const message = `dbt deprecates unknown keys at the top of a file, such as '${section}'.`;
      return isReported(section) ? [{ event: 'CustomTopLevelKeyDeprecation', message, path: [section] }] : [];
    }
    return violationsOf(schema, `/properties/${section}`, value).flatMap((violation) => {
      const path = [section, ...violation.path];
      const [union, ...inner] = violation.unions;
      if (inner.length > 0) return [];
      if (violation.kind === 'wrong-type') {
        const isSetting = kind === 'project' && rules.sections.includes(section) && union?.length === 0;
        return isSetting && path.length > 1 ? inProjectConfig(schema, rules, path, valueIn(data, path)) : [];
      }
      const key = String(path.at(-1));
      if (!isReported(key)) return [];
      if (!union) return inObject(schema, rules, path, valueIn(data, path));
      return union.at(-1) === 'config' && !rules.extraKeys.includes(key)
        ? [inConfig(path, movedUnder(path, ['meta'], false))]
        : [];
    });
  });
}

/** dbt validates what a model's `config()` calls set, and no other kind of node's. */
export function configCallDeprecations(project: Project, node: Node): Deprecation[] {
  const rules = rulesOf(project);
  const schema = rules && node.resourceType === 'model' ? schemaOf(project, 'properties') : undefined;
  if (!rules || !schema) return [];
  const allowed = [
    ...rules.extraKeys,
    'pre-hook',
    'post-hook',
    ...(node.language === 'python' ? PYTHON_KEYS : []),
  ];
  const isRaised = ({ kind, path, unions }: Violation): boolean =>
    kind === 'unknown-key' && unions.length <= 1 && !(path.length === 1 && allowed.includes(String(path[0])));
  return node.configLayers
    .filter(({ place }) => 'start' in place)
    .flatMap(({ values, place }) =>
      violationsOf(schema, '/definitions/ModelConfig', toJson(values))
        .filter((violation) => isRaised(violation) && isReported(String(violation.path.at(-1))))
        .map(({ path }) => {
          const { event, message } = path.length === 1 ? inConfig(path) : customKey(path);
          const key = String(path.at(-1));
          return {
            event,
            message,
            span: locateSetting(project, place, /^[\w-]+$/.test(key) ? key : 'config'),
          };
        }),
    );
}

const PYTHON_KEYS = ['config_keys_used', 'config_keys_defaults', 'meta_keys_used', 'meta_keys_defaults'];

/** dbt finds the keys in its validator's message, and misses those with a space. */
function isReported(key: string): boolean {
  return /^\S+$/.test(key);
}

function inObject(schema: Schema, { extraKeys }: Rules, path: KeyPath, value: Json): KeyDeprecation[] {
  const key = String(path.at(-1));
  const isOfSource = path[0] === 'sources';
  if (key === 'type_params' || (isOfSource && path.length === 3 && extraKeys.includes(key))) return [];
  if (isOfSource && key === 'overrides') {
    const message = "dbt deprecates 'overrides'. Disable the package's source, and define your own.";
    return [{ event: 'SourceOverrideDeprecation', message, path }];
  }
  const configKeys = keysAt(schema, [...path.slice(0, -1), 'config']);
  if (configKeys.size === 0 || !(configKeys.has(key) || extraKeys.includes(key)))
    return [
      {
        ...customKey(path),
        fix: configKeys.has('meta') ? movedUnder(path, ['config', 'meta'], false) : undefined,
      },
    ];
  const owner = String(path.at(-3));
  const keepsManifest = value !== null && (SAME_IN_CONFIG[owner]?.includes(key) ?? false);
  const message = `dbt deprecates '${key}' here. It belongs under 'config'.`;
  return [
    {
      event: 'PropertyMovedToConfigDeprecation',
      message,
      path,
      fix: movedUnder(path, ['config'], keepsManifest),
    },
  ];
}

/**
 * The keys that mean the same in both places. dbt ignores most others outside `config`, and gives a source's tags
 * to its tests only from outside it.
 */
const SAME_IN_CONFIG: Partial<Record<string, string[]>> = {
  models: ['meta', 'docs', 'group', 'contract', 'access'],
  seeds: ['meta', 'docs', 'group'],
  snapshots: ['meta', 'docs', 'group'],
  columns: ['meta', 'tags'],
  exposures: ['meta', 'tags'],
  sources: ['meta', 'freshness', 'loaded_at_field'],
  tables: ['meta', 'freshness', 'loaded_at_field'],
};

function customKey(path: KeyPath): KeyDeprecation {
  const message = `dbt deprecates unknown keys such as '${path.at(-1)}'. A key of your own belongs under 'config.meta'.`;
  return { event: 'CustomKeyInObjectDeprecation', message, path };
}

function inConfig(path: KeyPath, fix?: DeprecationFix): KeyDeprecation {
  const message = `dbt deprecates unknown configs such as '${path.at(-1)}'. A key of your own belongs under 'meta'.`;
  return { event: 'CustomKeyInConfigDeprecation', message, path, fix };
}

/** The schema takes any key that it does not know for a folder, so a setting shows as a folder of the wrong type. */
function inProjectConfig(schema: Schema, rules: Rules, path: KeyPath, value: Json): KeyDeprecation[] {
  const key = path.at(-1);
  if (typeof key !== 'string') return [];
  const known = [...keysAt(schema, path.slice(0, 1)).keys(), ...rules.extraKeys.map((each) => `+${each}`)];
  const isConfig = (step: string | number): boolean => known.includes(String(step));
  const lacksPlus = rules.knowsProjectKeys
    ? isConfig(`+${key}`) && !path.some(isConfig)
    : !key.startsWith('+');
  if (!lacksPlus) return rules.knowsProjectKeys && !isConfig(key) ? [inConfig(path)] : [];
  // An empty folder and a key inside a setting are reported too, and a plus would be wrong for both.
  const isInSetting = path.slice(1, -1).some((step) => String(step).startsWith('+') || isConfig(`+${step}`));
  const fix = value === null || isInSetting ? undefined : renamed(path, `+${key}`, true);
  const message = `dbt deprecates a config with no + before it, and takes '${key}' for one.`;
  return [{ event: 'MissingPlusPrefixDeprecation', message, path, fix }];
}

function valueIn(data: Data, path: KeyPath): Json {
  return path.reduce((value: Json, step) => (value as Data)[step] ?? null, data);
}
