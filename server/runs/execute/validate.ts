import type { Node, Problem } from '../../project';
import { WarehouseError } from '../../warehouse';
import { deferOptions } from '../../analysis/defer';
import type { RunHost } from '../host';
import { spanOf, startOfCode } from '../../analysis/columns/positions';

/** Has the warehouse check a node's SQL without running it. Throws when the warehouse cannot be asked. */
export async function validateNode(
  session: RunHost,
  node: Node,
  signal?: AbortSignal,
): Promise<Problem | undefined> {
  const warehouse = session.warehouse();
  const compiled = await session.analysis.compiler.compileAsking(node, {
    ...session.analysis.compileOptions(node),
    ...deferOptions(session.analysis),
    signal,
  });
  const { sql, header, problem } = compiled;
  if (sql === undefined) return problem;
  try {
    await warehouse.validate(sql, { header: header ? [header] : [], signal });
    return undefined;
  } catch (error) {
    if (!(error instanceof WarehouseError) || error.kind !== 'query') throw error;
    const lastCode = sql.trimEnd().length - 1;
    const start = error.offset === undefined ? sql.search(/\S/) : Math.min(error.offset, lastCode);
    const length = /^(?:[\p{L}\p{N}_.]|"[^"\n]*")+/u.exec(sql.slice(start))?.[0].length ?? 1;
    const place = spanOf(session.project, compiled, { start, end: start + length }) ?? startOfCode(node);
    return { code: 'invalid-sql', severity: 'error', message: error.message, place };
  }
}
