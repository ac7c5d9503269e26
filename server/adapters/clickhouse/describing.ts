import type { Describing } from '../describing';

export const describing: Describing = {
  around: ['describe (\n', '\n)'],
  answersIn: 'rows',
  // Most types hold no null, and ClickHouse evaluates a constant even to describe it.
  nullOf: (type) => `materialize(defaultValueOfTypeName('${type.replace(/['\\]/g, '\\$&')}'))`,
  seedTypes: {
    integer: 'Int32',
    decimal: 'Float32',
    date: 'Date',
    timestamp: 'DateTime',
    boolean: 'Bool',
    text: 'String',
  },
  // The scope that a message quotes holds the stand-ins.
  shortened: (message) =>
    message.replace(/[.:]? [Ii]n (?:scope|query) [^]*?(?=\. Maybe you meant| \([A-Z_]+\)|$)/, ''),
  blamesQuery: (message) =>
    /\((?:SYNTAX_ERROR|UNKNOWN_(?:IDENTIFIER|FUNCTION|TABLE|TYPE|DATABASE)|ILLEGAL_(?:TYPE_OF_ARGUMENT|AGGREGATION)|NOT_AN_AGGREGATE|NUMBER_OF_ARGUMENTS_DOESNT_MATCH|NO_COMMON_TYPE|TYPE_MISMATCH|AMBIGUOUS_\w+)\)/.test(
      message,
    ),
  standInErrors: /identifier [`'](?:\w+\.)?_(?:part|table|shard|sample|block|row)/,
};
