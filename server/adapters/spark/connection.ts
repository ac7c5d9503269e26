import type { AdapterRecord } from '../record';

/** What dbt-databricks shares. */
export const SPARK_CONNECTION: Partial<AdapterRecord> = {
  // Spark keeps the order of a subquery under a limit. Its Thrift server would otherwise collect every row.
  asSubquery: (limit) => ['select * from (\n', limit === undefined ? '\n)' : `\n) limit ${limit}`],
  // EXPLAIN gives the errors of analysis as the text of a plan.
  validationPrefix: 'describe query\n',
};

/** What reaches dbt differs with the way to connect. */
const BY_METHOD: Record<string, Partial<AdapterRecord>> = {
  // PyHive leaves a date as the server's text.
  thrift: { textTypes: /^date$/ },
  http: { textTypes: /^date$/ },
  // Structs arrive as lists, and floats widened.
  session: { unknowableTypes: /struct<|float/ },
};

export const CONNECTION: Partial<AdapterRecord> = {
  ...SPARK_CONNECTION,
  // The other two methods reach a Databricks cluster, which starts on demand.
  costOfQueries: ({ method }) => (method === 'http' || method === 'odbc' ? 'compute' : undefined),
  embedded: {
    files: /(?:^|[\\/])(?:metastore_db|spark-warehouse)(?:[\\/]|$)/,
    locksFile: ({ method }) => method === 'session',
    holdsUntilExit: true,
  },
  configure: ({ profile }) => BY_METHOD[String(profile.credentials.method)] ?? {},
  wrappedError:
    /^(?:\w+ Error\s+)*(?:(?:\[[\w.]+] )?org\.apache\.[\w.]+: (?:Error running query: )?)+(.*?)(?:\n\s*at [\w.$]+\(.*)?$/s,
};
