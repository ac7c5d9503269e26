import type { Node, Problem } from '../../project';
import type { Reference } from '../../sql';
import type { Analysis } from '../../analysis';
import { nearestNames } from '../../base/spelling';
import type { Facts } from '../../analysis/columns/facts';
import { type ColumnGraph, isQueryNode } from '../../analysis/columns/graph';
import { spanOf, startOfCode } from '../../analysis/columns/positions';
import { unquoted } from '../../analysis/columns/tables';

/**
 * `unknown-column` and `missing-documented-column`, for these nodes or else for all of the project's
 * own. It uses what the catalog has told so far, and asks the warehouse nothing.
 */
export async function columnProblems(
  analysis: Analysis,
  nodes?: readonly Node[],
  signal?: AbortSignal,
): Promise<Problem[]> {
  const { project } = analysis;
  const graph = analysis.columns.graph(signal);
  const problems: Problem[] = [];
  for (const node of nodes ?? project.nodes().filter(({ packageName }) => packageName === project.name())) {
    if (!hasColumns(node)) continue;
    const facts = await graph.facts(node);
    problems.push(...unknownColumns(graph, facts), ...missingDocumented(facts));
  }
  return problems;
}

/** The references that are certainly wrong. */
export function wrongReferences(facts: Facts): Reference[] {
  if (facts.doubt !== undefined || !facts.dialect.checksNames) return [];
  return facts.query?.analysis.references.filter(({ status }) => status === 'missing') ?? [];
}

export function hasColumns(node: Node): boolean {
  return isQueryNode(node) || node.resourceType === 'seed' || node.resourceType === 'source';
}

function unknownColumns(graph: ColumnGraph, facts: Facts): Problem[] {
  const problems = wrongReferences(facts).map(({ name, range, source, candidates = [] }): Problem => {
    const what = source?.name
      ? `${source.name} has no column "${name}".`
      : `No table here has a column "${name}".`;
    const place = (facts.compiled && spanOf(graph.project, facts.compiled, range)) ?? startOfCode(facts.node);
    return { code: 'unknown-column', severity: 'error', message: what + suggestion(name, candidates), place };
  });
  return [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
}

function missingDocumented({ columns, documented, table }: Facts): Problem[] {
  if (!columns.complete) return [];
  const given = new Set(columns.columns.map(({ name }) => name.toLowerCase()));
  const undocumented = columns.columns.filter(
    ({ name }) => !documented.some((each) => unquoted(each.name) === name.toLowerCase()),
  );
  return documented
    .filter(({ name }) => !given.has(unquoted(name)) && !given.has(unquoted(name.split('.')[0] ?? '')))
    .map(({ name, place }) => ({
      code: 'missing-documented-column',
      severity: 'warning',
      message: `${table.label} has no column "${name}".${suggestion(name, undocumented)}`,
      place,
    }));
}

function suggestion(name: string, candidates: readonly { name: string }[]): string {
  const [nearest] = nearestNames(
    name,
    candidates.map((candidate) => candidate.name),
  );
  return nearest ? ` Did you mean "${nearest}"?` : '';
}
