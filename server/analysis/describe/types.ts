import type { Problem } from '../../project';
import type { Question } from '../../warehouse';
import type { TableColumn } from '../../warehouse/tableColumns';

/** What the warehouse says of a node, as it would be once it and its parents were built. */
export interface Description {
  table?: DescribedTable;
  problems: readonly Problem[];
  /** Why it is not checked, or not in full: a clause that follows "because". */
  unchecked?: string;
  /** An answer is lacking, its own or a parent's. */
  isPending?: true;
  /** The questions that it rests on. */
  questions: readonly AskedQuestion[];
}

export interface DescribedTable {
  columns: readonly TableColumn[];
  /** Why a build may give it other columns, as a sentence. An error that rests on it is only a warning. */
  caveat?: string;
  /** It may well lack columns, so an error that rests on it is not reported. */
  isPartial?: boolean;
  /** The columns are those that the warehouse has now, and not those of the node's SQL. */
  isLastBuild?: boolean;
}

export interface AskedQuestion {
  question: Question;
  /** It names no table, so what happens to the warehouse's tables cannot change its answer. */
  isSelfContained: boolean;
}
