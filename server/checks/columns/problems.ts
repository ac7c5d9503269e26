import type { Analysis } from '../../analysis';
import { type ColumnGraph, isQueryNode } from '../../analysis/columns/graph';
import { hasQueryMaterialization } from '../../analysis/columns/materializations';
import { spanOf, startOfCode } from '../../analysis/columns/positions';
import type { NodeLineage } from '../../analysis/columns/resolve';
import { unquoted } from '../../analysis/columns/tables';
import { dottedName, type Node } from '../../project';
import { columnsNamed } from '../../sql';
import { semicolonFindings } from './semicolons';
import type { Finding } from '../types';
import { semanticFindings, unitTestFindings } from './entries';
import { genericTestFindings } from './genericTests';
import { unknownMention } from './mentions';
import { contractFindings, duplicateOutputs, unnamedOutputs } from './outputs';
import { type Locate, queryFindings } from './queryFindings';
import { settingFindings } from './settings';

/**
 * The faults in SQL, and in whatever else names a column, for these nodes or else for all of the project's
 * own. It uses what the catalog has told so far, and asks the warehouse nothing.
 */
export async function columnProblems(
  analysis: Analysis,
  nodes?: readonly Node[],
  signal?: AbortSignal,
): Promise<Finding[]> {
  const { project } = analysis;
  const graph = analysis.columns.graph(signal);
  const problems: Finding[] = [];
  for (const node of nodes ?? project.nodes().filter(({ packageName }) => packageName === project.name()))
    problems.push(...(await problemsOf(analysis, graph, node)));
  return [...new Map(problems.map((finding) => [identityOf(finding), finding])).values()];
}

export function hasColumns(node: Node): boolean {
  return isQueryNode(node) || node.resourceType === 'seed' || node.resourceType === 'source';
}

async function problemsOf(analysis: Analysis, graph: ColumnGraph, node: Node): Promise<Finding[]> {
  if (node.test) return genericTestFindings(graph, node);
  if (node.resourceType === 'unit_test') return unitTestFindings(graph, node);
  if (node.resourceType === 'semantic_model') return semanticFindings(graph, node);
  if (!hasColumns(node)) return [];
  const lineage = await graph.lineage(node);
  const [first = [], later = []] = (await graph.branches(node)).map((it) => sqlFindings(analysis, graph, it));
  const onFirstRun = new Set(first.map(identityOf));
  const onLaterRuns = later
    .filter((finding) => !onFirstRun.has(identityOf(finding)))
    .map((finding) => ({ ...finding, message: `${finding.message} This is on an incremental run.` }));
  return [
    ...first,
    ...onLaterRuns,
    ...missingDocumented(graph, lineage),
    ...(await settingFindings(graph, node)),
  ];
}

function sqlFindings(analysis: Analysis, graph: ColumnGraph, lineage: NodeLineage): Finding[] {
  const { node, compiled, query } = lineage;
  if (!query || !compiled) return [];
  const locate: Locate = (range) => (range && spanOf(graph.project, compiled, range)) ?? startOfCode(node);
  // An analysis is never sent, and a materialization of the user's may take any text.
  if (node.resourceType === 'analysis' || !hasQueryMaterialization(node))
    return queryFindings(graph, { ...lineage, query: { ...query, faults: [] } }, locate);
  return [
    ...queryFindings(graph, lineage, locate, duplicateOutputs(graph, lineage)),
    ...unnamedOutputs(graph, lineage, locate),
    ...contractFindings(graph, lineage, locate),
    ...semicolonFindings(analysis, compiled, locate),
  ];
}

function missingDocumented(
  { project }: ColumnGraph,
  { node, columns, incomplete, documented }: NodeLineage,
): Finding[] {
  if (incomplete !== undefined) return [];
  const isGiven = (name: string): boolean => columnsNamed(columns, unquoted(name)).length > 0;
  const table = {
    label: dottedName(node),
    columns: columns.filter(({ name }) => !documented.has(name.toLowerCase())),
  };
  return [...documented.values()]
    .filter(({ name }) => !isGiven(name) && !isGiven(name.split('.')[0] ?? ''))
    .map(({ name, place }) => ({
      ...unknownMention(project, table, name, place, { severity: 'warning' }),
      code: 'missing-documented-column',
    }));
}

function identityOf({ code, message, place }: Finding): string {
  return JSON.stringify([code, message, place]);
}
