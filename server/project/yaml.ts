import { dateFromIso, dateTimeFromIso, Dict, type Value } from '../jinja';
import type { Files } from '../base/files';
import { PROJECT_LIMITS } from '../base/limits';
import {
  CORE_TAGS,
  isMergeKey,
  mergedInto,
  parseYaml,
  parseYamlFile,
  resolveAlias,
  startOfNode,
} from '../base/yaml';
import type { YamlDocument, YamlMap, YamlNode, YamlPair, YamlScalar } from '../base/yaml';
import { errorAt, ProblemError, startOf } from './problems';

export class YamlError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** Reads YAML as PyYAML's safe loader does: version 1.1, and the last of two equal keys wins. */
export function loadYaml(text: string): Value {
  return valueOf(parseYaml(text));
}

/** As dbt reads a project's files: trimmed, so a block of text at the end loses its last newline. */
export function loadTrimmedYaml(text: string): Value {
  return valueOf(parseYamlFile(text.trimEnd()));
}

/** A file's top-level mapping, empty for an empty or missing file. Throws a `ProblemError`. */
export function readYamlFile(files: Files, file: string, { trims = true } = {}): Dict {
  const { text = '', fault } = files.contents(file);
  if (fault) throw new ProblemError(errorAt(startOf(file), 'unreadable-file', fault));
  try {
    const value = (trims ? loadTrimmedYaml(text) : loadYaml(text)) ?? new Dict();
    if (value instanceof Dict) return value;
    throw new YamlError('the top level must be a mapping of keys to values', 0);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const span = { file, start: error.offset, end: Math.min(error.offset + 1, text.length) };
    throw new ProblemError(errorAt(span, 'yaml-syntax', `Invalid YAML: ${error.message}.`));
  }
}

/** `no`, `1.0` and `2024-01-01` look like plain text, but are not read as text. */
export function readsAsText(text: string): boolean {
  try {
    return loadYaml(text) === text;
  } catch {
    return false;
  }
}

function valueOf({ root, fault }: YamlDocument): Value {
  if (fault) throw new YamlError(fault.message, fault.offset);
  const { yamlValues, yamlDepth } = PROJECT_LIMITS;
  const flattened = new Map<YamlMap, readonly YamlPair[]>();
  const repeated = new Map<YamlNode, { value: Value; size: number; depth: number }>();
  let left = yamlValues;
  // An alias shares its anchor's value, but counts in full: everything after this copies what it stands for.
  const repeat = (node: YamlNode, depth: number): Value => {
    const known = repeated.get(node);
    if (known && depth <= known.depth && known.size <= left) {
      left -= known.size;
      return known.value;
    }
    const before = left;
    const value = construct(node, depth);
    repeated.set(node, { value, size: before - left, depth });
    return value;
  };
  const construct = (node: YamlNode, depth: number): Value => {
    if (node.type === 'alias') return repeat(resolveAlias(node), depth);
    if (--left < 0 || depth > yamlDepth)
      throw new YamlError(
        `its aliases expand past the limit of ${yamlValues} values or ${yamlDepth} levels`,
        0,
      );
    if (node.type === 'scalar') return scalarValue(node);
    if (node.tag && node.tag !== '!' && node.tag !== CORE_TAGS + (node.type === 'map' ? 'map' : 'seq'))
      refuse(node, UNKNOWN_TAG);
    if (node.type === 'list') return node.items.map((item) => construct(item, depth + 1));
    const dict = new Dict();
    for (const pair of flatten(node, flattened)) {
      const key = resolveAlias(pair.key);
      if (key.type !== 'scalar')
        refuse(pair.key, 'a key cannot be a mapping or a list (quote a value that starts with "{{")');
      dict.set(key.value === '=' && !key.tag ? '=' : scalarValue(key), construct(pair.value, depth + 1));
    }
    return dict;
  };
  return construct(root, 0);
}

/** A mapping's pairs after those that it merges, weakest first. A pair that is merged twice counts once. */
function flatten(mapping: YamlMap, known: Map<YamlMap, readonly YamlPair[]>): readonly YamlPair[] {
  if (!mapping.pairs.some(isMergeKey)) return mapping.pairs;
  let pairs = known.get(mapping);
  if (pairs) return pairs;
  // Stored before the merge too, as a mapping may merge itself.
  known.set(mapping, (pairs = mapping.pairs.filter((pair) => !isMergeKey(pair))));
  const merged = mergedInto(mapping)
    .reverse()
    .flatMap((base) =>
      base.type === 'map' ? flatten(base, known) : refuse(base, "'<<' can merge only mappings"),
    );
  known.set(mapping, (pairs = [...new Set(merged), ...pairs]));
  return pairs;
}

