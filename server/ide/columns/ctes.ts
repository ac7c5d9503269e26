import { type Compiled, toSource } from '../../compile';
import type { Span } from '../../project';
import type { CteId } from '../../protocol/columns';
import type { PieceSubject } from '../../protocol/execute';
import { Code, contains, type Cte, findCtes, queryForCte } from '../../sql';
import { deferOptions } from '../../analysis/defer';
import type { ProjectSession } from '../../workspace/session';
import { dialectOfProject } from '../../analysis/columns/graph';
import { queryNodesIn, spanOf } from '../../analysis/columns/positions';
import { labelOf } from '../../analysis/columns/tables';

export interface WrittenCte {
  id: CteId;
  nameSpan: Span;
  span: Span;
}

/** The CTEs written in a file. Those that dbt injects, or that a macro writes whole, have no place in it. */
export function ctesInFile(session: ProjectSession, file: string): WrittenCte[] {
  return queryNodesIn(session.project, file).flatMap((node) => {
    const compiled = session.compiler.compile(node, session.compileOptions(node));
    return writtenCtes(session, compiled, codeOf(session, compiled));
  });
}

/** The innermost CTE around an offset. */
export function cteAt(session: ProjectSession, file: string, offset: number): CteId | undefined {
  return ctesInFile(session, file).findLast(({ span }) => contains(span, offset))?.id;
}

/** Compiles again, with the warehouse's answers, so that what runs is what dbt would run now. */
export async function cteQuery(
  session: ProjectSession,
  id: CteId,
  signal?: AbortSignal,
): Promise<PieceSubject> {
  const node = session.project.node(id.nodeId);
  if (!node) throw new Error(`The project no longer has ${id.nodeId}.`);
  const compiled = await session.compiler.compileAsking(node, {
    ...session.compileOptions(node),
    ...deferOptions(session),
    signal,
  });
  if (compiled.problem) throw new Error(`${labelOf(node)} does not compile: ${compiled.problem.message}`);
  const code = codeOf(session, compiled);
  const found = writtenCtes(session, compiled, code).find(
    (each) => each.id.name === id.name && each.id.occurrence === id.occurrence,
  );
  if (!found) throw new Error(`${labelOf(node)} no longer has a CTE named ${id.name}.`);
  return {
    root: session.root,
    nodeId: node.id,
    label: `${labelOf(node)} › ${id.name}`,
    sql: queryForCte(code, found.cte),
    target: session.project.profile().targetName,
  };
}

function codeOf(session: ProjectSession, compiled: Compiled): Code {
  return new Code(compiled.sql ?? '', dialectOfProject(session.project).adapterType);
}

function writtenCtes(session: ProjectSession, compiled: Compiled, code: Code): (WrittenCte & { cte: Cte })[] {
  const occurrences = new Map<string, number>();
  return findCtes(code).flatMap((cte) => {
    const [first, last] = [toSource(compiled, cte.range.start), toSource(compiled, cte.range.end - 1)];
    const nameSpan = spanOf(session.project, compiled, cte.nameRange);
    if (!first || !last || !nameSpan || first.start === last.start) return [];
    const occurrence = occurrences.get(cte.name) ?? 0;
    occurrences.set(cte.name, occurrence + 1);
    const id = { nodeId: compiled.node.id, name: cte.name, occurrence };
    return [{ id, cte, nameSpan, span: { ...first, end: last.end } }];
  });
}
