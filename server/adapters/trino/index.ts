import { getAttr, getItem, truthy } from '../../jinja';
import { GENERIC, type SqlDialect, words } from '../../sql/dialect';
import { TRINO_FUNCTIONS } from '../functionLists';
import { COMMON_FAULTS } from '../../sql/faults';
import { type AdapterRecord, NO_PART, nulls, type TypedColumn } from '../record';
import { comparing } from './comparing';
import { describing } from './describing';
import { fingerprintQuery } from './fingerprint';

export const TRINO: SqlDialect = {
  ...GENERIC,
  grammar: 'trino',
  sqlfluffName: 'trino',
  checksNames: true,
  hasVerifiedGrammar: true,
  refuses: [
    ...COMMON_FAULTS,
    'trailing-comma',
    'join-condition',
    'in-without-brackets',
    'from-first',
    'empty-select',
    'star-without-table',
    'missing-over',
    'ambiguous-column',
    'ambiguous-in-subquery',
    'duplicate-cte',
    'duplicate-column',
  ],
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

export const trino: Partial<AdapterRecord> = {
  functionList: TRINO_FUNCTIONS,
  isVerified: true,
  isWrittenOut: true,
  dialect: TRINO,
  configure: (setup) => ({
    requiresColumnNames: !/\btreasure-?data\.(com|co\.jp)\b/.test(String(setup.profile.credentials.host)),
    ...(!setup.isAtLeast('1.7') && { quotePolicy: NO_PART }),
    ...(!setup.isAtLeast('1.5') && COLUMN_BEFORE_1_5),
  }),
  aliases: { catalog: 'database' },
  targetKeys: { ...nulls('host port user database schema cert'), prepared_statements_enabled: true },
  requiredKeys: ['host', 'port', 'database', 'schema'],
  // Treasure Data takes an API key as the user.
  isUserSecret: ({ user, host }) =>
    typeof user === 'string' && (/treasuredata\./i.test(String(host)) || /^\d+\/[\da-f]+$/i.test(user)),
  signIn: ({ method }) => (String(method).startsWith('oauth') ? 'once' : undefined),
  requiresAlias: false,
  ignoresCaseOf: 'all',
  columnTypeLabels: { STRING: 'VARCHAR', FLOAT: 'DOUBLE' },
  typeFamilies: {
    string: 'varchar,char',
    numeric: 'decimal',
    float: 'real,double precision,double',
    integer: 'tinyint,smallint,integer,int,bigint',
  },
  stringType: (size) => `varchar(${size})`,
  varcharSize: 2147483646n,
  omitsSize: (dtype, hasSize) => dtype === 'varchar' && !hasSize,
  unparsedTypes: /^(?!varchar|char|decimal)/i,
  keepsTypeSuffix: true,
  hiddenMethods: ['list_relations_without_caching', 'valid_incremental_strategies'],
  now: 'datenow()',
  responseTo: () => ['SUCCESS', null, -1n],
  introspectsWithMacros: true,
  queryColumnsFrom: 'cursor',
  unsupportedStrategies: ['insert_overwrite'],
  appendsByDefault: 'always',
  // Its `rename` trusts the list of tables that it made before the hooks ran.
  configWithoutRename: { on_table_exists: 'drop' },
  catalogRelation(model) {
    const uri = getItem(getAttr(model, 'config'), 'storage_uri');
    return { ...nulls('table_format file_format external_volume'), storage_uri: truthy(uri) ? uri : null };
  },
  unsupportedConstraints: ['check', 'unique', 'primary_key', 'foreign_key'],
  transactions: { commitNeedsBegin: true, isStrict: true },
  startsInSchema: true,
  selectsOuterColumns: false,
  storedColumn,
  failedQueryId: /^Trino query id: (\w+)/,
  wrappedError: /^Trino\w+\(type=\w+, name=\w+, message="(.*)", query_id=\w+\)$/s,
  failureHints: [
    [
      /Zero-length delimited identifier|Catalog '"[^"]+"' (?:does not exist|not found)/,
      `A name is quoted twice. dbt-trino quotes names itself from 1.7, so remove the inner quotes from a value such as database: '"name"', in the profile and in sources.`,
    ],
    [
      /Column name not specified/,
      'Trino needs a name for every column of a new table. Write "select 1 as placeholder" rather than "select 1", in hooks too.',
    ],
  ],
  columnsQuery: (relation) => `show columns from ${relation}`,
  describing,
  comparing,
  hasValuesLists: true,
  validationPrefix: 'EXPLAIN (TYPE VALIDATE)\n',
  estimatesCost: true,
  fingerprintQuery,
  async volatileFunctions(ask, connection) {
    const builtIn =
      volatileBuiltIns.get(connection) ??
      (await ask('show functions')).filter((row) => row[DETERMINISTIC] === false);
    volatileBuiltIns.set(connection, builtIn);
    const rows = [...builtIn];
    const [[path] = []] = await ask('select current_path');
    for (const schema of String(path).split(',').filter(Boolean))
      rows.push(...(await ask(`show functions from ${schema}`)));
    return rows;
  },
  offersTreasureData: ({ host, database }, typed) =>
    /^td_/i.test(typed) || /treasuredata\./i.test(String(host)) || String(database).includes('td-presto'),
};

const COLUMN_BEFORE_1_5: Partial<AdapterRecord> = {
  columnTypeLabels: { ...trino.columnTypeLabels, TIMESTAMP: 'TIMESTAMP', INTEGER: 'INT' },
  typeFamilies: {},
  varcharSize: 256n,
  omitsSize: undefined,
  unparsedTypes: /^(array|map|row)/,
};

const DETERMINISTIC = 4;
/** Trino takes seconds to list its own functions, which change only with its version. */
const volatileBuiltIns = new WeakMap<object, unknown[][]>();

/** Iceberg has fewer types than Trino, and stores a query's columns as the nearest that it has. */
function storedColumn(
  column: TypedColumn,
  table: string | undefined,
  read: (sql: string) => unknown[][],
): TypedColumn {
  const [name, type] = [column.name.toLowerCase(), column.type.replace(/(\d), (\d)/g, '$1,$2')];
  const catalogs = table ? read('select catalog_name, connector_name from system.metadata.catalogs') : [];
  if (!catalogs.some(([catalog, kind]) => kind === 'iceberg' && table?.startsWith(`${String(catalog)}.`)))
    return { name, type };
  const nearest = type
    .replace(/\b(var)?char\(\d+\)/g, 'varchar')
    .replace(/\b(timestamp|time)\(\d+\)/g, '$1(6)')
    .replace(/\b(tinyint|smallint)\b/g, 'integer');
  return { name, type: nearest };
}
