import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type * as Polyglot from '@polyglot-sql/sdk';
import { Code, firstIndexWhere } from '../code';
import type { SqlDialect } from '../dialect';
import type { Fault } from '../faults';
import { grammarFaults } from '../grammar';
import type { Range } from '../types';
import type { Library, Tree } from './library';
import { Outline, type Part, type Ranges } from './outline';
import { QueryReader } from './queries';
import { applyRewrites, type Rewrite, rewriteForParser } from './rewrite';
import { separateLastSubqueries } from './subqueries';
import type { Query } from './syntax';

/** Plain JSON data, which depends on nothing but the SQL and the dialect. */
export interface Parsed {
  ranges: Ranges;
  query: Query;
  /** Why part or all of the SQL was not read. */
  parseError?: string;
  /** The mistakes that the tokens show. */
  faults?: readonly Fault[];
  /** Under `globalAliases`, each name that follows an `as`. */
  aliasNames?: readonly string[];
  /** The fault was the parser's, and may not recur. */
  isTransient?: true;
}

const MAX_SQL_LENGTH = 8_000_000;
/** Counted without comments, white space and the literal rows of `values`. */
const MAX_CODE_LENGTH = 500_000;

export class Parser {
  private static loading: Promise<Parser> | undefined;

  private constructor(private readonly library: Library) {}

  /** The parser is 22 MB of WebAssembly, so it is loaded only when first asked for. */
  static load(wasm?: URL): Promise<Parser> {
    return (Parser.loading ??= Parser.start(wasm ?? createRequire(import.meta.url).resolve(WASM)));
  }

  private static async start(wasm: URL | string): Promise<Parser> {
    // V8's optimising compiler spends seconds and 170 MB on this module, and parsing is no faster for it.
    setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
    const library = await import('@polyglot-sql/sdk/manual');
    // Given a URL, the library loads Node's `fetch` and copies the file twice more. It takes bytes too.
    await library.init({ wasmUrl: (await readFile(wasm)) as unknown as URL });
    return new Parser(library);
  }

  /** Never throws. A select item or clause that does not parse is left out, and the rest is read. */
  parse(sql: string, dialect: SqlDialect): Parsed {
    if (sql.length > MAX_SQL_LENGTH) return unread(TOO_LONG);
    const code = new Code(sql, dialect);
    const text = rewriteForParser(code, dialect);
    const size =
      text.length > MAX_CODE_LENGTH / MAX_RETRIES ? text.replaceAll(/\s+/g, '').length : text.length;
    if (size > MAX_CODE_LENGTH) return unread(TOO_LONG);
    const outline = new Outline(code);
    const first = this.attempt(text, code, dialect, []);
    const last = this.recover(first, outline, dialect, Math.min(MAX_RETRIES, MAX_CODE_LENGTH / size));
    const parseError = first.error && describeError(first.error, code);
    const found = grammarFaults(code, dialect);
    const syntaxError = found.find(({ kind }) => kind === 'syntax');
    const isFirstWord = syntaxError?.suggestions && syntaxError.range?.start === code.range(0).start;
    const isCertain = dialect.hasVerifiedGrammar || first.error !== undefined || isFirstWord;
    const faults = syntaxError && !isCertain ? [] : found;
    const statement = last.statements.at(-1);
    if (!statement) return { ...unread(parseError ?? 'The SQL holds no query.'), faults };
    const reader = new QueryReader({
      library: this.library,
      dialect,
      code,
      ...last,
      reason: parseError ?? '',
    });
    const query = reader.query(statement);
    // The parser is lenient, and makes something of much that is not SQL.
    const misread =
      isCertain && syntaxError
        ? describeError({ message: '', offset: syntaxError.range?.start ?? -1 }, code)
        : undefined;
    return {
      ranges: outline.ranges(),
      query,
      faults,
      aliasNames: dialect.globalAliases ? aliasNames(code) : undefined,
      parseError: parseError ?? reader.names.misread ?? misread,
    };
  }

  /** The same as compressed JSON, which is small enough to keep and moves between threads cheaply. */
  parsePacked(sql: string, dialect: SqlDialect): Uint8Array {
    try {
      return pack(this.parse(sql, dialect));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return pack(unread(TOO_DEEP));
    }
  }

