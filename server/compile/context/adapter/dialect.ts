import { join } from 'node:path';
import type { Configuration, QuotingPolicy } from '../../../project';

/** What an adapter's Python does differently for relations and columns. */
export interface Dialect {
  type: string;
  /** As in `TrinoRelation`. */
  classPrefix: string;
  quoteCharacter: string;
  quotePolicy: QuotingPolicy;
  includePolicy: QuotingPolicy;
  /** The project's `quoting` over the adapter's. */
  quoting: QuotingPolicy;
  doublesQuotes: boolean;
  requiresAlias: boolean;
  replaceableTypes: readonly string[];
  renameableTypes: readonly string[];
  /** Whose kinds of column it has: its own, or `default` for dbt's. */
  columnTypes: string;
  /** An ephemeral model's CTE is named for this. */
  ephemeralKey: 'name' | 'alias';
  typeLabels: Readonly<Record<string, string>>;
  now: string;
  /** The fields that its Relation has beyond dbt's. */
  relationFields: readonly ('external' | 'location')[];
  /** Whether its relations have only the types that we know of. */
  checksRelationTypes: boolean;
  /** The longest name of a relation, where its Relation checks that. */
  maxNameLength?: number;
  /** Methods that other adapters offer to templates, and this one does not. */
  hiddenMethods: readonly string[];
  /** The message, code and `rows_affected` of its response to a query that gave `count` rows. */
  responseTo(count: bigint): [string, string | null, bigint | null];
  transactions: TransactionRules;
  /** The session starts in the target's database and schema, so a shorter name means a table there. */
  startsInSchema: boolean;
  /** The warehouse runs `x in (select x from t)` where `x` is a column of the outer query alone. */
  selectsOuterColumns: boolean;
}

/** What an adapter's connection manager, its driver and its warehouse do about transactions. */
export interface TransactionRules {
  /** False also where we do not know, so that no write is said to be undone. */
  canRollBack?: boolean;
  /** dbt sends BEGIN when it begins a transaction. */
  sendsBegin?: boolean;
  /** The driver begins a transaction at a connection's first statement, and no other after a COMMIT. */
  driverBegins?: boolean;
  ignoresAutoBegin?: boolean;
  /** Statements that are sent as one script outside a transaction all take effect, or none does. */
  scriptsAreAtomic?: boolean;
  /** `adapter.commit()` raises an error unless dbt has begun a transaction. */
  commitNeedsBegin?: boolean;
  /** The warehouse refuses a BEGIN inside a transaction, and a COMMIT outside one. */
  isStrict?: boolean;
}

export function dialectOf(configuration: Configuration): Dialect {
  let dialect = cache.get(configuration);
  if (!dialect) cache.set(configuration, (dialect = describe(configuration)));
  return dialect;
}

export function quote({ quoteCharacter: mark, doublesQuotes }: Dialect, name: string): string {
  return mark + (doublesQuotes ? name.replaceAll(mark, mark + mark) : name) + mark;
}

const cache = new WeakMap<Configuration, Dialect>();

const LIST_RELATIONS = 'list_relations_without_caching';
const STRATEGIES = 'valid_incremental_strategies';

const DIALECTS: Record<string, Partial<Dialect>> = {
  trino: {
    startsInSchema: true,
    selectsOuterColumns: false,
    requiresAlias: false,
    typeLabels: { STRING: 'VARCHAR', FLOAT: 'DOUBLE' },
    now: 'datenow()',
    responseTo: () => ['SUCCESS', null, -1n],
    hiddenMethods: [LIST_RELATIONS, STRATEGIES],
  },
  duckdb: {
    classPrefix: 'DuckDB',
    requiresAlias: false,
    relationFields: ['external'],
    responseTo: () => ['OK', null, null],
    hiddenMethods: [LIST_RELATIONS],
  },
  postgres: {
    replaceableTypes: ['view', 'table'],
    renameableTypes: ['view', 'table'],
    maxNameLength: 63,
    hiddenMethods: [LIST_RELATIONS, STRATEGIES],
    responseTo: (count) => [`SELECT ${count}`, 'SELECT', count],
  },
  bigquery: {
    classPrefix: 'BigQuery',
    requiresAlias: false,
    replaceableTypes: ['view', 'table'],
    renameableTypes: ['table'],
    typeLabels: { TEXT: 'STRING', FLOAT: 'FLOAT64', INTEGER: 'INT64' },
    now: 'CURRENT_TIMESTAMP()',
    relationFields: ['location'],
    hiddenMethods: [STRATEGIES],
  },
};

const TRANSACTIONS: Record<string, (configuration: Configuration) => TransactionRules> = {
  trino: () => ({ commitNeedsBegin: true, isStrict: true }),
  duckdb: ({ target }) => ({
    canRollBack: true,
    sendsBegin: true,
    ignoresAutoBegin: target.get('disable_transactions') === true,
    isStrict: true,
  }),
  postgres(configuration) {
    const autocommit = configuration.target.get('autocommit') === true;
    const skips = configuration.hasFlag('postgres_skip_autocommit_transaction_statements', '1.0');
    return {
      canRollBack: true,
      // Later releases of dbt-postgres leave BEGIN to the driver.
      sendsBegin: !sourceHas(configuration, 'postgres/connections.py', 'def add_begin_query'),
      driverBegins: !autocommit,
      scriptsAreAtomic: true,
      commitNeedsBegin: !(autocommit && skips),
    };
  },
};

function describe(configuration: Configuration): Dialect {
  const { adapter, profile, quoting, options } = configuration;
  const type = profile.adapterType;
  const dialect: Dialect = {
    type,
    classPrefix: type.charAt(0).toUpperCase() + type.slice(1),
    quoteCharacter: adapter.quoteCharacter,
    quotePolicy: adapter.quotePolicy,
    includePolicy: adapter.includePolicy,
    quoting,
    doublesQuotes: sourceHas(configuration, 'base/relation.py', 'quote_character * 2'),
    requiresAlias: true,
    replaceableTypes: [],
    renameableTypes: [],
    columnTypes: type,
    ephemeralKey: configuration.isAtLeast('1.8') ? 'alias' : 'name',
    typeLabels: options.adapterFacts?.columnTypeLabels ?? { STRING: 'TEXT' },
    now: 'now()',
    transactions: TRANSACTIONS[type]?.(configuration) ?? {},
    startsInSchema: false,
    selectsOuterColumns: true,
    relationFields: [],
    checksRelationTypes: type in DIALECTS && configuration.isAtLeast('1.8'),
    hiddenMethods: [],
    responseTo: (count) => ['OK', null, count],
    ...DIALECTS[type],
  };
  if (type !== 'trino' || configuration.isAtLeast('1.5')) return dialect;
  const typeLabels = { ...dialect.typeLabels, TIMESTAMP: 'TIMESTAMP', INTEGER: 'INT' };
  return { ...dialect, columnTypes: 'default', typeLabels };
}

/** Adapters have versions of their own, so their source is asked what they do. True with no dbt. */
function sourceHas({ files, options }: Configuration, file: string, text: string): boolean {
  const sources = options.dbt?.sitePackages.map((folder) => files.read(join(folder, 'dbt/adapters', file)));
  return sources?.some((source) => source?.includes(text)) ?? true;
}
