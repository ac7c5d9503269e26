import { parse } from 'node:path';
import { mergeDicts, textAt } from '../../base/values';
import { type Dict, formatMap, str } from '../../jinja';
import { dialect, words } from '../../sql/dialect';
import { COMMON_FAULTS } from '../../sql/faults';
import { INDEX_METHODS } from '../methods';
import { POSTGRES, POSTGRES_LEXICON } from '../postgres';
import { DUCKDB_FUNCTIONS } from '../functionLists';
import { type AdapterRecord, nulls, quoted } from '../record';
import { comparing } from './comparing';
import { describing } from './describing';
import { METHODS } from './methods';

const DUCKDB = dialect('duckdb', POSTGRES_LEXICON, {
  checksNames: true,
  hasVerifiedGrammar: true,
  refuses: [
    ...COMMON_FAULTS,
    'join-condition',
    'empty-select',
    'star-without-table',
    'missing-over',
    'ambiguous-column',
    'duplicate-cte',
  ],
  skipsUnusedCtes: true,
  reservedWords:
    words(`${POSTGRES.reservedWords.join(' ')} anti asof at describe lambda pivot positional qualify semi show
    summarize unpivot`),
  pseudoColumns: /^(?:rowid|user)$/i,
  rowVariables: true,
  implicitLateral: true,
  usingKeysInPlace: true,
  numbersDuplicates: true,
  valuesColumns: { prefix: 'col', first: 0 },
  unnestsStructs: true,
  methodCalls: true,
  integerDivision: true,
});

export const duckdb: Partial<AdapterRecord> = {
  functionList: DUCKDB_FUNCTIONS,
  title: 'DuckDB',
  isVerified: true,
  isWrittenOut: true,
  dialect: DUCKDB,
  configure(setup) {
    const { target } = setup;
    const ignoresAutoBegin = target.get('disable_transactions') === true;
    const seedColumnType = (type: string): string =>
      /^\s*float\s*$/i.test(type) && setup.hasFlag('duckdb_float_as_double') ? 'double' : type;
    return {
      describing: { ...describing, seedColumnType },
      transactions: { canRollBack: true, sendsBegin: true, ignoresAutoBegin, isStrict: true },
    };
  },
  aliases: {},
  targetKeys: {
    database: null,
    schema: 'main',
    path: ':memory:',
    ...nulls('config_options extensions extension_repositories'),
    settings: {},
    external_root: '.',
    ...nulls('use_credential_provider attach filesystems plugins'),
    disable_transactions: false,
  },
  completeCredentials(credentials) {
    const path = String(credentials.path ?? ':memory:');
    const { name } = parse(path.replace(/^[a-z]{2,}:/i, '').replace(/\?.*/, ''));
    credentials.schema ??= 'main';
    credentials.database ??= path === ':memory:' ? 'memory' : name || 'my_db';
  },
  requiresAlias: false,
  relationFields: ['external'],
  ignoresCaseOf: 'unquoted',
  externalLocation,
  typeFamilies: {
    float: 'real,float,float4,float8,double',
    integer:
      'tinyint,smallint,integer,bigint,hugeint,utinyint,usmallint,uinteger,ubigint,int1,int2,int4,int8,short,int,signed,long',
  },
  keepsSizeInType: true,
  columnFields: ['fields'],
  methods: new Map([...INDEX_METHODS, ...METHODS]),
  hiddenMethods: ['list_relations_without_caching'],
  hasQueryId: false,
  responseTo: () => ['OK', null, null],
  float32Type: 'FLOAT',
  introspectsWithMacros: true,
  listsSchemasUnquoted: true,
  queryColumnsFrom: 'describe',
  expandsColumnTypes: false,
  unsupportedStrategies: ['insert_overwrite'],
  appendsByDefault: 'without-key',
  omitsDatabaseInForeignKey: true,
  catalogQuery: /\bduckdb_\w+/i,
  indexQuery: /\bduckdb_\w+\(\)/,
  columnsQuery: (relation) => `describe select * from ${relation}`,
  describing,
  comparing,
  hasValuesLists: true,
  validationPrefix: 'explain\n',
  embedded: {
    files: /\.(duckdb|wal)$/,
    locksFile: ({ path, attach }) =>
      Boolean(attach) || !/^(:memory:|md:|motherduck:)/.test(String(path ?? ':memory:')),
  },
  fingerprintQuery(relation, columns) {
    // A nested value's text may leave its strings unquoted, and its JSON rounds decimals. Together they are exact.
    const texts = columns.flatMap(({ name, type }) => [
      `${quoted(name)}::varchar`,
      ...(/\]$|^(struct|map|union|variant)/i.test(type) ? [`to_json(${quoted(name)})::varchar`] : []),
    ]);
    const half = (start: number): string => `sum(('0x' || substr(digest, ${start}, 16))::ubigint)`;
    const digest = `md5(to_json([${texts.join(', ')}])::varchar)`;
    return `select count(*), ${half(1)}, ${half(17)} from (select ${digest} as digest from ${relation})`;
  },
  volatileFunctions: (ask) =>
    ask('select distinct function_name from duckdb_functions() where not internal or has_side_effects'),
};

function externalLocation(settings: Dict, names: Dict): string | undefined {
  const template = textAt(settings, 'external_location');
  if (template === undefined || settings.has('plugin')) return undefined;
  const fields = mergeDicts(names, settings);
  const field = (_: string, ...keys: string[]): string => str(fields.get(keys[0] ?? keys[1] ?? '') ?? '');
  const formatter = textAt(settings, 'formatter');
  const location =
    formatter === 'oldstyle'
      ? template.replace(/%\((\w+)\)s/g, field)
      : formatter === 'template'
        ? template.replace(/\$(?:(\w+)|\{(\w+)\})/g, field)
        : formatMap(template, fields);
  return location.includes('(') || location.startsWith("'")
    ? location
    : `'${location.replaceAll("'", "''")}'`;
}
