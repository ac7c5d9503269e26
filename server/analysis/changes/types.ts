import type { Node, Span } from '../../project';
import type { ColumnChanges } from '../../protocol/changes';
import type { Base } from './base';

/** How the working tree (the head) differs from a git revision (the base). */
export interface Comparison {
  base: Base;
  /** The files that dbt reads and that differ. */
  files: readonly string[];
  /** The nodes that are added, removed, or defined differently. */
  changed: readonly NodeChange[];
  /** The nodes that are defined as before, and whose data changes with a parent's. Parents come first. */
  affected: readonly AffectedNode[];
  /** The head's nodes that are changed, or that read one whose columns' names are. */
  readers: readonly Node[];
  /** The exposures that read a node whose data changes, or that is removed. */
  exposures: readonly Node[];
  /** The least that must be built so that every table equals a full build's. Parents come first. */
  rebuild: readonly Rebuild[];
  /** The tests that are added or modified. dbt adds those of the nodes in `rebuild` itself. */
  tests: readonly Node[];
  destructive: readonly DestructiveStatement[];
  /** What the comparison cannot tell, as sentences for the user. */
  notes: readonly string[];
}

export interface NodeChange extends DataChange {
  /** As in the head. A removed node is the base's. */
  node: Node;
  /** The base's node, unless it is added. */
  before?: Node;
  change: 'added' | 'removed' | 'modified';
  /** What differs in a modified node. */
  aspects: readonly Aspect[];
  /** The config keys that differ. */
  configKeys: readonly string[];
  causes: readonly Cause[];
  /** The compiled SQL of each side that has some. */
  sql: { base?: Branches; head?: Branches };
}

/**
 * `sql` and `incremental-sql` are the two branches. `template` stands for SQL that could not be compared, as it
 * needs the warehouse. `data` is a seed's file, and `properties` the YAML that defines or constrains a node.
 */
export type Aspect =
  | 'sql'
  | 'incremental-sql'
  | 'template'
  | 'hooks'
  | 'config'
  | 'relation'
  | 'materialization'
  | 'data'
  | 'properties';

export interface Branches {
  full: string;
  /** Only where it differs from `full`. */
  incremental?: string;
}

export interface Cause {
  file: string;
  /** The first line that differs, from 1. It is a line of the base if the head has no such file. */
  line: number;
}

/** What becomes of a node's table. */
export interface DataChange {
  columns: ColumnChanges;
  /** Which rows there are may differ, as after an edit to a join, a filter or a grouping, or is not known. */
  rowsChanged: boolean;
}

export type { ColumnChanges };

export interface AffectedNode extends DataChange {
  node: Node;
  /** The parents that pass the change on. */
  through: readonly Node[];
}

export interface Rebuild {
  node: Node;
  /** A phrase for the user, as in `reads amount of stg_orders`. */
  reason: string;
  /** An ordinary run would keep rows or columns that the old definition made. */
  needsFullRefresh: boolean;
  /** The nodes whose tables it reads as sources. dbt does not know to build those first. */
  after: readonly Node[];
}

/** A statement that removes data, in the head's plan of a node and not in the base's. */
export interface DestructiveStatement {
  node: Node;
  sql: string;
  place: Span;
}
