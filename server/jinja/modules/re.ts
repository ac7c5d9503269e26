/** `modules.re`. */
import { refuseMember, unsupported, valueError } from '../errors';
import { checkStringLength } from '../limits';
import { Dict, Tuple } from '../python/collections';
import {
  boundMethod,
  expectInteger,
  expectText,
  functionTable,
  isNone,
  methodTable,
  type Bound,
} from '../python/functions';
import { OPERATORS } from '../python/operators';
import { call, compare, equals, repr, textOf } from '../python/protocols';
import { PyIterator, slice } from '../python/sequences';
import { PyObject, type Value } from '../values';
import { missingMembers } from './missing';
import { RegexEngine, type SearchMode } from './regex-engine';
import { Match } from './regex-match';
import { REGEX_FLAGS } from './regex-translation';

const FLAG_NAMES = {
  IGNORECASE: 'i',
  LOCALE: 'L',
  MULTILINE: 'm',
  DOTALL: 's',
  UNICODE: 'u',
  VERBOSE: 'x',
  ASCII: 'a',
} as const;
const CACHED_PATTERNS = 512;

/** An int that prints as its name. */
class Flag extends PyObject {
  readonly typeName = 'RegexFlag';

  constructor(
    private readonly name: string,
    private readonly value: bigint,
  ) {
    super();
  }

  override asInteger = (): bigint => this.value;
  override asNumber = this.asInteger;
  override truthy = (): boolean => this.value !== 0n;
  override repr = (): string => `re.${this.name}`;
  override equals = (other: Value): boolean => equals(this.value, other);
  override compare = (other: Value): number => compare(this.value, other);

  override getAttr(name: string): Value {
    if (name === 'name' || name === 'value') return this[name];
    throw unsupported(`RegexFlag.${name}`);
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    const apply = OPERATORS[operator as keyof typeof OPERATORS];
    return reflected ? apply?.(other, this.value) : apply?.(this.value, other);
  }
}

class Pattern extends PyObject {
  readonly typeName = 're.Pattern';
  private readonly engine: RegexEngine;

  constructor(
    private readonly source: string,
    flags: number,
  ) {
    super();
    this.engine = new RegexEngine(source, flags);
  }

  /** The bounds are `pos` and `endpos`. */
  find([value, start = 0n, end]: Bound, mode: SearchMode, most = Infinity): Match[] {
    const upTo = (text: string, bound: Value): string =>
      expectText(slice(text, [0n, BigInt(Math.max(0, expectInteger(bound)))]));
    const text = end === undefined ? expectText(value) : upTo(expectText(value), end);
    const found = this.engine.find(text, mode, most, start === 0n ? 0 : upTo(text, start).length);
    return found.map((match) => new Match(match, this.engine.translation.groupNumbers));
  }

  override getAttr(name: string): Value | undefined {
    const { flags, groupCount, groupNumbers } = this.engine.translation;
    if (name === 'pattern') return this.source;
    if (name === 'flags') return BigInt(flags & REGEX_FLAGS.a ? flags : flags | REGEX_FLAGS.u);
    if (name === 'groups') return BigInt(groupCount);
    if (name === 'groupindex')
      return new Dict([...groupNumbers].map(([group, number]) => [group, BigInt(number)]));
    return boundMethod(METHODS, this, name) ?? refuseMember('Pattern', ['scanner'], name);
  }

  override repr(): string {
    const flags = Object.entries(FLAG_NAMES).filter(
      ([, letter]) => letter !== 'u' && this.engine.translation.flags & REGEX_FLAGS[letter],
    );
    return `re.compile(${repr(this.source)}${flags.length > 0 ? ', ' : ''}${flags.map(([name]) => `re.${name}`).join('|')})`;
  }
}

