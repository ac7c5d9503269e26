import { COMPARING, type Comparing, whenSame } from '../comparing';

export const comparing: Comparing = {
  ...COMPARING,
  // The text of a jsonb has its keys in one order. The collation keeps a column's own from ignoring case.
  text: (value, { type }) => `cast(${value}${type === 'json' ? '::jsonb' : ''} as text) collate "C"`,
  readingBoth: whenSame('host', 'port', 'database'),
};
