import { codeTokens } from '../../sql/code';
import type { SqlDialect } from '../../sql/dialect';
import type { Token } from '../../sql/tokens';

export type Verb =
  | 'create'
  | 'replace'
  | 'drop'
  | 'rename'
  | 'alter'
  | 'insert'
  | 'merge'
  | 'update'
  | 'delete'
  | 'truncate'
  | 'grant'
  | 'revoke'
  | 'comment'
  | 'transaction'
  | 'read'
  | 'other';

/** The parts of a dotted name, without quotes. */
export type Name = readonly string[];

/** What one statement does to which tables, as far as its first words and its FROM clauses say. */
export interface Effect {
  verb: Verb;
  /** Its first word, in lower case. */
  keyword: string;
  transaction?: 'begin' | 'commit' | 'rollback';
  /** As in `table`, `view` or `schema`. */
  objectType?: string;
  targets: Name[];
  /** It has `if exists` or `if not exists`. */
  isConditional: boolean;
  renamedTo?: Name;
  /** The table that trades its name with the target. */
  swappedWith?: Name;
  /** What a table or view is created from. */
  query?: string;
  /** The list in brackets after a new table's name. Empty if it takes columns from another table. */
  declaredColumns?: DeclaredColumn[];
  columnChanges: ColumnChange[];
  reads: Name[];
  /** The tables that the other writes of a `with` statement change. */
  otherTargets?: Name[];
  /** It removes rows although its verb does not say so, as `insert overwrite` does. */
  removesRows?: boolean;
  /** The schema that the statement moves the session to. A part is empty where it is not known. */
  usedSchema?: Name;
}

export interface DeclaredColumn {
  name: string;
  type?: string;
}

export type ColumnChange =
  | { kind: 'add'; name: string; type: string }
  | { kind: 'drop'; name: string }
  | { kind: 'rename'; name: string; newName: string };

export function effectOf(sql: string, dialect: SqlDialect): Effect {
  const reader = new Reader(sql, dialect);
  return { ...NO_EFFECT, keyword: reader.word(0), reads: reader.tablesRead(), ...reader.statement() };
}

export const NO_EFFECT: Effect = {
  verb: 'other',
  keyword: '',
  targets: [],
  isConditional: false,
  columnChanges: [],
  reads: [],
};

export function nameIn(text: string, dialect: SqlDialect): Name {
  return new Reader(text, dialect).name() ?? [text];
}

/** Whether rows or columns are lost. */
export function isDestructive({ verb, columnChanges, removesRows = false }: Effect): boolean {
  const dropsColumn = columnChanges.some(({ kind }) => kind === 'drop');
  return ['drop', 'delete', 'truncate'].includes(verb) || dropsColumn || removesRows;
}

export function isOnRelation({ objectType }: Effect): boolean {
  return objectType === undefined || /table$|view$/.test(objectType);
}

const MODIFIERS = 'temp temporary global local unlogged transient secure external recursive unique'.split(
  ' ',
);
const CHANGES_OF_ROWS = ['insert', 'merge', 'update', 'delete', 'truncate'] as const;
const TABLE_CONSTRAINTS = ['constraint', 'primary', 'foreign', 'unique', 'check'];
const AFTER_TYPE = [...TABLE_CONSTRAINTS, 'not', 'null', 'default', 'comment', 'references', 'options'];
/** What `alter table` can add, drop or rename besides a column, whose keyword is optional. */
const OTHER_TABLE_PARTS = [
  ...TABLE_CONSTRAINTS,
  ...'partition columns index key exclude row all search clustering projection feature ('.split(' '),
];
const TRANSACTION_COMMANDS = new Map<string, Effect['transaction']>([
  ['begin', 'begin'],
  ['start', 'begin'],
  ['commit', 'commit'],
  ['end', 'commit'],
  ['rollback', 'rollback'],
  ['abort', 'rollback'],
]);
const TRANSACTION_MODES = ['', 'transaction', 'tran', 'work', 'isolation', 'read'];
const FUNCTIONS_WITH_FROM = ['extract', 'substring', 'trim', 'overlay'];

class Reader {
  private readonly tokens: Token[];
  private at = 0;

  constructor(
    private readonly sql: string,
    private readonly dialect: SqlDialect,
  ) {
    this.tokens = codeTokens(sql, dialect);
  }

  statement(): Partial<Effect> {
    this.at = 0;
    if (this.take('create')) return this.create();
    if (this.take('drop')) return this.drop();
    if (this.take('alter')) return this.alter();
    if (this.take('rename', 'exchange')) return this.renameOrExchange();
    if (this.take('use')) return { usedSchema: this.used() };
    if (this.take('set', 'reset')) return { usedSchema: this.searchPath() };
    if (this.word(0) === 'with' || (this.word(0) === 'explain' && this.has(/^analy[sz]e$/)))
      return this.nestedChanges();
    const change = this.changeOfRows();
    if (change) return change;
    const transaction = TRANSACTION_COMMANDS.get(this.word(0));
    // `rollback to` a savepoint leaves the transaction open.
    if (transaction && TRANSACTION_MODES.includes(this.word(1)) && !this.has(/^to$/))
      return { verb: 'transaction', transaction };
    return { verb: (['grant', 'revoke', 'comment'] as const).find((word) => this.take(word)) ?? 'other' };
  }

