import { isRead } from './statements';
import { sqlDialectOf } from './dialects';
import { tokenize } from './tokens';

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
  /\b(?:standard_conforming_strings|sql_mode|client_encoding|set names)\b/,
];

/** Whether a statement might change anything beyond its own session. When in doubt, it might. */
export function mayWrite(statement: string, adapterType: string): boolean {
  if (isRead(statement, adapterType)) return false;
  const tokens = tokenize(statement, sqlDialectOf(adapterType).lexicons[0]).filter(
    (token) => token.kind !== 'comment',
  );
  const words = tokens.map((token) => token.value.toLowerCase()).join(' ');
  const opening = SESSION_STATEMENT.exec(words)?.[0];
  if (opening === undefined) return true;
  if (!opening.startsWith('create') && UNSAFE_SETTINGS.some((setting) => setting.test(words))) return true;
  // The rest may still call a function that writes, or hide a second statement.
  const rest = statement.slice(tokens[opening.split(' ').length - 2]?.end);
  return !isRead(`${statement.slice(0, tokens[0]?.start)} select ${rest}`, adapterType);
}
