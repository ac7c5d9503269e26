import { createHash } from 'node:crypto';
import type { Warehouse } from '../../warehouse';
import { fingerprintSql } from '../../adapters/trino/fingerprint';

/** Scans a table or view. Two give the same answer when their columns, types and rows are, in any order of rows. */
export async function takeFingerprint(
  warehouse: Warehouse,
  adapterType: string,
  relation: string,
  signal?: AbortSignal,
): Promise<string> {
  const options = { readOnly: true, signal };
  const { columns } = await warehouse.query(`select * from ${relation} as scanned limit 0`, options);
  const sql = fingerprintSql(adapterType, relation, columns);
  if (!sql) throw new Error(`There is no fingerprint query for ${adapterType}.`);
  const { rows } = await warehouse.query(sql, options);
  return digestOf([columns.map(({ name, type }) => [name, type]), rows]);
}

/** All that is stored goes through this, so the store holds no SQL, data or secret. */
export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}
