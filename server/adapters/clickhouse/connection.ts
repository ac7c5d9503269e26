import type { AdapterRecord } from '../record';

export const CONNECTION: Partial<AdapterRecord> = {
  // A service in ClickHouse Cloud idles until it is sent a query.
  costOfQueries: ({ host }) => (/\.clickhouse\.cloud$/i.test(String(host)) ? 'compute' : undefined),
  validationPrefix: 'explain\n',
  columnsQuery: (relation) => `describe table ${relation}`,
  float32Type: 'Float32',
  // What dbt gets for these depends on the driver, and on the version of the protocol.
  unknowableTypes: /\b(?:FixedString|Tuple|JSON|Nested|Variant|Dynamic)\b|DateTime\('(?!UTC')/,
  loggedStatement: /^On [^\s:]+: (.*)\.{3}$/s,
  wrappedError:
    /^.*?\bCode: \d+\.\s+DB::Exception: (.*?)(?: \(version .*| \(for url .*|\s+Stack trace:.*)?$/s,
};
