import type { TextChange } from '../../../base/textChange';
import type { Range } from '../../../sql';

export interface Names {
  oldName: string;
  newName: string;
  /** The new name as SQL must write it. */
  spelling: string;
}

export interface ColumnNames extends Names {
  /** The ids of the nodes whose column gets the new name. It grows as the rename moves downstream. */
  tables: ReadonlySet<string>;
}

/** What a rename must make of one query. Ranges are in its compiled SQL. */
export interface QueryPlan {
  /** In order. */
  changes: TextChange[];
  warnings: { range: Range; message: string }[];
}
