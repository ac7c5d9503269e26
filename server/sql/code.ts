import type { SqlDialect } from './dialect';
import { type Token, tokenize } from './tokens';
import type { Range } from './types';

/** The tokens of some SQL, without its comments and with its brackets paired. Any text will do. */
export class Code {
  readonly tokens: readonly Token[];
  readonly comments: readonly Token[];
  private readonly closers = new Map<number, number>();

  constructor(
    readonly sql: string,
    dialect: SqlDialect,
  ) {
    const all = tokenize(sql, dialect.lexicons[0]);
    this.tokens = all.filter((token) => token.kind !== 'comment');
    this.comments = all.filter((token) => token.kind === 'comment');
    const open: number[] = [];
    this.tokens.forEach(({ kind, value }, index) => {
      if (kind !== 'symbol') return;
      if (OPENERS.has(value)) open.push(index);
      const opener = CLOSERS.has(value) ? open.pop() : undefined;
      if (opener !== undefined) this.closers.set(opener, index);
    });
  }

  /** A keyword or symbol in lower case. Empty for strings, quoted names and the `order` of `t.order`. */
  word(index: number): string {
    const token = this.tokens[index];
    if (token?.kind === 'symbol') return token.value;
    const previous = this.tokens[index - 1];
    const isField = previous?.kind === 'symbol' && previous.value === '.' && previous.end === token?.start;
    return token?.kind === 'word' && !isField ? token.value : '';
  }

  isName(index: number): boolean {
    const kind = this.tokens[index]?.kind;
    return kind === 'word' || kind === 'quoted';
  }

  isCloser(index: number): boolean {
    return CLOSERS.has(this.word(index));
  }

  closerOf(index: number): number | undefined {
    return this.closers.get(index);
  }

  /** The next token, past the whole of a bracket that opens here. */
  after(index: number): number {
    return (this.closers.get(index) ?? index) + 1;
  }

  /** From one token up to another, which is left out. */
  range(first: number, end: number = first + 1): Range {
    const start = this.tokens[first]?.start ?? this.sql.length;
    return { start, end: Math.max(start, this.tokens[end - 1]?.end ?? this.sql.length) };
  }

  /** The first token that ends after an offset. */
  indexAt(offset: number): number {
    return firstIndexWhere(this.tokens, (token) => token.end > offset);
  }
}

/** A binary search: `holds` is false up to some element and true from there on. */
export function firstIndexWhere<Element>(
  list: readonly Element[],
  holds: (element: Element) => boolean,
): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(list[middle] as Element)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function contains(range: Range, offset: number): boolean {
  return range.start <= offset && offset <= range.end;
}

const OPENERS = new Set('([{');
const CLOSERS = new Set(')]}');

export function codeTokens(sql: string, dialect: SqlDialect): Token[] {
  return tokenize(sql, dialect.lexicons[0]).filter(({ kind }) => kind !== 'comment');
}
