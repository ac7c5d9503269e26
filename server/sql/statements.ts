import { type SqlDialect, wordSet } from './dialect';
import { tokenize, type Token } from './tokens';

export interface Statement {
  /** With its comments, and without its `;` or the white space around it. */
  text: string;
  start: number;
  end: number;
}

/** The statements of a script. Comments that belong to no statement are left out. */
export function splitStatements(sql: string, dialect: SqlDialect): Statement[] {
  const tokens = tokenize(sql, dialect.lexicons[0]);
  const code = tokens.filter((token) => token.kind !== 'comment');
  const separators = findSeparators(code);
  const statements: Statement[] = [];
  let pending: Token[] = [];
  const flush = (): void => {
    if (pending.some((token) => token.kind !== 'comment')) {
      const start = pending[0]?.start ?? 0;
      const end = pending.at(-1)?.end ?? 0;
      statements.push({ text: sql.slice(start, end), start, end });
    }
    pending = [];
  };
  for (const token of tokens) {
    if (separators.has(token)) flush();
    else pending.push(token);
  }
  flush();
  return statements;
}

/** True only for a single statement that clearly reads. When in doubt, it is not a read. */
export function isRead(sql: string, dialect: SqlDialect): boolean {
  return dialect.lexicons.every((lexicon) => {
    const tokens = tokenize(sql, lexicon);
    const code = tokens.filter((token) => token.kind !== 'comment');
    if (tokens.some((token) => isDoubtful(token, sql)) || hasDoubtfulString(code, sql)) return false;
    const words = code.map(bareValue);
    while (words.at(-1) === ';') words.pop();
    if (dialect.optionalSemicolons) {
      if (words.some((word) => TRANSACT_SQL_WRITES.has(word))) return false;
    }
    return (
      !words.includes(';') &&
      startsAsRead(words) &&
      !words.some((_, index) => writesAt(words, index)) &&
      !code.some((token, index) => isCalled(words, index) && hasSideEffects(token)) &&
      !code.some((_, index) => runsUnseenCode(code, words, index))
    );
  });
}

const QUERY_STARTS = wordSet('select with values table from pivot unpivot');
const EXPLAIN_OPTIONS = wordSet('analyze analyse verbose extended formatted cost plan query for');
const WRITE_VERBS = wordSet(`insert update delete merge upsert replace create drop alter truncate
  call copy export grant revoke execute exec set unload`);
/** Snowflake's `->>` chains whole statements. Elsewhere it reads JSON, and seldom by a column of these names. */
const CHAINED_STATEMENTS = wordSet(
  'undrop comment put get remove rm use unset begin declare commit rollback',
);
/** After `|>` these change only the rows that pass. */
const PIPE_OPERATORS = wordSet('set drop');
const VERBS_THAT_NAME_FUNCTIONS = wordSet('insert replace truncate');
/** Transact-SQL needs no `;` between statements, so these count wherever they stand. */
const TRANSACT_SQL_WRITES = wordSet(`insert update delete merge create drop alter truncate exec
  execute grant revoke deny set declare use begin commit rollback save backup restore dbcc kill
  shutdown reconfigure checkpoint waitfor writetext updatetext bulk enable disable rename copy
  receive send add setuser revert open close updlock xlock tablockx`);
const WRITE_PHRASES = new Set([
  'for update',
  'for share',
  'for no key',
  'for key share',
  'lock in share',
  'next value for',
  '. nextval',
  'insert overwrite',
  'insert table',
  'parallel with',
  '( delete from',
]);
const PHRASE_STARTS = new Set([...WRITE_PHRASES].map((phrase) => phrase.split(' ')[0]));

