import { createHash } from 'node:crypto';
import type { Range } from '../../../server/sql';

/** A whole number from 0 up to `bound`, which is left out. */
export type Random = (bound: number) => number;

export function seeded(seed: string): Random {
  let count = 0;
  return (bound) => createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() % bound;
}

export interface Mutation extends Range {
  operator: string;
  text: string;
}

/** Edits that know nothing of SQL but its tokens. Each gets a token and the next, and may decline. */
const OPERATORS: Record<string, (site: Site) => Omit<Mutation, 'operator'> | undefined> = {
  'delete a token': ({ token }) => ({ ...token, text: ' ' }),
  'repeat a token': ({ token, textOf }) => ({ ...token, text: `${textOf(token)} ${textOf(token)}` }),
  'swap two tokens': ({ token, next, textOf, source }) =>
    next && /^\s*$/.test(source.slice(token.end, next.start))
      ? { start: token.start, end: next.end, text: ` ${textOf(next)} ${textOf(token)} ` }
      : undefined,
  'insert a token': ({ token, other, textOf }) => ({ ...token, text: ` ${textOf(other)} ${textOf(token)}` }),
  'replace a token': ({ token, other, textOf }) => ({ ...token, text: ` ${textOf(other)} ` }),
  'replace a word': ({ token, other, textOf }) =>
    isWord(textOf(token)) && isWord(textOf(other)) ? { ...token, text: textOf(other) } : undefined,
  'drop a letter': ({ token, textOf, random }) => {
    const letters = [...textOf(token).matchAll(/[a-z]/gi)];
    if (!isWord(textOf(token)) || letters.length < 3) return undefined;
    const start = token.start + letters[random(letters.length)]!.index;
    return { start, end: start + 1, text: '' };
  },
  'delete a line': ({ line }) => line && { ...line, text: '' },
  'repeat a line': ({ line, textOf }) => line && { ...line, text: `${textOf(line)}\n${textOf(line)}` },
};

interface Site {
  source: string;
  token: Range;
  next?: Range;
  /** Any token of the same text. */
  other: Range;
  /** The token's line, unless that holds Jinja. */
  line?: Range;
  textOf(range: Range): string;
  random: Random;
}

/** One edit of the text at one of these tokens. Each operator is as likely as any other. */
export function mutate(source: string, tokens: readonly Range[], random: Random): Mutation | undefined {
  const operators = Object.entries(OPERATORS);
  const [operator, apply] = operators[random(operators.length)]!;
  const textOf = ({ start, end }: Range) => source.slice(start, end);
  for (let tries = 0; tries < 50 && tokens.length > 0; tries++) {
    const index = random(tokens.length);
    const token = { start: tokens[index]!.start, end: tokens[index]!.end };
    const lineEnd = source.indexOf('\n', token.end);
    const whole = {
      start: source.lastIndexOf('\n', token.start) + 1,
      end: lineEnd < 0 ? source.length : lineEnd,
    };
    const line = /\{[{%#]|[}%#]\}/.test(textOf(whole)) ? undefined : whole;
    const other = tokens[random(tokens.length)]!;
    const edit = apply({ source, token, next: tokens[index + 1], other, line, textOf, random });
    if (edit && edit.text.trim() !== textOf(edit)) return { ...edit, operator };
  }
  return undefined;
}

export function applied(source: string, { start, end, text }: Mutation): string {
  return source.slice(0, start) + text + source.slice(end);
}

function isWord(text: string): boolean {
  return /^["`]?[a-z_]/i.test(text);
}
