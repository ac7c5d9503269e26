import type { AdapterRecord } from '../record';
import { TRINO } from '../trino';

export const athena: Partial<AdapterRecord> = {
  dialect: { ...TRINO, grammar: 'athena', sqlfluffName: 'athena', lexicons: [{ backticks: true }] },
};
