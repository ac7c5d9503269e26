import { adapterOf } from '../../adapters';
import { type Node, ProblemError, type Span } from '../../project';
import type { QueryDescription } from '../../protocol/execute';
import { splitStatements } from '../../sql/statements';
import { mayWrite, unknownStatement } from '../../sql/writes';
import type { Warehouse } from '../../warehouse';
import type { RunHost } from '../host';
import { QueryError } from './error';
import { compileSubject, type Subject, type SubjectOptions } from './subjects';

/** Compiled and judged, and not yet sent. Only `description` is free of secrets. */
export interface PreparedQuery {
  session: RunHost;
  /** That of the target it was compiled for, which is closed if the user switches to another. */
  warehouse: Warehouse;
  description: QueryDescription;
  /** The node's `sql_header`, then every statement but the last. */
  header: string[];
  sql: string;
  reads: readonly Node[];
  /** The source that made this offset of `sql`. */
  locate(offset: number): Span | undefined;
}

export async function prepareQuery(
  session: RunHost,
  subject: Subject,
  options: SubjectOptions = {},
): Promise<PreparedQuery> {
  const { project } = session;
  const warehouse = connect(session);
  const { adapterType, targetName } = project.profile();
  const { dialect, isWrittenOut } = adapterOf(adapterType);
  const compiled = await compileSubject(session, subject, options);
  const statements = splitStatements(compiled.sql, dialect);
  const last = statements.at(-1);
  if (!last) throw new QueryError(`${compiled.label} compiles to no SQL.`);
  for (const { text, start } of statements) {
    const unknown = unknownStatement(text, dialect, isWrittenOut);
    if (unknown)
      throw new QueryError(project.redact(unknown.message), compiled.locate(start + unknown.offset));
  }
  const header = [...splitStatements(compiled.header ?? '', dialect), ...statements.slice(0, -1)].map(
    (statement) => statement.text,
  );
  const all = [...header, last.text];
  const writes = all.some((statement) => mayWrite(statement, dialect));
  const { label, branch } = compiled;
  const sql = script(all);
  const source = subject.kind === 'inline' ? subject.template : subject.kind === 'text' ? subject.text : '';
  const redact = (text: string): string => project.redact(text, { source });
  return {
    session,
    warehouse,
    header,
    sql: last.text,
    reads: compiled.reads,
    locate: (offset) => compiled.locate(last.start + offset),
    description: {
      label,
      target: targetName,
      sql: redact(sql),
      writes,
      branch,
      heldBack: compiled.heldBack.map(redact),
      unanswered: compiled.unanswered.map(redact),
      replay: redact(sql) === sql ? { root: session.root, label, sql, target: targetName } : undefined,
    },
  };
}

function connect(session: RunHost): Warehouse {
  try {
    return session.warehouse();
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    throw new QueryError(error.problem.message, session.project.locate(error.problem.place));
  }
}

/** A `;` goes on a line of its own where a comment could swallow it. */
function script(statements: readonly string[]): string {
  return statements.reduce((text, next) => `${text}${/(--|#|\/\/).*$/.test(text) ? '\n' : ''};\n\n${next}`);
}
