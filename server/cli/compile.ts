import type { Compiled } from '../compile';
import { deferOptions } from '../analysis/defer';
import { isCompilable, type Node, type Project } from '../project';
import type { Call, Command } from './command';
import { describeProblem, isError, manifestEntry, stringifyExactly } from './manifest';

export const command: Command = { usage: '[NAME…]', run };

async function run(call: Call): Promise<number> {
  const { project, compiler } = call.session.analysis;
  const errors = new Set<string>();
  const nodes = call.names.length > 0 ? namedNodes(project, call.names, errors) : allNodes(project, errors);
  const entries: Record<string, unknown> = {};
  const deferring = deferOptions(call.session.analysis, nodes);
  const selected = call.names.length > 0 ? nodes : project.nodes();
  for (const node of nodes) {
    call.signal.throwIfAborted();
    const compiled = await compiler.compileAsking(node, {
      ...deferring,
      selected,
      select: call.names,
      fullRefresh: call.fullRefresh,
      signal: call.signal,
    });
    const error = compiled.problem && describeProblem(project, compiled.problem);
    if (error) errors.add(error);
    warnOfDifferences(call, compiled);
    if (call.json) entries[node.id] = { ...compiledEntry(project, compiled), error };
    else if (compiled.sql === undefined) continue;
    else call.print(nodes.length === 1 ? compiled.sql : `-- ${node.id}\n${compiled.sql}\n`);
  }
  if (call.json) call.print(stringifyExactly({ nodes: entries, errors: [...errors] }));
  for (const error of errors) call.log(error);
  return errors.size > 0 ? 1 : 0;
}

/** Reads only what these nodes need, unless one is missing: then a broken file may be the reason. */
function namedNodes(project: Project, names: readonly string[], errors: Set<string>): Node[] {
  const nodes = names.flatMap((name) => {
    const named = project.nodesNamed(name).filter(isCompilable);
    if (named.length > 0) return named;
    addProjectErrors(project, errors);
    errors.add(`No enabled model, snapshot, analysis or data test is named "${name}".`);
    return [];
  });
  return [...new Map(nodes.map((node) => [node.id, node])).values()];
}

function allNodes(project: Project, errors: Set<string>): Node[] {
  addProjectErrors(project, errors);
  return project.nodes().filter(isCompilable);
}

function addProjectErrors(project: Project, errors: Set<string>): void {
  for (const problem of project.problems().filter(isError)) errors.add(describeProblem(project, problem));
}

function compiledEntry(
  project: Project,
  { node, sql, heldBack, unanswered }: Compiled,
): Record<string, unknown> {
  const listed = (texts: readonly string[]): string[] | undefined =>
    texts.length > 0 ? texts.map((text) => project.redact(text)) : undefined;
  return {
    ...manifestEntry(project, node),
    compiled_code: sql ?? null,
    held_back: listed(heldBack),
    unanswered: listed(unanswered),
  };
}

function warnOfDifferences({ log }: Call, { node, heldBack, unanswered }: Compiled): void {
  for (const sql of heldBack)
    log(`${node.id}: held back a statement that dbt would have sent: ${oneLine(sql)}`);
  for (const question of unanswered) {
    log(`${node.id}: the SQL may differ from dbt's. Not asked of the warehouse: ${oneLine(question)}`);
  }
}

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}
