import { type SqlDialect, wordSet } from '../../sql/dialect';
import type { AdapterRecord } from '../../adapters';
import { codeTokens } from '../../sql/code';
import type { Token } from '../../sql/tokens';
import { firstUnknownTable } from './tablesRead';

/** Something that a statement's result depends on, and that no fingerprint covers. */
export interface HiddenInput {
  kind: 'clock' | 'random' | 'session' | 'table' | 'function' | 'write';
  name: string;
}

export interface SqlContext {
  adapter: AdapterRecord;
  /** The relations that are fingerprinted, as `ref` and `source` print them. */
  relations: readonly string[];
  volatileFunctions: ReadonlySet<string>;
}

/**
 * Finds a hidden input from tokens, so that it also works on SQL that we cannot parse. When unsure, it
 * reports one.
 */
export function hiddenInputOf(sql: string, context: SqlContext): HiddenInput | undefined {
  const { adapter, relations } = context;
  const tokens = withoutRelations(
    codeOf(sql, adapter),
    relations.map((relation) => codeOf(relation, adapter)),
  );
  for (const index of tokens.keys()) {
    const found = hiddenInputAt(tokens, index, context);
    if (found) return found;
  }
  const table = firstUnknownTable(tokens);
  return table === undefined ? undefined : { kind: 'table', name: table };
}

/** Like `hiddenInputOf`, for a hook's statement, which may write only to the model's own table. */
export function hiddenInputOfHook(
  sql: string,
  own: { relation: string; schema: string; alias: string },
  context: SqlContext,
): HiddenInput | undefined {
  const tokens = codeOf(sql, context.adapter);
  const words = tokens.map(({ kind, value }) => (kind === 'quoted' ? '' : value));
  if (changesNoRows(sql, context.adapter.dialect)) return undefined;
  const withOwn = { ...context, relations: [...context.relations, own.relation] };
  if (['select', '('].includes(words[0] ?? '') && !words.includes('into')) return hiddenInputOf(sql, withOwn);

  const start = words.findIndex((word) => !BEFORE_TARGET.has(word));
  let end = start;
  while (words[end + 1] === '.') end += 2;
  const [schema, name] = [end > start ? tokens[end - 2] : undefined, tokens[end]].map((token) =>
    token?.value.toLowerCase(),
  );
  const isOwn =
    schema === own.schema.toLowerCase() &&
    name?.replace(/__dbt_(tmp|backup)$/, '') === own.alias.toLowerCase();
  if (isOwn && !words.includes('rename')) return hiddenInputOf(sql.slice(tokens[end]?.end), withOwn);
  return { kind: 'write', name: sql.slice(tokens[0]?.start, tokens[end]?.end).replace(/\s+/g, ' ') };
}

/** Whether a statement certainly leaves every table's rows and columns as they are. */
export function changesNoRows(sql: string, dialect: SqlDialect): boolean {
  const words = codeTokens(sql, dialect)
    .slice(0, 3)
    .map(({ kind, value }) => (kind === 'quoted' ? '' : value));
  return words.length === 0 || CHANGES_NO_ROWS.test(words.join(' '));
}

/** Finds a use of the clock, a random value or the session, ignoring which tables the statement reads. */
export function nondeterministicInputOf(sql: string, adapter: AdapterRecord): HiddenInput | undefined {
  const tokens = codeOf(sql, adapter);
  const context = { adapter, relations: [], volatileFunctions: new Set<string>() };
  return tokens
    .map((_, index) => hiddenInputAt(tokens, index, context))
    .find((found) => found && ['clock', 'random', 'session'].includes(found.kind));
}

export function isRandomFunction(name: string): boolean {
  return RANDOM_FUNCTIONS.has(name);
}

export interface CodeToken extends Omit<Token, 'kind'> {
  kind: Token['kind'] | 'relation';
  text: string;
}

const CHANGES_NO_ROWS =
  /^(grant|revoke|comment|analyze|vacuum|checkpoint|begin|start|commit|reset|(create|drop)( unique)? index)\b/;
const BEFORE_TARGET = wordSet(
  'insert into overwrite update delete from merge truncate alter drop create or replace table view only if not exists',
);

