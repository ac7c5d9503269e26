import type { AdapterRecord } from '../adapters';
import type { Json } from '../project/types';
import { codeTokens } from '../sql/code';
import type { SqlDialect } from '../sql/dialect';
import { isRead, splitStatements } from '../sql/statements';
import { tokenize } from '../sql/tokens';
import { mayWrite } from '../sql/writes';
import { WarehouseError } from './error';

/** The one statement of `sql`, without its `;`. Every character keeps its offset. */
export function singleStatement(sql: string, dialect: SqlDialect): string {
  const [first, second] = splitStatements(sql, dialect);
  if (!first) throw new WarehouseError('refused', 'There is no SQL statement to run.');
  if (second) {
    throw new WarehouseError('refused', 'Only one statement can run at a time.', second.start);
  }
  // What comes before is white space, a BOM, or comments that an empty statement closed.
  return sql.slice(0, first.start).replace(/[^\n]/g, ' ') + first.text;
}

export function headerStatements(header: readonly string[], dialect: SqlDialect): string[] {
  return header.flatMap((text) => splitStatements(text, dialect).map((each) => each.text));
}

export function requireRead(sql: string, dialect: SqlDialect): void {
  if (isRead(sql, dialect)) return;
  throw new WarehouseError('refused', 'The statement was not sent, because it might write.');
}

/** Many warehouses have no read-only mode, and DuckDB's still lets `COPY` write files. */
export function requireNoWrite(sql: string, header: readonly string[], dialect: SqlDialect): void {
  if (mayWrite(sql, dialect)) requireRead(sql, dialect);
  if (!header.some((statement) => mayWrite(statement, dialect))) return;
  throw new WarehouseError('refused', 'The query was not sent, because its sql_header might write.');
}

/** Whether a statement that reads is a query, which can follow EXPLAIN or back a cursor. */
export function isQuery(sql: string, dialect: SqlDialect): boolean {
  const verb = tokenize(sql, dialect.lexicons[0]).find((token) => token.kind === 'word');
  return !['show', 'explain', 'describe', 'desc'].includes(verb?.value ?? '');
}

/** What these change is in the warehouse, and not in the session. */
const LASTING_WRITE =
  /^(?:insert|update|delete|merge|truncate|drop|grant|revoke|alter(?! session)|create(?! (?:or replace )?(?:local |global |secure )*(?:temp|temporary|volatile) | table #)) /;

/** The statements that put a session back as it was before these. Undefined if there are none that would. */
export function undoStatements(
  statements: readonly string[],
  { dialect, undoStatement }: AdapterRecord,
  credentials: Record<string, Json>,
): string[] | undefined {
  const undone = statements.map((statement) => {
    if (isRead(statement, dialect)) return [];
    const words = codeTokens(statement, dialect).map(({ kind, value }) => (kind === 'quoted' ? '' : value));
    return LASTING_WRITE.test(words.join(' ')) ? [] : undoStatement?.(words, credentials);
  });
  return undone.every((each) => each !== undefined) ? [...new Set(undone.flat())] : undefined;
}
