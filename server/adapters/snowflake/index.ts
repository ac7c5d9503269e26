import { dialect, words } from '../../sql/dialect';
import { SNOWFLAKE_FUNCTIONS } from '../functionLists';
import { COMMON_FAULTS } from '../../sql/faults';
import { type AdapterRecord, nulls, NO_PART } from '../record';
import { comparing } from './comparing';
import { describing } from './describing';
import { CONNECTION } from './connection';

const LEXICON = {
  backslashEscapes: true,
  dollarQuotes: /\$\$/y,
  lineComment: /(?:--|\/\/)[^\r\n]*/y,
} as const;

export const snowflake: Partial<AdapterRecord> = {
  functionList: SNOWFLAKE_FUNCTIONS,
  ...CONNECTION,
  isVerified: true,
  describing,
  comparing,
  hasValuesLists: true,
  dialect: dialect('snowflake', LEXICON, {
    checksNames: true,
    refuses: [
      ...COMMON_FAULTS,
      'from-first',
      'empty-select',
      'missing-over',
      'wrong-case',
      'ambiguous-column',
      'duplicate-column',
    ],
    skipsUnusedCtes: true,
    layoutKeys: ['cluster_by'],
    mayIgnoreCase: true,
    reservedWords:
      words(`alter any check column connect current delete drop following grant ilike increment insert
    minus of qualify regexp revoke rlike row rows sample set some start trigger unique update whenever`),
    pseudoColumns: /^(?:metadata\$.*|level|prior|connect_by_\w+)$/i,
    uppercases: true,
    sequenceFields: true,
    joinAliases: true,
    typedLambdas: true,
    valuesColumns: { prefix: 'column', first: 1 },
    quotesSeedColumns: false,
  }),
  aliases: {},
  targetKeys: nulls('account user database warehouse role schema'),
  requiredKeys: ['account', 'database', 'schema'],
  quotePolicy: NO_PART,
  now: 'CURRENT_TIMESTAMP()',
  responseTo: (count) => [`SUCCESS ${count}`, 'SUCCESS', count],
  catalogRelation: () => ({
    catalog_database: undefined,
    catalog_linked_database: undefined,
    catalog_linked_database_type: undefined,
  }),
  appendsByDefault: 'without-key',
  keyedStrategy: 'merge',
  startsInSchema: true,
  storedColumn: (column) => column,
};
