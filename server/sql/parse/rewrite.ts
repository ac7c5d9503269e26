import type { Code } from '../code';
import { findCteLists } from '../ctes';
import type { SqlDialect } from '../dialect';
import type { Range } from '../types';

/** Puts `text`, padded with spaces, in place of a range, so that no offset moves. */
export interface Rewrite extends Range {
  text: string;
}

/** SQL of the same length and lineage, without what the parser misreads or is slow on. */
export function rewriteForParser(code: Code, dialect: SqlDialect): string {
  const rewrites: Rewrite[] = code.comments.map(({ start, end }) => ({ start, end, text: '' }));
  const blank = (first: number, end?: number): void => {
    rewrites.push({ ...code.range(first, end), text: '' });
  };
  code.tokens.forEach((token, index) => {
    const next = code.tokens[index + 1];
    if (token.kind === 'symbol' && /^\d/.test(token.value) && next?.start === token.end) {
      // `0xab` and `1_000` would be read as a number and its alias.
      if (next.kind === 'word' && /^(?:x[\da-f]*|(?:_\d+)+)$/.test(next.value)) blank(index + 1);
    } else if (dialect.typedLiterals && next?.kind === 'string' && LITERAL_TYPES.has(code.word(index))) {
      blank(index);
    } else if (dialect.typedLambdas && isTypeOfParameter(code, index)) {
      blank(index);
    } else if (dialect.integerDivision && code.sql.startsWith('//', token.start)) {
      blank(index);
    } else if (code.word(index) === 'for' && code.word(index + 1) === 'system_time') {
      blank(index, endOfTimeTravel(code, index + 4));
    } else if (code.word(index) === 'values') {
      for (const [first, end] of laterConstantRows(code, index + 1)) blank(first, end);
    }
  });
  for (const { next } of findCteLists(code)) {
    // The parser drops the CTEs of `with a as (...) (select ...)`.
    for (let opener = next; code.word(opener) === '('; opener++) {
      const closer = code.closerOf(opener);
      if (closer === undefined || ![')', ';', '', 'order', 'limit'].includes(code.word(closer + 1))) break;
      blank(opener);
      blank(closer);
      if (code.word(opener + 1) === 'with') rewrites.push({ ...code.range(opener + 1), text: ',' });
    }
  }
  return applyRewrites(code.sql, rewrites);
}

/** A rewrite inside an earlier one is dropped. */
export function applyRewrites(sql: string, rewrites: readonly Rewrite[]): string {
  let result = '';
  for (const { start, end, text } of rewrites.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (start >= result.length) result += sql.slice(result.length, start) + text.padEnd(end - start);
  }
  return result + sql.slice(result.length);
}

const LITERAL_TYPES = new Set(
  `uint256 int256 varbinary varchar char boolean tinyint smallint int integer bigint real double decimal
  uuid ipaddress`.split(/\s+/),
);
const CONSTANT_WORDS = new Set(['null', 'true', 'false', 'date', 'timestamp', 'array']);

/** The `int` of `x int -> x + 1`. */
function isTypeOfParameter(code: Code, index: number): boolean {
  const isBeforeArrow =
    code.word(index + 1) === '-' && code.sql.startsWith('-> ', code.range(index + 1).start);
  return isBeforeArrow && code.isName(index) && code.isName(index - 1) && code.word(index - 2) === ',';
}

/** Past the time in `for system_time as of`, when that is a call or a literal with or without its type. */
function endOfTimeTravel(code: Code, time: number): number {
  const hasSecondPart = code.word(time + 1) === '(' || code.tokens[time + 1]?.kind === 'string';
  return code.after(hasSecondPart ? time + 1 : time);
}

/** The rows after the first that hold only literals, each with its comma: lists run to megabytes. */
function laterConstantRows(code: Code, firstRow: number): [number, number][] {
  const rows: [number, number][] = [];
  if (code.word(firstRow) !== '(') return rows;
  let comma = code.after(firstRow);
  while (code.word(comma) === ',' && code.word(comma + 1) === '(') {
    const end = code.after(comma + 1);
    if (![',', ')', ''].includes(code.word(end)) || end === comma + 2) break;
    if (isConstant(code, comma + 2, end)) rows.push([comma, end]);
    comma = end;
  }
  return rows;
}

function isConstant(code: Code, first: number, end: number): boolean {
  for (let index = first; index < end; index++) {
    if (!code.isName(index) || CONSTANT_WORDS.has(code.word(index))) continue;
    const isHex = code.word(index - 1) === '0' && code.word(index).startsWith('x');
    const isFunctionOrType = code.word(index + 1) === '(' || code.word(index - 1) === 'as';
    const isKeyword = code.word(index) === 'as' || code.tokens[index + 1]?.kind === 'string';
    if (!isHex && !isFunctionOrType && !isKeyword) return false;
  }
  return true;
}
