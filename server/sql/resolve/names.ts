import { nearestNames } from '../../base/spelling';
import type { Name } from '../parse/syntax';
import type { Column, Range, Relation, Scope, Source, Value } from '../types';
import { checkAmbiguity, checkCase, checkQualified } from './ambiguity';
import { type Context, noteFault } from './context';
import {
  ambiguous,
  columnsNamed,
  findColumn,
  findListed,
  findUnlisted,
  type Found,
  sameName,
  valuesOf,
} from './relations';
import { CONSTANT, derivedFrom, unknownValue } from './values';

/** Resolves `column`, `table.column` or `schema.table.column`, each perhaps followed by fields. */
export function resolveName(
  parts: readonly Name[],
  scope: Scope,
  context: Context,
  expression?: Range,
): Value {
  const [first] = parts;
  if (!first) return CONSTANT;
  for (const { range } of parts) if (range) context.findings.scopes.push({ range, scope });
  const fieldsOf = (value: Value, from: number): Value =>
    parts.slice(from).reduce((owner, field) => resolveField(owner, field.text, expression), value);

  const qualified = findQualifier(parts, scope, context);
  const name = qualified ? parts[qualified.length] : undefined;
  if (qualified && name) {
    const { source } = qualified;
    const found = findColumn(source.relation, name.text);
    if (found || !mayHaveFields(findListed(scope.joined.columns, first.text))) {
      noteSource(parts[qualified.length - 1], source, context);
      if (!found && context.dialect.rowFunctions?.includes(name.text))
        return derivedFrom(valuesOf(source.relation), expression);
      checkQualified(name, source, context);
      if (source.relation.unlisted.length === 0) checkCase(name, source.relation.columns, context);
      return fieldsOf(noteColumn(name, found, source.relation, context, source), qualified.length + 1);
    }
  }
  const row = parts.length === 1 && context.dialect.rowVariables ? findSource(first.text, scope) : undefined;
  const found = findUnqualified(first.text, scope);
  if (row && found?.status !== 'listed') {
    noteSource(first, row, context);
    return rowValue(row.relation, expression);
  }
  if (context.dialect.sequenceFields && found?.status !== 'listed' && isSequence(parts)) return CONSTANT;
  if (parts.length === 2 && !qualified && context.dialect.refuses.includes('unknown-qualifier'))
    return unknownQualifier(first, scope, context);
  if (!qualified) checkAmbiguity(first, scope, context);
  const isClosed = !scope.outer && !scope.parameters && scope.joined.unlisted.length === 0;
  if (isClosed && !context.aliasNames?.includes(first.text.toLowerCase())) {
    const named = [scope.joined.columns, scope.aliases?.columns ?? []].flatMap((it) =>
      columnsNamed(it, first.text),
    );
    checkCase(first, named, context);
  }
  const only = scope.sources.length === 1 && !scope.outer ? scope.sources[0] : undefined;
  const source = found
    ? scope.sources.find(({ relation }) => columnsNamed(relation.columns, first.text).includes(found.column))
    : only;
  return fieldsOf(noteColumn(first, found, scope.joined, context, source), 1);
}

/** Where a field needs brackets, as in `(a).b`, the `a` of `a.b` can only be a table. */
function unknownQualifier({ text, range }: Name, innermost: Scope, context: Context): Value {
  const names: string[] = [];
  for (let scope: Scope | undefined = innermost; scope; scope = scope.outer)
    names.push(...scope.sources.map(({ name }) => name));
  const reason = `No table here is named "${text}".`;
  const suggestions = nearestNames(text, names);
  // A table function without an alias goes by a name that we do not keep.
  if (!names.includes(''))
    noteFault(context, { kind: 'unknown-qualifier', message: reason, range, suggestions });
  return unknownValue({ code: 'missing', reason });
}

/** A field of a struct that the query built is known. Any other comes from the whole column. */
export function resolveField(owner: Value, name: string, expression: Range | undefined): Value {
  return findListed(owner.fields ?? [], name)?.column.value ?? derivedFrom([owner], expression);
}

export function rowValue(relation: Relation, expression: Range | undefined): Value {
  const fields = relation.unlisted.length === 0 ? relation.columns : undefined;
  return { ...derivedFrom(valuesOf(relation), expression), fields };
}

export function findSource(name: string, scope: Scope | undefined): Source | undefined {
  return (
    scope && (scope.sources.find((source) => sameName(source.name, name)) ?? findSource(name, scope.outer))
  );
}

export function noteSource(name: Name | undefined, source: Source, context: Context): void {
  const { definition, relation } = source;
  if (!name?.range || !definition) return;
  context.findings.relationReferences.push({ range: name.range, name: source.name, definition, relation });
}

