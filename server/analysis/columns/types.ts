import type { EdgeKind, Unknown } from '../../sql/types';

export type { EdgeKind, Unknown };

export interface ColumnId {
  /** A unique id. */
  node: string;
  column: string;
}

export interface NodeColumns {
  columns: NodeColumn[];
  /** Whether these are certainly all of the node's columns. */
  complete: boolean;
  /** Why not, as a sentence for the user. */
  reason?: string;
}

export interface NodeColumn {
  name: string;
  type?: string;
  /** From the node's own YAML. */
  description?: string;
  /** What is not known about where its values come from. */
  unknowns: readonly Unknown[];
}

export interface ColumnEdge {
  /** May name a column that an incomplete node does not list. No column: the rows of that node. */
  from: { node: string; column?: string };
  /** No column: a `filter` that decides the node's rows, and so all of its columns. */
  to: { node: string; column?: string };
  kind: EdgeKind;
  /** The SQL that derives the column, or the condition that filters. */
  expression?: string;
}

export interface TracedColumn extends ColumnId {
  /** How it relates to the traced column over its most direct path: `copy` only if every step copies. */
  kind: EdgeKind;
}

export interface ColumnTrace {
  /** Transitive, nearest first, each column once. */
  upstream: TracedColumn[];
  downstream: TracedColumn[];
  /** The single steps that join them. */
  edges: ColumnEdge[];
  /** Where the trace had to stop. No column: something unknown decides that node's rows. */
  unknowns: (Unknown & { node: string; column?: string })[];
}
