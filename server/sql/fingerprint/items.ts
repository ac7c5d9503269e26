import { wordSet } from '../dialect';
import { KEYWORDS, type Reader, type Tokens } from './reader';
import { COMPUTED, digest, type FingerprintColumn, opaque, wholeOf } from './relations';
import { readFrom, type Scope } from './scope';

/** What one entry of a select list gives. */
export interface Item {
  columns: FingerprintColumn[];
  /** Set if it may give more columns than these. */
  unlisted?: string;
  layout: unknown;
  /** What it adds to the digest of the rows. */
  rows?: string;
  /** `column` proves that the select does not aggregate, and `aggregate` that it does. */
  kind: 'column' | 'aggregate' | 'other';
  /** The functions that it calls. */
  calls: string[];
}

/** Also adds the item's alias to the scope. */
export function readItem(reader: Reader, tokens: Tokens, scope: Scope): Item {
  const { code, dialect } = reader;
  const [start, end] = tokens;
  const afterName = code.isName(start) ? reader.endOfName(start) : start;
  const star = afterName > start && code.word(afterName) === '.' ? afterName + 1 : start;
  if (code.word(star) === '*') return readStar(reader, tokens, star, scope);

  const { name, expressionEnd } = aliasOf(reader, tokens);
  const isColumn =
    afterName === expressionEnd && !KEYWORDS.has(code.word(start)) && !NILADIC.test(code.word(start));
  const key = name.toLowerCase();
  const isAliasUsed =
    isColumn && afterName === start + 1 && scope.aliases.has(reader.spelling(start).toLowerCase());
  const expression = reader.value([start, expressionEnd], scope);
  // A name in another case is another column to some warehouses, and to whoever reads the table.
  const isRespelt = name !== key && (expressionEnd < end || afterName < end);
  const value = isRespelt ? digest(expression, name) : expression;
  const own = outsideQueries(reader, [start, expressionEnd]);
  const calls = own.flatMap((index) => (code.isName(index) && code.word(index + 1) === '(' ? index : []));
  const callNames = calls.map((index) => reader.spelling(index).toLowerCase());
  if (name && !(isColumn && key === reader.spelling(afterName - 1).toLowerCase()))
    scope.aliases.set(key, { value, yields: true, isHidden: readsOwnName(reader, own, key, scope) });

  // A function in a schema is the user's, and may return a set.
  const spreads =
    callNames.some((call) => SPREADING.test(call) || dialect.spreadingFunctions?.includes(call)) ||
    (dialect.rowFunctions !== undefined && calls.some((index) => code.word(index - 1) === '.')) ||
    own.some((index) => code.word(index) === '*' && code.word(index - 1) === '.' && index === end - 1);
  const hasLeadingAlias = name === '' && [':', '='].includes(code.word(start + 1));
  const isAggregate =
    calls.some((index) => AGGREGATES.has(code.word(index))) &&
    !own.some((index) => code.word(index) === 'over');
  return {
    columns: [{ name, value }],
    unlisted: spreads ? COMPUTED : undefined,
    layout: name,
    rows: spreads || hasLeadingAlias ? digest(value, name) : undefined,
    kind: isAggregate
      ? 'aggregate'
      : isColumn && !isAliasUsed && !scope.outer?.sources.length
        ? 'column'
        : 'other',
    calls: callNames,
  };
}

const AGGREGATES = wordSet(
  'count sum min max avg array_agg string_agg listagg any_value bool_and bool_or count_if',
);
const SPREADING =
  /^(?:unnest|unlist|(?:pos|variant_)?explode\w*|inline\w*|stack|json_tuple|arrayjoin|generate_(?:series|subscripts)|regexp_matches|\w+_to_table|jsonb?_(?:each\w*|array_elements\w*|object_keys|path_query\w*|\w+_recordset)|[se]keys|svals|each)$/;
const NILADIC = /^(?:current_\w+|localtime\w*|sysdate|session_user|user)$/;
/** These may end an expression, or be a type or a part of a date inside one. */
const NO_NAME =
  /^(?:end|null|true|false|isnull|notnull|date|time|timestamp|(?:nano|micro|milli)?seconds?|minutes?|hours?|days?|weeks?|months?|quarters?|years?|epoch|do[wy])$/;

