import type { Expression, Name, Star } from '../parse/syntax';
import type { Column, Relation, Scope, Unknown, Value } from '../types';
import type { Evaluator } from './expressions';
import { findSource, noteColumn, noteSource } from './names';
import {
  concatenate,
  findColumn,
  findListed,
  keeping,
  relationOfColumns,
  unknownColumns,
  unlistedOf,
  without,
} from './relations';
import { derivedFrom } from './values';

/** The columns of `*`, `t.*` or `columns(…)`, after its modifiers. */
export function expandStar(star: Star, scope: Scope, evaluator: Evaluator): Relation {
  const { of, except = [], replace = [], rename = [], matching } = star;
  const { context } = evaluator;
  if (matching !== undefined) return matched(scope.joined, matching);
  const all = of ? expandOwner(of, scope, evaluator) : scope.joined;
  const use = (name: Name, from = all): Value => noteColumn(name, findColumn(from, name.text), from, context);
  const excluded = except.flatMap((parts) => {
    const [qualifier, name = qualifier] = parts.slice(-2);
    const source = parts.length > 1 ? findSource(qualifier?.text ?? '', scope) : undefined;
    // Any other qualifier is a struct, which loses a field and stays.
    if (!name || (parts.length > 1 && !source)) return [];
    use(name, source?.relation);
    return [{ name: name.text, source: of ? undefined : source }];
  });
  const from = (source?: object): string[] =>
    excluded.filter((each) => each.source === source).map(({ name }) => name);
  const kept = without(excluded.some(({ source }) => source) ? bySource(scope, from) : all, from(undefined));
  const changes = new Map<string, Column>();
  for (const item of replace) {
    changes.set(item.alias?.text.toLowerCase() ?? '', evaluator.column(item, scope));
    // The alias names the column that is replaced.
    if (item.alias && findColumn(all, item.alias.text)) use(item.alias);
  }
  for (const [old, { text, range, quoted }] of rename)
    changes.set(old.text.toLowerCase(), { name: text, isQuoted: quoted, value: use(old), definition: range });
  if (changes.size === 0) return kept;
  // A change is applied once, where several tables have a column of its name.
  const unused = new Map(changes);
  const columns = kept.columns.flatMap((column) => {
    const key = column.name.toLowerCase();
    return changes.has(key) && !unused.delete(key) ? [] : (changes.get(key) ?? column);
  });
  const { unlisted } = without(kept, [...changes.keys()]);
  const positioned = Math.min(kept.positioned, columns.length);
  return { ...kept, columns: [...columns, ...unused.values()], unlisted, positioned };
}

export function fieldsOf(value: Value, range: Column['item']): Relation {
  if (value.fields) return relationOfColumns(value.fields);
  const why: Unknown = { code: 'star', reason: 'The fields of a struct are not known.' };
  return relationOfColumns([], [unlistedOf('a struct', why, derivedFrom([value], range))]);
}

/** The `x` of `x.*`: a table, or a struct. */
function expandOwner(owner: Expression, scope: Scope, evaluator: Evaluator): Relation {
  const { context } = evaluator;
  const parts = owner.kind === 'name' ? owner.parts : [];
  const isStructOfTable = parts.length > 1 && findSource(parts[0]?.text ?? '', scope) !== undefined;
  const source =
    parts.length > 0 && !isStructOfTable ? findSource(parts.at(-1)?.text ?? '', scope) : undefined;
  if (source) {
    noteSource(parts.at(-1), source, context);
    const { pathExpressions, usingHidesKeys } = context.dialect;
    const isElement = pathExpressions && source.relation.tables.length === 0;
    const element = isElement && source.relation.unlisted.length > 0 ? [source.name] : [];
    return without(source.relation, [...((usingHidesKeys && source.usingKeys) || []), ...element]);
  }
  const range = evaluator.rangeOf(owner);
  return fieldsOf(evaluator.value(owner, scope, range), range);
}

/** `*` with names excluded from single sources. A key of `using` appears in the first source that keeps it. */
function bySource({ sources, joined }: Scope, excludedFrom: (source: object) => string[]): Relation {
  const given = new Set<string>();
  const parts = sources.map((source) => {
    const keys = source.usingKeys?.map((key) => key.toLowerCase()) ?? [];
    const part = without(source.relation, [...excludedFrom(source), ...keys.filter((key) => given.has(key))]);
    for (const key of keys) if (findColumn(part, key)) given.add(key);
    const merged = (column: Column): Column =>
      (keys.includes(column.name.toLowerCase()) && findListed(joined.columns, column.name)?.column) || column;
    return { ...part, columns: part.columns.map(merged) };
  });
  return concatenate(parts);
}

function matched(all: Relation, matching: NonNullable<Star['matching']>): Relation {
  if (Array.isArray(matching)) {
    const names = new Set(matching.map((name) => name.toLowerCase()));
    return keeping(all, (name) => names.has(name.toLowerCase()));
  }
  const pattern = patternOf(matching);
  if (pattern) return keeping(all, (name) => pattern.test(name));
  return unknownColumns('a star expression', 'The columns that this expression picks are not known.');
}

/** Where DuckDB's RE2 and JavaScript differ, and the repeated groups on which JavaScript may never finish. */
const UNPORTABLE = /\(\?(?!:)|\[:|\[\^?\]|\\[^dDwWsSb\W]|\)[*+{]/;

export function patternOf(matching: Star['matching']): RegExp | undefined {
  try {
    return typeof matching === 'string' && !UNPORTABLE.test(matching) ? new RegExp(matching, 'u') : undefined;
  } catch {
    // The warehouse reports a pattern that is not valid.
    return undefined;
  }
}
