import type { CommonTable, Query, SetOperation, Values } from '../parse/syntax';
import type { Column, Range, Relation, Scope, Unlisted, Value } from '../types';
import { type Context, noFindings, noteFault } from './context';
import { Evaluator } from './expressions';
import { widthOf } from './grouping';
import {
  concatenate,
  findColumn,
  findListed,
  NO_COLUMNS,
  relationOfColumns,
  rowsOf,
  unknownRelation,
  valueAt,
  valuesOf,
  withFilters,
} from './relations';
import { anchorOfSelect, isAll, keyFilter, resolveSelect } from './select';
import { renameColumns } from './sources';
import { CONSTANT, filteredBy, isConstant, mergeValues, unknownValue } from './values';

export function resolveQuery(query: Query, around: Context, outer: Scope | undefined): Relation {
  if (query.ctes.length === 0 && !query.scalars) return resolveBody(query, around, outer);
  const aliased = query.scalars ? [...query.scalars, ...(around.aliased ?? [])] : around.aliased;
  const context: Context = { ...around, aliased, ctes: { byName: new Map(), outer: around.ctes } };
  const { cteReads, unusedCtes } = context.findings;
  const bound = query.ctes.map((cte) => {
    const first = cteReads.length;
    bind(cte, resolveCte(cte, query.recursive, context, outer), context);
    return { definition: cte.name.range, first, end: cteReads.length };
  });
  const relation = resolveBody(query, context, outer);
  for (const { definition, first, end } of bound.reverse()) {
    if (!definition || cteReads.findLastIndex((read) => read.definition === definition) >= end) continue;
    unusedCtes.push(definition);
    cteReads.splice(first, end - first);
  }
  return relation;
}

function resolveBody(query: Query, context: Context, outer: Scope | undefined): Relation {
  const { body } = query;
  if (body.kind === 'select') return resolveSelect(body, query, context, outer);
  if (body.kind === 'unreadable')
    return unknownRelation('a query', { code: 'unreadable', reason: body.reason });
  const relation =
    body.kind === 'nested'
      ? resolveQuery(body.query, context, outer)
      : body.kind === 'values'
        ? renameColumns(resolveValues(body, context, outer), body.columns)
        : resolveSetOperation(body, context, outer);
  // Such an `order by` may also name what is inside the query, so a name not found proves nothing.
  const findings = noFindings();
  const evaluator = new Evaluator({ ...context, findings });
  const scope: Scope = { sources: [], joined: relation, outer };
  const keys = query.orderBy.map((key) =>
    isAll(key) ? filteredBy(valuesOf(relation), undefined) : keyFilter(key, relation, scope, evaluator),
  );
  context.findings.references.push(...findings.references.filter(({ status }) => status === 'listed'));
  return query.limited ? withFilters(relation, keys) : relation;
}

function bind({ name }: CommonTable, relation: Relation, context: Context): Context {
  context.ctes?.byName.set(name.text.toLowerCase(), { name: name.text, definition: name.range, relation });
  return context;
}

function resolveCte(
  cte: CommonTable,
  recursive: boolean,
  context: Context,
  outer: Scope | undefined,
): Relation {
  const resolve = (query: Query, within: Context): Relation =>
    renameColumns(resolveQuery(query, within, outer), cte.columns);
  const anchor = recursive ? anchorOf(cte.query) : undefined;
  if (!anchor) return resolve(cte.query, context);
  // Each round can carry a value one column further, so go on until nothing is added.
  const quiet = { ...context, findings: noFindings() };
  let relation = resolve(anchor, quiet);
  for (let before = -1; before < weightOf(relation);) {
    before = weightOf(relation);
    relation = resolve(cte.query, bind(cte, relation, quiet));
  }
  return resolve(cte.query, bind(cte, relation, context));
}

function anchorOf(query: Query): Query | undefined {
  const { body } = query;
  const nested = body.kind === 'nested' ? anchorOf(body.query) : undefined;
  const first = body.kind === 'union' ? (anchorOf(body.left) ?? body.left) : nested;
  return first && { ...query, body: { kind: 'nested', query: first }, orderBy: [] };
}

function weightOf(relation: Relation): number {
  const inputs = [...valuesOf(relation), relation.filters].flatMap((value) => value.inputs);
  return inputs.length + inputs.filter((input) => input.kind === 'derived').length;
}

function resolveValues({ rows }: Values, context: Context, outer: Scope | undefined): Relation {
  const evaluator = new Evaluator(context);
  const scope: Scope = { sources: [], joined: NO_COLUMNS, outer };
  const cells = rows.map((row) => row.map((cell) => evaluator.value(cell, scope, evaluator.rangeOf(cell))));
  const naming = context.dialect.valuesColumns;
  const columns = (cells[0] ?? []).map((first, index): Column => {
    const value = { ...mergeValues(cells.map((row) => row[index] ?? CONSTANT)), type: first.type };
    return { name: naming ? `${naming.prefix}${naming.first + index}` : '', value };
  });
  return concatenate([relationOfColumns(columns), ...evaluator.rows]);
}