/** The name is empty wherever it is not certain. */
function aliasOf(reader: Reader, [start, end]: Tokens): { name: string; expressionEnd: number } {
  const { code, dialect } = reader;
  const afterName = code.isName(start) && !KEYWORDS.has(code.word(start)) ? reader.endOfName(start) : -1;
  const name = code.isName(end - 1) ? reader.spelling(end - 1) : '';
  if (afterName === end) return { name, expressionEnd: end };
  if (name && end - start > 2 && code.word(end - 2) === 'as') return { name, expressionEnd: end - 2 };
  const isCast = afterName === end - 3 && code.word(end - 3) + code.word(end - 2) === '::';
  if (isCast && dialect.castsKeepNames) return { name: reader.spelling(afterName - 1), expressionEnd: end };
  const follows =
    afterName === end - 1 ||
    /^(?:\)|end|\d.*)$/.test(code.word(end - 2)) ||
    code.tokens[end - 2]?.kind === 'string';
  const isAlias = name && end - start > 1 && follows && !NO_NAME.test(code.word(end - 1));
  return isAlias ? { name, expressionEnd: end - 1 } : { name: '', expressionEnd: end };
}

function outsideQueries(reader: Reader, [start, end]: Tokens): number[] {
  const indexes: number[] = [];
  for (
    let index = start;
    index < end;
    index = reader.opensQuery(index) ? reader.code.after(index) : index + 1
  )
    indexes.push(index);
  return indexes;
}

/** `amount / 100 as amount` proves that a source has that column, which then hides the alias. */
function readsOwnName({ code }: Reader, indexes: readonly number[], name: string, scope: Scope): boolean {
  const hasLambda = indexes.some(
    (at) => code.word(at) + code.word(at + 1) === '->' || ['lambda', 'for'].includes(code.word(at)),
  );
  if (hasLambda || NO_NAME.test(name) || scope.outer?.sources.length) return false;
  return indexes.some((index) => {
    if (!code.isName(index) || code.tokens[index]?.value.toLowerCase() !== name) return false;
    const qualifier = code.word(index - 1) === '.' ? code.tokens[index - 2]?.value.toLowerCase() : undefined;
    if (qualifier !== undefined && !scope.sources.some(({ alias }) => alias === qualifier)) return false;
    const isLabel =
      ['(', '.', '=', 'from'].includes(code.word(index + 1)) ||
      code.word(index + 1) + code.word(index + 2) === ':=';
    return !isLabel && !['as', ':'].includes(code.word(index - 1));
  });
}

function readStar(reader: Reader, [start, end]: Tokens, star: number, scope: Scope): Item {
  const { code } = reader;
  const qualifier = star > start ? reader.spelling(star - 2).toLowerCase() : undefined;
  const sources = [...scope.sources.entries()].filter(([, { alias }]) => (qualifier ?? alias) === alias);
  let columns = sources.flatMap(([index, { relation }]) =>
    relation.columns.map((column) => ({ ...column, value: readFrom(0, index, column.value) })),
  );
  const modified: string[] = [];
  let index = star + 1;
  for (; index < end && code.word(index + 1) === '('; index = code.after(index + 1)) {
    const excluded = ['except', 'exclude'].includes(code.word(index)) ? reader.namesIn(index + 1) : undefined;
    const items = code.word(index) === 'replace' ? reader.list(reader.inside(index + 1)) : [];
    if (!excluded && (items.length === 0 || items.some(([, last]) => code.word(last - 2) !== 'as'))) break;
    for (const name of excluded ?? [])
      columns = columns.filter((it) => it.name.toLowerCase() !== name.toLowerCase());
    modified.push(...(excluded ?? []));
    for (const [first, last] of items) {
      const name = reader.spelling(last - 1);
      const replacement = { name, value: reader.value([first, last - 2], scope), isReplacement: true };
      const isSame = (column: FingerprintColumn): boolean => column.name.toLowerCase() === name.toLowerCase();
      columns = columns.some(isSame)
        ? columns.map((it) => (isSame(it) ? replacement : it))
        : [...columns, replacement];
      scope.aliases.set(name.toLowerCase(), { value: replacement.value, yields: true, isHidden: true });
      modified.push(`replace ${name}`);
    }
  }
  // The fields of a struct, or a modifier that is not known here.
  if (sources.length === 0 || index < end) {
    const rows = wholeOf(opaque(reader.meaning([start, end], scope), scope.everything()));
    return { columns: [], unlisted: COMPUTED, layout: '', rows, kind: 'other', calls: [] };
  }
  const open = sources.flatMap(([at, { relation }]) =>
    relation.unlisted === undefined ? [] : readFrom(0, at, relation.unlisted),
  );
  if (open.length === 0 && scope.usingKeys.size === 0)
    return { columns, layout: columns.map(({ name }) => name), kind: 'column', calls: [] };
  const isPlain = open.length === 1 && modified.length === 0 && scope.usingKeys.size === 0;
  const origin = digest(
    sources.map(([at]) => at),
    qualifier === undefined,
    modified,
    open,
  );
  return {
    columns,
    unlisted: isPlain ? open[0] : origin,
    layout: sources.map(([, { relation }]) => relation.layout),
    rows: origin,
    kind: 'column',
    calls: [],
  };
}
