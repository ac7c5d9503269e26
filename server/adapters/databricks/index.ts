import { getAttr, methodTable } from '../../jinja';
import { dialect } from '../../sql/dialect';
import { SPARK_FUNCTIONS } from '../functionLists';
import type { AdapterHost } from '../methods';
import { type AdapterRecord, nulls } from '../record';
import { CONNECTION } from './connection';
import { SPARK_FAMILY, SPARK_LEXICON, SPARK_RULES } from '../spark';

/** On a cluster, these depend on its runtime, which only a connection tells. */
const RUNTIME_METHODS = ['compare_dbr_version', 'has_capability'];
const LISTING_METHODS = ['get_relations_without_caching'];

/** A SQL warehouse always has the newest runtime. */
const ON_WAREHOUSE: Partial<AdapterRecord> = {
  readingMethods: LISTING_METHODS,
  methods: methodTable<AdapterHost>({
    'compare_dbr_version(major, minor)': ({ database }) => (database ? 1n : 0n),
  }),
};

export const databricks: Partial<AdapterRecord> = {
  functionList: SPARK_FUNCTIONS,
  ...SPARK_FAMILY,
  ...CONNECTION,
  types: ['databricks', 'spark'],
  dialect: dialect('databricks', SPARK_LEXICON, SPARK_RULES),
  configure: ({ profile }) =>
    String(profile.credentials.http_path).includes('/protocolv1/') ? {} : ON_WAREHOUSE,
  aliases: { catalog: 'database', target_catalog: 'target_database' },
  targetKeys: nulls('host http_path database schema'),
  requiredKeys: ['schema'],
  completeCredentials(credentials) {
    const properties = credentials.session_properties as Record<string, string> | undefined;
    // dbt refuses a catalog that is given both ways.
    if (!properties?.['databricks.catalog']) credentials.database ??= 'hive_metastore';
  },
  maxNameLength: 255,
  joinName: (parts) => parts.join('.').toLowerCase(),
  columnTypeLabels: { LONG: 'BIGINT' },
  translateType: (type, label = type) => label.toLowerCase(),
  catalogRelation: (model) => ({ catalog_name: getAttr(model, 'database'), catalog_database: null }),
  readingMethods: [...RUNTIME_METHODS, ...LISTING_METHODS],
  quoteIdentifier: (name) => (name.includes('`') ? name : `\`${name}\``),
  appendsByDefault: 'without-key',
  keyedStrategy: 'merge',
};
