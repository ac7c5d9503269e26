import * as l10n from '@vscode/l10n';
import type { Cell, ResultColumn, Table } from '../../../server/protocol/execute';
import { cellText, uniqueNames } from '../../../server/protocol/resultCells';
import { type CellTest, comparisonTest, containsTest, FilterError, likeTest } from './conditions';
import { timeReader } from './times';

type RowTest = (row: readonly Cell[]) => boolean;

export interface Filtered {
  /** The numbers of the matching rows. None when there is a problem. */
  rows: number[];
  problem?: string;
}

const token = (source: string): RegExp => new RegExp(String.raw`\s*(${source})`, 'iy');
const keyword = (source: string): RegExp => token(String.raw`(?:${source})(?=[\s(]|$)`);

const QUOTED_SOURCE = `"(?:[^"]|"")*"|'(?:[^']|'')*'|\`[^\`]*\``;
const QUOTED = token(QUOTED_SOURCE);
const NAME = token(String.raw`${QUOTED_SOURCE}|[^\s"<>=!:]+`);
const SYMBOL = token('<=|>=|<>|!=|==|[<>=:]');
const WORD_OPERATOR = token(String.raw`is(?=\s)|(?:not\s+)?(?:in(?=\s*\()|i?like(?=\s*['"%])|between(?=\s))`);
const [AND, OR, NOT, WHERE] = [
  keyword('and|&&'),
  keyword(String.raw`or|\|\|`),
  keyword('not'),
  keyword('where'),
];
const [OPEN, CLOSE, COMMA, END] = [token(String.raw`\(`), token(String.raw`\)`), token(','), token('$')];
const [WORD, WORD_IN_GROUP, WORD_IN_LIST] = [token('\\S+'), token('[^\\s)]+'), token('[^\\s),]+')];
const IS_OPERAND = token(String.raw`(?:null|true|false)\b`);
const LITERAL_TYPE = token(String.raw`(?:date|time|timestamp|timestamptz|interval)(?=\s*')`);
const UNCLOSED_QUOTE = token(`['"].*`);
/** Times hold spaces, and are often pasted without quotes. */
const SPACED_TIME = token(
  String.raw`(?:[\d/-]+ )?\d+:[\d:.+-]+(?: (?:UTC|[+-][\d:]+|[a-z]+/[\w/+-]+))?(?=[\s),]|$)` +
    String.raw`|(?:[+-]?[\d.]+ (?:year|mon|month|week|day|hour|min|minute|sec|second)s?\b ?)+(?:[+-]?\d+:[\d:.]+)?`,
);
const MAX_DEPTH = 100;

/**
 * A filter is terms joined by `and` (or a space), `or`, `not` and parentheses. A term is text to find in
 * any column, `column:text`, or a condition of SQL such as `amount >= 10` or `email is null`.
 */
export function applyFilter(table: Table, filter: string): Filtered {
  try {
    const test = new FilterParser(table, filter).parse();
    return { rows: [...table.rows.keys()].filter((index) => test(table.rows[index]!)) };
  } catch (error) {
    if (!(error instanceof FilterError)) throw error;
    return { rows: [], problem: error.message };
  }
}

/** The term that matches exactly this value of this column. */
export function equalityTerm(columns: readonly ResultColumn[], column: number, cell: Cell): string {
  return `${quote(uniqueNames(columns)[column]!)}=${cell === null ? 'null' : quote(cellText(cell))}`;
}