function resolveSetOperation(operation: SetOperation, context: Context, outer: Scope | undefined): Relation {
  const branches = branchesOf(operation);
  const relations = branches.map((branch) => resolveQuery(branch, context, outer));
  const widths = operation.byName ? [] : relations.map(widthOf);
  const first = widths.find((width) => width !== undefined);
  const odd = widths.findIndex((width) => width !== undefined && width !== first);
  if (odd > 0) {
    const message = `The query after this "${operation.kind}" has ${widths[odd]} column${widths[odd] === 1 ? '' : 's'}, and an earlier one has ${first}.`;
    const before = branches[odd - 1] && lastAnchor(branches[odd - 1] as Query, context);
    const place = before
      ? { range: before, seek: [operation.kind] }
      : { range: lastAnchor(operation.right, context) };
    noteFault(context, { kind: 'union-width', message, ...place });
  }
  return combine(operation, relations);
}

/** A place in the last select of a query. */
function lastAnchor({ body }: Query, context: Context): Range | undefined {
  if (body.kind === 'select') return anchorOfSelect(body, context);
  if (body.kind === 'nested') return lastAnchor(body.query, context);
  return 'right' in body ? lastAnchor(body.right, context) : undefined;
}

/** A run of like unions is merged in one step, as merging them in pairs is quadratic. */
function branchesOf(operation: SetOperation): Query[] {
  const branches = [operation.right];
  let { left } = operation;
  const isLike = (other: Query['body']): other is SetOperation =>
    other.kind === 'union' &&
    operation.kind === 'union' &&
    !other.byName &&
    !operation.byName &&
    other.distinct === operation.distinct;
  while (isLike(left.body) && left.ctes.length === 0 && !left.limited) {
    branches.push(left.body.right);
    left = left.body.left;
  }
  return [left, ...branches.reverse()];
}

function combine(operation: SetOperation, branches: readonly Relation[]): Relation {
  const [left = NO_COLUMNS, right = NO_COLUMNS] = branches;
  const rows = rowsOf(branches);
  const compared = operation.distinct || operation.kind !== 'union' ? branches.flatMap(valuesOf) : [];
  const filters = [filteredBy(compared, undefined)];
  // The right side of `except` and `intersect` only decides which rows of the left remain.
  if (operation.kind !== 'union') return withFilters({ ...left, ...rows }, filters);
  const stacked = operation.byName
    ? byName(operation.byName, left, right)
    : byPosition(left, branches.slice(1));
  return withFilters({ ...stacked, ...rows }, filters);
}

function byPosition(left: Relation, others: readonly Relation[]): Relation {
  const [part] = left.unlisted;
  const unplaced = part && !others.flatMap(valuesOf).every(isConstant) ? [unknownValue(part.why)] : [];
  const columns = left.columns.map((column, index) =>
    stack(column, index < left.positioned ? others.map((other) => valueAt(other, index)) : unplaced),
  );
  const unlisted = left.unlisted.map((each): Unlisted => ({
    ...each,
    column(name) {
      const column = each.column(name);
      return column && stack(column, unplaced);
    },
  }));
  return { ...left, columns, unlisted };
}

function byName(keeps: NonNullable<SetOperation['byName']>, left: Relation, right: Relation): Relation {
  // Unlike a name in a query, a column of one side need not exist on the other.
  const valueIn = (relation: Relation, name: string): Value => {
    const listed = findListed(relation.columns, name)?.column.value;
    return listed ?? mergeValues(relation.unlisted.map((part) => unknownValue(part.why)));
  };
  const kept = left.columns.filter((column) => keeps !== 'common' || findColumn(right, column.name));
  const added =
    keeps === 'all' ? right.columns.filter((column) => !findListed(left.columns, column.name)) : [];
  const columns = [
    ...kept.map((column) => stack(column, [valueIn(right, column.name)])),
    ...added.map((column) => stack(column, [valueIn(left, column.name)])),
  ];
  const unlisted = [...left.unlisted, ...(keeps === 'left' ? [] : right.unlisted)];
  return { ...left, columns, unlisted, positioned: unlisted.length > 0 ? 0 : columns.length };
}

function stack(column: Column, others: readonly Value[]): Column {
  const values = [column.value, ...others];
  const { inputs, unknowns } = mergeValues(values);
  return { ...column, value: { inputs, unknowns, type: values.find(({ type }) => type)?.type } };
}
