import { DESCRIBING, type Describing } from '../describing';

/** `DESCRIBE OUTPUT` would need the query in an HTTP header, which proxies limit to a few kilobytes. */
export const describing: Describing = {
  ...DESCRIBING,
  nullOf: (type) => (type === 'unknown' ? 'null' : `cast(null as ${withQuotedFields(type)})`),
  seedTypes: { ...DESCRIBING.seedTypes, decimal: 'double', timestamp: 'timestamp', text: 'varchar' },
  contractType: (type) => type.replace(/\(.*/s, ''),
  unstorable: /^unknown$/,
  spelling: (type) => type.replace(/INTERVAL \w+ TO \w+/g, (interval) => interval.toLowerCase()),
  planErrors: /correlated subquery is not supported/,
  planning: {
    prefix: 'explain (type logical)\n',
    standIn: (nulls, names) =>
      `select * from unnest(array[row(${nulls.join(', ')}), null]) as stand_in(${names.join(', ')})`,
  },
  blamesQuery: (message, hasPosition) => hasPosition || UNPLACED_ERRORS.test(message),
};

const UNPLACED_ERRORS =
  /^(?:Unexpected parameters|Cannot apply operator|Unknown type|Function '.*' not registered)/;

/** Trino leaves a field's name bare even where it is a reserved word. */
function withQuotedFields(type: string): string {
  return type.replace(
    /"(?:[^"]|"")*"|(?<=[(,] ?)(?!interval (?:day|year) to|time(?:stamp)? with)([a-z_]\w*)(?= [a-z])/gi,
    (match, field?: string) => (field ? `"${field}"` : match),
  );
}