  /** Blanks the smallest part around the error that lets the parser get further, again and again. */
  private recover(first: Attempt, outline: Outline, dialect: SqlDialect, budget: number): Attempt {
    let current = first;
    let candidates = current.error ? partsToBlank(outline, current.error.offset) : [];
    for (let tries = 0; current.error && tries < budget; tries++) {
      const part = candidates.shift();
      if (!part) break;
      const rewrite = placeholderFor(part, outline.code);
      const next = this.attempt(applyRewrites(current.text, [rewrite]), outline.code, dialect, [
        ...current.placeholders,
        rewrite,
      ]);
      if (next.error && next.error.offset <= Math.max(current.error.offset, rewrite.end)) continue;
      current = next;
      candidates = current.error ? partsToBlank(outline, current.error.offset) : [];
    }
    return current;
  }

  private attempt(text: string, code: Code, dialect: SqlDialect, placeholders: readonly Range[]): Attempt {
    const separated = separateLastSubqueries(code, text);
    const toUnits = codePointsToOffsets(separated.text);
    const toOffset = (codePoints: number): number => separated.toOffset(toUnits(codePoints));
    const result = this.library.parse(separated.text, dialect.grammar as Polyglot.Dialect);
    if (result.success) return { text, placeholders, toOffset, statements: result.ast };
    const offset = result.errorLine ? toOffset(result.errorStart ?? 0) : -1;
    return { text, placeholders, toOffset, statements: [], error: { message: result.error, offset } };
  }
}

interface Attempt {
  text: string;
  placeholders: readonly Range[];
  toOffset(codePoints: number): number;
  statements: readonly Tree[];
  error?: { message: string; offset: number };
}

const WASM = '@polyglot-sql/sdk/polyglot_sql.wasm';
const MAX_RETRIES = 24;
const TOO_LONG = 'The SQL is too long to analyse.';
const TOO_DEEP = 'The SQL is nested too deeply to analyse.';

export function pack(parsed: Parsed): Uint8Array {
  // The copy lets go of the larger buffer that zlib wrote into.
  return new Uint8Array(deflateRawSync(JSON.stringify(parsed), { level: 1 }));
}

export function unpack(packed: Uint8Array): Parsed {
  return JSON.parse(inflateRawSync(packed).toString()) as Parsed;
}

export function unread(reason: string): Parsed {
  const body = { kind: 'unreadable', reason } as const;
  return {
    parseError: reason,
    ranges: [],
    query: { ctes: [], recursive: false, body, orderBy: [], limited: false },
  };
}

function aliasNames(code: Code): string[] {
  const names = code.tokens.filter((_, index) => code.isName(index) && code.word(index - 1) === 'as');
  return [...new Set(names.map(({ value }) => value.toLowerCase()))];
}

/** An error may be noticed only at the token after the faulty part. */
function partsToBlank(outline: Outline, offset: number): Part[] {
  if (offset < 0) return [];
  const index = Math.min(outline.code.indexAt(offset), outline.code.tokens.length - 1);
  const parts = new Set([0, 1, 2].flatMap((back) => outline.partsAround(index - back)));
  return [...parts].sort((a, b) => a.end - a.first - (b.end - b.first));
}

/** One name in place of the part. An item keeps its alias, so its column is still there. */
function placeholderFor(part: Part, code: Code): Rewrite {
  const hasAlias = part.kind === 'item' && part.end - part.first > 2 && code.word(part.end - 2) === 'as';
  const range = code.range(part.first, hasAlias ? part.end - 2 : part.end);
  return { ...range, text: range.end > range.start ? '_' : '' };
}

function describeError(error: { message: string; offset: number }, code: Code): string {
  if (error.message.includes('E_GUARD')) return TOO_DEEP;
  if (error.offset < 0) return 'The SQL could not be parsed.';
  const line = code.sql.slice(0, error.offset).split('\n').length;
  return `The SQL could not be parsed at line ${line} of the compiled model.`;
}

/** The parser counts code points. */
function codePointsToOffsets(text: string): (codePoints: number) => number {
  const pairs = [...text.matchAll(/[\u{10000}-\u{10ffff}]/gu)].map((match, before) => match.index - before);
  return (codePoints) => codePoints + firstIndexWhere(pairs, (position) => position >= codePoints);
}
