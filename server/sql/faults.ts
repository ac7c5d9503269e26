import type { Range } from './types';

/** The mistakes that can be seen without types. A dialect lists those that its warehouse is known to refuse. */
export type FaultKind =
  | 'syntax'
  | 'trailing-comma'
  | 'join-condition'
  | 'in-without-brackets'
  | 'from-first'
  | 'empty-select'
  | 'star-without-table'
  | 'misplaced-aggregate'
  | 'nested-aggregate'
  | 'misplaced-window'
  | 'missing-over'
  | 'unknown-table'
  | 'unknown-qualifier'
  | 'wrong-case'
  | 'ambiguous-column'
  | 'ambiguous-in-subquery'
  | 'ungrouped-column'
  | 'unknown-position'
  | 'union-width'
  | 'duplicate-cte'
  | 'duplicate-alias'
  | 'duplicate-column';

/** What every warehouse that is checked at all refuses. */
export const COMMON_FAULTS: readonly FaultKind[] = [
  'syntax',
  'misplaced-aggregate',
  'nested-aggregate',
  'misplaced-window',
  'unknown-table',
  'ungrouped-column',
  'unknown-position',
  'union-width',
];

export interface Fault {
  kind: FaultKind;
  message: string;
  /** Absent where the SQL around the fault holds no name, as the parser gives positions for names only. */
  range?: Range;
  /** The fault is at the last of these words, which follow `range` in this order. */
  seek?: readonly string[];
  /** What could be written at `range` instead. */
  suggestions?: readonly string[];
  /** The warehouse may take it, under a setting or with a table that we cannot see. */
  isUncertain?: boolean;
}
