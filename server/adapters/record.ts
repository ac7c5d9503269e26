import { parse } from 'node:path';
import type { Json, QuotingPolicy } from '../project/types';

/** What the index must know of an adapter, which dbt keeps in Python. */
export interface AdapterTraits {
  /** The adapter's type, then those it inherits macros from. */
  types: readonly string[];
  quoteCharacter: string;
  quotePolicy: QuotingPolicy;
  includePolicy: QuotingPolicy;
  /** Other spellings of profile and config keys. */
  aliases: Readonly<Record<string, string>>;
  /** The keys of Jinja's `target`, in order, with their defaults. */
  targetKeys: Readonly<Record<string, Json>>;
  required: readonly string[];
  /** Fills in what the adapter works out from other keys. */
  complete?(credentials: Record<string, Json>): void;
}

/** The adapters that are compared with real dbt. */
export function isVerifiedAdapter(type: string): boolean {
  return Object.hasOwn(VERIFIED, type);
}

export function adapterTraits(type: string): AdapterTraits {
  return {
    types: [type],
    quoteCharacter: '"',
    quotePolicy: EVERY_PART,
    includePolicy: EVERY_PART,
    aliases: { catalog: 'database', dbname: 'database' },
    targetKeys: { database: null, schema: null },
    required: [],
    ...(isVerifiedAdapter(type) && VERIFIED[type]),
  };
}

export const EVERY_PART: QuotingPolicy = { database: true, schema: true, identifier: true };

function unset(keys: string): Record<string, null> {
  return Object.fromEntries(keys.split(' ').map((key) => [key, null]));
}

const VERIFIED: Record<string, Partial<AdapterTraits>> = {
  trino: {
    aliases: { catalog: 'database' },
    targetKeys: { ...unset('host port user database schema cert'), prepared_statements_enabled: true },
    required: ['host', 'port', 'database', 'schema'],
  },
  postgres: {
    aliases: { dbname: 'database', pass: 'password' },
    targetKeys: {
      ...unset('host port user database schema'),
      connect_timeout: 10,
      ...unset('role search_path'),
      keepalives_idle: 0,
      ...unset('sslmode sslcert sslkey sslrootcert'),
      application_name: 'dbt',
      autocommit: false,
      retries: 1,
    },
    required: ['host', 'port', 'user', 'database', 'schema'],
  },
  duckdb: {
    aliases: {},
    targetKeys: {
      database: null,
      schema: 'main',
      path: ':memory:',
      ...unset('config_options extensions extension_repositories'),
      settings: {},
      external_root: '.',
      ...unset('use_credential_provider attach filesystems plugins'),
      disable_transactions: false,
    },
    complete(credentials) {
      credentials.schema ??= 'main';
      credentials.database ??= duckdbDatabaseName(String(credentials.path ?? ':memory:'));
    },
  },
  bigquery: {
    quoteCharacter: '`',
    aliases: {
      project: 'database',
      dataset: 'schema',
      target_project: 'target_database',
      target_dataset: 'target_schema',
      retries: 'job_retries',
      timeout_seconds: 'job_execution_timeout_seconds',
      dataproc_region: 'compute_region',
    },
    targetKeys: {
      ...unset('method database execution_project schema location priority maximum_bytes_billed reservation'),
      ...unset('impersonate_service_account job_retry_deadline_seconds'),
      job_retries: 1,
      ...unset('job_creation_timeout_seconds job_execution_timeout_seconds'),
      job_link_info_level_log: false,
      ...unset(
        'timeout_seconds client_id token_uri compute_region dataproc_cluster_name gcs_bucket dataproc_batch',
      ),
    },
    required: ['database', 'schema'],
    complete(credentials) {
      credentials.execution_project ??= credentials.database ?? null;
    },
  },
};

function duckdbDatabaseName(path: string): string {
  if (path === ':memory:') return 'memory';
  const name = parse(path.replace(/^[a-z]{2,}:/i, '').replace(/\?.*/, '')).name;
  return name || 'my_db';
}
