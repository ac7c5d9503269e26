import {
  CHOMPING_MODE,
  constructFromEvents,
  defineMappingTag,
  defineScalarTag,
  EVENT_ID,
  mergeTag,
  NOT_RESOLVED,
  parseEvents,
  Schema,
  seqTag,
  strTag,
  YAMLException,
  type ScalarTagDefinition,
} from 'js-yaml';
import { dateFromIso, dateTimeFromIso, Dict, type Value } from '../jinja';
import type { Files } from '../base/files';
import { PROJECT_LIMITS } from '../base/limits';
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
  // js-yaml refuses a stream with no document, which PyYAML reads as None.
  if (!/^[ \t]*[^\s#]/m.test(text)) return null;
  try {
    const events = parseEvents(text, { maxDepth: PROJECT_LIMITS.yamlDepth });
    // js-yaml ends every block of text with a newline, and PyYAML only one that had it.
    const last = events.findLast((event) => event.type === EVENT_ID.SCALAR);
    if (last?.valueEnd === text.length && !text.endsWith('\n')) last.chomping = CHOMPING_MODE.STRIP;
    const documents = constructFromEvents(events, { source: text, schema: SCHEMA, json: true }) as Value[];
    if (documents.length > 1) throw new YamlError('a file may hold only one document', 0);
    const [value = null] = documents;
    if (text.includes('*') && text.includes('&')) checkExpandedSize(value);
    return value;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The reason alone: the exception's message quotes the file, which may hold a password.
    throw new YamlError(error.reason, error.mark?.position ?? 0);
  }
}

/**
 * A file's top-level mapping, empty for an empty or missing file. Throws a `ProblemError`.
 * dbt trims every file but profiles.yml, so a block of text at the end loses its last newline.
 */
export function readYamlFile(files: Files, file: string, { trims = true } = {}): Dict {
  const { text = '', fault } = files.contents(file);
  if (fault) throw new ProblemError(errorAt(startOf(file), 'unreadable-file', fault));
  try {
    const value = loadYaml(trims ? text.trimEnd() : text) ?? new Dict();
    if (value instanceof Dict) return value;
    throw new YamlError('the top level must be a mapping of keys to values', 0);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const span = { file, start: error.offset, end: Math.min(error.offset + 1, text.length) };
    throw new ProblemError(errorAt(span, 'yaml-syntax', `Invalid YAML: ${error.message}.`));
  }
}

/** Aliases cost nothing to load, but everything after this copies what they stand for. */
function checkExpandedSize(root: Value): void {
  let left = PROJECT_LIMITS.yamlValues;
  const visit = (value: Value, depth: number): void => {
    if (--left < 0 || depth > PROJECT_LIMITS.yamlDepth) {
      const { yamlValues, yamlDepth } = PROJECT_LIMITS;
      throw new YamlError(
        `its aliases expand past the limit of ${yamlValues} values or ${yamlDepth} levels`,
        0,
      );
    }
    const items = value instanceof Dict ? value.values() : value;
    if (Array.isArray(items)) for (const item of items) visit(item, depth + 1);
  };
  visit(root, 0);
}

function scalarTag(
  name: string,
  firstCharacters: readonly string[],
  pattern: RegExp,
  convert: (source: string) => Value,
): ScalarTagDefinition<Value> {
  return defineScalarTag<Value>(`tag:yaml.org,2002:${name}`, {
    implicit: true,
    implicitFirstChars: firstCharacters,
    resolve: (source, isExplicit) =>
      pattern.test(source) || (isExplicit && /^[-+]?\d+$/.test(source)) ? convert(source) : NOT_RESOLVED,
    identify: () => false,
  });
}

function toInteger(source: string): bigint {
  const digits = source.replace(/^[-+]|_/g, '');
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

function toTimestamp(source: string): Value {
  const [, year, month, day, hour, rest = '', utc, sign, zoneHour, zoneMinute = ':00'] =
    TIMESTAMP.exec(source) ?? [];
  const two = (part = ''): string => part.padStart(2, '0');
  const zone = utc ? '+00:00' : sign ? sign + two(zoneHour) + zoneMinute : '';
  try {
    if (!year) return dateFromIso(source);
    return dateTimeFromIso(`${year}-${two(month)}-${two(day)}T${two(hour)}${rest.replace(/\.$/, '')}${zone}`);
  } catch {
    throw new YAMLException(`${source} is not a date`);
  }
}

const DIGITS = [...'0123456789'];

// js-yaml's own 1.1 tags round big integers, merge 1 with 1.0, and read `y` and `n` as booleans.
const SCHEMA = new Schema([
  strTag,
  seqTag,
  mergeTag,
  defineMappingTag<Dict>('tag:yaml.org,2002:map', {
    create: () => new Dict(),
    addPair: (dict, key, value) => {
      if (key instanceof Dict || Array.isArray(key))
        return 'a key cannot be a mapping or a list (quote a value that starts with "{{")';
      dict.set(key as Value, value as Value);
      return '';
    },
    has: (dict, key) => !(key instanceof Dict || Array.isArray(key)) && dict.has(key as Value),
    keys: (dict) => dict.keys(),
    get: (dict, key) => dict.get(key as Value),
    identify: () => false,
  }),
  scalarTag('null', ['', ...'~nN'], /^(?:~|null|Null|NULL|)$/, () => null),
  scalarTag(
    'bool',
    [...'yYnNtTfFoO'],
    /^(?:yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/,
    (source) => /^(?:yes|true|on)$/i.test(source),
  ),
  scalarTag(
    'int',
    [...DIGITS, ...'-+'],
    /^[-+]?(?:0b_*[01][01_]*|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*|0x_*[\da-fA-F][\da-fA-F_]*)$/,
    toInteger,
  ),
  scalarTag(
    'float',
    [...DIGITS, ...'-+.'],
    /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/,
    toFloat,
  ),
  scalarTag('timestamp', DIGITS, TIMESTAMP, toTimestamp),
]);