/** Functions that change something, or that run SQL or code which we cannot see. */
const SIDE_EFFECT_FUNCTIONS = wordSet(`nextval setval set_config pg_notify pg_terminate_backend
  pg_cancel_backend pg_reload_conf pg_rotate_logfile pg_promote pg_switch_wal
  pg_import_system_collations brin_summarize_new_values brin_summarize_range
  brin_desummarize_range gin_clean_pending_list lowrite ts_stat ts_rewrite addgeometrycolumn
  dropgeometrycolumn dropgeometrytable create_hypertable create_distributed_table drop_chunks
  query raw_query native_query procedure execute external_query remote_query openquery openrowset
  opendatasource executable checkpoint force_checkpoint dbgen dsdgen json_execute_serialized_sql
  unload enable_profiling enable_logging truncate_duckdb_logs write_log load_extension writefile get_lock release_lock
  reflect try_reflect java_method http_request http_post http_put http_patch http_delete
  postgres_execute postgres_query postgres_attach mysql_execute mysql_query mysql_attach sqlite_execute sqlite_query
  getnextval to_query generateserialid change_query_priority change_session_priority change_user_priority
  reboot_cluster sqlite_attach odbc_execute odbc_query odbc_attach bigquery_execute bigquery_query bigquery_attach`);
const SIDE_EFFECT_FAMILIES = [
  /^pg_(?:try_)?advisory_/,
  /^pg_(?:create|drop|copy|backup|file|logical|replication|wal_replay|stat_reset)_?/,
  /^pg_(?:start_backup|stop_backup|stat_statements_reset|background_)/,
  /^lo_(?:creat|create|import|export|unlink|put|from_bytea|truncate|truncate64)$/,
  /^(?:dblink|query_to_xml|ducklake_(?!snapshots|table_))/,
  /^(?:create|destroy|register|deregister)_external_resource|_grammar_extension$/,
  /^system\$(?!typeof$|clustering_|stream_has_data$)/,
];

/** The `;` tokens outside the `begin … end` body of a routine or script. */
function findSeparators(code: Token[]): Set<Token> {
  const separators = new Set<Token>();
  const words = code.map(bareValue);
  let start = 0;
  let depth = 0;
  code.forEach((token, index) => {
    const [word, next = ';'] = [words[index], words[index + 1]];
    if (word === ';' && depth === 0) {
      separators.add(token);
      start = index + 1;
    } else if (word === 'begin' && !TRANSACTION_WORDS.has(next)) {
      const isBody = depth > 0 || index === start || words.slice(start, start + 5).some(isRoutineWord);
      if (isBody) depth++;
    } else if (depth > 0 && word === 'case' && words[index - 1] !== 'end') depth++;
    else if (depth > 0 && word === 'end' && !UNCOUNTED_BLOCKS.has(next)) depth--;
  });
  return separators;
}

const TRANSACTION_WORDS = wordSet('; transaction tran work isolation read name deferrable');
const UNCOUNTED_BLOCKS = wordSet('if loop while repeat for');

function isRoutineWord(word: string): boolean {
  return word === 'function' || word === 'procedure' || word === 'trigger';
}

/** Text that servers cut into tokens differently, or that hides what it says. */
function isDoubtful(token: Token, sql: string): boolean {
  if (token.unclosed) return true;
  // Postgres spells names with escapes, as in U&"\006Eextval".
  if (token.kind === 'quoted') return sql[token.start - 1] === '&';
  // DuckDB takes these for spaces, and other servers for letters.
  if (token.kind === 'word') return /[\u200b-\u200f\u2060]/.test(token.value);
  if (token.kind !== 'comment') return false;
  const endsAtLoneReturn = sql[token.end] === '\r' && sql[token.end + 1] !== '\n';
  const isExecutable = /^\/\*M?!/.test(sql.slice(token.start, token.start + 4));
  return endsAtLoneReturn || isExecutable;
}

/** A string that Postgres may end elsewhere than we do. */
function hasDoubtfulString(code: Token[], sql: string): boolean {
  return code.some(({ kind, start }, index) => {
    if (kind !== 'string' || `'"`.includes(sql.charAt(start))) return false;
    // A string on the next line continues `E'…'`, escapes included.
    if (code[index + 1]?.kind === 'string') return true;
    // A space outside ASCII is part of a name there, and so is the `$` or `E` that follows it.
    return /[^\S\t-\r ][\d.e]*$/i.test(sql.slice(Math.max(start - 32, 0), start));
  });
}

