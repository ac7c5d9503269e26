import { DESCRIBING, type Describing } from '../describing';

export const describing: Describing = {
  ...DESCRIBING,
  around: ['describe query\n', ''],
  answersIn: 'rows',
  seedTypes: {
    ...DESCRIBING.seedTypes,
    integer: 'bigint',
    decimal: 'double',
    timestamp: 'timestamp',
    text: 'string',
  },
  // The plan that follows a message is that of the stand-ins.
  shortened: (message) => message.replace(/;?\n(?:\n== SQL|'?[A-Z]\w+ ?(?:\[|\d|$))[^]*/m, ''),
  blamesQuery: (message, hasPosition) =>
    hasPosition ||
    /\[(?:UNRESOLVED_|DATATYPE_MISMATCH|PARSE_|AMBIGUOUS_|MISSING_(?:AGGREGATION|GROUP_BY)|NUM_COLUMNS|INCOMPATIBLE_COLUMN|WRONG_NUM_ARGS)/.test(
      message,
    ),
  standInErrors: /name `_metadata`/,
};
