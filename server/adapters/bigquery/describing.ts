import { DESCRIBING, type Describing } from '../describing';

/** A query under `limit 0` is billed for no bytes. */
export const describing: Describing = {
  ...DESCRIBING,
  // A cast takes no size, and a query's column has none.
  seedColumnType: (type) => type.replace(/\([\d, ]+\)/g, ''),
  seedTypes: {
    integer: 'int64',
    decimal: 'float64',
    date: 'date',
    timestamp: 'datetime',
    boolean: 'bool',
    text: 'string',
  },
};
