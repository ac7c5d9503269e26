export interface Token {
  kind: 'word' | 'quoted' | 'string' | 'comment' | 'symbol';
  start: number;
  end: number;
  /** A word in lower case, a quoted name without its quotes, a symbol; empty for the others. */
  value: string;
  /** A string, name or comment that the text ends inside of. */
  unclosed?: true;
}

/** How a dialect writes strings, comments and names, beyond what the standard has. */
export interface Lexicon {
  backslashEscapes?: true;
  escapeStrings?: true;
  /** Spark's `r'\'` ends at its second quote. BigQuery's does not, so it needs no rule. */
  rawStrings?: true;
  tripleQuotes?: true;
  alternativeQuotes?: true;
  dollarQuotes?: RegExp;
  doubleQuotedStrings?: true;
  backticks?: true;
  brackets?: true;
  nestedComments?: true;
  lineComment?: RegExp;
}

/** Splits SQL into tokens, without the white space. Never throws. */
export function tokenize(sql: string, lexicon: Lexicon): Token[] {
  const tokens: Token[] = [];
  let offset = matchEnd(SPACE, sql, 0) ?? 0;
  while (offset < sql.length) {
    const mayOpen = matchEnd(PLAIN_START, sql, offset) === undefined;
    const token =
      (mayOpen && (readComment(sql, offset, lexicon) ?? readQuoted(sql, offset, lexicon))) ||
      readPlain(sql, offset);
    tokens.push(token);
    offset = matchEnd(SPACE, sql, token.end) ?? token.end;
  }
  return tokens;
}

const SPACE = /\s+/y;
/** Most tokens start with a character that opens no string, quoted name or comment in any lexicon. */
const PLAIN_START = /\w(?!q?['"])|[,().]/iy;
const WORD = /[A-Za-z_\u0080-\uffff][\w$]*(?:(?!\s)[\w$\u0080-\uffff])*/y;
const NUMBER = /\d+(?:\.\d*)?(?:e[+-]?\d+)?/iy;
const LINE_COMMENT = /--[^\r\n]*/y;
const ALTERNATIVE_QUOTE = /n?q'\S/iy;
const CLOSING_BRACKETS: Record<string, string> = { '[': ']', '(': ')', '{': '}', '<': '>' };

function readComment(sql: string, start: number, lexicon: Lexicon): Token | undefined {
  const lineEnd = matchEnd(lexicon.lineComment ?? LINE_COMMENT, sql, start);
  if (lineEnd !== undefined) return closedAt('comment', sql, start, lineEnd);
  if (!sql.startsWith('/*', start)) return undefined;
  let depth = 1;
  for (let offset = start + 2; offset < sql.length; offset++) {
    if (sql.startsWith('*/', offset)) {
      if (--depth === 0) return closedAt('comment', sql, start, offset + 2);
      offset++;
    } else if (lexicon.nestedComments && sql.startsWith('/*', offset)) {
      depth++;
      offset++;
    }
  }
  return closedAt('comment', sql, start, undefined);
}

function readQuoted(sql: string, start: number, lexicon: Lexicon): Token | undefined {
  const first = sql.charAt(start);
  const escapes = lexicon.backslashEscapes ?? false;
  const string = (bodyStart: number, closer: string, backslashes: boolean): Token =>
    closedAt('string', sql, start, findCloser(sql, bodyStart, closer, backslashes));

  if (first === "'" || (first === '"' && lexicon.doubleQuotedStrings)) {
    const triple = first.repeat(3);
    const quote = lexicon.tripleQuotes && sql.startsWith(triple, start) ? triple : first;
    return string(start + quote.length, quote, escapes);
  }
  if (first === '"' || (first === '`' && lexicon.backticks)) {
    const nameEscapes = escapes && Boolean(lexicon.tripleQuotes ?? lexicon.backticks);
    return quotedName(sql, start, first, nameEscapes && !lexicon.rawStrings);
  }
  if (first === '[' && lexicon.brackets) return quotedName(sql, start, ']', false);
  if (first === '$' && lexicon.dollarQuotes) {
    const bodyStart = matchEnd(lexicon.dollarQuotes, sql, start);
    if (bodyStart !== undefined) return string(bodyStart, sql.slice(start, bodyStart), false);
  }
  const second = sql.charAt(start + 1);
  if (lexicon.escapeStrings && second === "'" && 'eE'.includes(first)) {
    return string(start + 2, second, true);
  }
  if (lexicon.rawStrings && (second === "'" || second === '"') && 'rR'.includes(first)) {
    return string(start + 2, second, false);
  }
  const bodyStart = lexicon.alternativeQuotes && matchEnd(ALTERNATIVE_QUOTE, sql, start);
  if (!bodyStart) return undefined;
  const opener = sql.charAt(bodyStart - 1);
  return string(bodyStart, `${CLOSING_BRACKETS[opener] ?? opener}'`, false);
}

function readPlain(sql: string, start: number): Token {
  const wordEnd = matchEnd(WORD, sql, start);
  const end = wordEnd ?? matchEnd(NUMBER, sql, start) ?? start + 1;
  const kind = wordEnd === undefined ? 'symbol' : 'word';
  return { kind, start, end, value: sql.slice(start, end).toLowerCase() };
}

function quotedName(sql: string, start: number, closer: string, backslashes: boolean): Token {
  const end = findCloser(sql, start + 1, closer, backslashes);
  const value = sql.slice(start + 1, end && end - 1).replaceAll(closer + closer, closer);
  return { ...closedAt('quoted', sql, start, end), value };
}

/** The offset after the closer. A one-character closer written twice stands for itself. */
function findCloser(sql: string, from: number, closer: string, backslashes: boolean): number | undefined {
  for (let offset = from; offset < sql.length; offset++) {
    if (backslashes && sql[offset] === '\\') offset++;
    else if (!sql.startsWith(closer, offset)) continue;
    else if (sql[offset + 1] === closer) offset++;
    else return offset + closer.length;
  }
  return undefined;
}

function closedAt(kind: Token['kind'], sql: string, start: number, end?: number): Token {
  return end === undefined
    ? { kind, start, end: sql.length, value: '', unclosed: true }
    : { kind, start, end, value: '' };
}

function matchEnd(pattern: RegExp, sql: string, offset: number): number | undefined {
  pattern.lastIndex = offset;
  return pattern.test(sql) ? pattern.lastIndex : undefined;
}
