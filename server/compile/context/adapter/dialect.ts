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

const DIALECTS: Record<string, Partial<Dialect>> = {
  trino: { requiresAlias: false, typeLabels: { STRING: 'VARCHAR', FLOAT: 'DOUBLE' }, now: 'datenow()' },
  duckdb: { classPrefix: 'DuckDB', requiresAlias: false },
  postgres: { replaceableTypes: ['view', 'table'], renameableTypes: ['view', 'table'] },
  bigquery: {
    classPrefix: 'BigQuery',
    requiresAlias: false,
    replaceableTypes: ['view', 'table'],
    renameableTypes: ['table'],
    typeLabels: { TEXT: 'STRING', FLOAT: 'FLOAT64', INTEGER: 'INT64' },
    now: 'CURRENT_TIMESTAMP()',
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
    doublesQuotes: doublesQuotes(configuration),
    requiresAlias: true,
    replaceableTypes: [],
    renameableTypes: [],
    columnTypes: type,
    ephemeralKey: configuration.isAtLeast('1.8') ? 'alias' : 'name',
    typeLabels: options.adapterFacts?.columnTypeLabels ?? { STRING: 'TEXT' },
    now: 'now()',
    ...DIALECTS[type],
  };
  if (type !== 'trino' || configuration.isAtLeast('1.5')) return dialect;
  const typeLabels = { ...dialect.typeLabels, TIMESTAMP: 'TIMESTAMP', INTEGER: 'INT' };
  return { ...dialect, columnTypes: 'default', typeLabels };
}

/** This came with a release of dbt-adapters, whose version is not dbt's, so its source is asked. */
function doublesQuotes({ files, options }: Configuration): boolean {
  const sources = options.dbt?.sitePackages.map((folder) =>
    files.read(join(folder, 'dbt/adapters/base/relation.py')),
  );
  return sources?.some((source) => source?.includes('quote_character * 2')) ?? true;
}
