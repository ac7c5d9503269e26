import { wordSet } from '../dialect';
import { AGGREGATES, WINDOW_FUNCTIONS } from '../functions';
import type { Cursor } from './cursor';
import { CLAUSE_WORDS, SPECIAL_CALLS } from './keywords';

/** Where an expression stands, as far as that decides which functions it may call. */
export interface Position {
  /** The clause, or the aggregate around it, that forbids an aggregate here. */
  noAggregates?: string;
  noWindows?: string;
  isInAggregate?: boolean;
  /** In a subquery of a select list or `having`, where an aggregate may belong to the outer query. */
  mayBeOuter?: boolean;
  /** Directly in a select item, where many dialects take a keyword at the end for an alias. */
  isItem?: boolean;
}

/** Reads expressions without their precedence, which decides nothing about whether they are valid. */
export class ExpressionGrammar {
  constructor(
    private readonly cursor: Cursor,
    private readonly readQuery: (mayBeOuter: boolean) => void,
  ) {}

  expression(position: Position, stopsAtAnd = false): void {
    do this.operand(position);
    while (this.takeOperator(position, stopsAtAnd));
  }

  /** Items with commas between them. */
  list(read: () => void): void {
    const { cursor } = this;
    for (read(); cursor.take(','); read()) {
      if (!this.isAtClause()) continue;
      cursor.note('trailing-comma', cursor.at - 1, 'Nothing follows this comma.');
      return;
    }
  }

  isAtClause(ahead = 0): boolean {
    const { cursor } = this;
    const [word, next] = [cursor.word(ahead), cursor.word(ahead + 1)];
    if (cursor.kind(ahead) === undefined || word === ';') return true;
    if (word === 'limit') return /^\d/.test(next);
    return CLAUSE_WORDS.has(word) && cursor.isReserved(ahead) && !(JOIN_SIDES.has(word) && next === '(');
  }

  sortKeys(position: Position): void {
    const { cursor } = this;
    this.list(() => {
      this.expression(position);
      if (cursor.word() === 'using') cursor.giveUp();
      cursor.takeAny(['asc', 'desc']);
      if (cursor.take('nulls')) cursor.takeAny(['first', 'last']);
    });
  }

  /** What is between the brackets of `over (…)`. */
  window(position: Position): void {
    const { cursor } = this;
    const isBase = cursor.isName() && !WINDOW_WORDS.has(cursor.word());
    if (isBase) cursor.takeName();
    if (cursor.take('partition', 'by')) this.list(() => this.expression(position));
    if (cursor.take('order', 'by')) this.sortKeys(position);
    if (cursor.takeAny(['rows', 'range', 'groups'])) while (!cursor.isAtEnd) cursor.skip();
  }

  /** Whether a query starts here. One in more brackets is found when those are read. */
  isAtQuery(): boolean {
    const { cursor } = this;
    const word = cursor.word();
    if (word === 'with') return cursor.word(1) !== '(' || !cursor.dialect.pathExpressions;
    return word === 'select' || (word === 'from' && !cursor.refuses('from-first'));
  }

  /** The arguments of a call, with the cursor at their bracket. */
  arguments(name: string, position: Position): void {
    const { cursor } = this;
    const read = (): void => {
      if (cursor.isAtEnd) return;
      if (this.isAtQuery()) return this.subquery(position);
      if (CASTS.has(name)) return this.cast(position);
      cursor.takeAny(['distinct', 'all']);
      if (cursor.word() !== 'order') this.list(() => this.expression(position));
      if (cursor.take('order', 'by')) this.sortKeys(position);
      if (ARGUMENT_WORDS.has(cursor.word())) cursor.giveUp();
    };
    cursor.inside(read, SPECIAL_CALLS.test(name) && !['select', 'with'].includes(cursor.word(1)));
  }

  private subquery({ noAggregates, mayBeOuter }: Position): void {
    this.readQuery(Boolean(mayBeOuter) || noAggregates === undefined);
  }

  private cast(position: Position): void {
    const { cursor } = this;
    this.expression(position);
    if (!cursor.take(',')) cursor.expect('as');
    if (cursor.isAtEnd) cursor.fail('a type');
    while (!cursor.isAtEnd) cursor.skip();
  }

