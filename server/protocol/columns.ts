import type { CteSubject, PieceSubject } from './execute';
import type { TextPosition, TextRange } from './messages';

export const PREVIEW_CTE_COMMAND = 'headwater.previewCte';

declare module './messages' {
  interface Requests {
    /** The SQL that previews one CTE: the one named, or the one around a position. Null if none is there. */
    'headwater/cteQuery': { params: CteParams; result: (PieceSubject & CteSubject) | null };
    /** Also publishes the faults as diagnostics, until the file next changes. */
    'headwater/validateSql': { params: { uri: string }; result: Validation };
  }
}

export type CteId = CteSubject['cte'];

export type CteParams = { uri: string } & ({ cte: CteId } | { position: TextPosition });

export interface Validation {
  target: string;
  faults: { message: string; uri: string; range: TextRange }[];
}
