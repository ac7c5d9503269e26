import { partAround } from '../parse/outline';
import type { Join, Name } from '../parse/syntax';
import type { Column, Relation, Scope, Value } from '../types';
import { type Context, noteFault } from './context';
import { Evaluator } from './expressions';
import { noteColumn } from './names';
import {
  concatenate,
  findColumn,
  findListed,
  NO_COLUMNS,
  relationOfColumns,
  withFilters,
  without,
} from './relations';
import { resolveSource } from './sources';
import { derivedFrom, filteredBy } from './values';

/** The scope that a `from` clause makes. Its conditions are among the filters of `joined`. */
export function resolveFrom(joins: readonly Join[], context: Context, outer: Scope | undefined): Scope {
  let scope: Scope = { sources: [], joined: NO_COLUMNS, outer };
  for (const join of joins) {
    const right = resolveRight(join, scope, context);
    if (join.item.kind === 'arrayJoin') {
      // The elements can be named, and `*` leaves them out.
      const parameters = [...right.joined.columns, ...(scope.parameters ?? [])];
      scope = { ...scope, parameters, joined: withFilters(scope.joined, [right.joined.filters]) };
      continue;
    }
    for (const { name, definition: range } of right.sources) {
      // Two tables of different schemas may share a name, and so may two names that differ in case.
      if (!join.item.alias || !scope.sources.some((source) => source.name === name)) continue;
      noteFault(context, {
        kind: 'duplicate-alias',
        message: `Another table here is named "${name}".`,
        range,
      });
    }
    const both: Scope = {
      sources: [...scope.sources, ...right.sources],
      joined: concatenate([scope.joined, right.joined]),
      parameters: scope.parameters,
      outer,
    };
    const evaluator = new Evaluator(context);
    const conditions = join.on.map((condition) => evaluator.filter(condition, both));
    const merged = mergeUsing(join, scope.joined, right.joined, both, context);
    const joined = withFilters(concatenate([merged.joined, ...evaluator.rows]), conditions);
    scope =
      join.side === 'semi'
        ? { ...scope, joined: { ...scope.joined, filters: joined.filters, tables: joined.tables } }
        : { ...merged, joined };
  }
  return scope;
}

function resolveRight({ item }: Join, left: Scope, context: Context): Pick<Scope, 'sources' | 'joined'> {
  if (item.kind === 'joins' && !item.alias) return resolveFrom(item.joins, context, left.outer);
  const resolveJoins = (joins: readonly Join[]): Relation => resolveFrom(joins, context, left.outer).joined;
  const source = resolveSource(item, left, context, resolveJoins);
  return { sources: [source], joined: source.relation };
}

function mergeUsing(join: Join, left: Relation, right: Relation, both: Scope, context: Context): Scope {
  const names = join.using === 'natural' ? commonNames(left, right) : join.using;
  const isUncertain = join.using === 'natural' && both.joined.unlisted.length > 0;
  const unknowns = isUncertain ? both.joined.unlisted.map((part) => part.why) : [];
  const filters: Value[] = [{ inputs: [], unknowns }];
  if (names.length === 0) return { ...both, joined: withFilters(both.joined, filters) };
  const keys = names.map((name): Column => {
    if (name.range) context.findings.scopes.push({ range: name.range, scope: both });
    const [onLeft, onRight] = [findColumn(left, name.text), findColumn(right, name.text)];
    const values = [noteColumn(name, onLeft, left, context), noteColumn(name, onRight, right, context)];
    const range = name.range && partAround(context.ranges, name.range.start);
    filters.push(filteredBy(values, range));
    const kept = (join.side === 'right' ? onRight : onLeft)?.column;
    if (kept && join.side !== 'full') return kept;
    return { name: name.text, value: derivedFrom(values, range), definition: name.range };
  });
  const texts = names.map((name) => name.text);
  const keysStay = context.dialect.usingKeysInPlace && left.unlisted.length === 0;
  const first = keysStay
    ? [{ ...left, columns: left.columns.map((column) => findListed(keys, column.name)?.column ?? column) }]
    : [relationOfColumns(keys), without(left, texts)];
  const joined = withFilters(concatenate([...first, without(right, texts)]), filters);
  const sources = both.sources.map((each) => ({ ...each, usingKeys: [...(each.usingKeys ?? []), ...texts] }));
  return { ...both, sources, joined };
}

function commonNames(left: Relation, right: Relation): Name[] {
  const common = left.columns.filter(({ name }) => findListed(right.columns, name));
  return common.map(({ name }) => ({ text: name, quoted: true }));
}
