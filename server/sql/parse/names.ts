import type { SqlDialect } from '../dialects';
import type { Range } from '../types';
import type { Identifier, Library } from './library';
import type { Name, Unreadable } from './syntax';

export interface ReadContext {
  library: Library;
  dialect: SqlDialect;
  toOffset(codePoints: number): number;
  /** The parts that were blanked to get the rest parsed, and why. */
  gaps: readonly Range[];
  reason: string;
}

export class NameReader {
  /** Set when the parser, which is lenient, took a keyword of unfinished SQL for a name. */
  misread: string | undefined;

  constructor(private readonly context: ReadContext) {}

  name({ name, quoted, span }: Pick<Identifier, 'name' | 'quoted' | 'span'>): Name {
    const { dialect, toOffset } = this.context;
    const lower = dialect.lowercases === 'all' || (dialect.lowercases === 'unquoted' && !quoted);
    const range = span ? { start: toOffset(span.start), end: toOffset(span.end) } : undefined;
    return { text: lower ? name.toLowerCase() : name, quoted, range };
  }

  optional(identifier: Identifier | null | undefined): Name | undefined {
    return identifier ? this.name(identifier) : undefined;
  }

  all(identifiers: readonly Identifier[] | null | undefined): Name[] {
    return (identifiers ?? []).map((identifier) => this.name(identifier));
  }

  /** For the names that the parser keeps as bare text. */
  bare(name: string): Name {
    return this.name({ name, quoted: false });
  }

  /** What stands in place of a column or table name that is not really one. */
  gapAt(name: Name): Unreadable | undefined {
    const range = this.context.gaps.findLast((gap) => gap.start === name.range?.start);
    if (range) return { kind: 'unreadable', reason: this.context.reason, range };
    if (name.quoted || !RESERVED.has(name.text.toLowerCase())) return undefined;
    this.misread = `The SQL is unfinished before "${name.text}".`;
    return { kind: 'unreadable', reason: this.misread };
  }
}

const RESERVED = new Set(
  'select from where join on group order having union and or as when then else'.split(' '),
);
