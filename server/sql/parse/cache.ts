import { createHash } from 'node:crypto';
import type { SqlDialect } from '../dialect';
import { markVolatile } from '../../base/memo';
import { type Parsed, Parser, unpack } from './parser';
import { ParserPool } from './pool';

/** Parses a text once, however often it is asked for. It never rejects for a fault in the SQL. */
export async function parseSql(sql: string, dialect: SqlDialect): Promise<Parsed> {
  const packed = packedParse(sql, dialect);
  const parsed = unpack(await (pool ? pool.hurry(packed) : packed));
  if (parsed.isTransient) markVolatile();
  return parsed;
}

/** Starts to parse, in the background, SQL that will soon be asked for. */
export function preloadSql(sql: string, dialect: SqlDialect): void {
  if (pool) void packedParse(sql, dialect);
}

/**
 * Moves parsing off the main thread, and onto several cores when much is waiting.
 * @param script The built `parser.worker.ts`.
 */
export function parseSqlInThreads(script: URL): void {
  pool = new ParserPool(script);
}

/** Counted in characters of SQL, as a parse's size is not known when it starts. A parse takes fewer bytes. */
const CAPACITY = 40_000_000;

let pool: ParserPool | undefined;
/** By the hash of their inputs, least recently used first. */
const parses = new Map<string, { packed: Promise<Uint8Array>; size: number }>();
let totalSize = 0;

function packedParse(sql: string, dialect: SqlDialect): Promise<Uint8Array> {
  const key = createHash('sha256').update(`${dialect.name}\n`).update(sql).digest('base64');
  let entry = parses.get(key);
  if (!parses.delete(key) || !entry) {
    const packed = pool?.parse({ sql, dialect }) ?? Parser.load().then((it) => it.parsePacked(sql, dialect));
    entry = { packed, size: sql.length + 1000 };
    totalSize += entry.size;
    for (const [oldest, { size }] of parses) {
      if (totalSize <= CAPACITY) break;
      parses.delete(oldest);
      totalSize -= size;
    }
  }
  parses.set(key, entry);
  return entry.packed;
}
