import { dialect, HASH_COMMENT, TAGGED_DOLLARS } from '../../sql/dialect';
import type { AdapterRecord } from '../record';

export const clickhouse: Partial<AdapterRecord> = {
  dialect: dialect('clickhouse', {
    backslashEscapes: true,
    backticks: true,
    dollarQuotes: TAGGED_DOLLARS,
    nestedComments: true,
    lineComment: HASH_COMMENT,
  }),
};
