import type { AdapterRecord } from '../record';

/** What dbt-databricks shares. */
export const SPARK_CONNECTION: Partial<AdapterRecord> = {
  // Spark keeps the order of a subquery under a limit. Its Thrift server would otherwise collect every row.
  asSubquery: (limit) => ['select * from (\n', limit === undefined ? '\n)' : `\n) limit ${limit}`],
  // EXPLAIN gives the errors of analysis as the text of a plan.
  validationPrefix: 'describe query\n',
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
  // Only a session names the types inside these. Its structs reach dbt as lists, and its floats widened.
  unknowableTypes: /struct<|<.*float/,
  wrappedError:
    /^(?:\w+ Error\s+)*(?:(?:\[[\w.]+] )?org\.apache\.[\w.]+: (?:Error running query: )?)+(.*?)(?:\n\s*at [\w.$]+\(.*)?$/s,
};
