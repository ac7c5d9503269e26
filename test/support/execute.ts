import { prepareQuery, QueryError, runQuery, type RunOptions, type Subject } from '../../server/runs/execute';
import type { Fixture } from './workspace';

/** Executes a subject, or the node of that name, as Execute SQL does. */
export async function execute(fixture: Fixture, what: string | Subject, options: Partial<RunOptions> = {}) {
  const subject: Subject = typeof what === 'string' ? { kind: 'node', node: fixture.node(what) } : what;
  const query = await prepareQuery(fixture.session, subject);
  return { ...(await runQuery(query, { limit: 500, ...options })), query: query.description };
}

export function inline(template: string): Subject {
  return { kind: 'inline', template };
}

/** The first occurrence of `text` in a file, selected. */
export function selection(fixture: Fixture, name: string, text: string): Subject {
  const file = fixture.path(name);
  const start = fixture.workspace.files.read(file)!.indexOf(text);
  return { kind: 'file', span: { file, start, end: start + text.length } };
}

/** The message of a failed execution, and its source from the blamed place to the end of that line. */
export async function failureOf(fixture: Fixture, execution: Promise<unknown>) {
  const error = await execution.then(
    () => new Error('The query ran.'),
    (reason: unknown) => reason,
  );
  if (!(error instanceof QueryError)) throw error;
  const source = error.span && fixture.textOf({ ...error.span, end: Infinity }).split(/\r?\n/)[0];
  const unbuilt = error.unbuilt.length > 0 ? error.unbuilt.map(({ name }) => name) : undefined;
  return { message: error.message, source, unbuilt };
}