/** The filter that requires both `filter` and `term`. */
export function withTerm(filter: string, term: string): string {
  return /\sor[\s(]|\|\|/i.test(filter) ? `(${filter.trim()}) ${term}` : `${filter} ${term}`.trim();
}

/** It runs on each key, so whatever is unfinished at the end of the text restricts nothing yet. */
class FilterParser {
  private offset = 0;
  private depth = 0;

  constructor(
    private readonly table: Table,
    private readonly text: string,
  ) {}

  parse(): RowTest {
    if (this.take(WHERE) && !this.isAtCondition() && !this.sees(NOT)) this.offset = 0;
    return this.alternatives();
  }

  private alternatives(): RowTest {
    const tests = [this.conjunction()];
    while (this.take(OR) && !this.isAtEnd()) tests.push(this.conjunction());
    return (row) => tests.some((test) => test(row));
  }

  /** With no term before it, `and` or `or` is text to find. */
  private conjunction(): RowTest {
    const tests: RowTest[] = [];
    while (!this.isAtEnd()) {
      tests.push(this.term());
      if (this.sees(OR)) break;
      this.take(AND);
    }
    return (row) => tests.every((test) => test(row));
  }

  private term(): RowTest {
    const start = this.offset;
    // Before plain text, as in `not found`, the word is text too.
    if (this.take(NOT) && this.isAtCondition()) return negated(this.group() ?? this.condition());
    this.offset = start;
    return this.group() ?? (this.isAtComparison() ? this.condition() : this.search(this.word()));
  }

  private group(): RowTest | undefined {
    if (!this.take(OPEN)) return undefined;
    if (++this.depth > MAX_DEPTH) throw new FilterError(l10n.t('The filter is nested too deeply.'));
    const test = this.alternatives();
    this.depth--;
    this.take(CLOSE);
    return test;
  }

  private condition(): RowTest {
    const start = this.offset;
    const name = unquote(this.take(NAME) ?? '');
    const index = columnNamed(this.table.columns, name);
    const column = this.table.columns[index];
    if (!column) {
      this.offset = start;
      return this.searchInPlaceOfColumn(name);
    }
    const operator = (this.take(SYMBOL) ?? this.take(WORD_OPERATOR) ?? '').toLowerCase();
    const test = this.cellTest(column, operator.replace(/^not\s+/, ''));
    if (!test) return () => true;
    const holds: RowTest = (row) => test(row[index] ?? null);
    return operator.startsWith('not') ? negated(holds) : holds;
  }

  /** `utm=mail`, `12:30` and `this is` are text where the rows hold them. Otherwise the name is a mistake. */
  private searchInPlaceOfColumn(name: string): RowTest {
    const start = this.offset;
    this.take(NAME);
    const operator = this.take(SYMBOL) ?? this.take(WORD_OPERATOR) ?? '';
    const phrase = this.text.slice(start, this.offset).trim();
    this.offset = start;
    const isClockOrUrl = operator === ':' && /^(?:[\dT-]+|https?)$/.test(name);
    if (isClockOrUrl || this.table.rows.some(this.search(phrase))) return this.search(this.word());
    throw new FilterError(l10n.t('No column is named {0}.', name));
  }

  /** Undefined while the value is still to be typed. */
  private cellTest(column: ResultColumn, operator: string): CellTest | undefined {
    if (operator === 'in') return this.listTest(column);
    if (operator === 'is') return this.isTest(column);
    if (this.isAtEnd()) return undefined;
    if (operator === ':') return containsTest(this.word());
    if (operator.endsWith('like')) return likeTest(this.value(column) ?? '', operator === 'ilike');
    if (operator !== 'between') return comparisonTest(column, operator, this.value(column));
    const isAbove = comparisonTest(column, '>=', this.value(column));
    if (!this.take(AND) || this.isAtEnd()) return isAbove;
    const isBelow = comparisonTest(column, '<=', this.value(column));
    return (cell) => isAbove(cell) && isBelow(cell);
  }

  private listTest(column: ResultColumn): CellTest {
    const tests: CellTest[] = [];
    this.take(OPEN);
    while (!this.take(CLOSE) && !this.sees(END)) {
      if (!this.take(COMMA)) tests.push(comparisonTest(column, '=', this.value(column, WORD_IN_LIST)));
    }
    return (cell) => tests.some((test) => test(cell));
  }

  private isTest(column: ResultColumn): CellTest | undefined {
    const operator = this.take(NOT) ? '!=' : '=';
    if (this.isAtEnd()) return undefined;
    const operand = this.take(IS_OPERAND)?.toLowerCase();
    if (!operand) throw new FilterError(l10n.t('After “is”, write null, not null, true or false.'));
    return comparisonTest(column, operator, operand === 'null' ? null : operand);
  }

  private value(column: ResultColumn, bare = this.bareWord()): string | null {
    this.take(LITERAL_TYPE);
    const quoted = this.take(QUOTED);
    if (quoted) return unquote(quoted);
    const unclosed = this.take(UNCLOSED_QUOTE);
    if (unclosed) return unclosed.slice(1);
    const word = (timeReader(column) && this.take(SPACED_TIME)) ?? this.take(bare) ?? '';
    return word.toLowerCase() === 'null' ? null : word.trim();
  }

  private word(): string {
    return unquote(this.take(QUOTED) ?? this.take(this.bareWord()) ?? '');
  }

  private bareWord(): RegExp {
    return this.depth > 0 ? WORD_IN_GROUP : WORD;
  }

  private search(text: string): RowTest {
    const contains = containsTest(text);
    return (row) => row.some(contains);
  }

  private isAtEnd(): boolean {
    return this.sees(END) || (this.depth > 0 && this.sees(CLOSE));
  }

  private isAtCondition(): boolean {
    return this.sees(OPEN) || this.isAtComparison();
  }

  private isAtComparison(): boolean {
    return this.sees(NAME, SYMBOL) || this.sees(NAME, WORD_OPERATOR);
  }

  private sees(...patterns: RegExp[]): boolean {
    const start = this.offset;
    const isThere = patterns.every((pattern) => this.take(pattern) !== undefined);
    this.offset = start;
    return isThere;
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.text);
    if (match) this.offset = pattern.lastIndex;
    return match?.[1];
  }
}

function negated(test: RowTest): RowTest {
  return (row) => !test(row);
}

function columnNamed(columns: readonly ResultColumn[], name: string): number {
  const names = uniqueNames(columns);
  if (names.includes(name)) return names.indexOf(name);
  return names.findIndex((candidate) => candidate.toLowerCase() === name.toLowerCase());
}

function quote(text: string): string {
  return /^(?:|null|and|or|not)$|[\s"'`()<>=!:]/i.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function unquote(text: string): string {
  const mark = /^(["'`]).*\1$/s.exec(text)?.[1];
  return mark ? text.slice(1, -1).replaceAll(mark + mark, mark) : text;
}
