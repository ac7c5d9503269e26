import { Code, type SqlDialect } from '../../sql';
import { wordSet } from '../../sql/dialect';

/**
 * The first construct whose result depends on an order of rows that the SQL does not state, as in `limit` with
 * no `order by`. An `order by` that leaves ties cannot be seen in the text.
 */
export function unorderedConstructOf(sql: string, dialect: SqlDialect): string | undefined {
  const code = new Code(sql, dialect);
  const openers: number[] = [];
  for (let index = 0; index < code.tokens.length; index++) {
    const word = code.word(index);
    if (code.closerOf(index) !== undefined) openers.push(index);
    else if (code.isCloser(index)) openers.pop();
    const picksRows =
      (word === 'limit' && /^(?:[1-9]\d*)$/.test(code.tokens[index + 1]?.value ?? '')) ||
      (word === 'fetch' && ['first', 'next'].includes(code.word(index + 1))) ||
      (word === 'distinct' && code.word(index + 1) === 'on');
    if (picksRows && !hasOrderBy(code, openers.at(-1) ?? -1))
      return word === 'distinct' ? 'distinct on' : word;
    if (!DEPEND_ON_ORDER.has(word) || code.word(index + 1) !== '(') continue;
    if (!isOrdered(code, index + 1) && !SORTS.has(code.word(index - 2))) return `${word}()`;
  }
  return undefined;
}

const DEPEND_ON_ORDER =
  wordSet(`row_number ntile lag lead first_value last_value nth_value any_value arbitrary
  first last array_agg list string_agg listagg group_concat collect_list collect_set json_agg jsonb_agg`);
const SORTS = wordSet('array_sort sort_array list_sort');

/** Whether a call has an order among its arguments, or in its `within group` or `over`. A named window may have one. */
function isOrdered(code: Code, opener: number): boolean {
  for (let index = opener; ; index = code.after(index)) {
    while (CALL_SUFFIXES.has(code.word(index))) index++;
    if (code.word(index) !== '(') return code.word(index - 1) === 'over';
    if (hasOrderBy(code, index)) return true;
  }
}

const CALL_SUFFIXES = wordSet('within group filter ignore respect nulls over');

/** Looks at one depth: inside the bracket that opens here, or for -1 outside all brackets. */
function hasOrderBy(code: Code, opener: number): boolean {
  const end = code.closerOf(opener) ?? code.tokens.length;
  for (let index = opener + 1; index < end; index = code.after(index))
    if (code.word(index) === 'order' && code.word(index + 1) === 'by') return true;
  return false;
}