function scalarValue(node: YamlScalar): Value {
  const { value, tag, style } = node;
  if (tag === '!' && style === 'plain' && value === '') return '';
  const isImplicit = tag ? tag === '!' : style === 'plain';
  if (isImplicit ? !MAY_BE_TYPED.test(value) : !tag || tag === `${CORE_TAGS}str`) return value;
  if (isImplicit && (value === '=' || value === '<<')) refuse(node, `'${value}' needs quotes`);
  const type = SCALAR_TYPES.find(({ name, pattern }) =>
    isImplicit ? pattern.test(value) : tag === CORE_TAGS + name,
  );
  if (!type) return isImplicit ? value : refuse(node, UNKNOWN_TAG);
  const converted = isImplicit || (type.tagged ?? type.pattern).test(value) ? type.convert(value) : undefined;
  return converted === undefined ? refuse(node, `this is not a valid ${type.name}`) : converted;
}

function refuse(node: YamlNode, message: string): never {
  throw new YamlError(message, startOfNode(node));
}

function toInteger(source: string): bigint | undefined {
  const digits = source.replace(/^[-+]|_/g, '');
  if (/^0[bx]$/.test(digits)) return undefined;
  const magnitude = digits
    .split(':')
    .reduce((total, part) => total * 60n + BigInt(/^0\d+$/.test(digits) ? `0o${part}` : part), 0n);
  return source.startsWith('-') ? -magnitude : magnitude;
}

function toFloat(source: string): number {
  const digits = source.replace(/^[-+]|_/g, '').toLowerCase();
  const magnitude =
    digits === '.inf' ? Infinity : digits.split(':').reduce((total, part) => total * 60 + +part, 0);
  return source.startsWith('-') ? -magnitude : magnitude;
}

const TIMESTAMP =
  /^(?:\d{4}-\d\d-\d\d|(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?)(:\d\d:\d\d(?:\.\d*)?)(?:[ \t]*(?:(Z)|([-+])(\d\d?)(:\d\d)?))?)$/;

function toTimestamp(source: string): Value | undefined {
  const [, year, month, day, hour, rest = '', utc, sign, zoneHour, zoneMinute = ':00'] =
    TIMESTAMP.exec(source) ?? [];
  const two = (part = ''): string => part.padStart(2, '0');
  const zone = utc ? '+00:00' : sign ? sign + two(zoneHour) + zoneMinute : '';
  try {
    if (!year) return dateFromIso(source);
    return dateTimeFromIso(`${year}-${two(month)}-${two(day)}T${two(hour)}${rest.replace(/\.$/, '')}${zone}`);
  } catch {
    return undefined;
  }
}

interface ScalarType {
  name: string;
  pattern: RegExp;
  /** What the type's explicit tag takes, where that is more than `pattern`. */
  tagged?: RegExp;
  convert(source: string): Value | undefined;
}

const UNKNOWN_TAG = "this tag is not supported (quote a value that starts with '!')";
/** Spares ordinary words the patterns below. */
const MAY_BE_TYPED = /^(?:[-+.\d]|(?:~|=|<<|null|yes|no|true|false|on|off|)$)/i;

const SCALAR_TYPES: readonly ScalarType[] = [
  { name: 'null', pattern: /^(?:~|null|Null|NULL|)$/, tagged: /^/, convert: () => null },
  {
    name: 'bool',
    pattern: /^(?:yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/,
    tagged: /^(?:yes|no|true|false|on|off)$/i,
    convert: (source) => /^(?:yes|true|on)$/i.test(source),
  },
  {
    name: 'int',
    pattern: /^[-+]?(?:0b[01_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*|0x[\da-fA-F_]+)$/,
    convert: toInteger,
  },
  {
    name: 'float',
    pattern:
      /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/,
    tagged: /^[-+]?(?:\.inf|\.nan|(?:\d[\d_]*(?::\d+)*(?:\.[\d_]*)?|\.\d[\d_]*)(?:e[-+]?\d+)?)$/i,
    convert: toFloat,
  },
  { name: 'timestamp', pattern: TIMESTAMP, convert: toTimestamp },
];
