import type { SqlDialect } from '../dialect';
import type { Fault } from '../faults';
import type { Ranges } from '../parse/outline';
import type { Item, Name, Query } from '../parse/syntax';
import type { Analysis, Range, Relation, Scope, Table, TableLookup } from '../types';

type Mutable<List> = List extends readonly (infer Element)[] ? Element[] : never;

/** What an analysis collects on its way. */
export type Findings = {
  [Key in 'references' | 'relationReferences' | 'definitions' | 'scopes' | 'faults' | 'unusedCtes']: Mutable<
    Analysis[Key]
  >;
} & {
  /** The CTEs that have been read, but for those that only an unused CTE reads. */
  cteReads: Cte[];
  /** The tables with a one-part name that is neither a CTE nor a node, each with the CTEs that it could see. */
  strayTables: { name: Name; ctes: readonly Cte[] }[];
};

/** The CTEs of one `with` that have been resolved so far, by their names in lower case. */
interface CteScope {
  byName: Map<string, Cte>;
  outer?: CteScope;
}

export interface Cte {
  name: string;
  definition?: Range;
  relation: Relation;
}

export function findCte(name: string, scope: CteScope | undefined): Cte | undefined {
  return scope && (scope.byName.get(name.toLowerCase()) ?? findCte(name, scope.outer));
}

export function visibleCtes(scope: CteScope | undefined): Cte[] {
  return scope ? [...scope.byName.values(), ...visibleCtes(scope.outer)] : [];
}

/** Where in a query the resolver stands. */
export interface Context {
  dialect: SqlDialect;
  ranges: Ranges;
  lookup: TableLookup;
  /** Made once for each table, which a query may read hundreds of times. */
  relations: Map<Table, Relation>;
  findings: Findings;
  ctes?: CteScope;
  /** Under `globalAliases`: the aliased expressions that a name may stand for, and every alias of the SQL. */
  aliased?: readonly Item[];
  aliasNames?: readonly string[];
  /** Here so that `from` and expressions can resolve subqueries without importing in a circle. */
  resolveQuery(query: Query, context: Context, outer: Scope | undefined): Relation;
}

export function noFindings(): Findings {
  return {
    references: [],
    relationReferences: [],
    definitions: [],
    scopes: [],
    faults: [],
    unusedCtes: [],
    cteReads: [],
    strayTables: [],
  };
}

export function noteFault({ dialect, findings }: Pick<Context, 'dialect' | 'findings'>, fault: Fault): void {
  if (dialect.refuses.includes(fault.kind)) findings.faults.push(fault);
}
