import { BACKTICKS, dialect } from '../../sql/dialect';
import type { Lexicon } from '../../sql/tokens';
import type { AdapterRecord } from '../record';

export const HIVE_LEXICON: Lexicon = { backslashEscapes: true, doubleQuotedStrings: true, backticks: true };
export const SPARK_LEXICON: Lexicon = { ...HIVE_LEXICON, rawStrings: true, nestedComments: true };

export const spark: Partial<AdapterRecord> = {
  dialect: dialect('spark', SPARK_LEXICON, { nameQuote: BACKTICKS, sqlfluffName: 'sparksql' }),
  appendsByDefault: 'without-key',
};
