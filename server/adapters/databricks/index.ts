import type { AdapterRecord } from '../record';
import { BACKTICKS, dialect } from '../../sql/dialect';
import { SPARK_LEXICON } from '../spark';

export const databricks: Partial<AdapterRecord> = {
  dialect: dialect('databricks', SPARK_LEXICON, { nameQuote: BACKTICKS }),
  appendsByDefault: 'without-key',
};
