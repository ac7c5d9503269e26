import { WarehouseError } from './error';

/** Warehouses count lines from 1, and characters in code points. */
export function offsetAt(sql: string, line: number, charactersIntoLine: number): number {
  let offset = 0;
  for (let current = 1; current < line; current++) {
    const lineEnd = sql.indexOf('\n', offset);
    if (lineEnd < 0) return sql.length;
    offset = lineEnd + 1;
  }
  for (let count = 0; count < charactersIntoLine && offset < sql.length; count++) {
    offset += (sql.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
  }
  return offset;
}

/** Moves a place out of the message, where it would count lines of compiled SQL, into the offset. */
export function locatedByMessage(message: string, sql: string): WarehouseError {
  for (const { pattern, firstColumn } of PLACES_IN_MESSAGES) {
    const match = pattern.exec(message);
    if (!match) continue;
    const offset = offsetAt(sql, Number(match[1]), Number(match[2]) - firstColumn);
    return new WarehouseError('query', message.replace(pattern, '').replace(ECHOED_SQL, ''), offset);
  }
  const bytes = BYTE_POSITION.exec(message)?.[1];
  if (bytes === undefined) return new WarehouseError('query', message, offsetOfName(message, sql));
  const before = Buffer.from(sql).subarray(0, Number(bytes) - 1);
  const rest = message.replace(BYTE_POSITION, ' at').replace(/ \(line \d+, col \d+\)/, '');
  return new WarehouseError('query', rest, before.toString().length);
}

/** Some errors have no place, but name a word. It is the place if the SQL has it only once. */
function offsetOfName(message: string, sql: string): number | undefined {
  const [name] = NAMES_IN_MESSAGES.flatMap((pattern) => pattern.exec(message)?.[1] ?? []);
  if (!name) return undefined;
  const escaped = name.replace(/[^\p{L}\p{N}_]/gu, (mark) => `\\u{${mark.codePointAt(0)!.toString(16)}}`);
  const found = [...sql.matchAll(new RegExp(`(?<![\\p{L}\\p{N}_])${escaped}(?![\\p{L}\\p{N}_])`, 'giu'))];
  return found.length === 1 ? found[0]?.index : undefined;
}

/** Runs `prefix + sql`, and gives an error the offset that it has in `sql`. */
export async function withPrefix<T>(
  prefix: string,
  sql: string,
  run: (sql: string) => Promise<T>,
): Promise<T> {
  try {
    return await run(prefix + sql);
  } catch (error) {
    if (!(error instanceof WarehouseError) || error.offset === undefined) throw error;
    const offset = error.offset - prefix.length;
    throw new WarehouseError(error.kind, error.message, offset < 0 ? undefined : offset);
  }
}

/** As Trino and Athena, BigQuery, Snowflake, and Spark and Databricks write them. */
const PLACES_IN_MESSAGES = [
  { pattern: /(?<=^|^[A-Z_]+: )line (\d+):(\d+): /, firstColumn: 1 },
  { pattern: / at \[(\d+):(\d+)\]/, firstColumn: 1 },
  { pattern: /(?:(?<=:) error)? line (\d+) at position (\d+)/, firstColumn: 0 },
  { pattern: /[;.]? ?\(?line (\d+),? pos (\d+)\)?/, firstColumn: 0 },
];
/** Spark follows the place with its plan, or with the statement that it was sent. */
const ECHOED_SQL = /;\n[^]*\n *\+- [^]*|\s*== SQL ==[^]*/;
/** As ClickHouse writes it. */
const BYTE_POSITION = /: failed at position (\d+)/;
/** As ClickHouse and Redshift write them. */
const NAMES_IN_MESSAGES = [
  /^Unknown (?:table )?expression (?:or function )?identifier [`']([^`']+)[`']/,
  /^(?:Function with name|Identifier) [`']([^`']+)[`'] (?:does not exist|cannot be resolved)/,
  /^column "?([^"\s]+)"? does not exist/,
  /^function (\w+)\(.* does not exist/,
  /^syntax error at or near "([^"]+)"/,
];
