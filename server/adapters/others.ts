import { BACKTICKS, dialect, GENERIC, type SqlDialect } from '../sql/dialect';
import type { Lexicon } from '../sql/tokens';
import { POSTGRES } from './postgres';
import type { AdapterRecord } from './record';
import { HIVE_LEXICON, SPARK_LEXICON } from './spark';
import { TRINO } from './trino';

const MYSQL_LEXICON: Lexicon = { ...HIVE_LEXICON, lineComment: /(?:--(?!\S)|#)[^\r\n]*/y };
const TRANSACT_SQL = dialect('tsql', { brackets: true, nestedComments: true }, { optionalSemicolons: true });

const DIALECTS: Record<string, SqlDialect> = {
  presto: { ...TRINO, hasVerifiedGrammar: false, grammar: 'presto' },
  alloydb: POSTGRES,
  'greenplum materialize timescaledb': { ...GENERIC, lexicons: POSTGRES.lexicons },
  glue: { ...GENERIC, lexicons: [SPARK_LEXICON] },
  'hive impala': { ...GENERIC, lexicons: [HIVE_LEXICON] },
  mysql: dialect('mysql', MYSQL_LEXICON, { nameQuote: BACKTICKS }),
  'mariadb singlestore tidb': { ...GENERIC, lexicons: [MYSQL_LEXICON] },
  'sqlserver synapse': TRANSACT_SQL,
  fabric: { ...TRANSACT_SQL, grammar: 'fabric' },
  sqlite: dialect('sqlite', { brackets: true, backticks: true }),
  oracle: dialect('oracle', { alternativeQuotes: true }, { sequenceFields: true }),
};

/** The adapters of which we know only how their SQL is written. */
export const OTHERS: Record<string, Partial<AdapterRecord>> = Object.fromEntries(
  Object.entries(DIALECTS).flatMap(([types, each]) =>
    types.split(' ').map((type) => [type, { dialect: each }]),
  ),
);
