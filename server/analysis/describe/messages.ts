export const SYNTAX_ERROR = /^Parser Error|syntax error|^(?:mismatched|extraneous) input|PARSE_SYNTAX_ERROR/i;
/** The fault is the session's or another object's. */
export const NOT_OF_THE_QUERY =
  /^A header statement failed|permission denied|access denied|not authorized|insufficient privileges|read-only|statement timeout|lock timeout|Failed analyzing stored view|View '.*' is stale|Contents of view were altered/i;

/** Whether a table, function or type is missing, and not a column. */
export function isMissingObject(message: string): boolean {
  const line = subjectOf(message);
  return (
    /not (?:exist|found|registered|be found|in the catalog)|unknown (?:table|function|type)|must be specified/i.test(
      line,
    ) && !/\bcolumn\b|Referenced table/i.test(line)
  );
}

export function namesIn(message: string): Set<string> {
  const line = subjectOf(message).toLowerCase();
  const quoted = [...line.matchAll(/["'`](.*?)["'`]/g)].flatMap(([, name = '']) => name.split('.'));
  return new Set([...quoted, ...(line.match(/[\p{L}\p{N}_$]+/gu) ?? [])]);
}

/** The line that says what is wrong. A heading may come before it, and later lines suggest other names. */
export function subjectOf(message: string): string {
  return message.replace(/^SQL compilation error:.*\n/, '').split('\n')[0] ?? '';
}
