import { type Compiled, toSource } from '../../compile';
import { dottedName, type Span } from '../../project';
import type { CteId } from '../../protocol/columns';
import type { PieceSubject } from '../../protocol/execute';
import { Code, contains, type Cte, findCtes, queryForCte } from '../../sql';
import { deferOptions } from '../../analysis/defer';
import type { Analysis } from '../../analysis';
import { dialectOfProject } from '../../analysis/columns/graph';
import { queryNodesIn, spanOf } from '../../analysis/columns/positions';

export interface WrittenCte {
  id: CteId;
  nameSpan: Span;
  span: Span;
}

/** The CTEs written in a file. Those that dbt injects, or that a macro writes whole, have no place in it. */
export function ctesInFile(analysis: Analysis, file: string): WrittenCte[] {
  return queryNodesIn(analysis.project, file).flatMap((node) => {
    const compiled = analysis.compiler.compile(node, analysis.compileOptions(node));
    return writtenCtes(analysis, compiled, codeOf(analysis, compiled));
  });
}

/** The innermost CTE around an offset. */
export function cteAt(analysis: Analysis, file: string, offset: number): CteId | undefined {
  return ctesInFile(analysis, file).findLast(({ span }) => contains(span, offset))?.id;
}

/** Compiles again, with the warehouse's answers, so that what runs is what dbt would run now. */
export async function cteQuery(analysis: Analysis, id: CteId, signal?: AbortSignal): Promise<PieceSubject> {
  const node = analysis.project.node(id.nodeId);
  if (!node) throw new Error(`The project no longer has ${id.nodeId}.`);
  const compiled = await analysis.compiler.compileAsking(node, {
    ...analysis.compileOptions(node),
    ...deferOptions(analysis),
    signal,
  });
  if (compiled.problem) throw new Error(`${dottedName(node)} does not compile: ${compiled.problem.message}`);
  const code = codeOf(analysis, compiled);
  const found = writtenCtes(analysis, compiled, code).find(
    (each) => each.id.name === id.name && each.id.occurrence === id.occurrence,
  );
  if (!found) throw new Error(`${dottedName(node)} no longer has a CTE named ${id.name}.`);
  return {
    root: analysis.project.root,
    nodeId: node.id,
    label: `${dottedName(node)} › ${id.name}`,
    sql: queryForCte(code, found.cte),
    target: analysis.project.profile().targetName,
  };
}

function codeOf(analysis: Analysis, compiled: Compiled): Code {
  return new Code(compiled.sql ?? '', dialectOfProject(analysis.project));
}

function writtenCtes(analysis: Analysis, compiled: Compiled, code: Code): (WrittenCte & { cte: Cte })[] {
  const occurrences = new Map<string, number>();
  return findCtes(code).flatMap((cte) => {
    const [first, last] = [toSource(compiled, cte.range.start), toSource(compiled, cte.range.end - 1)];
    const nameSpan = spanOf(analysis.project, compiled, cte.nameRange);
    if (!first || !last || !nameSpan || first.start === last.start) return [];
    const occurrence = occurrences.get(cte.name) ?? 0;
    occurrences.set(cte.name, occurrence + 1);
    const id = { nodeId: compiled.node.id, name: cte.name, occurrence };
    return [{ id, cte, nameSpan, span: { ...first, end: last.end } }];
  });
}
