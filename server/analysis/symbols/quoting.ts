import type { Range } from '../../jinja';
import type { YamlScalar } from '../../base/yaml';

/** The kind of string, which decides how it spells special characters. */
type Escaping = YamlScalar['style'] | 'python';

/** Maps offsets between a string's decoded value and the source text that contains the string. */
export interface OffsetMap {
  toOuter(offset: number): number;
  fromOuter(offset: number): number;
}

export const SAME_OFFSETS: OffsetMap = { toOuter: (offset) => offset, fromOuter: (offset) => offset };

/**
 * Pairs each visible character of `value` with its spelling in `outer`. That needs no knowledge of
 * folding, indentation or line ends, which change nothing but white space.
 */
export function mapThroughQuoting(outer: string, range: Range, value: string, escaping: Escaping): OffsetMap {
  const { start, end } = range;
  if (end - start === value.length && outer.startsWith(value, start))
    return { toOuter: (offset) => start + offset, fromOuter: (offset) => offset - start };
  const offsets: number[] = [];
  let position = start;
  const spellingHere = (): string => {
    const pattern = ESCAPES[escaping];
    if (pattern) pattern.lastIndex = position;
    return pattern?.exec(outer)?.[0] ?? outer.charAt(position);
  };
  for (let index = 0; index < value.length; index++) {
    const character = value.charAt(index);
    const isBlank = BLANK.test(character);
    let spelling = spellingHere();
    const spellsIt = (): boolean => (spelling.length > 1 ? !BLANK.test(spelling) : spelling === character);
    while (!isBlank && position < end && !spellsIt()) {
      position += spelling.length;
      spelling = spellingHere();
    }
    offsets.push(Math.min(position, end));
    if (spelling.length > 1 && (value.codePointAt(index) ?? 0) > 0xffff) offsets[++index] = position;
    if (!isBlank || BLANK.test(spelling)) position += spelling.length;
  }
  offsets.push(Math.min(position, end));
  return {
    toOuter: (offset) => offsets[offset] ?? end,
    fromOuter(offset) {
      const index = offsets.findIndex((each) => each >= offset);
      return index < 0 ? value.length : index;
    },
  };
}

const ESCAPES: Partial<Record<Escaping, RegExp>> = {
  single: /''/y,
  double: /\\(?:x..|u.{4}|U.{8}|[^])/y,
  // Python keeps the backslash of an escape that it does not know.
  python: /\\(?:x..|u.{4}|U.{8}|N\{.*?\}|[0-7]{1,3}|[\\'"abfnrtv\r\n])/y,
};

const BLANK = /^(?:[ \t\r\n]|\\(?:[ \t\r\nnrt]|(?:x|u00|U0{6})(?:20|0[9adAD])))$/;
