import { isRead, splitStatements } from '../sql/statements';
import { sqlDialectOf } from '../sql/dialect';
import { tokenize } from '../sql/tokens';
import { mayWrite } from '../sql/writes';
import { WarehouseError } from './error';

/** The one statement of `sql`, without its `;`. Every character keeps its offset. */
export function singleStatement(sql: string, adapterType: string): string {
  const [first, second] = splitStatements(sql, adapterType);
  if (!first) throw new WarehouseError('refused', 'There is no SQL statement to run.');
  if (second) {
    throw new WarehouseError('refused', 'Only one statement can run at a time.', second.start);
  }
  // What comes before is white space, a BOM, or comments that an empty statement closed.
  return sql.slice(0, first.start).replace(/[^\n]/g, ' ') + first.text;
}

export function headerStatements(header: readonly string[], adapterType: string): string[] {
  return header.flatMap((text) => splitStatements(text, adapterType).map((each) => each.text));
}

export function requireRead(sql: string, adapterType: string): void {
  if (isRead(sql, adapterType)) return;
  throw new WarehouseError('refused', 'The statement was not sent, because it might write.');
}

/** Many warehouses have no read-only mode, and DuckDB's still lets `COPY` write files. */
export function requireNoWrite(sql: string, header: readonly string[], adapterType: string): void {
  if (mayWrite(sql, adapterType)) requireRead(sql, adapterType);
  if (!header.some((statement) => mayWrite(statement, adapterType))) return;
  throw new WarehouseError('refused', 'The query was not sent, because its sql_header might write.');
}

/** Whether a statement that reads is a query, which can follow EXPLAIN or back a cursor. */
export function isQuery(sql: string, adapterType: string): boolean {
  const verb = tokenize(sql, sqlDialectOf(adapterType).lexicons[0]).find((token) => token.kind === 'word');
  return !['show', 'explain', 'describe', 'desc'].includes(verb?.value ?? '');
}
