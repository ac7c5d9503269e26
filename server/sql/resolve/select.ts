import type { Expression, Query, Select } from '../parse/syntax';
import type { Column, Range, Relation, Scope, Value } from '../types';
import type { Context } from './context';
import { Evaluator, findWithin, isAggregate } from './expressions';
import { resolveFrom } from './from';
import { checkGrouping, checkPositions } from './grouping';
import { resolveItem } from './items';
import { rowValue } from './names';
import {
  concatenate,
  relationOfColumns,
  rowsOf,
  sameName,
  valueAt,
  valuesOf,
  withFilters,
} from './relations';
import { fieldsOf } from './stars';
import { filteredBy, unknownValue } from './values';

export function resolveSelect(
  select: Select,
  query: Query,
  around: Context,
  outer: Scope | undefined,
): Relation {
  const { dialect, findings } = around;
  const from = resolveFrom(select.from, around, dialect.joinAliases ? withItemNames(select, outer) : outer);
  const aliased = dialect.globalAliases && [
    ...select.items.filter(({ alias }) => alias),
    ...(around.aliased ?? []),
  ];
  const context = aliased ? { ...around, aliased } : around;
  const firstReference = findings.references.length;
  const evaluator = new Evaluator(context, select.windows);
  const made: Column[] = [];
  const groups: Value[] = [];
  const withAliases = (rank: NonNullable<Scope['aliases']>['rank'] | 'none', output?: Relation): Scope =>
    rank === 'none' ? from : { ...from, aliases: { columns: made, count: made.length, rank, output } };
  const lateral = (): Scope => withAliases(dialect.lateralAliases ? 'last' : 'none');

  const selecting = from.joined.tables.length > 0;
  const parts = select.items.map((item) => {
    const part = resolveItem(item, { ...lateral(), selecting }, evaluator);
    if (item.expression.kind !== 'star') made.push(...part.columns);
    if (select.groupBy === 'all' && !findWithin(item.expression, isAggregate)) groups.push(...valuesOf(part));
    return part;
  });
  const output = concatenate(parts);
  const keys = (expressions: readonly Expression[], scope: Scope): Value[] =>
    expressions.map((expression) => keyFilter(expression, output, scope, evaluator));
  const grouping = withAliases(dialect.groupingAliases, output);
  const ordering = keys(
    query.orderBy.filter((key) => !isAll(key)),
    withAliases('first', output),
  );
  const filters = [
    ...select.where.map((condition) => evaluator.filter(condition, lateral())),
    ...(select.groupBy === 'all' ? [filteredBy(groups, undefined)] : keys(select.groupBy, grouping)),
    ...select.having.map((condition) => evaluator.filter(condition, grouping)),
    ...keys(select.distinctOn, withAliases('first', output)),
    ...(select.distinct || (query.limited && query.orderBy.some(isAll))
      ? [filteredBy(valuesOf(output), undefined)]
      : []),
    ...(query.limited ? ordering : []),
  ];
  const anchor = anchorOfSelect(select, context);
  if (select.groupBy !== 'all') checkPositions('group', select.groupBy, output, anchor, context);
  checkPositions('order', query.orderBy, output, anchor, context);
  checkGrouping(select, query, from, findings.references.slice(firstReference), context);
  const relation = withFilters({ ...output, ...rowsOf([from.joined, ...evaluator.rows]) }, filters);
  return select.shape === 'value' ? spreadValue(relation) : dedupeNames(asStruct(relation, select), context);
}

/** The first place in a select that has a position: an item that holds a name, or else a table. */
export function anchorOfSelect({ items, from }: Select, context: Context): Range | undefined {
  for (const { alias, expression } of items) {
    const range = alias?.range ?? new Evaluator(context).rangeOf(expression);
    if (range) return { start: range.start, end: range.end };
  }
  const item = from[0]?.item;
  return item?.alias?.range ?? (item?.kind === 'table' ? item.parts[0]?.range : undefined);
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
    select.from.some(({ on }) =>
      on.some((it) =>
        findWithin(it, (each) => each.kind === 'name' && sameName(each.parts[0]?.text ?? '', name)),
      ),
    );
  const columns = select.items.flatMap((item): Column[] => {
    const name = item.alias?.text;
    if (name === undefined || !isUsedInOn(name)) return [];
    const reason = `The alias "${name}" is used in a join, where it is not followed.`;
    return [{ name, value: unknownValue({ code: 'unreadable', reason }) }];
  });
  return columns.length > 0 ? { sources: [], joined: relationOfColumns(columns), outer } : outer;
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
