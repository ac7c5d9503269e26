import type { Call, Item, Star } from '../parse/syntax';
import type { Column, Relation, Scope } from '../types';
import { type Evaluator, findWithin, holdsScalars } from './expressions';
import { concatenate, relationOfColumns, unknownColumns } from './relations';
import { renameColumns } from './sources';
import { expandStar, patternOf } from './stars';
import { derivedFrom } from './values';

/** The columns that one select item makes: one, or any number for a star and its like. */
export function resolveItem(item: Item, scope: Scope, evaluator: Evaluator): Relation {
  const { expression, alias, columns = [] } = item;
  if (expression.kind === 'star' && !alias?.text)
    return renameColumns(expandStar(expression, scope, evaluator), columns);
  const repeated = findWithin(expression, (each) => each.kind === 'star' && each.repeats);
  if (repeated?.kind === 'star') return repeat(item, repeated, scope, evaluator);
  const column = evaluator.column(item, scope);
  // An item that did not parse may have been several.
  if (expression.kind === 'unreadable' && !alias)
    return unknownColumns('a select item that was not read', expression.reason);
  const spreads =
    expression.kind === 'call' && evaluator.context.dialect.spreadingFunctions?.includes(expression.name);
  if (spreads && columns.length > 0)
    return relationOfColumns(
      columns.map(({ text, range }) => ({ ...column, name: text, definition: range })),
    );
  // ClickHouse names each column of `untuple(t) as x` after the alias.
  if (spreads && (!alias || evaluator.context.dialect.globalAliases))
    return unknownColumns(
      `${expression.name}()`,
      `The columns that ${expression.name}() gives are not known.`,
      column.value,
    );
  const isUnnest = expression.kind === 'call' && ['unnest', 'unlist'].includes(expression.name);
  if (isUnnest && evaluator.context.dialect.unnestsStructs)
    return unnest(expression, column, scope, evaluator);
  return relationOfColumns([column]);
}

/** DuckDB's `min(columns('a|b')) as "lo_\0"`. In the alias, `\0` is the name and `\1` the pattern's first group. */
function repeat(item: Item, star: Star, scope: Scope, evaluator: Evaluator): Relation {
  const matches = expandStar(star, scope, evaluator);
  const pattern = patternOf(star.matching);
  const columns = matches.columns.map((match): Column => {
    evaluator.repeated = match;
    const column = evaluator.column(item, scope);
    evaluator.repeated = undefined;
    const groups = [match.name, ...(pattern?.exec(match.name)?.slice(1) ?? [])];
    const name = item.alias?.text.replaceAll(/\\([\d\\])/g, (_, n: string) =>
      n === '\\' ? n : (groups[Number(n)] ?? ''),
    );
    return { ...column, name: name || match.name };
  });
  const others = matches.unlisted.map(({ label, why }) => unknownColumns(label, why.reason));
  return concatenate([{ ...relationOfColumns(columns), positioned: matches.positioned }, ...others]);
}

/** DuckDB's `unnest` gives one column for a list, but one for each field of a struct, whatever the alias. */
function unnest(
  { args: [operand, ...options] }: Call,
  column: Column,
  scope: Scope,
  evaluator: Evaluator,
): Relation {
  if (!operand || holdsScalars(operand)) return relationOfColumns([column]);
  const { type = '', fields } = evaluator.value(operand, scope, column.item);
  const isRecursive = options.length > 0;
  const isList = type.endsWith(']') || (operand.kind === 'call' && LIST_MAKERS.test(operand.name));
  if (isRecursive ? /^(?!struct|row).*\]$/i.test(type) : isList) return relationOfColumns([column]);
  const spread = (all: readonly Column[]): Column[] =>
    all.flatMap(({ name, value }) =>
      isRecursive && value.fields ? spread(value.fields) : { name, value: derivedFrom([value], column.item) },
    );
  if (fields && operand.kind === 'struct' && !isRecursive) return relationOfColumns(spread(fields));
  const likely = (fields && isRecursive ? spread(fields) : [column]).map((each) => ({
    ...each,
    isClaimed: true,
  }));
  const reason =
    'unnest() makes a column of each field of a struct, and the type that it reads is not known.';
  return { ...unknownColumns('an unnested value', reason, column.value), columns: likely };
}

const LIST_MAKERS =
  /^(?:array|array_func|comprehension|flatten|map_(?:keys|values|entries)|(?:list|array)(?:_(?:agg|value|zip|transform|filter|concat|distinct|sort))?)$/;