const METHODS = methodTable<Pattern>({
  'search(string, pos?, endpos?)': (pattern, args) => pattern.find(args, 'search', 1)[0] ?? null,
  'match(string, pos?, endpos?)': (pattern, args) => pattern.find(args, 'match', 1)[0] ?? null,
  'fullmatch(string, pos?, endpos?)': (pattern, args) => pattern.find(args, 'fullmatch', 1)[0] ?? null,
  'finditer(string, pos?, endpos?)': (pattern, args) =>
    new PyIterator('callable_iterator', pattern.find(args, 'search')),
  'findall(string, pos?, endpos?)': (pattern, args) =>
    pattern.find(args, 'search').map((match) => {
      const groups = match.groups('');
      return groups.length > 1 ? new Tuple(groups) : (groups[0] ?? match.found[0]);
    }),
  'split(string, maxsplit?)': (pattern, [text, most]) =>
    between(pattern, text, most, (match) => match.groups(null)),
  'sub(repl, string, count?)': (pattern, args) => substitute(pattern, args)[0],
  'subn(repl, string, count?)': (pattern, args) => new Tuple(substitute(pattern, args)),
});

const patterns = new Map<string, Pattern>();

export const RE_MODULE = new Dict([
  ...functionTable({
    'compile(pattern, flags?)': ([pattern, flags]) => compile(pattern, flags),
    'escape(pattern)': ([text]) => expectText(text).replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&'),
    'purge()': () => null,
    ...shortcut('search', 'string'),
    ...shortcut('match', 'string'),
    ...shortcut('fullmatch', 'string'),
    ...shortcut('finditer', 'string'),
    ...shortcut('findall', 'string'),
    ...shortcut('split', 'string, maxsplit?'),
    ...shortcut('sub', 'repl, string, count?'),
    ...shortcut('subn', 'repl, string, count?'),
  }),
  ...missingMembers('re', 'Match Pattern RegexFlag error template'),
  ['NOFLAG', new Flag('NOFLAG', 0n)],
  ...Object.entries(FLAG_NAMES).flatMap(([name, letter]) => {
    const flag = new Flag(name, BigInt(REGEX_FLAGS[letter]));
    return [name, letter.toUpperCase()].map((key) => [key, flag] as const);
  }),
]);

/** The module's function for a pattern's method: the pattern comes first and the flags last. */
function shortcut(name: string, parameters: string): Record<string, (bound: Bound) => Value> {
  return {
    [`${name}(pattern, ${parameters}, flags?)`]: ([pattern, ...rest]) => {
      const method = compile(pattern, rest.pop()).getAttr(name) ?? null;
      return call(
        method,
        rest.filter((argument) => argument !== undefined),
      );
    },
  };
}

function compile(source: Value | undefined, flagsValue: Value = 0n): Pattern {
  const flags = expectInteger(flagsValue);
  if (source instanceof Pattern && flags !== 0)
    throw valueError('cannot process flags argument with a compiled pattern');
  if (source instanceof Pattern) return source;
  const key = `${flags} ${expectText(source)}`;
  if (patterns.size >= CACHED_PATTERNS) patterns.clear();
  const pattern = patterns.get(key) ?? new Pattern(expectText(source), flags);
  patterns.set(key, pattern);
  return pattern;
}

/** The text around the first `most` matches, or all when that is 0, with something in place of each match. */
function between(
  pattern: Pattern,
  value: Value | undefined,
  most: Value = 0n,
  inPlaceOf: (match: Match) => Value[],
): Value[] {
  const text = expectText(value);
  const pieces: Value[] = [];
  let position = 0;
  for (const match of pattern.find([text], 'search', expectInteger(most) || Infinity)) {
    pieces.push(text.slice(position, match.found.index), ...inPlaceOf(match));
    position = match.found.index + match.found[0].length;
  }
  pieces.push(text.slice(position));
  return pieces;
}

function substitute(pattern: Pattern, [replacement = null, text, most]: Bound): [string, bigint] {
  const template = textOf(replacement);
  let added = 0;
  const pieces = between(pattern, text, most, (match) => {
    const result = template === undefined ? call(replacement, [match]) : match.expand(template);
    const piece = isNone(result) ? '' : expectText(result);
    checkStringLength((added += piece.length));
    return [piece];
  });
  return [pieces.join(''), BigInt((pieces.length - 1) / 2)];
}
