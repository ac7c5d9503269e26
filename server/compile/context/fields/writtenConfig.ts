/** The fields that tell how a node's config was written. */
import { Dict, str, type Value } from '../../../jinja';
import {
  asDict,
  canonicalKey,
  deepCopy,
  dictAt,
  listify,
  mergeDicts,
  readYamlFile,
  withProjectLayers,
} from '../../../project';
import type { ConfigLayer, Node } from '../../../project';
import { Unknowable } from '../../../base/objects';
import { deepMerge } from '../../../project/nodes/versions';
import type { FieldInputs } from './records';
import { writtenCall } from './writtenCall';

/** dbt's `config_call_dict`: the node's `config()` calls, merged. */
export function configCallDict(node: Node): Dict {
  const calls = (node.configCalls ?? []).map(({ values }) => withHooksLast(deepCopy(values)));
  const isStatic = calls.length > 0 && isParsedStatically(node);
  const steps = isStatic ? calls.flatMap((call) => call.entries().map((entry) => new Dict([entry]))) : calls;
  const [merged = new Dict(), ...later] = steps.filter((step) => step.size > 0);
  for (const [key, value] of later.flatMap((step) => step.entries()))
    merged.set(key, mergeSetting(str(key), merged.get(key), value));
  return merged;
}

/** dbt's `unrendered_config`, in which each layer replaces the keys of the last, with no merging. */
export function unrenderedConfig(inputs: FieldInputs): Value {
  const { indexes, node } = inputs;
  const { configuration } = indexes;
  const { configCalls = [], resourceType } = node;
  const patches = node.configLayers.filter((layer) => !layer.unrendered && !configCalls.includes(layer));
  const unrenderedCall = unrenderedCallDict(inputs);
  if (!(unrenderedCall instanceof Dict)) return unrenderedCall;
  // dbt moves the keys that stand beside `config` to the end of it, but only for nodes with SQL.
  let written = (node.configCalls ? patches.toReversed() : patches.slice(-1)).map(({ values }) => values);
  if (keepsJinja(inputs) && node.configCalls && patches.length > 0)
    written = [deepMerge(mergeDicts(...written), configAsWritten(inputs))];
  const called = [unrenderedCall.size > 0 ? unrenderedCall : configCallDict(node)];
  // Until a patch merges them again, the static parser's values stand as they were written.
  if (patches.length === 0 && isParsedStatically(node))
    called.push(
      ...configCalls.map(({ values }) => new Dict(values.entries().filter(([key]) => key !== 'grants'))),
    );
  const own = [...written, ...called].map((values): ConfigLayer => ({
    values,
    place: { file: node.file, path: [] },
  }));
  // For this field alone, dbt reads a function's settings from `models:`.
  const subject = { ...node, resourceType: resourceType === 'function' ? 'model' : resourceType };
  const entries = withProjectLayers(configuration, subject, own).flatMap((layer) =>
    (layer.unrendered ?? layer.values).entries(),
  );
  const keyOf = (key: string): string => (key.endsWith('_hook') ? key : canonicalKey(configuration, key));
  return deepCopy(new Dict(entries.map(([key, value]) => [keyOf(str(key)), value])));
}

export function unrenderedCallDict(inputs: FieldInputs): Value {
  const { indexes, node } = inputs;
  if (!keepsJinja(inputs) || !node.configCalls?.length || node.language === 'python') return new Dict();
  // dbt renders neither these models nor its own `unique` and `not_null`, so it sees no call.
  if (isParsedStatically(node) || (node.test && !node.macroIds?.length)) return new Dict();
  return indexes.configuration.isAtLeast('1.12') ? writtenCall(node.rawCode) : new Unknowable(WITH_JINJA);
}

/** The `config` of a node's entry, with its Jinja. The index keeps only rendered values, so this reads the file. */
function configAsWritten({ indexes, node: { properties } }: FieldInputs): Dict {
  if (!properties) return new Dict();
  const { file, path } = properties.place;
  const { files } = indexes.configuration;
  const contents = files.contents(file);
  if (!writtenFiles.has(contents)) writtenFiles.set(contents, readYamlFile(files, file));
  let value: Value | undefined = writtenFiles.get(contents);
  for (const step of path)
    value = Array.isArray(value) ? value[Number(step)] : asDict(value).get(String(step));
  return dictAt(asDict(value), 'config');
}

const writtenFiles = new WeakMap<object, Dict>();

const FLAG = 'state_modified_compare_more_unrendered_values';
const WITH_JINJA = `a node's unrendered config under the flag ${FLAG}`;

function keepsJinja({ indexes }: FieldInputs): boolean {
  return indexes.configuration.hasFlag(FLAG);
}

function withHooksLast(call: Dict): Dict {
  for (const key of ['pre_hook', 'post_hook']) {
    const hooks = call.get(key);
    if (call.delete(key)) call.set(key.replace('_', '-'), hooks ?? null);
  }
  return call;
}

function mergeSetting(key: string, current: Value | undefined, value: Value): Value {
  if (['pre-hook', 'post-hook', 'tags'].includes(key)) return [...listify(current), ...listify(value)];
  if (['quoting', 'column_types', 'meta', 'docs', 'contract'].includes(key))
    return mergeDicts(asDict(current), asDict(value));
  if (key !== 'grants') return value;
  const grants = new Dict(
    asDict(current)
      .entries()
      .map(([privilege, grantees]) => [privilege, listify(grantees)]),
  );
  for (const [privilege, grantees] of asDict(value).entries()) {
    const kept = str(privilege).startsWith('+') ? listify(grants.get(privilege)) : [];
    grants.set(privilege, [...kept, ...listify(grantees)]);
  }
  return grants;
}

/** dbt does not render a model that only calls `ref`, `source` and `config` with text, booleans and no hooks. */
function isParsedStatically({ resourceType, language, rawCode, macroIds = [] }: Node): boolean {
  if (resourceType !== 'model' || language !== 'sql' || rawCode.includes('{%')) return false;
  if (macroIds.some((id) => /\.(ref|source|config)$/.test(id))) return false;
  const isPlain = (call: string): boolean => {
    const bare = call.replace(/'[^']*'|"[^"]*"/g, '').trim();
    if (/^(ref|source)\([\w\s=,.]*\)$/.test(bare)) return true;
    return /^config\((\w+\s*=|true|false|[\s,:[\]{}])*\)$/i.test(bare) && !/(pre|post)_hook/.test(bare);
  };
  const [, ...tags] = rawCode.replace(/\{#.*?#\}/gs, '').split(/\{\{-?/);
  return tags.every((tag) => isPlain(/^(.*?\))\s*-?\}\}/s.exec(tag)?.[1] ?? ''));
}
