import { dialect } from '../../sql/dialect';
import { POSTGRES_LEXICON } from '../postgres';
import type { AdapterRecord } from '../record';

export const redshift: Partial<AdapterRecord> = {
  dialect: dialect('redshift', { ...POSTGRES_LEXICON, backslashEscapes: true }),
  appendsByDefault: 'without-key',
};
