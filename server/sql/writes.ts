import { codeTokens } from './code';
import type { SqlDialect } from './dialect';
import { nearestNames } from '../base/spelling';
import { isRead } from './statements';

/** How the usual statements of a `sql_header` begin. What they make ends with the session. */
const SESSION_STATEMENT =
  /^(?:set|reset session|use|declare|alter session (?:set|unset)|create (?:or replace )?temp(?:orary)? (?:function|macro)) /;
const UNSAFE_SETTINGS = [
  // These outlive the session.
  /\b(?:global|persist\w*|password|default role|resource group|tag on|statement)\b/,
  // These lift its read-only mode.
  /\b(?:characteristics|\w*transaction\w*|\w*read_?only|access_mode)\b/,
  // These name a file to write.
  /\b(?:\w*profil(?:e|ing)_output|\w*log\w*_(?:path|output|storage))\b/,
  // These move the end of a string, so the server would read other statements than we do.
  /\b(?:standard_conforming_strings|sql_mode|client_encoding|set names|escapedstringliterals|doublequotedidentifiers|dialect)\b/,
];

/** Whether a statement might change anything beyond its own session. When in doubt, it might. */
export function mayWrite(statement: string, dialect: SqlDialect): boolean {
  if (isRead(statement, dialect)) return false;
  const tokens = codeTokens(statement, dialect);
  const words = tokens.map((token) => token.value.toLowerCase()).join(' ');
  const opening = SESSION_STATEMENT.exec(words)?.[0];
  if (opening === undefined) return true;
  if (!opening.startsWith('create') && UNSAFE_SETTINGS.some((setting) => setting.test(words))) return true;
  // The rest may still call a function that writes, or hide a second statement.
  const rest = statement.slice(tokens[opening.split(' ').length - 2]?.end);
  return !isRead(`${statement.slice(0, tokens[0]?.start)} select ${rest}`, dialect);
}

/** The first words of the statements of Trino, DuckDB, Postgres and BigQuery, then those of other warehouses. */
const STATEMENT_WORDS = `select with from values table show describe desc explain summarize pivot unpivot
  pivot_wider pivot_longer insert update delete merge truncate create drop alter comment grant revoke deny
  set reset use call copy export import attach detach install load force checkpoint pragma vacuum analyze
  analyse refresh reindex cluster lock listen unlisten notify discard reassign security do prepare execute
  deallocate declare fetch move close begin start commit end rollback abort savepoint release assert if
  elseif else case when loop while repeat until for break leave continue iterate return raise exception
  undrop graph define connect disconnect
  exec upsert replace rename unload put get list ls remove rm optimize msck repair cache uncache clear
  restore backup system kill check exists print cancel add convert clone unset using reorg fsck sync
  generate exchange watch`.split(/\s+/);

/**
 * Says so when a statement begins as none does, as with `selct`. Such text is neither a read nor a write.
 * @param isGrammarKnown Without it, only a near miss of a known word is reported.
 */
export function unknownStatement(
  statement: string,
  dialect: SqlDialect,
  isGrammarKnown: boolean,
): { offset: number; message: string } | undefined {
  const [first, second] = codeTokens(statement, dialect).filter(
    ({ kind, value }) => kind !== 'symbol' || value !== '(',
  );
  // A word before a colon is the label of a block.
  if (!first || second?.value === ':') return undefined;
  if (first.kind === 'word' && STATEMENT_WORDS.includes(first.value)) return undefined;
  const [nearest] = first.kind === 'word' ? nearestNames(first.value, STATEMENT_WORDS) : [];
  if (!isGrammarKnown && !nearest) return undefined;
  const written = first.kind === 'string' ? 'a string' : `"${statement.slice(first.start, first.end)}"`;
  const suggestion = nearest ? ` Did you mean "${nearest}"?` : '';
  return { offset: first.start, message: `No SQL statement begins with ${written}.${suggestion}` };
}