  tablesRead(): Name[] {
    if (['describe', 'desc', 'show'].includes(this.word(0))) return this.describedTables();
    const names: Name[] = [];
    const ctes = new Set<string>();
    const callers: string[] = [];
    for (const [index, { value }] of this.tokens.entries()) {
      const word = this.word(index);
      if (word === '(') callers.push(this.word(index - 1));
      else if (word === ')') callers.pop();
      else if (this.word(index + 1) === 'as' && this.word(index + 2) === '(') ctes.add(value);
      if (!['from', 'join', 'using', ','].includes(word) || this.word(index - 1) === 'distinct') continue;
      if (word === 'from' && FUNCTIONS_WITH_FROM.includes(callers.at(-1) ?? '')) continue;
      this.at = index + 1;
      const name = this.name();
      // After a comma, only a name in full is sure to be no column.
      if (name && this.word(this.at) !== '(' && (word !== ',' || name.length === 3)) names.push(name);
    }
    return names.filter((name) => name.length > 1 || !ctes.has(name[0] ?? ''));
  }

  name(): Name | undefined {
    const parts: string[] = [];
    do {
      const token = this.tokens[this.at];
      if (token?.kind !== 'word' && token?.kind !== 'quoted') return undefined;
      parts.push(...(this.dialect.pathExpressions ? token.value.split('.') : [token.value]));
      this.at++;
    } while (this.take('.'));
    return parts;
  }

  private describedTables(): Name[] {
    const names: Name[] = [];
    for (this.at = 1; this.at < this.tokens.length;) {
      const name = this.name();
      if (!name) this.at++;
      else if (name.length > 1) names.push(name);
    }
    return names;
  }

  private used(): Name | undefined {
    const kind = this.tokens.length > 2 && this.word(2) !== '.' ? this.word(this.at++) : 'schema';
    const name = this.name();
    if (kind === 'schema') return name;
    return name && ['database', 'catalog'].includes(kind) ? [...name, ''] : undefined;
  }

