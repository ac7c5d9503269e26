import type { Node, Span } from '../../project';

/** Why a query did not run or did not finish, with the source to blame when that is known. */
export class QueryError extends Error {
  constructor(
    message: string,
    readonly span?: Span,
    /** Nodes that the query reads and that the warehouse says it does not have. */
    readonly unbuilt: readonly Node[] = [],
  ) {
    super(message);
  }
}
