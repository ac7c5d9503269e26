import type { CodeToken } from './hiddenInputs';

/** The first table reference that is not a known relation, a CTE in scope, or a function such as `unnest`. */
export function firstUnknownTable(tokens: readonly CodeToken[]): string | undefined {
  const levels: Level[] = [{ ctes: new Set() }];
  const words = tokens.map(({ kind, value }, index) =>
    kind === 'quoted' || tokens[index - 1]?.text === '.' ? '' : value,
  );
  for (const [index, token] of tokens.entries()) {
    const level = levels.at(-1) as Level;
    const word = words[index] ?? '';
    const { wantsTable } = level;
    if (wantsTable && (word === 'lateral' || word === 'only')) continue;
    level.wantsTable = false;
    if (OPENERS.has(word)) {
      // `from (a join b)` goes on with the list of tables.
      const takesFrom = FUNCTIONS_WITH_FROM.has(words[index - 1] ?? '');
      levels.push({ ctes: new Set(), wantsTable, isInFrom: wantsTable, takesFrom });
    } else if (CLOSERS.has(word)) {
      if (levels.length > 1) levels.pop();
    } else if (wantsTable && !QUERY_STARTS.has(word)) {
      if (!isKnown(token, words[index + 1], levels)) return nameAt(tokens, index);
    } else if (level.with?.wantsName) {
      noteCteName(level, level.with, token);
    } else {
      followClause(level, words, index);
    }
  }
  return undefined;
}

/** The parser's state at one depth of brackets. */
interface Level {
  ctes: Set<string>;
  with?: WithList;
  isInFrom?: boolean;
  wantsTable?: boolean;
  /** As in `extract(day from …)`. */
  takesFrom?: boolean;
}

interface WithList {
  wantsName: boolean;
  isRecursive?: boolean;
  /** The CTE being defined. Inside it, its name still means a table. */
  name?: string;
}

const OPENERS = new Set(['(', '[', '{']);
const CLOSERS = new Set([')', ']', '}']);
const QUERY_STARTS = new Set(['select', 'with', 'values', 'from', 'table', 'pivot', 'unpivot']);
const FUNCTIONS_WITH_FROM = new Set(['extract', 'trim', 'substring', 'overlay']);
const UNNESTING_FUNCTION =
  /^(unnest|range|generate_(series|subscripts)|(regexp_split|string)_to_table|jsonb?_(each|tree|array_elements|object_keys|to_record|table)\w*)$/;

function isKnown({ kind, value }: CodeToken, next: string | undefined, levels: readonly Level[]): boolean {
  if (kind === 'relation') return true;
  if (next === '.' || kind === 'string') return false;
  return next === '(' ? UNNESTING_FUNCTION.test(value) : levels.some(({ ctes }) => ctes.has(value));
}

function noteCteName(level: Level, list: WithList, { kind, value }: CodeToken): void {
  if (kind === 'word' && value === 'recursive') {
    list.isRecursive = true;
    return;
  }
  Object.assign(list, { wantsName: false, name: value });
  if (list.isRecursive) level.ctes.add(value);
}

function followClause(level: Level, words: readonly string[], index: number): void {
  const [beforePrevious, previous = '(', word = '', next, afterNext] = [-2, -1, 0, 1, 2].map(
    (offset) => words[index + offset],
  );
  if (level.with && (word === ',' || QUERY_STARTS.has(word))) {
    level.ctes.add(level.with.name ?? '');
    level.with = word === ',' ? { ...level.with, wantsName: true } : undefined;
  }
  switch (word) {
    case 'with':
      // Elsewhere it belongs to a type or a clause: `with time zone`, `with ordinality`.
      if (previous === '(' || previous === 'as')
        Object.assign(level, { with: { wantsName: true }, isInFrom: false });
      break;
    case 'from':
      if (level.takesFrom || (previous === 'distinct' && ['is', 'not'].includes(beforePrevious ?? ''))) break;
      level.isInFrom = level.wantsTable = true;
      break;
    case 'join':
      level.isInFrom = level.wantsTable = true;
      break;
    case ',':
      level.wantsTable = level.isInFrom;
      break;
    case 'table':
      level.wantsTable = true;
      break;
    case 'using':
    case 'pivot':
    case 'unpivot':
    case 'summarize':
    case 'describe':
      if (previous === '(') level.isInFrom = false;
      if (next === '(' || next === 'include' || next === 'exclude') break;
      level.wantsTable = true;
      level.isInFrom ||= word === 'using';
      break;
    case 'select':
      level.isInFrom = level.takesFrom = false;
      break;
    // Only words that no dialect lets be a column's name may end the list of tables.
    case 'where':
    case 'having':
      level.isInFrom = false;
      break;
    case 'group':
    case 'order':
      if (next === 'by') level.isInFrom = false;
      break;
    case 'window':
      if (afterNext === 'as') level.isInFrom = false;
      break;
    case 'values':
      if (previous === '(') level.isInFrom = false;
      break;
  }
}

function nameAt(tokens: readonly CodeToken[], start: number): string {
  let end = start;
  while (tokens[end + 1]?.text === '.') end += 2;
  const parts = tokens.slice(start, end + 1).map(({ text }) => text);
  return parts.join('') + (tokens[end + 1]?.text === '(' ? '()' : '');
}
