import type { InlinedCte, KeptTable } from '../../analysis/inlining';
import type { Node, Project } from '../../project';
import type { DataComparisonPlan } from '../../protocol/compareData';

/** The two sets of rows to compare. A side is absent where the model is. */
export interface Sides {
  base?: Side;
  head?: Side;
  labels: DataComparisonPlan['labels'];
  keptTables: readonly KeptTable[];
  /** Other values for the target, where its own connection cannot read both sides. */
  credentials?: Project['configuration']['profile']['credentials'];
}

export interface Side {
  project: Project;
  node: Node;
  /** What follows `from`: a table, or the last of `ctes`. */
  relation: string;
  ctes: readonly InlinedCte[];
}
