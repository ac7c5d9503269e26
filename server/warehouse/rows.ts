import { WarehouseError } from './error';
import type { Cell, ColumnKind, QueryOptions, QueryResult, ResultColumn } from './types';

/** The most that one result may hold, measured as JSON. */
export const MAX_RESULT_BYTES = 64 * 1024 * 1024;

/** Gathers a result as it arrives, and holds it to the row limit and the size cap. */
export class RowCollector {
  /** Set once a row past the limit has been seen. */
  truncated = false;
  private columns: ResultColumn[] = [];
  private readonly rows: Cell[][] = [];
  private bytes = 0;
  private readonly startedAt = performance.now();

  constructor(private readonly options: Pick<QueryOptions, 'limit' | 'onRows'>) {}

  setColumns(columns: readonly { name: string; type: string }[]): void {
    this.columns = columns.map(({ name, type }) => ({ name, type, kind: kindOf(type) }));
  }

  add(batch: Cell[][], convert: (row: Cell[]) => Cell[] = (row) => row): void {
    const room = (this.options.limit ?? Infinity) - this.rows.length;
    if (batch.length > room) this.truncated = true;
    const kept = batch.slice(0, room).map(convert);
    if (kept.length === 0) return;
    this.bytes += Buffer.byteLength(JSON.stringify(kept));
    if (this.bytes > MAX_RESULT_BYTES) throw tooLargeError();
    for (const row of kept) this.rows.push(row);
    this.options.onRows?.(this.columns, kept);
  }

  result(queryId?: string): QueryResult {
    const { columns, rows, truncated } = this;
    const elapsedMs = Math.round(performance.now() - this.startedAt);
    return { columns, rows, truncated, elapsedMs, ...(queryId && { queryId }) };
  }
}

export function tooLargeError(): WarehouseError {
  const megabytes = MAX_RESULT_BYTES / 1024 / 1024;
  return new WarehouseError(
    'too-large',
    `The result is larger than ${megabytes} MB. Ask for fewer rows or columns.`,
  );
}

function kindOf(type: string): ColumnKind {
  const name = type.toLowerCase().replace(/^(?:lowcardinality\(|nullable\()+(.*?)\)+$/, '$1');
  return KINDS.find(([pattern]) => pattern.test(name))?.[1] ?? 'other';
}

const KINDS: [RegExp, ColumnKind][] = [
  [/^(?:array|map|row|struct|record|list|union|tuple|nested|vector)\b|\]$/, 'nested'],
  [/^(?:u?(?:tiny|small|medium|big|huge)?int(?:eger|\d+)?|long|short|byte|oid)$|^number\(\d+,0\)/, 'integer'],
  [/^(?:decimal|(?:big)?numeric|bignum|number|fixed|decfloat)\b/, 'decimal'],
  [/^(?:real|double|b?float\d*)\b/, 'float'],
  [/^bool(?:ean)?$/, 'boolean'],
  [/^(?:n?(?:var)?char(?:acter)?2?|bpchar|(?:ci)?text|(?:fixed)?string|name|enum\d*)\b/, 'text'],
  [/^(?:timestamp|datetime)/, 'timestamp'],
  [/^date(?:32)?$/, 'date'],
  [/^time(?:tz|_ns)?\b/, 'time'],
  [/^(?:(?:var)?binary|blob|bytea|bytes|varbyte)\b/, 'binary'],
  [/^(?:jsonb?|variant|object|super)$/, 'json'],
];
