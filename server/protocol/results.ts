import type { ExecuteEvent, ExecuteOutcome, QueryDescription, Table } from './execute';
import type { ExportFormat } from './resultExport';

/** A run is `began`, then its events, then `ended`. */
export type ToResultsPage =
  | { kind: 'began' }
  | ExecuteEvent
  | { kind: 'ended'; outcome: ExecuteOutcome }
  /** All rows have been fetched for an export, which the page now asks for again. */
  | { kind: 'exportShown'; format: ExportFormat }
  | { kind: 'history'; entries: readonly PastQuery[] };

export type FromResultsPage =
  | {
      kind:
        | 'executeActive'
        | 'runAgain'
        | 'fetchMore'
        | 'cancel'
        | 'revealError'
        | 'buildMissing'
        | 'inlineParents'
        | 'readTables'
        | 'clearHistory';
    }
  | { kind: 'runPast'; id: string }
  | CopyMessage
  | { kind: 'export'; table: Table; format: ExportFormat };

export type CopyMessage =
  | { kind: 'copyText'; text: string }
  | { kind: 'copyTable'; table: Table; format: ExportFormat; header: boolean };

/** An entry of the history. It holds no rows. */
export interface PastQuery extends Pick<QueryDescription, 'label' | 'target' | 'sql' | 'replay'> {
  id: string;
  /** Milliseconds since 1970. */
  ranAt: number;
  status: ExecuteOutcome['status'];
  rowCount?: number;
  elapsedMs?: number;
}
