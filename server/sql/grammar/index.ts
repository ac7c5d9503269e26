import type { Code } from '../code';
import type { SqlDialect } from '../dialect';
import type { Fault } from '../faults';
import { Cursor, Refused } from './cursor';
import { QueryGrammar } from './queries';

/**
 * The faults that the tokens alone show: the first syntax error, or else those of valid syntax.
 * The parser cannot tell these, as it takes much that no warehouse does and refuses some that they take.
 */
export function grammarFaults(code: Code, dialect: SqlDialect): Fault[] {
  if (!dialect.refuses.includes('syntax') || code.tokens.length === 0) return [];
  const lexical = unclosedText(code) ?? unpairedBracket(code);
  if (lexical) return [lexical];
  const cursor = new Cursor(code, dialect);
  try {
    cursor.whole(() => {
      new QueryGrammar(cursor).query(false);
      // Whether more statements may follow is up to the materialization.
      if (cursor.word() === ';') while (!cursor.isAtEnd) cursor.skip();
    });
    return cursor.faults;
  } catch (error) {
    if (error instanceof Refused) return [error.fault];
    // JavaScript throws this for too deep a stack.
    if (error instanceof RangeError) return [];
    throw error;
  }
}

function unclosedText({ tokens, comments }: Code): Fault | undefined {
  const token = [tokens.at(-1), comments.at(-1)].find((each) => each?.unclosed);
  if (!token) return undefined;
  const what = token.kind === 'quoted' ? 'quoted name' : token.kind;
  const range = { start: token.start, end: token.start + 1 };
  return { kind: 'syntax', message: `This ${what} is never closed.`, range };
}

function unpairedBracket(code: Code): Fault | undefined {
  const open: number[] = [];
  const at = (index: number, message: string): Fault => ({
    kind: 'syntax',
    message,
    range: code.range(index),
  });
  for (let index = 0; index < code.tokens.length; index++) {
    if (code.word(index) === '(') open.push(index);
    else if (code.word(index) === ')' && open.pop() === undefined)
      return at(index, 'This ")" closes nothing.');
  }
  const last = open.pop();
  return last === undefined ? undefined : at(last, 'This "(" is never closed.');
}
