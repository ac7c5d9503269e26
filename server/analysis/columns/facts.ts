import type { Compiled, KnownTable } from '../../compile';
import { type DocumentedColumn, dottedName, type Node } from '../../project';
import {
  analyse,
  type Analysis,
  type Column,
  CONSTANT,
  type SqlDialect,
  findColumn,
  type Parsed,
  type Relation,
  sameName,
  STAND_IN_TYPE,
  type Table,
  type TableLookup,
  unreadAnalysis,
} from '../../sql';
import type { CatalogColumn } from './catalog';
import type { Declared } from './evidence';
import { builtFrom, mayChangeColumns } from './materializations';
import { lookupAmong, type NodeTable, unquoted } from './tables';
import type { NodeColumn, NodeColumns } from './types';

/** All that a node's columns are worked out from. */
export interface Evidence extends Declared {
  node: Node;
  catalog?: readonly CatalogColumn[];
  compiled?: Compiled;
  dialect: SqlDialect;
  parents: readonly NodeTable[];
  /** The tables that its template need not ask the warehouse about. */
  knownTables: readonly KnownTable[];
}

/** Enough to follow a column through a node. */
export interface Summary extends Evidence {
  columns: NodeColumns;
  /** What the node's children see. */
  table: Table;
  /** Absent for what is not made by SQL: a source or a seed. */
  query?: QuerySummary;
  /** Why the compiled SQL may not be what a build runs, or was not read in full. */
  doubt?: string;
}

interface QuerySummary {
  built: Relation;
  lookup: TableLookup;
  /** The names that several tables may hold. */
  ambiguous: readonly Column[];
}

/** With every name inside the node's SQL. */
export interface Facts extends Summary {
  parsed?: Parsed;
  query?: QuerySummary & { analysis: Analysis };
}

export function factsFrom(evidence: Evidence, parsed: Parsed | undefined): Facts {
  const { node, catalog, seed, compiled } = evidence;
  if (node.resourceType === 'source' || node.resourceType === 'seed') {
    const listed = seed?.length ? seed : catalog;
    const reason = seed ? 'Its file has no header that can be read.' : NOT_IN_CATALOG;
    const columns = (listed ?? documentedNames(evidence)).map(({ name, type }) => ({
      name,
      value: { ...CONSTANT, type },
    }));
    return finish(evidence, columns, listed ? undefined : reason);
  }
  const own: Table = { id: node.id, label: dottedName(node), columns: [], complete: false };
  const lookup = lookupAmong([...evidence.parents, { node, table: own }], compiled?.sql ?? '');
  const analysis = parsed ? analyse(parsed, lookup) : unreadAnalysis(whyNoSql(evidence));
  const built = builtFrom(analysis.output, node);
  const doubt = analysis.gap ?? (compiled && whyUncertain(compiled));
  const unnamed = built.columns.some(({ name }) => name === '') ? 'A column has no alias.' : undefined;
  const reason = doubt ?? built.unlisted[0]?.why.reason ?? unnamed ?? mayChangeColumns(node);
  const named = built.columns.filter(({ name }) => name !== '');
  const others = (catalog ?? documentedNames(evidence)).flatMap(({ name }) => {
    const found = findColumn(built, name);
    return found && !named.some((column) => sameName(column.name, name)) ? [found.column] : [];
  });
  const ambiguous = analysis.references.flatMap(({ status, name, column }) =>
    status === 'ambiguous' ? { name, value: column.value } : [],
  );
  const query = { analysis, built, lookup, ambiguous };
  return { ...finish(evidence, [...named, ...others], reason), parsed, query, doubt };
}

export function documentationOf({ documented }: Evidence, name: string): DocumentedColumn | undefined {
  return documented.find((column) => unquoted(column.name) === name.toLowerCase());
}

const NOT_IN_CATALOG = 'The warehouse has not listed its columns, and its YAML may leave some out.';
const ASKS_WAREHOUSE = 'Its SQL depends on what the warehouse holds when it is built.';
const ASKS_TYPES = 'Its SQL depends on the types of columns, which the warehouse has not told.';

function whyUncertain({ asksWarehouse, readStandInType, sql }: Compiled): string | undefined {
  if (asksWarehouse) return ASKS_WAREHOUSE;
  // A type that is only written into a cast decides nothing. One that was read and not written may have.
  return readStandInType && !sql?.includes(STAND_IN_TYPE) ? ASKS_TYPES : undefined;
}

function finish(
  evidence: Evidence,
  made: readonly Column[],
  reason: string | undefined,
): Omit<Summary, 'query'> {
  const { node, catalog } = evidence;
  const columns = made.map(({ name, value }): NodeColumn => {
    const documentation = documentationOf(evidence, name);
    const builtType = catalog?.find((column) => sameName(column.name, name))?.type;
    const description = documentation?.description || undefined;
    return {
      name,
      type: value.type ?? builtType ?? documentation?.dataType,
      description,
      unknowns: value.unknowns,
    };
  });
  const complete = reason === undefined;
  return {
    ...evidence,
    columns: { columns, complete, reason },
    table: {
      id: node.id,
      label: dottedName(node),
      columns: columns.map(({ name, type }) => ({ name, type })),
      complete,
    },
  };
}

/** A documented `a.b` is a field of the column `a`. */
function documentedNames({ documented }: Evidence): { name: string; type?: string }[] {
  const names = documented.map(({ name }) =>
    /^["`]/.test(name) ? name.slice(1, -1) : (name.split('.')[0] ?? name),
  );
  return [...new Set(names)].map((name) => ({ name }));
}

function whyNoSql({ node, compiled }: Evidence): string {
  if (compiled?.problem) return `It does not compile: ${compiled.problem.message}`;
  return node.language === 'python' ? 'It is a Python model.' : 'It has no SQL.';
}
