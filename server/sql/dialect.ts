import type { Lexicon } from './tokens';

/** How one warehouse's SQL is written and what its names mean. An optional feature is off unless it is set. */
export interface SqlDialect {
  /** Tells it from the other dialects, in the keys of caches. */
  name: string;
  /** The parser's name for it. */
  grammar: string;
  /** Its own lexicon comes first. An unknown warehouse has every lexicon that it might use. */
  lexicons: readonly [Lexicon, ...Lexicon[]];
  /** Its naming rules are known well enough to report an unknown column. */
  checksNames?: boolean;
  /** Which names the warehouse turns to lower case. */
  lowercases?: 'all' | 'unquoted';
  /** The warehouse turns unquoted names to upper case. */
  uppercases?: boolean;
  /** The mark around a quoted name, and how that mark is written inside one. */
  nameQuote: { mark: string; escape: 'doubled' | 'backslash' };
  /** The reserved words beyond those that all dialects share. */
  reservedWords: readonly string[];
  /** Columns that exist without being listed, and words that look like columns. */
  pseudoColumns?: RegExp;
  /** `seq.nextval` reads a sequence. */
  sequenceFields?: boolean;
  /** A select item, or `where`, may use an earlier item's alias. */
  lateralAliases: boolean;
  /** `group by`, `having` and `qualify` may use an alias, and whether it hides a column. */
  groupingAliases: 'none' | 'first' | 'afterListed';
  /** `on` may use the aliases of the select list. */
  joinAliases?: boolean;
  /** A table's alias, on its own, is the whole row. */
  rowVariables?: boolean;
  /** A quoted table name may hold dots, `from t, t.items` unnests, and no column is qualified by a schema. */
  pathExpressions?: boolean;
  /** A subquery in `from` is lateral without the keyword. */
  implicitLateral?: boolean;
  /** In `*`, the keys of `using` stay at their place in the left table. Otherwise they come first. */
  usingKeysInPlace?: boolean;
  /** `t.*` leaves out the keys of `using`. */
  usingHidesKeys?: boolean;
  /** `a::int` is named `a`. */
  castsKeepNames?: boolean;
  /** The second `a` of a select list is named `a_1`. */
  numbersDuplicates?: boolean;
  /** The names of the columns of `values`. */
  valuesColumns?: { prefix: string; first: number };
  /** The column list of a table function or `unnest` must name every column. */
  fullColumnLists?: boolean;
  /** The `x` of `unnest(…) x` or `generate_series(…) x` names the element. */
  aliasNamesElement?: boolean;
  /** `unnest` spreads a struct into columns in the select list, and not in `from`. */
  unnestsStructs?: boolean;
  /** The default name of the column that numbers unnested rows. */
  ordinalityName: string;
  /** `unpivot` puts the value columns before the name column. */
  unpivotValuesFirst?: boolean;
  /** The arguments of a table function name tables and their columns. */
  tableArguments?: boolean;
  /** A function that the parser does not know may take a bare keyword, as in `f(day, x)`. */
  keywordArguments: boolean;
  /** `x.upper()` calls a function on `x`. Otherwise `x` is the function's schema. */
  methodCalls?: boolean;
  /** Any type may introduce a literal, as in `uint256 '1'`. */
  typedLiterals?: boolean;
  /** `//` divides. */
  integerDivision?: boolean;
  /** Statements need no `;` between them. */
  optionalSemicolons?: boolean;
  /** The default of a seed's `quote_columns`. */
  quotesSeedColumns: boolean;
}

export function sqlDialectOf(adapterType: string): SqlDialect {
  return DIALECTS.get(adapterType) ?? UNKNOWN;
}

const words = (text: string): string[] => text.split(/\s+/);

