import { type Node, type Span, unique } from '../../project';
import type { InlinedParent } from '../../protocol/execute';

/** Gives the source that made an offset of some SQL. */
export type Locate = (offset: number) => Span | undefined;

/** A node's query as a CTE, which reads the CTEs of its inlined parents. */
export interface InlinedCte {
  node: Node;
  reason: InlinedParent['reason'];
  name: string;
  sql: string;
  /** The statements of its `sql_header`. */
  header: string[];
  parents: readonly InlinedCte[];
  locate: Locate;
}

/** The CTEs and all that they read, each after its parents. */
export function withAncestors(ctes: readonly InlinedCte[]): InlinedCte[] {
  const ordered = new Set<InlinedCte>();
  const add = (cte: InlinedCte): void => {
    if (ordered.has(cte)) return;
    cte.parents.forEach(add);
    ordered.add(cte);
  };
  ctes.forEach(add);
  return [...ordered];
}

/** What follows `with`. */
export function cteList(ctes: readonly Pick<InlinedCte, 'name' | 'sql'>[]): string {
  return ctes.map(({ name, sql }) => `${cteOpening(name)}${sql}\n)`).join(',\n');
}

export function cteOpening(name: string): string {
  return `${name} as (\n`;
}

export function headerOf(ctes: readonly InlinedCte[]): string[] {
  return unique(ctes.flatMap(({ header }) => header));
}
