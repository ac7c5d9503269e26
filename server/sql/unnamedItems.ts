import { Code } from './code';
import type { SqlDialect } from './dialect';
import type { Range } from './types';

const AFTER_LIST = [
  'from',
  'where',
  'group',
  'having',
  'order',
  'limit',
  'union',
  'except',
  'intersect',
  ')',
];
const NAMELESS_WORDS = ['null', 'true', 'false', 'end', 'current_date', 'current_timestamp'];

/** The first item of the outermost select list that is a literal or a call with no alias. */
export function firstUnnamedItem(query: string, dialect: SqlDialect): Range | undefined {
  const code = new Code(query, dialect);
  const { length } = code.tokens;
  let at = 0;
  while (code.word(at) === '(') at++;
  while (at < length && code.word(at) !== 'select') at = code.after(at);
  for (let start = ++at; at <= length; at = code.after(at)) {
    const isLast = at === length || (AFTER_LIST.includes(code.word(at)) && code.word(at - 1) !== 'distinct');
    if (!isLast && code.word(at) !== ',') continue;
    if (at > start && isUnnamed(code, start, at - 1)) return code.range(start, at);
    if (isLast) break;
    start = at + 1;
  }
  return undefined;
}

function isUnnamed(code: Code, first: number, last: number): boolean {
  const word = code.word(last);
  if (code.word(last - 1) === 'as') return false;
  if (word === ')') {
    const opener = code.tokens.findIndex((_, index) => code.closerOf(index) === last);
    // A column in brackets keeps its name, and the aliases of `row.*` are in brackets too.
    return opener !== first && code.word(opener - 1) !== 'as';
  }
  const isLiteral = code.tokens[last]?.kind === 'string' || /^\d/.test(code.tokens[last]?.value ?? '');
  return (isLiteral && code.tokens[last]?.kind !== 'quoted') || NAMELESS_WORDS.includes(word);
}
