import type { AdapterRecord } from '../record';

export const CONNECTION: Partial<AdapterRecord> = {
  costOfQueries: () => 'bytes',
  validationPrefix: 'EXPLAIN (TYPE VALIDATE)\n',
  // Each of dbt-athena's cursors parses these in its own way.
  unknowableTypes: /^(?:array|map|row|json)\b/,
  loggedStatement: /^Running Athena query:\n(.*)/s,
  asSent: (sql) => (/^(?:select|with|insert)/i.test(sql) ? sql : sql.replaceAll('\n\n    ', '\n')).trim(),
  wrappedError: /^An error occurred \(\w+\) when calling the \w+ operation: (.*)/s,
};
