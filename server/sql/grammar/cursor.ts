import { nearestNames } from '../../base/spelling';
import type { Code } from '../code';
import type { SqlDialect } from '../dialect';
import type { Fault, FaultKind } from '../faults';
import { ALSO_RESERVED, COMMON_KEYWORDS, FOREIGN_WORDS, RESERVED } from './keywords';

/** Ends the reading at a syntax error. */
export class Refused {
  constructor(readonly fault: Fault) {}
}

/** Ends the reading of one bracket, at what may be syntax that the grammar lacks. */
const UNFAMILIAR = Symbol('unfamiliar');

/** How many tokens after a foreign word may belong to its syntax. A bracket counts as one. */
const FOREIGN_REACH = 3;
const KNOWN_SYMBOLS = /^[\d,.;()=<>+*/%-]/;

/** A place in the tokens, inside one pair of brackets. */
export class Cursor {
  at = 0;
  /** The faults that do not stop the reading. */
  readonly faults: Fault[] = [];
  private end: number;
  /** The last few tokens of this bracket that were taken for names, each with the count of steps until then. */
  private names: { index: number; step: number }[] = [];
  private steps = 0;

  constructor(
    readonly code: Code,
    readonly dialect: SqlDialect,
  ) {
    this.end = code.tokens.length;
  }

  get isAtEnd(): boolean {
    return this.at >= this.end;
  }

  word(ahead = 0): string {
    return this.at + ahead < this.end ? this.code.word(this.at + ahead) : '';
  }

  kind(ahead = 0): string | undefined {
    return this.at + ahead < this.end ? this.code.tokens[this.at + ahead]?.kind : undefined;
  }

  /** Whether the next token follows the last one with no space. */
  get isAdjacent(): boolean {
    return !this.isAtEnd && this.code.tokens[this.at]?.start === this.code.tokens[this.at - 1]?.end;
  }

  get startsLine(): boolean {
    const { code, at } = this;
    return /[\r\n]/.test(code.sql.slice(code.range(at - 1).end, code.range(at).start));
  }

  /** Steps over one token, or a whole bracket. */
  skip(): void {
    this.at = this.code.after(this.at);
    this.steps++;
  }

  /** Steps over these words if they all come next. */
  take(...words: string[]): boolean {
    if (!words.every((word, ahead) => this.word(ahead) === word)) return false;
    this.at += words.length;
    this.steps += words.length;
    return true;
  }

  takeAny(words: Iterable<string>): boolean {
    for (const word of words) if (this.take(word)) return true;
    return false;
  }

  expect(word: string): void {
    if (!this.take(word)) this.fail(`"${word}"`);
  }

  isReserved(ahead = 0): boolean {
    const word = this.word(ahead);
    if (RESERVED.has(word) || ((word === 'group' || word === 'order') && this.word(ahead + 1) === 'by'))
      return true;
    return Boolean(this.dialect.hasVerifiedGrammar) && ALSO_RESERVED.has(word);
  }

  isName(ahead = 0): boolean {
    return this.kind(ahead) === 'quoted' || (this.kind(ahead) === 'word' && !this.isReserved(ahead));
  }

  /** Steps over any token as a name. */
  takeName(): void {
    this.names = [...this.names.slice(-FOREIGN_REACH), { index: this.at, step: this.steps }];
    this.skip();
  }

  refuses(kind: FaultKind): boolean {
    return this.dialect.refuses.includes(kind);
  }

  note(kind: FaultKind, index: number, message: string): void {
    if (this.refuses(kind)) this.faults.push({ kind, message, range: this.code.range(index) });
  }

  /** Reads the bracket that opens here. With `isLenient`, nothing directly inside it is an error. */
  inside(read: () => void, isLenient = false): void {
    const closer = this.code.closerOf(this.at);
    if (this.word() !== '(' || closer === undefined) this.fail('"("');
    const { end, names, steps } = this;
    const noted = this.faults.length;
    [this.end, this.names] = [closer, []];
    this.at++;
    try {
      this.whole(read);
    } catch (error) {
      if (!(isLenient && error instanceof Refused)) throw error;
      this.faults.length = noted;
    }
    [this.at, this.end, this.names, this.steps] = [closer + 1, end, names, steps + 1];
  }

  /** Reads up to the end of this bracket. The faults noted in a bracket that was not understood are dropped. */
  whole(read: () => void): void {
    const noted = this.faults.length;
    try {
      read();
      if (!this.isAtEnd) this.fail();
    } catch (error) {
      if (error !== UNFAMILIAR) throw error;
      this.faults.length = noted;
    }
  }

  giveUp(): never {
    throw UNFAMILIAR;
  }

  fail(expected?: string): never {
    const { code } = this;
    const recent = this.names.filter(({ step }) => this.steps - step <= FOREIGN_REACH);
    const isForeign = (index: number): boolean => FOREIGN_WORDS.has(code.word(index));
    if (recent.some(({ index }) => isForeign(index))) this.giveUp();
    if (
      !this.isAtEnd &&
      (isForeign(this.at) || (this.kind() === 'symbol' && !KNOWN_SYMBOLS.test(this.word())))
    )
      this.giveUp();
    for (const index of [this.at, ...recent.map((name) => name.index).reverse()]) {
      const word = code.word(index);
      const suggestions = word.length > 2 ? nearestNames(word, COMMON_KEYWORDS, 1) : [];
      if (suggestions.length === 0 || COMMON_KEYWORDS.has(word)) continue;
      const message = `"${this.textAt(index)}" is not a keyword. Did you mean "${suggestions[0]}"?`;
      throw new Refused({ kind: 'syntax', message, range: code.range(index), suggestions });
    }
    const isLast = this.at >= code.tokens.length;
    const index = isLast ? this.at - 1 : this.at;
    const message = isLast
      ? `The SQL ends where ${expected ?? 'more'} must follow.`
      : expected
        ? `Expected ${expected} before ${this.quoteAt(index)}.`
        : `${this.quoteAt(index)} cannot follow ${this.quoteAt(index - 1)}. Is a comma, an operator or a keyword missing?`;
    this.refuse(index, message);
  }

  refuse(index: number, message: string): never {
    throw new Refused({ kind: 'syntax', message, range: this.code.range(index) });
  }

  /** A string may hold a secret, and a page of text. */
  private quoteAt(index: number): string {
    const kind = this.code.tokens[index]?.kind;
    return kind === 'string'
      ? 'a string'
      : kind === 'quoted'
        ? this.textAt(index)
        : `"${this.textAt(index)}"`;
  }

  private textAt(index: number): string {
    const { start, end } = this.code.range(index);
    return this.code.sql.slice(start, end);
  }
}