function startsAsRead(words: string[]): boolean {
  const [first, second = ''] = words;
  if (first === 'show') return true;
  if (first === 'describe' || first === 'desc' || first === 'summarize') {
    return second !== 'analyze' && !WRITE_VERBS.has(second);
  }
  if (first !== 'explain') return startsQuery(words, 0);
  let index = 1;
  if (second === '(' && !startsQuery(words, 1)) index = words.indexOf(')') + 1;
  while (EXPLAIN_OPTIONS.has(words[index] ?? '')) index++;
  return startsQuery(words, index);
}

function startsQuery(words: string[], from: number): boolean {
  let index = from;
  while (words[index] === '(') index++;
  return QUERY_STARTS.has(words[index] ?? '');
}

/** A write verb counts only where a statement can start, as elsewhere it names a column. */
function writesAt(words: string[], index: number): boolean {
  const word = words[index] ?? '';
  const [beforePrevious = '', previous = ''] = [words[index - 2], words[index - 1]];
  if (word === 'into') return previous !== 'as';
  if (previous === '>' && beforePrevious === '>' && CHAINED_STATEMENTS.has(word)) return true;
  if (previous === '>' && beforePrevious === '|' && PIPE_OPERATORS.has(word)) return false;
  if (word === 'with') return withLeadsToWrite(words, index);
  if (PHRASE_STARTS.has(word)) {
    const phrases = [2, 3].map((length) => words.slice(index, index + length).join(' '));
    if (phrases.some((phrase) => WRITE_PHRASES.has(phrase))) return true;
  }
  if (!WRITE_VERBS.has(word) || (VERBS_THAT_NAME_FUNCTIONS.has(word) && words[index + 1] === '('))
    return false;
  const opensBody = previous === '(' && ['as', 'materialized', 'table'].includes(beforePrevious);
  const followsPipe = previous === '>' && (beforePrevious === '|' || beforePrevious === '>');
  return opensBody || followsPipe;
}

/** Looks past a list of CTEs for the statement that they belong to. */
function withLeadsToWrite(words: string[], from: number): boolean {
  // Elsewhere `with` belongs to a type or a clause: `with time zone`, `with ordinality`.
  const opener = words[from - 1] ?? '(';
  if (!['(', ')', 'explain'].includes(opener) && !EXPLAIN_OPTIONS.has(opener)) return false;
  if (['time', 'ordinality', 'offset'].includes(words[from + 1] ?? '') && opener === ')') {
    if (words[0] !== 'explain') return false;
  }
  let depth = 0;
  for (let index = from + 1; index < words.length && depth >= 0; index++) {
    const [previous = '', word = ''] = [words[index - 1], words[index]];
    if (word === '(') depth++;
    else if (word === ')') depth--;
    else if (depth > 0) continue;
    else if (word === 'select' || (previous === ')' && QUERY_STARTS.has(word))) return false;
    else if (word === 'set' || [',', 'with', 'recursive'].includes(previous)) continue;
    else if (WRITE_VERBS.has(word)) return true;
  }
  return false;
}

/** Postgres also calls a function as a field of its argument: `(7).lo_unlink`. */
function isCalled(words: string[], index: number): boolean {
  if (words[index + 1] === '(') return true;
  return words[index - 1] === '.' && words[index - 2] === ')' && words[index] !== 'query';
}

/** Spark's `transform … using 'script'` starts a program, and `identifier('f')(…)` hides a function's name. */
function runsUnseenCode(code: Token[], words: string[], index: number): boolean {
  if (words[index] === 'using') return code[index + 1]?.kind === 'string';
  if (words[index] !== 'identifier' || words[index + 1] !== '(') return false;
  let end = index + 2;
  for (let depth = 1; depth > 0 && end < words.length; end++)
    depth += Number(words[end] === '(') - Number(words[end] === ')');
  return words[end] === '(';
}

function hasSideEffects(token: Token): boolean {
  const name = token.value.toLowerCase();
  return SIDE_EFFECT_FUNCTIONS.has(name) || SIDE_EFFECT_FAMILIES.some((each) => each.test(name));
}

/** Empty for strings and quoted names, so that they never match a keyword. */
function bareValue(token: Token): string {
  return token.kind === 'quoted' ? '' : token.value;
}
