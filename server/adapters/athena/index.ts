import type { AdapterRecord } from '../record';
import { TRINO } from '../trino/dialect';

export const athena: Partial<AdapterRecord> = {
  dialect: { ...TRINO, grammar: 'athena', sqlfluffName: 'athena', lexicons: [{ backticks: true }] },
};
