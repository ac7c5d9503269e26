import { type AdapterRecord, quote } from '../adapters';
import type { Node } from '../project';
import { Code, findCtes, type Range, type SqlDialect } from '../sql';
import { wordSet } from '../sql/dialect';
import type { TableColumn } from '../warehouse/tableColumns';
import { unquoted } from './columns/tables';

/** A query to read in the place of a node's table: typed nulls, the node's own SQL, or a fixture's rows. */
export interface StandIn {
  node: Pick<Node, 'id' | 'database' | 'schema' | 'alias'>;
  query: string;
}

export interface Substituted {
  sql: string;
  /** In the order of the SQL. */
  replacements: readonly Replacement[];
}

interface Replacement {
  nodeId: string;
  /** The table's name in the SQL that was given, and what replaced it in the new SQL. */
  from: Range;
  to: Range;
}

/**
 * Replaces each mention of the nodes' tables in compiled SQL. It works on tokens, so it finds a name however
 * a macro wrote it, and leaves strings and comments alone. A subquery, unlike a CTE, can hide no other name.
 */
export function substitute(sql: string, standIns: readonly StandIn[], dialect: SqlDialect): Substituted {
  const code = new Code(sql, dialect);
  const paths = standIns.map((standIn) => ({ standIn, path: tablePath(standIn.node) }));
  const ctes = new Set(findCtes(code).map(({ name }) => name.toLowerCase()));
  const replacements: Replacement[] = [];
  let [result, copied] = ['', 0];
  for (const { first, parts } of dottedNames(code)) {
    const isInFrom = TABLE_STARTS.has(code.word(first - 1));
    // A project may override `ref` to leave out the database, and a column may be qualified by its table's full name.
    const meant = (length: number): StandIn | undefined => {
      const name = parts.slice(0, length).join('.');
      const mayBeShort = length > 1 || (isInFrom && parts.length === 1 && !ctes.has(name));
      const matches = paths.filter(({ path }) => path === name || (mayBeShort && path.endsWith(`.${name}`)));
      const isColumn = length === 2 && parts.length === 2 && !isInFrom && code.word(first - 1) !== ',';
      if (matches[0]?.path !== name && isColumn) return undefined;
      return new Set(matches.map(({ path }) => path)).size === 1 ? matches[0]?.standIn : undefined;
    };
    const length = [parts.length, ...(isInFrom ? [] : [3, 2])].find(
      (each) => each <= parts.length && meant(each),
    );
    const standIn = length && meant(length);
    if (!standIn) continue;
    const last = first + 2 * (length - 1);
    if (code.word(last + 1) === '(') continue;
    const from = code.range(first, last + 1);
    const written = sql.slice(code.range(last).start, from.end);
    // One pair of quotes may hold the whole path.
    const name = written.replace(/^(`).*\./, '$1');
    const subquery = `(\n${standIn.query}\n)`;
    const isQualifier = code.word(last + 1) === '.';
    const text = isQualifier ? name : hasAlias(code, last + 1) ? subquery : `${subquery} as ${name}`;
    result += sql.slice(copied, from.start);
    replacements.push({
      nodeId: standIn.node.id,
      from,
      to: { start: result.length, end: result.length + text.length },
    });
    result += text;
    copied = from.end;
  }
  return { sql: result + sql.slice(copied), replacements };
}

/** Where an offset of the new SQL was in the SQL that was given. Inside a stand-in, that is its table's name. */
export function originalOffset({ replacements }: Substituted, offset: number): number {
  const last = replacements.findLast(({ to }) => to.start <= offset);
  if (!last) return offset;
  return offset < last.to.end ? last.from.start : last.from.end + offset - last.to.end;
}

/**
 * A query with these columns and no rows. A planner does not look through the `limit`, so it cannot take
 * the columns for constants, and fold an error away or into being.
 */
export function emptyQuery(adapter: AdapterRecord, columns: readonly TableColumn[]): string {
  const nullOf = adapter.describing?.nullOf ?? ((type: string) => `cast(null as ${type})`);
  return `select ${columns.map(({ name, type }) => `${nullOf(type)} as ${quote(adapter, name)}`).join(', ')} limit 0`;
}

/** Whether SQL may read a table. It errs towards yes, as after the `from` of `extract`. */
export function readsTables(sql: string, dialect: SqlDialect): boolean {
  const code = new Code(sql, dialect);
  const ctes = new Set(findCtes(code).map(({ name }) => name.toLowerCase()));
  return dottedNames(code).some(({ first, parts }) =>
    TABLE_STARTS.has(code.word(first - 1)) ? !ctes.has(parts.join('.')) : parts.length > 2,
  );
}

/** A table's dotted name, unquoted and in lower case. */
export function tablePath({ database, schema, alias }: StandIn['node']): string {
  return [database, schema, alias].flatMap((part) => (part ? unquoted(part) : [])).join('.');
}

function dottedNames(code: Code): { first: number; parts: string[] }[] {
  const names: { first: number; parts: string[] }[] = [];
  code.tokens.forEach(({ value }, index) => {
    if (!code.isName(index)) return;
    if (code.word(index - 1) !== '.') names.push({ first: index, parts: [value.toLowerCase()] });
    else if (code.isName(index - 2)) {
      const open = names.at(-1);
      if (open && open.first + 2 * open.parts.length === index) open.parts.push(value.toLowerCase());
    }
  });
  return names;
}

function hasAlias(code: Code, next: number): boolean {
  if (!code.isName(next)) return false;
  const [word, after] = [code.word(next), code.word(next + 1)];
  if (JOIN_KINDS.has(word)) return after !== 'join' && !['left', 'right', 'inner'].includes(after);
  if (BRACKETED_CLAUSES.has(word)) return !['(', 'include', 'exclude'].includes(after);
  return !CLAUSES.has(word);
}

const TABLE_STARTS = wordSet('from join');
/** The words that may follow a table's name and are no alias. Those of the last two lists are not reserved. */
const CLAUSES =
  wordSet(`where group order having limit offset fetch union intersect except minus join inner left
  right full cross natural on using window qualify lateral tablesample for select prewhere`);
const JOIN_KINDS = wordSet('asof positional semi anti array any all global');
const BRACKETED_CLAUSES = wordSet('pivot unpivot match_recognize sample at');
