import { createHash } from 'node:crypto';
import type { AdapterRecord } from '../../adapters';
import type { Warehouse } from '../../warehouse';

/** Scans a table or view. Two give the same answer when their columns, types and rows are, in any order of rows. */
export async function takeFingerprint(
  warehouse: Warehouse,
  adapter: AdapterRecord,
  relation: string,
  signal?: AbortSignal,
): Promise<string> {
  const options = { readOnly: true, signal };
  const { columns } = await warehouse.query(`select * from ${relation} as scanned limit 0`, options);
  const sql = adapter.fingerprintQuery?.(relation, columns);
  if (!sql) throw new Error(`There is no fingerprint query for ${adapter.type}.`);
  const { rows } = await warehouse.query(sql, options);
  return digestOf([columns.map(({ name, type }) => [name, type]), rows]);
}

/** The functions whose result their arguments do not settle, as far as the warehouse knows. */
export async function volatileFunctions(
  warehouse: Warehouse,
  adapter: AdapterRecord,
  signal?: AbortSignal,
): Promise<Set<string>> {
  const ask = async (sql: string): Promise<unknown[][]> =>
    (await warehouse.query(sql, { readOnly: true, signal })).rows;
  const rows = (await adapter.volatileFunctions?.(ask, warehouse)) ?? [];
  return new Set(rows.map(([name]) => String(name).toLowerCase()));
}

/** Every stored value is such a digest, so the store holds no SQL, data or secret. */
export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}
