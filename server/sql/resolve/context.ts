import type { SqlDialect } from '../dialect';
import type { Ranges } from '../parse/outline';
import type { Query } from '../parse/syntax';
import type { Analysis, Range, Relation, Scope, Table, TableLookup } from '../types';

type Mutable<List> = List extends readonly (infer Element)[] ? Element[] : never;

/** What an analysis collects on its way. */
export type Findings = {
  [Key in 'references' | 'relationReferences' | 'definitions' | 'scopes']: Mutable<Analysis[Key]>;
};

/** The CTEs of one `with` that have been resolved so far, by their names in lower case. */
interface CteScope {
  byName: Map<string, Cte>;
  outer?: CteScope;
}

interface Cte {
  name: string;
  definition?: Range;
  relation: Relation;
}

export function findCte(name: string, scope: CteScope | undefined): Cte | undefined {
  return scope && (scope.byName.get(name.toLowerCase()) ?? findCte(name, scope.outer));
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
  /** Here so that `from` and expressions can resolve subqueries without importing in a circle. */
  resolveQuery(query: Query, context: Context, outer: Scope | undefined): Relation;
}

export function noFindings(): Findings {
  return { references: [], relationReferences: [], definitions: [], scopes: [] };
}
