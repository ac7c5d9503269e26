import { words } from '../../sql/dialect';
import { type AdapterRecord, nulls } from '../record';
import { TRINO } from '../trino';
import { CONNECTION } from './connection';
import { METHODS } from './methods';
import { comparing } from './comparing';
import { describing } from './describing';

export const athena: Partial<AdapterRecord> = {
  ...CONNECTION,
  isVerified: true,
  describing,
  comparing,
  hasValuesLists: true,
  dialect: {
    ...TRINO,
    hasVerifiedGrammar: false,
    grammar: 'athena',
    sqlfluffName: 'athena',
    lexicons: [{ backticks: true }],
  },
  aliases: { catalog: 'database' },
  targetKeys: nulls('database region_name s3_data_dir s3_staging_dir schema work_group'),
  requiredKeys: ['database', 'schema', 'region_name'],
  columnTypeLabels: { STRING: 'VARCHAR', TEXT: 'VARCHAR' },
  stringType: (size) => (Number(size) > 0 ? `varchar(${size})` : 'varchar'),
  keepsSizeInType: true,
  methods: METHODS,
  readingMethods: words(
    'get_glue_table get_glue_table_location get_glue_table_type is_work_group_output_location_enforced',
  ),
  quoteIdentifier: (name) => `"${name}"`,
  textTypes: /^(decimal|real)\b/,
  appendsByDefault: 'always',
  keyedStrategy: 'merge',
  startsInSchema: true,
  storedColumn: ({ name, type }) => ({ name: name.toLowerCase(), type: GLUE_TYPES.get(type) ?? type }),
};

/** Glue spells these otherwise than a query's result does. */
const GLUE_TYPES = new Map([
  ['integer', 'int'],
  ['varchar', 'string'],
  ['varbinary', 'binary'],
  ['real', 'float'],
]);