/** Records a use of a name in a relation, and gives its value. */
export function noteColumn(
  name: Name,
  found: Found,
  relation: Relation,
  context: Context,
  source?: Source,
): Value {
  const { range, text } = name;
  if (found?.status !== 'listed' && isNotAColumn(name, context)) return CONSTANT;
  // A warehouse makes up names for columns without one, and we do not know them.
  const isUnnamed = !found && columnsNamed(relation.columns, '').length > 0;
  const isPosition = !found && !name.quoted && /^[#$]\d+$/.test(text);
  const isAlias = !found && context.aliasNames?.includes(text.toLowerCase());
  // ClickHouse keeps the parts of a nested column, and a joined table's namesakes, as columns with a dot.
  const isDotted =
    !found && (text.includes('.') || relation.columns.some((it) => it.name.startsWith(`${text}.`)));
  const isUnsure = isAlias || (isDotted && context.dialect.globalAliases);
  const result = isUnsure
    ? ambiguous(text, `"${text}" may be an alias or a part of a column, which is not followed.`)
    : isPosition
      ? ambiguous(text, `A column that is named by its position, as ${text} is, is not followed.`)
      : isUnnamed
        ? ambiguous(text, `"${text}" may be a column that has no alias.`)
        : found;
  const column = result?.column ?? missingColumn(text);
  if (range) {
    const candidates = result ? undefined : relation.columns;
    context.findings.references.push({
      range,
      name: text,
      status: result?.status ?? 'missing',
      column,
      source,
      candidates,
    });
  }
  return column.value;
}

const NILADIC =
  /^(?:current_(?:date|time|timestamp|datetime|user|role|catalog|schema|path|database)|localtime(?:stamp)?|session_user|system_user|sysdate|default)$/i;

function isNotAColumn({ text, quoted }: Name, context: Context): boolean {
  return (
    context.dialect.pseudoColumns?.test(text) || (!quoted && (NILADIC.test(text) || text.startsWith('@')))
  );
}

const SCALAR_TYPES =
  /^(?:(?:var)?char(?:acter)?|text|string|(?:big|small)?int(?:eger|64)?|numeric|decimal|date|timestamp|bool(?:ean)?)\b/i;

/** Where a table and a column are both named `a`, `a.b` may be a field of the column. */
function mayHaveFields(found: Found): boolean {
  return found !== undefined && !SCALAR_TYPES.test(found.column.value.type ?? '');
}

function isSequence(parts: readonly Name[]): boolean {
  return parts.length > 1 && /^(?:next|curr)val$/i.test(parts.at(-1)?.text ?? '');
}

function missingColumn(name: string): Column {
  return { name, value: unknownValue({ code: 'missing', reason: `No input has a column "${name}".` }) };
}

/** The source that the first parts name, unless a lambda's parameter hides it. */
function findQualifier(
  parts: readonly Name[],
  scope: Scope,
  context: Context,
): { source: Source; length: number } | undefined {
  const first = parts[0]?.text ?? '';
  for (let each: Scope | undefined = scope; each; each = each.outer) {
    if (findListed(each.parameters ?? [], first)) return undefined;
  }
  const source = findSource(first, scope);
  if (source) return { source, length: 1 };
  if (findListed(scope.joined.columns, first) || context.dialect.pathExpressions) return undefined;
  for (const length of [2, 3]) {
    const table = parts.length > length ? findSource(parts[length - 1]?.text ?? '', scope) : undefined;
    if (table) return { source: table, length };
  }
  return undefined;
}

function findUnqualified(name: string, scope: Scope | undefined): Found {
  if (!scope) return undefined;
  const { aliases, joined, parameters = [] } = scope;
  const alias = aliases && findListed(aliases.columns, name);
  const listed =
    findListed(parameters, name) ??
    (aliases?.rank === 'first' ? alias : undefined) ??
    findListed(joined.columns, name);
  if (listed) return listed;
  const assumed = findUnlisted(joined, name);
  if (!assumed) return alias ?? findUnqualified(name, scope.outer);
  const outer = scope.selecting ? undefined : findUnqualified(name, scope.outer);
  if (!alias && outer?.status === 'listed') {
    return ambiguous(name, `"${name}" may be the outer query's, or in a table whose columns are not known.`);
  }
  if (!alias || alias.column.value.inputs.some((input) => sameName(input.column, name))) return assumed;
  if (aliases?.rank === 'afterListed') return alias;
  return ambiguous(name, `"${name}" may be the alias, or a column of a table whose columns are not known.`);
}
