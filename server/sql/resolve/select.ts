import { partAround } from '../parse/outline';
import type { Expression, Item, Name, Query, Select, Star } from '../parse/syntax';
import type { Column, Relation, Scope, Unknown, Value } from '../types';
import type { Context } from './context';
import { Evaluator, hasAggregate, nameOf } from './expressions';
import { resolveFrom } from './from';
import { findSource, noteColumn, noteSource, rowValue } from './names';
import {
  concatenate,
  findColumn,
  findListed,
  relationOfColumns,
  rowsOf,
  sameName,
  unlistedOf,
  valueAt,
  valuesOf,
  withFilters,
  without,
} from './relations';
import { derivedFrom, filteredBy, unknownValue } from './values';

export function resolveSelect(
  select: Select,
  query: Query,
  context: Context,
  outer: Scope | undefined,
): Relation {
  const { dialect } = context;
  const from = resolveFrom(select.from, context, dialect.joinAliases ? withItemNames(select, outer) : outer);
  const evaluator = new Evaluator(context, select.windows);
  const made: Column[] = [];
  const groups: Value[] = [];
  const withAliases = (rank: NonNullable<Scope['aliases']>['rank'] | 'none'): Scope =>
    rank === 'none' ? from : { ...from, aliases: { columns: [...made], rank } };
  const lateral = (): Scope => withAliases(dialect.lateralAliases ? 'last' : 'none');

  const selecting = from.joined.tables.length > 0;
  const parts = select.items.map((item) => {
    const part =
      item.kind === 'star'
        ? star(item, from, evaluator, context)
        : one(item, { ...lateral(), selecting }, evaluator, context);
    if (item.kind === 'item') made.push(...part.columns);
    if (item.kind === 'star' || !hasAggregate(item.expression)) groups.push(...valuesOf(part));
    return part;
  });
  const output = concatenate(parts);
  const keys = (expressions: readonly Expression[], scope: Scope): Value[] =>
    expressions.map((expression) => keyFilter(expression, output, scope, evaluator));
  const grouping = withAliases(dialect.groupingAliases);
  const ordering = keys(
    query.orderBy.filter((key) => !isAll(key)),
    withAliases('first'),
  );
  const filters = [
    ...select.where.map((condition) => evaluator.filter(condition, lateral())),
    ...(select.groupBy === 'all' ? [filteredBy(groups, undefined)] : keys(select.groupBy, grouping)),
    ...select.having.map((condition) => evaluator.filter(condition, grouping)),
    ...keys(select.distinctOn, withAliases('first')),
    ...(select.distinct || (query.limited && query.orderBy.some(isAll))
      ? [filteredBy(valuesOf(output), undefined)]
      : []),
    ...(query.limited ? ordering : []),
  ];
  const relation = withFilters({ ...output, ...rowsOf([from.joined, ...evaluator.rows]) }, filters);
  return select.shape === 'value' ? spreadValue(relation) : dedupeNames(asStruct(relation, select), context);
}

/** A key of `group by` or `order by`, which may be a position in the select list. */
export function keyFilter(key: Expression, output: Relation, scope: Scope, evaluator: Evaluator): Value {
  if (key.kind !== 'number') return evaluator.filter(key, scope);
  return filteredBy([valueAt(output, key.value - 1)], output.columns[key.value - 1]?.item);
}

/** DuckDB's `order by all`. */
export function isAll(key: Expression): boolean {
  return key.kind === 'name' && key.parts.every((part) => !part.quoted && sameName(part.text, 'all'));
}

/** Snowflake lets `on` use the aliases of the select list, whose values are not yet worked out there. */
function withItemNames(select: Select, outer: Scope | undefined): Scope | undefined {
  const isUsedInOn = (name: string): boolean =>
    select.from.some(({ on }) => on.some((it) => mentions(it, name)));
  const columns = select.items.flatMap((item): Column[] => {
    const name = item.kind === 'item' ? item.alias?.text : undefined;
    if (name === undefined || !isUsedInOn(name)) return [];
    const reason = `The alias "${name}" is used in a join, where it is not followed.`;
    return [{ name, value: unknownValue({ code: 'unreadable', reason }) }];
  });
  return columns.length > 0 ? { sources: [], joined: relationOfColumns(columns), outer } : outer;
}

function mentions(expression: Expression, name: string): boolean {
  if (expression.kind === 'name') return sameName(expression.parts[0]?.text ?? '', name);
  return expression.kind === 'call' && expression.args.some((arg) => mentions(arg, name));
}

function one(item: Item, scope: Scope, evaluator: Evaluator, context: Context): Relation {
  const column = makeColumn(item, scope, evaluator, context);
  const { expression } = item;
  // One item that did not parse may have been several, and `columns('pattern')` is any number.
  const isMany = (expression.kind === 'unreadable' && !item.alias) || usesColumnsPattern(expression);
  if (!isMany) return relationOfColumns([column]);
  const why: Unknown = column.value.unknowns[0] ?? {
    code: 'unreadable',
    reason: 'columns() is not expanded.',
  };
  return relationOfColumns([], [unlistedOf('a select item that was not read', why)]);
}