const TAGGED_DOLLARS = /\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$/y;
const HASH_COMMENT = /(?:--|#)[^\r\n]*/y;
const POSTGRES_LEXICON: Lexicon = { escapeStrings: true, dollarQuotes: TAGGED_DOLLARS, nestedComments: true };
const HIVE_LEXICON: Lexicon = { backslashEscapes: true, doubleQuotedStrings: true, backticks: true };
const SPARK_LEXICON: Lexicon = { ...HIVE_LEXICON, rawStrings: true, nestedComments: true };
const MYSQL_LEXICON: Lexicon = { ...HIVE_LEXICON, lineComment: /(?:--(?!\S)|#)[^\r\n]*/y };
const BACKTICKS = { mark: '`', escape: 'doubled' } as const;

const GENERIC: SqlDialect = {
  name: 'generic',
  grammar: 'generic',
  lexicons: [{}],
  nameQuote: { mark: '"', escape: 'doubled' },
  reservedWords: words('asc check column default desc key primary unique user'),
  lateralAliases: true,
  groupingAliases: 'afterListed',
  ordinalityName: 'ordinality',
  keywordArguments: true,
  quotesSeedColumns: true,
};

function dialect(grammar: string, lexicon: Lexicon, differences?: Partial<SqlDialect>): SqlDialect {
  return { ...GENERIC, ...differences, grammar, lexicons: [lexicon] };
}

export const TRINO: SqlDialect = {
  ...dialect('trino', {}),
  checksNames: true,
  lowercases: 'all',
  reservedWords:
    words(`alter constraint cube current_user deallocate delete describe drop escape execute extract
    grouping insert listagg localtime localtimestamp normalize prepare recursive rollup skip trim unnest`),
  pseudoColumns: /^\$/,
  lateralAliases: false,
  groupingAliases: 'none',
  usingHidesKeys: true,
  fullColumnLists: true,
  tableArguments: true,
  keywordArguments: false,
  typedLiterals: true,
};

const POSTGRES = dialect('postgresql', POSTGRES_LEXICON, {
  checksNames: true,
  lowercases: 'unquoted',
  reservedWords:
    words(`analyse analyze any array asc both check collate column constraint current_user default
    deferrable desc do fetch foreign grant ilike initially lateral leading offset only placing primary
    references returning similar some trailing unique user verbose window`),
  pseudoColumns: /^(?:ctid|tableoid|[xc]m(?:in|ax)|user)$/i,
  lateralAliases: false,
  rowVariables: true,
  castsKeepNames: true,
  valuesColumns: { prefix: 'column', first: 1 },
  aliasNamesElement: true,
});

const DUCKDB = dialect('duckdb', POSTGRES_LEXICON, {
  checksNames: true,
  reservedWords:
    words(`${POSTGRES.reservedWords.join(' ')} anti asof at describe lambda pivot positional qualify semi show
    summarize unpivot`),
  pseudoColumns: /^(?:rowid|user)$/i,
  rowVariables: true,
  implicitLateral: true,
  usingKeysInPlace: true,
  numbersDuplicates: true,
  valuesColumns: { prefix: 'col', first: 0 },
  unnestsStructs: true,
  methodCalls: true,
  integerDivision: true,
});

const BIGQUERY: SqlDialect = {
  ...dialect('bigquery', { ...HIVE_LEXICON, tripleQuotes: true, lineComment: HASH_COMMENT }),
  checksNames: true,
  nameQuote: { mark: '`', escape: 'backslash' },
  reservedWords: words(`any array asc at collate contains cube current default define desc enum escape exclude
    extract fetch following grouping groups hash if ignore interval lateral lookup merge new no nulls of over
    partition preceding proto qualify range recursive respect rollup rows set some struct treat unbounded
    unnest window within`),
  pseudoColumns: /^_(?:partition|table_|file_|change_|row_timestamp)/i,
  lateralAliases: false,
  groupingAliases: 'first',
  rowVariables: true,
  pathExpressions: true,
  aliasNamesElement: true,
  ordinalityName: 'offset',
  unpivotValuesFirst: true,
};

const SNOWFLAKE: SqlDialect = {
  ...dialect('snowflake', {
    backslashEscapes: true,
    dollarQuotes: /\$\$/y,
    lineComment: /(?:--|\/\/)[^\r\n]*/y,
  }),
  checksNames: true,
  reservedWords:
    words(`alter any check column connect current delete drop following grant ilike increment insert
    minus of qualify regexp revoke rlike row rows sample set some start trigger unique update whenever`),
  pseudoColumns: /^(?:metadata\$.*|level|connect_by_\w+)$/i,
  uppercases: true,
  sequenceFields: true,
  joinAliases: true,
  valuesColumns: { prefix: 'column', first: 1 },
  quotesSeedColumns: false,
};

const TRANSACT_SQL = dialect('tsql', { brackets: true, nestedComments: true }, { optionalSemicolons: true });

/** Each key lists the adapter types that use the dialect. */
const BY_ADAPTERS: Record<string, SqlDialect> = {
  trino: TRINO,
  presto: { ...TRINO, grammar: 'presto' },
  athena: dialect('athena', { backticks: true }, TRINO),
  'postgres alloydb': POSTGRES,
  'greenplum materialize timescaledb': dialect('generic', POSTGRES_LEXICON),
  redshift: dialect('redshift', { ...POSTGRES_LEXICON, backslashEscapes: true }),
  duckdb: DUCKDB,
  bigquery: BIGQUERY,
  snowflake: SNOWFLAKE,
  spark: dialect('spark', SPARK_LEXICON, { nameQuote: BACKTICKS }),
  databricks: dialect('databricks', SPARK_LEXICON, { nameQuote: BACKTICKS }),
  glue: dialect('generic', SPARK_LEXICON),
  'hive impala': dialect('generic', HIVE_LEXICON),
  mysql: dialect('mysql', MYSQL_LEXICON, { nameQuote: BACKTICKS }),
  'mariadb singlestore tidb': dialect('generic', MYSQL_LEXICON),
  clickhouse: dialect('clickhouse', {
    backslashEscapes: true,
    backticks: true,
    dollarQuotes: TAGGED_DOLLARS,
    nestedComments: true,
    lineComment: HASH_COMMENT,
  }),
  'sqlserver synapse': TRANSACT_SQL,
  fabric: { ...TRANSACT_SQL, grammar: 'fabric' },
  sqlite: dialect('sqlite', { brackets: true, backticks: true }),
  oracle: dialect('oracle', { alternativeQuotes: true }, { sequenceFields: true }),
};

const DIALECTS = new Map(
  Object.entries(BY_ADAPTERS).flatMap(([types, each]) =>
    types.split(' ').map((type) => [type, { ...each, name: type }] as const),
  ),
);

const UNKNOWN: SqlDialect = {
  ...GENERIC,
  lexicons: [{}, ...new Set(Object.values(BY_ADAPTERS).flatMap(({ lexicons }) => lexicons))],
};