  private operand(outer: Position): void {
    const { cursor } = this;
    const position = outer.isItem ? { ...outer, isItem: false } : outer;
    while (cursor.takeAny(PREFIXES));
    const word = cursor.word();
    if (word === '*') return this.star();
    if (word === '(') cursor.inside(() => this.bracket(position));
    else if (word === '[' || word === '{') cursor.skip();
    else if (['null', 'true', 'false'].includes(word) && cursor.kind(1) !== 'string') cursor.skip();
    else if (word === 'case' && !this.isAtClause(1) && cursor.word(1) !== ',') this.caseOf(position);
    else if (cursor.kind() === 'string') this.string();
    else if (/^\d/.test(word) || (word === '.' && /^\d/.test(cursor.word(1)))) this.number();
    else if (word === 'interval' && (cursor.kind(1) === 'string' || /^[\d(+-]/.test(cursor.word(1))))
      this.interval(position);
    else if (cursor.isName() || (CALLABLE_KEYWORDS.has(word) && cursor.word(1) === '(')) this.name(position);
    else cursor.fail('an expression');
    this.suffixes(position);
  }

  private bracket(position: Position): void {
    const { cursor } = this;
    if (this.isAtQuery()) return this.subquery(position);
    const isNested = cursor.word() === '(';
    if (cursor.word() === 'values') cursor.giveUp();
    if (!cursor.isAtEnd) this.list(() => this.expression(position));
    // The first bracket held a query, which this one continues.
    if ((isNested && CLAUSE_WORDS.has(cursor.word())) || cursor.word() === 'as') cursor.giveUp();
  }

  private star(): void {
    const { cursor } = this;
    cursor.skip();
    if (cursor.isAdjacent && OPERATOR.test(cursor.word())) cursor.giveUp();
    while (cursor.takeAny(STAR_MODIFIERS)) {
      if (cursor.word() !== '(') cursor.giveUp();
      cursor.skip();
    }
    // DuckDB unpacks with `*columns(…)`, and picks with `* like 'a%'`.
    if (cursor.word() === 'columns') cursor.giveUp();
  }

  /** The standard joins two strings only across a line end. Some warehouses join any two. */
  private string(): void {
    const { cursor } = this;
    do cursor.skip();
    while (cursor.kind() === 'string' && (cursor.startsLine || !cursor.dialect.hasVerifiedGrammar));
    if (cursor.word() === 'uescape') cursor.giveUp();
  }

  private number(): void {
    const { cursor } = this;
    cursor.take('.');
    cursor.skip();
    // As in `0xab`, `1_000.5` and `10L`.
    while (
      cursor.isAdjacent &&
      ((cursor.kind() === 'word' && !cursor.isReserved()) || /^\d/.test(cursor.word()))
    )
      cursor.takeName();
  }

  private interval(position: Position): void {
    const { cursor } = this;
    cursor.takeName();
    this.operand(position);
    while (UNITS.test(cursor.word()) || cursor.word() === 'to') cursor.takeName();
  }

  private caseOf(position: Position): void {
    const { cursor } = this;
    cursor.skip();
    if (cursor.word() !== 'when') this.expression(position);
    do {
      cursor.expect('when');
      this.expression(position);
      cursor.expect('then');
      this.expression(position);
    } while (cursor.word() === 'when');
    if (cursor.take('else')) this.expression(position);
    cursor.expect('end');
  }

  private name(position: Position): void {
    const { cursor } = this;
    const [index, word] = [cursor.at, cursor.word()];
    cursor.takeName();
    if (cursor.dialect.typedLambdas && cursor.word(1) === '-' && cursor.word(2) === '>') cursor.skip();
    if (cursor.word() === '<' && GENERIC_TYPES.has(word)) cursor.giveUp();
    if (cursor.word() === '(')
      this.call(cursor.code.tokens[index]?.value.toLowerCase() ?? '', index, position);
    else if (word === 'u' && cursor.word() === '&') cursor.giveUp();
    if (cursor.word() === 'with' && cursor.word(1) === 'time') cursor.giveUp();
    // A literal with its type or its prefix, as in `date '2024-01-01'` and `x'ab'`.
    if (
      cursor.kind() === 'string' &&
      (cursor.isAdjacent || !cursor.dialect.typedLiterals || !word.includes('_'))
    )
      this.string();
  }

  private call(name: string, index: number, position: Position): void {
    const { cursor } = this;
    const isWindow = this.isWindowCall();
    const isAggregate = AGGREGATES.has(name) && !isWindow;
    if (isWindow && position.noWindows)
      cursor.note('misplaced-window', index, `A window function cannot be used in ${position.noWindows}.`);
    else if (isAggregate && position.noAggregates && !position.mayBeOuter) {
      const kind = position.isInAggregate ? 'nested-aggregate' : 'misplaced-aggregate';
      const advice = position.noAggregates === '"where"' ? ' Use "having".' : '';
      cursor.note(
        kind,
        index,
        `The aggregate ${name}() cannot be used in ${position.noAggregates}.${advice}`,
      );
    }
    const label = `the aggregate ${name}()`;
    this.arguments(
      name,
      isAggregate ? { ...position, noAggregates: label, noWindows: label, isInAggregate: true } : position,
    );
    if (WINDOW_FUNCTIONS.has(name) && !isWindow && cursor.word() !== 'within')
      cursor.note('missing-over', index, `${name}() needs "over (…)".`);
  }

  /** Looks past the arguments, and past `filter (…)`, `ignore nulls` and their like. */
  private isWindowCall(): boolean {
    const { code, at } = this.cursor;
    let index = code.after(at);
    while (CALL_SUFFIXES.has(code.word(index))) index = code.after(index);
    return code.word(index) === 'over';
  }

  private suffixes(position: Position): void {
    const { cursor } = this;
    for (;;) {
      const isAfterBracket = cursor.code.word(cursor.at - 1) === ')';
      if (cursor.word() === '[') cursor.skip();
      else if (cursor.take(':', ':')) this.type();
      else if (cursor.word() === '.') {
        if (cursor.word(1) === '*') return void (cursor.take('.') && this.star());
        this.field(position);
      } else if (isAfterBracket && cursor.word() === '(' && !cursor.dialect.hasVerifiedGrammar) cursor.skip();
      else if (!isAfterBracket && cursor.word() !== 'over') return;
      else if (cursor.word(1) === '(' && cursor.take('filter')) cursor.skip();
      else if (cursor.take('within', 'group')) cursor.skip();
      else if (cursor.take('ignore', 'nulls') || cursor.take('respect', 'nulls')) continue;
      else if (cursor.word() === 'from' && ['first', 'last'].includes(cursor.word(1))) cursor.giveUp();
      else if (cursor.word(1) === '(' && cursor.take('over')) cursor.inside(() => this.window(position));
      else if (cursor.isName(1) && cursor.take('over')) cursor.takeName();
      else return;
    }
  }

  private field(position: Position): void {
    const { cursor } = this;
    cursor.skip();
    if (cursor.word() === '.' && !cursor.dialect.hasVerifiedGrammar) cursor.giveUp();
    if (/^\d/.test(cursor.word())) return this.number();
    if (cursor.word() === '(' || cursor.kind() === 'string') cursor.giveUp();
    if (cursor.kind() !== 'word' && cursor.kind() !== 'quoted') cursor.fail('a name');
    cursor.takeName();
    if (cursor.word() === '(') cursor.inside(() => this.methodArguments(position), true);
    if (cursor.kind() === 'string' && !cursor.dialect.typedLiterals) this.string();
  }

  /** A function with a schema may be an aggregate, a window function or a table function of any grammar. */
  private methodArguments({ mayBeOuter }: Position): void {
    if (!this.cursor.isAtEnd) this.list(() => this.expression({ mayBeOuter }));
  }

  private type(): void {
    const { cursor } = this;
    if (!cursor.isName()) cursor.fail('a type');
    const isGeneric = GENERIC_TYPES.has(cursor.word());
    cursor.takeName();
    if (isGeneric && cursor.word() === '<') cursor.giveUp();
    for (;;) {
      if (cursor.word() === '(' || TYPE_WORDS.has(cursor.word())) cursor.skip();
      else if (!cursor.take('with', 'time', 'zone') && !cursor.take('without', 'time', 'zone')) break;
    }
    if (cursor.word() === 'with') cursor.giveUp();
  }

  /** Steps over whatever follows an operand, and says whether another operand must come. */
  private takeOperator(position: Position, stopsAtAnd: boolean): boolean {
    const { cursor } = this;
    for (;;) {
      if (cursor.kind() === 'symbol') return this.takeSymbols();
      if (position.isItem && (cursor.word(1) === ',' || this.isAtClause(1))) return false;
      if (stopsAtAnd && cursor.word() === 'and') return false;
      if (cursor.takeAny(['and', 'or', 'escape', 'collate']) || cursor.take('at', 'time', 'zone'))
        return true;
      if (cursor.take('is')) {
        cursor.take('not');
        if (cursor.take('distinct')) return (cursor.expect('from'), true);
        if (cursor.takeAny(['null', 'true', 'false', 'unknown'])) continue;
        if (/^(?:nfk?[cd]|document|distinct)$/.test(cursor.word())) cursor.giveUp();
        cursor.fail('"null", "true", "false" or "distinct from"');
      }
      if (cursor.take('not', 'null')) continue;
      const negations = cursor.word() === 'not' && NEGATABLE.has(cursor.word(1)) ? 1 : 0;
      const word = cursor.word(negations);
      if (!NEGATABLE.has(word))
        return cursor.word() === 'not' && cursor.word(1) !== 'not' && this.failAfterNot();
      cursor.take('not');
      cursor.skip();
      if (word === 'in' && cursor.word() !== '(' && cursor.refuses('in-without-brackets')) cursor.fail('"("');
      if (word === 'similar') cursor.take('to');
      if (word !== 'between') return true;
      cursor.takeAny(['symmetric', 'asymmetric']);
      this.expression({ ...position, isItem: false }, true);
      cursor.expect('and');
      return true;
    }
  }

  private failAfterNot(): never {
    this.cursor.skip();
    this.cursor.fail('"in", "like" or "between"');
  }

  private takeSymbols(): boolean {
    const { cursor } = this;
    let operator = '';
    while (OPERATOR.test(cursor.word()) && (operator === '' || cursor.isAdjacent)) {
      operator += cursor.word();
      cursor.skip();
    }
    if (operator === '' || COMMON_OPERATORS.has(operator)) return operator !== '';
    // A key of a variant's path may be any word, as in `v:from`.
    if (operator === ':' && cursor.isReserved()) cursor.giveUp();
    // An operator of the warehouse's own may have no right side, or a grammar of its own.
    if (operator === '|>' || operator.endsWith('!') || (operator === '->>' && this.isAtClause()))
      cursor.giveUp();
    if (!cursor.isName() && cursor.kind() !== 'string' && !/^[\d(]/.test(cursor.word())) cursor.giveUp();
    return true;
  }
}

const OPERATOR = /^[=<>!+*/%|&^~:?@#-]$/;
const COMMON_OPERATORS = wordSet('= <> != < > <= >= + - * / % ||');
const PREFIXES = ['not', '-', '+', '~'];
const NEGATABLE = wordSet('between glob ilike in like regexp rlike similar');
const JOIN_SIDES = wordSet('left right');
const CALLABLE_KEYWORDS = wordSet('left right like');
const CASTS = wordSet('cast try_cast safe_cast');
const GENERIC_TYPES = wordSet('array struct map range');
const TYPE_WORDS = wordSet('precision varying array');
const STAR_MODIFIERS = wordSet('except exclude replace rename apply');
const WINDOW_WORDS = wordSet('partition rows range groups');
const CALL_SUFFIXES = wordSet('( filter within group ignore respect nulls from first last');
/** Keywords that some function takes after an argument. */
const ARGUMENT_WORDS = wordSet('as by from having limit on separator using where with');
const UNITS = /^(?:(?:micro|milli|nano)?second|minute|hour|day|week|month|quarter|year|decade)s?$/;
