import { dialect, HASH_COMMENT, words } from '../../sql/dialect';
import { COMMON_FAULTS } from '../../sql/faults';
import { type AdapterRecord, nulls } from '../record';
import { HIVE_LEXICON } from '../spark';
import { CONNECTION } from './connection';
import { METHODS } from './methods';
import { comparing } from './comparing';
import { describing } from './describing';

const LEXICON = { ...HIVE_LEXICON, tripleQuotes: true, lineComment: HASH_COMMENT } as const;

const BIGQUERY = dialect('bigquery', LEXICON, {
  checksNames: true,
  refuses: [...COMMON_FAULTS, 'empty-select', 'missing-over', 'ambiguous-column', 'duplicate-column'],
  skipsUnusedCtes: true,
  layoutKeys: ['partition_by', 'cluster_by'],
  nameQuote: { mark: '`', escape: 'backslash' },
  reservedWords: words(`any array asc at collate contains cube current default define desc enum escape exclude
    extract fetch following grouping groups hash if ignore interval lateral lookup merge new no nulls of over
    partition preceding proto qualify range recursive respect rollup rows set some struct treat unbounded
    unnest window within`),
  pseudoColumns: /^_(?:partition|table_|file_|change_|row_timestamp|dbt_max_partition$)/i,
  lateralAliases: false,
  groupingAliases: 'first',
  rowVariables: true,
  pathExpressions: true,
  aliasNamesElement: true,
  ordinalityName: 'offset',
  unpivotValuesFirst: true,
});

export const bigquery: Partial<AdapterRecord> = {
  ...CONNECTION,
  title: 'BigQuery',
  isVerified: true,
  describing,
  comparing,
  isWrittenOut: true,
  dialect: BIGQUERY,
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
    ...nulls('method database execution_project schema location priority maximum_bytes_billed reservation'),
    ...nulls('impersonate_service_account job_retry_deadline_seconds'),
    job_retries: 1,
    ...nulls('job_creation_timeout_seconds job_execution_timeout_seconds'),
    job_link_info_level_log: false,
    ...nulls('timeout_seconds client_id token_uri compute_region'),
    ...nulls('dataproc_cluster_name gcs_bucket dataproc_batch'),
  },
  requiredKeys: ['database', 'schema'],
  completeCredentials(credentials) {
    credentials.execution_project ??= credentials.database ?? null;
  },
  quoteCharacter: '`',
  requiresAlias: false,
  replaceableTypes: ['view', 'table'],
  renameableTypes: ['table'],
  relationFields: ['location'],
  relationAliases: { project: 'database', dataset: 'schema' },
  informationSchemaPolicy: (view) => ({
    schema: !!view && !view.startsWith('SCHEMATA'),
    identifier: view !== '__TABLES__',
  }),
  columnTypeLabels: { TEXT: 'STRING', FLOAT: 'FLOAT64', INTEGER: 'INT64' },
  typeFamilies: { string: 'string', numeric: 'numeric', float: 'float64', integer: 'int64' },
  ignoresSizes: true,
  numericType: (dtype) => dtype,
  columnFields: ['fields', 'mode'],
  columnRepr: (name, dataType) => `<BigQueryColumn ${name} (${dataType}, NULLABLE)>`,
  literal: (value, dtype) => `cast(${value} as ${dtype})`,
  hasNestedColumns: true,
  methods: METHODS,
  readingMethods: words(
    'describe_relation get_columns_in_select_sql get_dataset_location is_replaceable list_schemas',
  ),
  responseTo: (count) => ['OK', null, count],
  hiddenMethods: ['valid_incremental_strategies'],
  now: 'CURRENT_TIMESTAMP()',
  expandsColumnTypes: false,
  appendsByDefault: 'without-key',
  keyedStrategy: 'merge',
  catalogRelation: () => ({
    catalog_type: 'INFO_SCHEMA',
    catalog_name: 'info_schema',
    table_format: 'default',
    file_format: 'default',
    ...nulls('external_volume storage_uri catalog_database'),
  }),
  unsupportedConstraints: ['check', 'unique'],
  keySuffix: 'not enforced',
  changesThroughApi: true,
  hasWildcardTables: true,
  matchesWithoutErrors: true,
  estimatesCost: true,
  hasSessions: false,
  // Written from BigQuery's reference. It has not been run against the service.
  fingerprintQuery(relation) {
    const half = (salt: string): string =>
      `sum(cast(farm_fingerprint(concat('${salt}', text)) as bignumeric))`;
    const texts = `select to_json_string(headwater_row) as text from ${relation} as headwater_row`;
    return `select count(*), ${half('a')}, ${half('b')} from (${texts})`;
  },
};
