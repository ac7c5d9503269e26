import { refuseMember, valueError } from '../errors';
import { Dict, Tuple } from '../python/collections';
import { decodeEscapes } from '../python/escapes';
import { boundMethod, expectText, given, methodTable } from '../python/functions';
import { length, repr, textOf } from '../python/protocols';
import { PyObject, type Value } from '../values';
import type { Translation } from './regex-translation';

const TEMPLATE_ESCAPE = /\\(?:g<([^>]*)>|0[0-7]{0,2}|[0-7]{3}|(\d\d?)|.|$)/gs;

export class Match extends PyObject {
  readonly typeName = 're.Match';

  constructor(
    readonly found: RegExpExecArray,
    readonly groupNumbers: Translation['groupNumbers'],
  ) {
    super();
  }

  group(key: Value): string | null {
    return this.found[this.numberOf(key)] ?? null;
  }

  groups(fallback: Value): Value[] {
    return this.found.slice(1).map((text) => text ?? fallback);
  }

  /** In code points. */
  span(key: Value): bigint[] {
    const offsets = this.found.indices?.[this.numberOf(key)];
    return offsets?.map((offset) => BigInt(length(this.found.input.slice(0, offset)))) ?? [-1n, -1n];
  }

  expand(template: string): string {
    return template.replace(TEMPLATE_ESCAPE, (escape, named?: string, numbered?: string) => {
      const key = named ?? numbered;
      if (key !== undefined) return this.group(/^\d+$/.test(key) ? BigInt(key) : key) ?? '';
      if (/^\\[abfnrtv\\0-7]/.test(escape)) return decodeEscapes(escape, () => {});
      if (/^\\[a-z]?$/i.test(escape)) throw valueError(`bad escape ${escape}`);
      return escape;
    });
  }

  override getAttr(name: string): Value | undefined {
    refuseMember('Match', ['lastindex', 'lastgroup', 're', 'pos', 'endpos', 'regs'], name);
    return name === 'string' ? this.found.input : boundMethod(METHODS, this, name);
  }

  override getItem(key: Value): Value | undefined {
    return this.findNumber(key) === undefined ? undefined : this.group(key);
  }

  override repr(): string {
    const text = Array.from(repr(this.found[0])).slice(0, 50).join('');
    return `<re.Match object; span=(${this.span(0n).join(', ')}), match=${text}>`;
  }

  private findNumber(key: Value): number | undefined {
    const number = typeof key === 'bigint' ? Number(key) : this.groupNumbers.get(textOf(key) ?? '');
    return number !== undefined && number >= 0 && number < this.found.length ? number : undefined;
  }

  private numberOf(key: Value): number {
    const number = this.findNumber(key);
    if (number === undefined) throw valueError(`no such group: ${repr(key)}`);
    return number;
  }
}

const METHODS = methodTable<Match>({
  'group(*)': (match, keys) =>
    keys.length > 1 ? new Tuple(given(keys).map((key) => match.group(key))) : match.group(keys[0] ?? 0n),
  'groups(default?)': (match, [fallback = null]) => new Tuple(match.groups(fallback)),
  'groupdict(default?)': (match, [fallback = null]) =>
    new Dict([...match.groupNumbers.keys()].map((name) => [name, match.group(name) ?? fallback])),
  'span(group?)': (match, [key = 0n]) => new Tuple(match.span(key)),
  'start(group?)': (match, [key = 0n]) => match.span(key)[0] ?? null,
  'end(group?)': (match, [key = 0n]) => match.span(key)[1] ?? null,
  'expand(template)': (match, [template]) => match.expand(expectText(template)),
});
