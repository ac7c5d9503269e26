import { dialect } from '../../sql/dialect';
import { COMMON_FAULTS } from '../../sql/faults';
import { POSTGRES_LEXICON } from '../postgres';
import { type AdapterRecord, nulls } from '../record';
import { comparing } from './comparing';
import { describing } from './describing';
import { CONNECTION } from './connection';

export const redshift: Partial<AdapterRecord> = {
  ...CONNECTION,
  isVerified: true,
  dropsDependentViews: true,
  describing,
  comparing,
  types: ['redshift', 'postgres'],
  dialect: dialect(
    'redshift',
    { ...POSTGRES_LEXICON, backslashEscapes: true },
    {
      checksNames: true,
      refuses: [
        ...COMMON_FAULTS,
        'trailing-comma',
        'from-first',
        'empty-select',
        'missing-over',
        'ambiguous-column',
        'duplicate-column',
      ],
      skipsUnusedCtes: true,
      pseudoColumns:
        /^(?:\$.*|oid|ctid|tableoid|[xc]m(?:in|ax)|(?:insert|delete)xid|user|current_user_id|current_aws_account|current_namespace|level|prior)$/i,
      castsKeepNames: true,
      aliasNamesElement: true,
      unnestsPaths: true,
      nameOperands: /^convert$/,
    },
  ),
  configure(setup) {
    const autocommit = setup.profile.credentials.autocommit !== false;
    const skips = autocommit && setup.hasFlag('redshift_skip_autocommit_transaction_statements');
    const transactions = {
      canRollBack: true,
      sendsBegin: !skips,
      driverBegins: !autocommit,
      commitNeedsBegin: !skips,
    };
    return { transactions };
  },
  aliases: { dbname: 'database', pass: 'password' },
  targetKeys: nulls('host user port database schema'),
  requiredKeys: ['host', 'port', 'database', 'schema'],
  maxNameLength: 127,
  now: 'getdate()',
  hasQueryId: false,
  responseTo: (count) => ['SUCCESS', null, count],
  appendsByDefault: 'without-key',
  storedColumn: (column) => column,
};
