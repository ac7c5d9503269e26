import type { Json } from '../../../project';
import type { AdapterCall, QueryResult } from '../../../warehouse/types';

/** All that a render can do to the warehouse. Nothing here sends a write. */
export interface Link {
  /** Undefined with no answer: the render goes on as if the result were empty, and the user is shown `label`. */
  read(sql: string, label?: string): QueryResult | undefined;
  call(call: AdapterCall): Json | undefined;
  /** Takes note of a statement that dbt would send. */
  write(sql: string): void;
  /** Takes note of dbt's own BEGIN or COMMIT. */
  control(command: TransactionCommand): void;
}

export type TransactionCommand = 'begin' | 'commit';
