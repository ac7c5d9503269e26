import type { Code } from '../code';
import type { SqlDialect } from '../dialect';
import type { Range } from '../types';
import type { Identifier, Library, Tree } from './library';
import { NO_ALIAS } from './subqueries';
import type { Name, Unreadable } from './syntax';

export interface ReadContext {
  library: Library;
  dialect: SqlDialect;
  code: Code;
  toOffset(codePoints: number): number;
  /** The parts that were blanked to get the rest parsed, and why. */
  placeholders: readonly Range[];
  reason: string;
}

export class NameReader {
  /** Set when the parser, which is lenient, took a keyword of unfinished SQL for a name. */
  misread: string | undefined;

  constructor(private readonly context: ReadContext) {}

  name({ name, quoted: isMarked, span }: Pick<Identifier, 'name' | 'quoted' | 'span'>): Name {
    const { code, dialect, toOffset } = this.context;
    const range = span ? { start: toOffset(span.start), end: toOffset(span.end) } : undefined;
    // The parser forgets the quotes in some column lists.
    const quoted = isMarked || (range !== undefined && code.sql[range.start] === dialect.nameQuote.mark);
    const lower = dialect.lowercases === 'all' || (dialect.lowercases === 'unquoted' && !quoted);
    return { text: lower ? name.toLowerCase() : name, quoted: quoted || undefined, range };
  }

  alias(identifier: Identifier | null | undefined): Name | undefined {
    return identifier?.name && identifier.name !== NO_ALIAS ? this.name(identifier) : undefined;
  }

  all(identifiers: readonly Identifier[] | null | undefined): Name[] {
    return (identifiers ?? []).map((identifier) => this.name(identifier));
  }

  /** The parser joins the parts of `exclude (t.a)` into one name, so they are read from the tokens. */
  qualified(identifier: Identifier): Name[] {
    const { code } = this.context;
    const whole = this.name(identifier);
    if (!whole.range || !whole.text.includes('.')) return [whole];
    const tokens = code.tokens.slice(code.indexAt(whole.range.start), code.indexAt(whole.range.end));
    return tokens
      .filter(({ kind }) => kind !== 'symbol')
      .map(({ kind, value, start, end }) => ({
        text: value,
        quoted: kind === 'quoted',
        range: { start, end },
      }));
  }

  /** For the names that the parser keeps as bare text. */
  bare(name: string): Name {
    return this.name({ name, quoted: false });
  }

  /** What stands in place of a column or table name that is not really one. */
  unreadableAt(name: Name): Unreadable | undefined {
    const range = this.context.placeholders.findLast(({ start }) => start === name.range?.start);
    if (range) return { kind: 'unreadable', reason: this.context.reason, range };
    if (name.quoted || !RESERVED.has(name.text.toLowerCase())) return undefined;
    this.misread = `The SQL is unfinished before "${name.text}".`;
    return { kind: 'unreadable', reason: this.misread };
  }
}

/** The parser leaves `a.b.*`, and BigQuery's `` `a.b.c` ``, as one name. */
export function splitDotted(name: Name, split: boolean): Name[] {
  if (!split || !name.text.includes('.')) return [name];
  return name.text.split('.').map((text) => ({ text, quoted: name.quoted }));
}

export function notUnderstood(tree: Tree): Unreadable {
  const form = (Object.keys(tree)[0] ?? '').replaceAll('_', ' ');
  return { kind: 'unreadable', reason: `This form of SQL (${form}) is not understood.` };
}

const RESERVED = new Set(
  'select from where join on group order having union and or as when then else'.split(' '),
);
