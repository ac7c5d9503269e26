import { BACKTICKS, dialect, type SqlDialect, words } from '../../sql/dialect';
import { COMMON_FAULTS } from '../../sql/faults';
import type { Lexicon } from '../../sql/tokens';
import { SPARK_FUNCTIONS } from '../functionLists';
import { type AdapterRecord, NO_PART, nulls } from '../record';
import { comparing } from './comparing';
import { describing } from './describing';
import { CONNECTION } from './connection';

export const HIVE_LEXICON: Lexicon = { backslashEscapes: true, doubleQuotedStrings: true, backticks: true };
export const SPARK_LEXICON: Lexicon = { ...HIVE_LEXICON, rawStrings: true, nestedComments: true };

/** What dbt-databricks inherits. */
export const SPARK_FAMILY: Partial<AdapterRecord> = {
  isVerified: true,
  describing,
  comparing,
  hasValuesLists: true,
  quoteCharacter: '`',
  numericType: (_, size) => (size ? `decimal(${size.join()})` : 'decimal'),
  keepsSizeInType: true,
  now: 'current_timestamp()',
  responseTo: () => ['OK', null, null],
  storedColumn: (column) => column,
};

/** What Spark and Databricks share. */
export const SPARK_RULES: Partial<SqlDialect> = {
  nameQuote: BACKTICKS,
  checksNames: true,
  refuses: [...COMMON_FAULTS, 'missing-over', 'ambiguous-column', 'duplicate-cte', 'duplicate-column'],
  skipsUnusedCtes: true,
  layoutKeys: ['partition_by'],
  pseudoColumns: /^(?:_metadata|_rescued_data|grouping__id|user|window|session_window)$/i,
  castsKeepNames: true,
  valuesColumns: { prefix: 'col', first: 1 },
  spreadingFunctions: words(
    'explode explode_outer inline inline_outer json_tuple parse_url_tuple posexplode posexplode_outer stack',
  ),
};

export const spark: Partial<AdapterRecord> = {
  functionList: SPARK_FUNCTIONS,
  ...SPARK_FAMILY,
  ...CONNECTION,
  dialect: dialect('spark', SPARK_LEXICON, { ...SPARK_RULES, sqlfluffName: 'sparksql' }),
  aliases: {},
  targetKeys: { host: null, port: 443, ...nulls('cluster endpoint schema'), organization: '0' },
  requiredKeys: ['method', 'host', 'schema'],
  completeCredentials(credentials) {
    if (credentials.database === credentials.schema) credentials.database = null;
  },
  quotePolicy: NO_PART,
  includePolicy: { database: false, schema: true, identifier: true },
  hasNoDatabases: true,
  translateType: (type) => type,
  quoteIdentifier: (name) => `\`${name}\``,
  hasQueryId: false,
  appendsByDefault: 'always',
  keyedStrategy: 'merge',
};
