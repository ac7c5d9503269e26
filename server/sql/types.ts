import type { Fault } from './faults';

/** UTF-16 offsets into the analysed SQL. */
export interface Range {
  start: number;
  end: number;
}

/** What a template is told is the type of a column whose name alone is known. */
export const STAND_IN_TYPE = 'any_type';

/** The `column` of an input that reads a table's rows and none of its columns, as `count(*)` does. */
export const ROWS = '';

export type EdgeKind = 'copy' | 'derived' | 'filter';

/** A part of the lineage that cannot be worked out. */
export interface Unknown {
  /**
   * `star`: behind a `*` over a table whose columns are not known. `ambiguous`: several tables may
   * hold the column. `missing`: none does. `foreign`: from a table outside the project.
   * `unreadable`: SQL that did not compile or parse, or a construct that is not understood.
   */
  code: 'star' | 'ambiguous' | 'missing' | 'foreign' | 'unreadable';
  /** A sentence for the user. */
  reason: string;
  /** For `star`, the id of that table. */
  table?: string;
}

/** What the caller knows of a table that the SQL reads. */
export interface Table {
  /** Handed back in `Input`. */
  id: string;
  /** How messages name it. */
  label: string;
  columns: readonly { name: string; type?: string; isQuoted?: boolean }[];
  /** Whether `columns` are all that it has, in their order. */
  complete: boolean;
  /** It certainly has no primary key, as a view has none. */
  isKeyless?: boolean;
}

/** Finds a table by the unquoted parts of its name. */
export type TableLookup = (parts: readonly string[]) => Table | undefined;

/** A column of a table that goes into a value. */
export interface Input {
  table: string;
  column: string;
  kind: EdgeKind;
  /** The last expression on the way that changed it, or the condition that filters by it. */
  expression?: Range;
}

/** Where a value comes from. With neither inputs nor unknowns it is a constant. */
export interface Value {
  inputs: readonly Input[];
  unknowns: readonly Unknown[];
  type?: string;
  /** The fields of a struct that the query itself builds. */
  fields?: readonly Column[];
}

export interface Column {
  /** Empty for an expression with no alias. */
  name: string;
  /** The name has its case from quotes or from the warehouse. */
  isQuoted?: boolean;
  value: Value;
  /** The name in the select list or column list that makes it. A table's own column has none. */
  definition?: Range;
  /** The select item that makes it. */
  item?: Range;
  /** Set while the column is still a table's own: read directly, or through `*` alone. */
  table?: string;
  /** Listed by a table whose columns are not fully known, perhaps only by YAML that is out of date. */
  isClaimed?: boolean;
}

/** Columns that cannot be listed, as those of a `*` over a table of unknown columns. */
export interface Unlisted {
  label: string;
  why: Unknown;
  /** What a column of this name would be, or nothing if it cannot be here. */
  column(name: string): Column | undefined;
}

export interface Relation {
  columns: readonly Column[];
  unlisted: readonly Unlisted[];
  /** How many of the first columns are certainly at their position. */
  positioned: number;
  /** What decides which rows there are. */
  filters: Value;
  /** The tables whose rows it is made from. */
  tables: readonly string[];
}

/** One entry of a `from` clause. */
export interface Source {
  /** Its alias, or else its table's name. Empty when it has neither. */
  name: string;
  relation: Relation;
  definition?: Range;
  /** The names that a `using` has merged with another source's. */
  usingKeys?: readonly string[];
  /** It is a table of the warehouse that may have a primary key. */
  mayHaveKey?: boolean;
}

/** What a name can mean at one place in a query. */
export interface Scope {
  sources: readonly Source[];
  /** What `*` gives: the sources' columns, with those of `using` merged. */
  joined: Relation;
  /** Aliases of the select list, of which the first `count` can be used here, and how they rank against columns. */
  aliases?: {
    columns: readonly Column[];
    count: number;
    rank: 'first' | 'afterListed' | 'last';
    /** In a clause that may name any output column, those of a `*` too. */
    output?: Relation;
  };
  /** In the select list of a query over tables, where a name is hardly meant for an outer query alone. */
  selecting?: boolean;
  /** A lambda's parameters. */
  parameters?: readonly Column[];
  outer?: Scope;
}

/** A use of a column's name. */
export interface Reference {
  range: Range;
  name: string;
  /** `assumed`: only one table could hold it, but that table's columns are not known. */
  status: 'listed' | 'assumed' | 'ambiguous' | 'missing';
  column: Column;
  /** The `from` entry that it is read from. */
  source?: Source;
  /** It stands for an aliased expression, under `globalAliases`. */
  isAlias?: boolean;
  /** For a missing column, the columns that could have been meant. */
  candidates?: readonly Column[];
}

/** A use of a CTE's name or of a table's alias. */
export interface RelationReference {
  range: Range;
  name: string;
  definition: Range;
  relation: Relation;
}

export interface Analysis {
  output: Relation;
  references: readonly Reference[];
  relationReferences: readonly RelationReference[];
  /** Every column that a select list makes, in any CTE or subquery. */
  definitions: readonly Column[];
  /** What each name, and each part that was not read, could see. */
  scopes: readonly { range: Range; scope: Scope }[];
  /** The mistakes that the dialect refuses, beyond missing columns. */
  faults: readonly Fault[];
  /** The names of the CTEs that the query does not need. */
  unusedCtes: readonly Range[];
  /** Why part or all of the SQL was not read. While it is set, a `missing` column proves nothing. */
  parseError?: string;
}
