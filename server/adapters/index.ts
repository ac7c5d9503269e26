import { GENERIC, type SqlDialect } from '../sql/dialect';
import { athena } from './athena';
import { bigquery } from './bigquery';
import { clickhouse } from './clickhouse';
import { databricks } from './databricks';
import { duckdb } from './duckdb';
import { OTHERS } from './others';
import { postgres } from './postgres';
import { AdapterRecord } from './record';
import { redshift } from './redshift';
import { snowflake } from './snowflake';
import { spark } from './spark';
import { trino } from './trino';

export { type AdapterHost, INHERITED_METHODS, setting } from './methods';
export type { SqlFunction } from './functionLists';
export * from './python';
export type { Comparing } from './comparing';
export type { Describing, SeedKind } from './describing';
export * from './record';
export { describeWindow, sameWindow, timeFiltersIn, type TimeWindow } from './trino/treasureData';

/** Each key is the `type` of a profile. Messages list adapters in this order. */
const DIFFERENCES = {
  ...OTHERS,
  trino,
  athena,
  bigquery,
  clickhouse,
  databricks,
  duckdb,
  postgres,
  redshift,
  snowflake,
  spark,
};

export const ADAPTERS = Object.entries(DIFFERENCES).map(([type, differences]) =>
  recordOf(type, { ...differences, dialect: { ...(differences.dialect ?? GENERIC), name: type } }),
);

/** An unknown warehouse has every lexicon that it might use. */
const UNKNOWN: SqlDialect = {
  ...GENERIC,
  lexicons: [{}, ...new Set(ADAPTERS.flatMap(({ dialect }) => dialect.lexicons))],
};

/** Where a project is at hand, use `configuration.adapter`, which also follows its dbt and its profile. */
export function adapterOf(type: string): AdapterRecord {
  return ADAPTERS.find((adapter) => adapter.type === type) ?? recordOf(type, { dialect: UNKNOWN });
}

function recordOf(type: string, differences: Partial<AdapterRecord>): AdapterRecord {
  const title = type.charAt(0).toUpperCase() + type.slice(1);
  return { ...new AdapterRecord(), type, types: [type], title, ...differences };
}
