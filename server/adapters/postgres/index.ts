import { dialect, TAGGED_DOLLARS, words } from '../../sql/dialect';
import { COMMON_FAULTS } from '../../sql/faults';
import { INDEX_METHODS } from '../methods';
import { POSTGRES_FUNCTIONS } from '../functionLists';
import { type AdapterRecord, nulls } from '../record';
import { comparing } from './comparing';
import { describing } from './describing';

export const POSTGRES_LEXICON = {
  escapeStrings: true,
  dollarQuotes: TAGGED_DOLLARS,
  nestedComments: true,
} as const;

export const POSTGRES = dialect('postgresql', POSTGRES_LEXICON, {
  sqlfluffName: 'postgres',
  checksNames: true,
  hasVerifiedGrammar: true,
  refuses: [
    ...COMMON_FAULTS,
    'trailing-comma',
    'join-condition',
    'in-without-brackets',
    'from-first',
    'star-without-table',
    'missing-over',
    'unknown-qualifier',
    'wrong-case',
    'ambiguous-column',
    'ambiguous-in-subquery',
    'duplicate-cte',
    'duplicate-alias',
    'duplicate-column',
  ],
  groupsByPrimaryKey: true,
  lowercases: 'unquoted',
  reservedWords:
    words(`analyse analyze any array asc both check collate column constraint current_user default
    deferrable desc do fetch foreign grant ilike initially lateral leading offset only placing primary
    references returning similar some trailing unique user verbose window`),
  pseudoColumns: /^(?:ctid|tableoid|[xc]m(?:in|ax)|user)$/i,
  lateralAliases: false,
  rowVariables: true,
  rowFunctions:
    words(`array_agg concat count hash_record json_agg json_build_array jsonb_agg jsonb_build_array
    num_nonnulls num_nulls pg_column_compression pg_column_size pg_typeof quote_literal quote_nullable
    record_out record_send row_to_json to_json to_jsonb`),
  castsKeepNames: true,
  valuesColumns: { prefix: 'column', first: 1 },
  aliasNamesElement: true,
});

export const postgres: Partial<AdapterRecord> = {
  functionList: POSTGRES_FUNCTIONS,
  isVerified: true,
  dropsDependentViews: true,
  isWrittenOut: true,
  dialect: POSTGRES,
  configure(setup) {
    const autocommit = setup.target.get('autocommit') === true;
    const skips = setup.hasFlag('postgres_skip_autocommit_transaction_statements', '1.0');
    const transactions = {
      canRollBack: true,
      // Later releases of dbt-postgres leave BEGIN to the driver.
      sendsBegin: !setup.adapterSourceHas('postgres/connections.py', 'def add_begin_query'),
      driverBegins: !autocommit,
      scriptsAreAtomic: true,
      commitNeedsBegin: !(autocommit && skips),
    };
    return { transactions };
  },
  aliases: { dbname: 'database', pass: 'password' },
  targetKeys: {
    ...nulls('host port user database schema'),
    connect_timeout: 10,
    ...nulls('role search_path'),
    keepalives_idle: 0,
    ...nulls('sslmode sslcert sslkey sslrootcert'),
    application_name: 'dbt',
    autocommit: false,
    retries: 1,
  },
  requiredKeys: ['host', 'port', 'user', 'database', 'schema'],
  replaceableTypes: ['view', 'table'],
  renameableTypes: ['view', 'table'],
  maxNameLength: 63,
  omitsSize: (dtype, hasSize) => dtype === 'text' || (dtype === 'character varying' && !hasSize),
  methods: INDEX_METHODS,
  hiddenMethods: ['list_relations_without_caching', 'valid_incremental_strategies'],
  hasQueryId: false,
  responseTo: (count) => [`SELECT ${count}`, 'SELECT', count],
  parsesJson: true,
  introspectsWithMacros: true,
  raisesOnMissingRelation: true,
  unsupportedStrategies: ['insert_overwrite'],
  appendsByDefault: 'without-key',
  storedColumn: (column) => column,
  columnsQuery: (relation) =>
    `select attname::text, pg_catalog.format_type(atttypid, atttypmod) from pg_catalog.pg_attribute
where attrelid = pg_catalog.to_regclass('${relation.replaceAll("'", "''")}') and attnum > 0 and not attisdropped
order by attnum`,
  describing,
  comparing,
  hasValuesLists: true,
  validationPrefix: 'explain\n',
  fingerprintQuery(relation) {
    const half = (start: number): string => `sum(('x' || substr(digest, ${start}, 16))::bit(64)::bigint)`;
    // `offset 0` keeps the planner from hashing each row twice.
    const digests = `select md5(row(scanned.*)::text) as digest from ${relation} as scanned offset 0`;
    return `select count(*), ${half(1)}, ${half(17)} from (${digests}) as digests`;
  },
  volatileFunctions: (ask) =>
    ask(
      "select distinct proname from pg_catalog.pg_proc where provolatile = 'v' or pronamespace <> 'pg_catalog'::regnamespace",
    ),
  hasClockStrings: true,
};