function makeColumn(item: Item, scope: Scope, evaluator: Evaluator, context: Context): Column {
  const { alias, expression } = item;
  const whole = alias?.range ? partAround(context.ranges, alias.range.start) : evaluator.rangeOf(expression);
  const range =
    whole && alias?.range?.end === whole.end ? { start: whole.start, end: whole.beforeAlias } : whole;
  const named = context.dialect.castsKeepNames && !alias ? insideCasts(expression) : expression;
  const own = named.kind === 'name' ? named.parts.at(-1) : named.kind === 'field' ? named.name : undefined;
  const column: Column = {
    name: nameOf({ ...item, expression: named }),
    value: evaluator.value(expression, scope, range),
    definition: (alias ?? own)?.range,
    item: whole,
  };
  context.findings.definitions.push(column);
  return column;
}

function star(item: Star, scope: Scope, evaluator: Evaluator, context: Context): Relation {
  const all = item.of ? expand(item.of, scope, evaluator, context) : scope.joined;
  const use = (name: Name): Value => noteColumn(name, findColumn(all, name.text), all, context);
  for (const name of item.except) use(name);
  const changes = [
    ...item.replace.map((each) => [nameOf(each), makeColumn(each, scope, evaluator, context)] as const),
    ...item.rename.map(
      ([from, to]) => [from.text, { name: to.text, value: use(from), definition: to.range }] as const,
    ),
  ];
  const kept = without(
    all,
    item.except.map((name) => name.text),
  );
  if (changes.length === 0) return kept;
  const columns = kept.columns.map(
    (column) => changes.find(([name]) => sameName(name, column.name))?.[1] ?? column,
  );
  const added = changes.filter(([name]) => !findListed(kept.columns, name)).map(([, column]) => column);
  const { unlisted } = without(
    kept,
    changes.map(([name]) => name),
  );
  return { ...kept, columns: [...columns, ...added], unlisted };
}

/** The `x` of `x.*`: a table, or a struct. */
function expand(owner: Expression, scope: Scope, evaluator: Evaluator, context: Context): Relation {
  const parts = owner.kind === 'name' ? owner.parts : [];
  const isStructOfTable = parts.length > 1 && findSource(parts[0]?.text ?? '', scope) !== undefined;
  const source =
    parts.length > 0 && !isStructOfTable ? findSource(parts.at(-1)?.text ?? '', scope) : undefined;
  if (source) {
    noteSource(parts.at(-1), source, context);
    const isElement = context.dialect.pathExpressions && source.relation.tables.length === 0;
    const element = isElement && source.relation.unlisted.length > 0 ? [source.name] : [];
    return without(source.relation, [...(source.hidden ?? []), ...element]);
  }
  const range = evaluator.rangeOf(owner);
  return fieldsOf(evaluator.value(owner, scope, range), range);
}

function fieldsOf(value: Value, range: Column['item']): Relation {
  if (value.fields) return relationOfColumns(value.fields);
  const why: Unknown = { code: 'star', reason: 'The fields of a struct are not known.' };
  return relationOfColumns([], [unlistedOf('a struct', why, derivedFrom([value], range))]);
}

/** BigQuery's `select as value s` is a table whose columns are the fields of `s`. */
function spreadValue(relation: Relation): Relation {
  const [column] = relation.columns;
  return column ? { ...fieldsOf(column.value, column.item), ...rowsOf([relation]) } : relation;
}

/** `select as struct a` has one field, where `select a` has one value. */
function asStruct(relation: Relation, select: Select): Relation {
  const [column, ...others] = relation.columns;
  if (select.shape !== 'struct' || !column || others.length > 0) return relation;
  return {
    ...relation,
    columns: [{ ...column, value: { ...column.value, fields: rowValue(relation, undefined).fields } }],
  };
}

/** DuckDB calls the second `a` of a subquery or table `a_1`. */
function dedupeNames(relation: Relation, context: Context): Relation {
  if (!context.dialect.numbersDuplicates) return relation;
  const taken = new Set<string>();
  const columns = relation.columns.map((column) => {
    let { name } = column;
    for (let count = 1; name && taken.has(name.toLowerCase()); count++) name = `${column.name}_${count}`;
    taken.add(name.toLowerCase());
    return name === column.name ? column : { ...column, name, table: undefined };
  });
  return { ...relation, columns };
}

function insideCasts(expression: Expression): Expression {
  const [operand] = expression.kind === 'call' && expression.name === 'cast' ? expression.args : [];
  return operand ? insideCasts(operand) : expression;
}

function usesColumnsPattern(expression: Expression): boolean {
  if (expression.kind !== 'call') return false;
  return expression.name === 'columns' || (!expression.aggregate && expression.args.some(usesColumnsPattern));
}
