import { DESCRIBING, type Describing } from '../describing';

export const describing: Describing = {
  ...DESCRIBING,
  around: ['describe select * from (\n', '\n)'],
  answersIn: 'rows',
  isFree: true,
  contractType: (type) => type,
  // Before 2.0, a table has integers where its query has untyped nulls.
  storedType(type, read) {
    const stored = type.replace(/"NULL"(?! )/g, 'INTEGER');
    return stored !== type && /^v[01]\./.test(String(read('select version()')[0]?.[0])) ? stored : type;
  },
  blamesQuery: (message) =>
    /^(?:Parser|Syntax|Binder|Catalog|Conversion|Not implemented|Mismatch Type|Invalid type) Error/i.test(message),
};
