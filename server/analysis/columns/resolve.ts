import type { Compiled } from '../../compile';
import {
  analyse,
  type Analysis,
  codeTokens,
  type Column,
  columnsNamed,
  CONSTANT,
  type Fault,
  findColumn,
  type Parsed,
  parseSql,
  type Range,
  type Reference,
  type Relation,
  type SqlDialect,
  STAND_IN_TYPE,
  type TableLookup,
  unreadAnalysis,
} from '../../sql';
import type { NodeInputs } from './inputs';
import { builtFrom, mayChangeColumns } from './materializations';
import { lookupAmong, type NodeTable, tableOf } from './tables';

/** A node's columns, each with the parents' columns that it comes from. Small enough to keep for every node. */
export interface NodeLineage extends NodeInputs {
  columns: readonly Column[];
  /** Why `columns` may not be all of them, as a sentence for the user. */
  incomplete?: string;
  /** Absent for what is not made by SQL: a source or a seed. */
  query?: QueryLineage;
}

interface QueryLineage {
  /** The query's output, with what the materialization adds. */
  built: Relation;
  lookup: TableLookup;
  parseError?: string;
  /** The names that several tables may hold. */
  ambiguous: readonly Column[];
  /** The names that certainly are in no table. */
  missing: readonly Reference[];
  /** What else the warehouse would refuse. */
  faults: readonly Fault[];
  unusedCtes: readonly Range[];
  /** The SQL was read in full, and is what a build runs. */
  isCertain: boolean;
}

/** A node's lineage, with its syntax tree and the meaning of every name in its SQL. */
export interface ResolvedNode extends NodeLineage {
  parsed?: Parsed;
  analysis?: Analysis;
}

/** @param parents May hold the node's own table, which is otherwise taken to have unknown columns. */
export async function resolveNode(inputs: NodeInputs, parents: readonly NodeTable[]): Promise<ResolvedNode> {
  const { node, dialect, catalog, seed, compiled } = inputs;
  if (node.resourceType === 'source' || node.resourceType === 'seed') {
    const listed = seed?.length ? seed : catalog;
    const reason = seed ? 'Its file has no header that can be read.' : NOT_IN_CATALOG;
    const columns = (listed ?? documentedNames(inputs)).map(({ name, type }) => ({
      name,
      isQuoted: !seed?.length || Boolean(node.config.get('quote_columns') ?? dialect.quotesSeedColumns),
      value: { ...CONSTANT, type },
    }));
    return { ...inputs, columns, incomplete: listed ? undefined : reason };
  }
  const parsed = compiled?.sql === undefined ? undefined : await parseSql(compiled.sql, dialect);
  const own = parents.some(({ id }) => id === node.id) ? [] : [tableOf(node, [], false)];
  const lookup = lookupAmong([...parents, ...own], compiled?.sql ?? '');
  const analysis = parsed ? analyse(parsed, dialect, lookup) : unreadAnalysis(whyNoSql(inputs));
  const built = builtFrom(analysis.output, node);
  const lines = inputs.withoutEphemerals ? '$&, not counting its ephemeral parents' : '$&';
  const parseError = analysis.parseError?.replace('of the compiled model', lines);
  const uncertain = parseError ?? (compiled && whyUncertain(compiled));
  const named = built.columns.filter(({ name }) => name !== '');
  const unnamed = named.length < built.columns.length ? 'A column has no alias.' : undefined;
  const others = (catalog ?? documentedNames(inputs)).flatMap(({ name }) =>
    columnsNamed(built.columns, name).length > 0 ? [] : (findColumn(built, name)?.column ?? []),
  );
  const ambiguous = analysis.references.flatMap(({ status, name, column }) =>
    status === 'ambiguous' ? { name, value: column.value } : [],
  );
  const isChecked = uncertain === undefined && dialect.checksNames;
  const missing = isChecked
    ? analysis.references.filter(({ status, name }) => status === 'missing' && !mayBeVariable(name, inputs))
    : [];
  const isVariable = ({ range }: Fault): boolean =>
    range !== undefined && mayBeVariable(compiled?.sql?.slice(range.start, range.end) ?? '', inputs);
  const isCertain = (fault: Fault): boolean =>
    compiled !== undefined && (!whyUncertain(compiled) || isInWrittenText(fault, compiled, dialect));
  const faults = analysis.faults.filter((fault) => isCertain(fault) && !isVariable(fault));
  const { unusedCtes } = analysis;
  return {
    ...inputs,
    columns: [...named, ...others],
    incomplete: uncertain ?? built.unlisted[0]?.why.reason ?? unnamed ?? mayChangeColumns(node),
    query: {
      built,
      lookup,
      parseError,
      ambiguous,
      missing,
      faults,
      unusedCtes,
      isCertain: uncertain === undefined,
    },
    parsed,
    analysis,
  };
}

/** The type that the node's own SQL, the catalog or its YAML gives a column. */
export function declaredType(
  { catalog = [], documented }: NodeInputs,
  { name, value }: Column,
): string | undefined {
  return value.type ?? columnsNamed(catalog, name)[0]?.type ?? documented.get(name.toLowerCase())?.dataType;
}

const NOT_IN_CATALOG = 'The warehouse has not listed its columns, and its YAML may leave some out.';
const ASKS_WAREHOUSE = 'Its SQL depends on what the warehouse holds when it is built.';
const ASKS_TYPES = 'Its SQL depends on the types of columns, which the warehouse has not told.';

/** Why the compiled SQL may not be what a build runs. */
function whyUncertain({ asksWarehouse, readStandInType, sql }: Compiled): string | undefined {
  if (asksWarehouse) return ASKS_WAREHOUSE;
  // A type that is only written into a cast decides nothing. One that was read and not written may have.
  return readStandInType && !sql?.includes(STAND_IN_TYPE) ? ASKS_TYPES : undefined;
}

/** A syntax error is the template's own, whatever the warehouse answers, if no tag stands near it. */
function isInWrittenText(
  { kind, range }: Fault,
  { sql = '', sourceMap }: Compiled,
  dialect: SqlDialect,
): boolean {
  const stretch = sourceMap.find((it) => range && it.outputStart <= range.start && range.end <= it.outputEnd);
  if (kind !== 'syntax' || !range || stretch?.kind !== 'text') return false;
  const count = (start: number, end?: number): number => codeTokens(sql.slice(start, end), dialect).length;
  return (
    (count(stretch.outputStart, range.start) >= 2 || count(0, stretch.outputStart) === 0) &&
    (count(range.end, stretch.outputEnd) >= 1 || count(stretch.outputEnd) === 0)
  );
}

/** A header may declare a variable, which the query reads as if it were a column. */
function mayBeVariable(name: string, { compiled }: NodeInputs): boolean {
  const words = compiled?.header?.toLowerCase().split(/[^\p{L}\p{N}_]+/u) ?? [];
  return words.includes('declare') && words.includes(name.toLowerCase());
}

/** A documented `a.b` is a field of the column `a`. */
function documentedNames({ documented }: NodeInputs): { name: string; type?: string }[] {
  const names = [...documented.values()].map(({ name }) =>
    /^["`]/.test(name) ? name.slice(1, -1) : (name.split('.')[0] ?? name),
  );
  return [...new Set(names)].map((name) => ({ name }));
}

function whyNoSql({ node, compiled }: NodeInputs): string {
  if (compiled?.problem) return `It does not compile: ${compiled.problem.message}`;
  return node.language === 'python' ? 'It is a Python model.' : 'It has no SQL.';
}