const CLOCK_WORDS = wordSet(
  'current_date current_time current_timestamp current_datetime localtime localtimestamp sysdate',
);
const CLOCK_FUNCTIONS = wordSet(`now today ago getdate clock_timestamp statement_timestamp timeofday
  transaction_timestamp get_current_time get_current_timestamp current_localtime current_localtimestamp
  td_interval td_scheduled_time`);
/** Postgres reads these as the time of the query. */
const CLOCK_STRING = /^e?'\s*(now|today|tomorrow|yesterday)(\s+[\d:. ]*)?'$/i;
const RANDOM_FUNCTIONS = wordSet(`rand random random_normal shuffle array_shuffle array_sample uuid uuidv4
  uuidv7 gen_random_uuid generate_uuid uuid_generate_v1 uuid_generate_v4 nextval currval`);
const SESSION_WORDS = wordSet('current_user session_user current_role');
const SESSION_FUNCTIONS = wordSet(`current_setting current_groups current_timezone current_query getenv
  getvariable txid_current pg_backend_pid version`);
/** `select *` leaves these out, and so does a fingerprint. */
const PSEUDO_COLUMN =
  /^(\$\w+|_partitiontime|_partitiondate|_table_suffix|_file_name|ctid|xmin|xmax|tableoid|rowid)$/;
const BUILT_IN_NAMESPACES = wordSet('pg_catalog safe net hll_count');

function hiddenInputAt(
  tokens: readonly CodeToken[],
  index: number,
  { adapter, volatileFunctions }: SqlContext,
): HiddenInput | undefined {
  const { kind, value, text } = tokens[index] as CodeToken;
  if (kind === 'string' && adapter.hasClockStrings && CLOCK_STRING.test(text))
    return { kind: 'clock', name: text };
  if (kind !== 'word' && kind !== 'quoted') return undefined;
  const word = value.toLowerCase();
  const [previous, next] = [tokens[index - 1]?.text.toLowerCase(), tokens[index + 1]?.text];
  if (PSEUDO_COLUMN.test(word)) return { kind: 'table', name: text };
  if (kind === 'word' && previous !== '.') {
    if (CLOCK_WORDS.has(word)) return { kind: 'clock', name: word };
    if (SESSION_WORDS.has(word)) return { kind: 'session', name: word };
    if (word === 'tablesample' || (word === 'sample' && previous === 'using'))
      return { kind: 'random', name: word };
  }
  if (next !== '(') return undefined;
  const name = `${word}()`;
  if (CLOCK_FUNCTIONS.has(word) || (word === 'age' && hasOneArgument(tokens, index + 1)))
    return { kind: 'clock', name };
  if (RANDOM_FUNCTIONS.has(word)) return { kind: 'random', name };
  if (SESSION_FUNCTIONS.has(word)) return { kind: 'session', name };
  // BigQuery may quote a whole dotted name at once.
  const isDotted =
    word.includes('.') || (previous === '.' && !BUILT_IN_NAMESPACES.has(tokens[index - 2]?.value ?? ''));
  return isDotted || volatileFunctions.has(word) ? { kind: 'function', name } : undefined;
}

function hasOneArgument(tokens: readonly CodeToken[], opener: number): boolean {
  let depth = 0;
  for (const { text } of tokens.slice(opener)) {
    if (text === '(') depth++;
    if (text === ')' && --depth === 0) break;
    if (text === ',' && depth === 1) return false;
  }
  return true;
}

function codeOf(sql: string, adapter: AdapterRecord): CodeToken[] {
  return codeTokens(sql, adapter.dialect).map((token) => ({
    ...token,
    text: sql.slice(token.start, token.end),
  }));
}

/** Puts one token of the kind `relation` in place of each whole mention of one. */
function withoutRelations(tokens: readonly CodeToken[], relations: readonly CodeToken[][]): CodeToken[] {
  const result: CodeToken[] = [];
  for (let index = 0; index < tokens.length;) {
    const token = tokens[index] as CodeToken;
    const mentioned = relations.find(
      (relation) =>
        relation.length > 0 &&
        relation.every(({ text }, offset) => tokens[index + offset]?.text === text) &&
        ![tokens[index - 1]?.text, tokens[index + relation.length]?.text].includes('.'),
    );
    result.push(mentioned ? { ...token, kind: 'relation', value: '' } : token);
    index += mentioned?.length ?? 1;
  }
  return result;
}