  /** Of several schemas, only the warehouse knows which one holds a table. */
  private searchPath(): Name | undefined {
    const isLocal = this.take('local');
    this.take('session');
    if (!this.take('search_path', 'schema')) return undefined;
    this.take('to', '=');
    const value = this.sql.slice(this.tokens[this.at]?.start ?? Infinity, this.tokens.at(-1)?.end);
    const isOne = !isLocal && this.word(this.at) !== 'default' && /^['"]?[\p{L}\p{N}_.]+['"]?$/u.test(value);
    return isOne ? value.replace(/['"]/g, '').split('.') : [''];
  }

  private changeOfRows(): Partial<Effect> | undefined {
    const verb = CHANGES_OF_ROWS.find((word) => this.take(word));
    if (!verb) return undefined;
    if (this.take('or')) this.at++;
    const removesRows =
      this.word(this.at) === 'overwrite' || (verb === 'merge' && this.has(/^delete$/, 'then'));
    while (this.take('into', 'from', 'overwrite', 'table', 'only'));
    return { verb, removesRows, targets: this.names(verb === 'truncate' ? Infinity : 1) };
  }

  /** The writes in and after a list of CTEs. A delete stands for the statement, or else the last write. */
  private nestedChanges(): Partial<Effect> {
    const selects = [false];
    const changes = this.tokens.flatMap((_, index) => {
      const [previous, word] = [this.word(index - 1), this.word(index)];
      if (word === '(') selects.push(false);
      else if (word === ')') selects.pop();
      else if (word === 'select') selects[selects.length - 1] = true;
      const opensBody = previous === '(' && ['as', 'materialized'].includes(this.word(index - 2));
      // Inside a select, such a word is a column's alias.
      if (selects.at(-1) || !(opensBody || /^(\)|analy[sz]e|verbose)$/.test(previous))) return [];
      this.at = index;
      const change = this.changeOfRows();
      return change?.targets?.length ? change : [];
    });
    const main = changes.find(({ verb, removesRows }) => verb === 'delete' || removesRows) ?? changes.at(-1);
    return { ...main, otherTargets: changes.flatMap((each) => (each === main ? [] : (each.targets ?? []))) };
  }

  private has(word: RegExp, previous?: string): boolean {
    return this.tokens.some(
      (_, index) => word.test(this.word(index)) && (!previous || this.word(index - 1) === previous),
    );
  }

  private create(): Partial<Effect> {
    const replaces = this.take('or') && this.take('replace');
    const isTemporary = this.word(this.at).startsWith('temp');
    while (this.take(...MODIFIERS));
    const subject = this.subject(1);
    const declaredColumns = this.take('(') ? this.declaredColumns() : undefined;
    let depth = 0;
    const as = this.tokens.findIndex((_, index) => {
      const word = this.word(index);
      depth += word === '(' ? 1 : word === ')' ? -1 : 0;
      return index >= this.at && depth === 0 && word === 'as';
    });
    const query =
      as < 0 ? undefined : this.sql.slice(this.tokens[as]?.end).replace(/\bwith\s+(no\s+)?data$/i, '');
    const removesRows =
      replaces && !isTemporary && /^(table|schema|database)$/.test(subject.objectType ?? '');
    const verb = replaces ? 'replace' : 'create';
    return { verb, ...subject, declaredColumns, query: query?.trim(), removesRows };
  }

  private declaredColumns(): DeclaredColumn[] {
    const columns: DeclaredColumn[] = [];
    let isWhole = true;
    do {
      const start = this.at;
      this.skipItem();
      const rest = this.tokens.slice(start + 1, this.at);
      const typeEnd = rest.findIndex((_, index) => AFTER_TYPE.includes(this.word(start + 1 + index)));
      const last = typeEnd < 0 ? rest.at(-1) : rest[typeEnd - 1];
      if (this.word(start) === 'like') isWhole = false;
      if (TABLE_CONSTRAINTS.includes(this.word(start))) continue;
      const type = last && this.sql.slice(rest[0]?.start, last.end);
      columns.push({ name: this.tokens[start]?.value ?? '', type });
    } while (this.take(','));
    return isWhole ? columns : [];
  }

  /** Up to the comma or bracket that ends an item of a list. */
  private skipItem(): void {
    for (let depth = 0; this.at < this.tokens.length; this.at++) {
      const word = this.word(this.at);
      if (depth === 0 && (word === ',' || word === ')')) return;
      depth += word === '(' ? 1 : word === ')' ? -1 : 0;
    }
  }

  private drop(): Partial<Effect> {
    while (this.take(...MODIFIERS));
    return { verb: 'drop', ...this.subject(Infinity) };
  }

  private alter(): Partial<Effect> {
    const subject = this.subject(1);
    const start = this.at;
    if (this.take('swap') && this.take('with'))
      return { verb: 'rename', ...subject, swappedWith: this.name() };
    if (this.take('rename') && this.take('to')) {
      const name = this.name() ?? [];
      // A bare new name stays in the same schema.
      return {
        verb: 'rename',
        ...subject,
        renamedTo: [...(subject.targets[0] ?? []).slice(0, -name.length), ...name],
      };
    }
    this.at = start;
    const columnChanges: ColumnChange[] = [];
    while (this.at < this.tokens.length) {
      const change = this.columnChange(subject.objectType === 'table');
      if (change) columnChanges.push(change);
    }
    const removesRows = this.has(/^(drop|truncate)$/) && this.has(/^(partition|columns)$/);
    return { verb: 'alter', ...subject, columnChanges, removesRows };
  }

  /** `rename table a to b` and `exchange tables a and b`. A list of several is not followed. */
  private renameOrExchange(): Partial<Effect> {
    const subject = { ...this.subject(1), objectType: 'table' };
    const key = this.word(this.at++) === 'and' ? 'swappedWith' : 'renamedTo';
    const other = this.name();
    return other && this.word(this.at) !== ',' ? { verb: 'rename', ...subject, [key]: other } : {};
  }

  /** Reads up to the next comma. */
  private columnChange(isOfTable: boolean): ColumnChange | undefined {
    const kind = (['add', 'drop', 'rename'] as const).find((word) => this.take(word));
    const hasKeyword = this.take('column');
    this.condition();
    const isColumn = hasKeyword || (isOfTable && !OTHER_TABLE_PARTS.includes(this.word(this.at)));
    const name = this.name()?.join('.');
    const rest = this.at;
    this.skipItem();
    const last = this.tokens[this.at++ - 1];
    if (!kind || !isColumn || name === undefined) return undefined;
    if (kind === 'add') return { kind, name, type: this.sql.slice(this.tokens[rest]?.start, last?.end) };
    return kind === 'drop' ? { kind, name } : { kind, name, newName: last?.value ?? name };
  }

  private subject(mostNames: number): Pick<Effect, 'objectType' | 'isConditional' | 'targets'> {
    const prefix = this.take('materialized', 'dynamic') ? `${this.word(this.at - 1)} ` : '';
    const objectType = prefix + this.word(this.at++);
    const isConditional = this.condition();
    this.take('only');
    return { objectType, isConditional, targets: this.names(mostNames) };
  }

  private condition(): boolean {
    if (!this.take('if')) return false;
    this.take('not');
    return this.take('exists');
  }

  private names(most: number): Name[] {
    const names: Name[] = [];
    do {
      const name = this.name();
      if (name) names.push(name);
    } while (names.length < most && this.take(','));
    return names;
  }

  private take(...words: string[]): boolean {
    const isNext = words.includes(this.word(this.at));
    if (isNext) this.at++;
    return isNext;
  }

  /** Empty for a quoted name, which is never a keyword. */
  word(index: number): string {
    const token = this.tokens[index];
    return token && token.kind !== 'quoted' ? token.value : '';
  }
}
