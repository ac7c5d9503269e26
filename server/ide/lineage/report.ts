import { displayName, groupBy, isTest, type Node, type Project } from '../../project';
import type { Side } from '../../protocol/lineage';
import type { ColumnEdge, ColumnTrace, EdgeKind } from '../../analysis/columns/types';
import type { Analysis } from '../../analysis';
import { problemOf, summarise } from './describe';
import { directRelatives, relativesOf } from '../../project/relatives';
import { type Branch, drawTree } from './tree';

/** A node's or a column's whole lineage, for the command line. */
export interface LineageReport {
  data: Record<Side, { node: string; column?: string; kind?: EdgeKind }[]> &
    Partial<Pick<ColumnTrace, 'unknowns'> & { rows: string[] }>;
  tree: string;
}

const SIDES = ['upstream', 'downstream'] as const;

/** Tests are left out, as in the panel. */
export function reportNode(project: Project, node: Node): LineageReport {
  const list = (side: Side): { node: string }[] =>
    relativesOf(project, [node], side)
      .filter((relative) => !isTest(relative) && relative.id !== node.id)
      .map(({ id }) => ({ node: id }));
  const branchesOf = (from: Node, side: Side): Branch[] =>
    directRelatives(project, from, side)
      .filter((relative) => !isTest(relative))
      .map((relative) => ({
        key: relative.id,
        label: labelOf(project, relative),
        branches: () => branchesOf(relative, side),
      }));
  return {
    data: { upstream: list('upstream'), downstream: list('downstream') },
    tree: bothSides(labelOf(project, node), (side) => branchesOf(node, side)),
  };
}

export async function reportColumn(
  analysis: Analysis,
  node: Node,
  name: string,
  signal: AbortSignal,
): Promise<LineageReport> {
  const { project } = analysis;
  const service = analysis.columns;
  const ancestry = [node, ...relativesOf(project, [node], 'upstream')];
  await service.readCatalog(ancestry, signal);
  await service.graph(signal).preload(ancestry);
  const { columns, complete } = await service.of(node);
  const column = columns.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase())?.name;
  if (column === undefined && complete) {
    throw new Error(
      `${displayName(node)} has no column "${name}". It has: ${columns.map((each) => each.name).join(', ')}.`,
    );
  }
  const start = { node: node.id, column: column ?? name };
  const trace = await service.trace(node, start.column, signal);
  const { upstream, downstream, unknowns } = trace;
  const counts = trace.edges.filter(({ from, kind }) => from.column === undefined && kind === 'derived');
  return {
    data: { upstream, downstream, unknowns, rows: [...new Set(counts.map(({ from }) => from.node))] },
    get tree() {
      return bothSides(columnLabel(project, start), (side) => columnBranches(project, trace, side)(start));
    },
  };
}

/** The faults that leave the node's upstream incomplete, each with its file. */
export function faultsAbove(analysis: Analysis, node: Node): string[] {
  return [...new Set([node, ...relativesOf(analysis.project, [node], 'upstream')])].flatMap((each) => {
    const problem = problemOf(analysis, each, each === node);
    return problem
      ? [`${each.originalFilePath}: ${displayName(each)} is incomplete: ${problem.message}`]
      : [];
  });
}

/** Gives the branches under a column. Upstream, its node's rows are one branch, which all its columns share. */
function columnBranches(
  project: Project,
  trace: ColumnTrace,
  side: Side,
): (at: ColumnEdge['from']) => Branch[] {
  const [near, far] = side === 'upstream' ? (['to', 'from'] as const) : (['from', 'to'] as const);
  const keyOf = ({ node, column }: ColumnEdge['from']): string => JSON.stringify([node, column]);
  const edges = groupBy(trace.edges, (edge) => keyOf(edge[near]));
  const unknowns = groupBy(side === 'upstream' ? trace.unknowns : [], keyOf);
  const branchTo = (at: ColumnEdge['from'], step: string): Branch => ({
    key: keyOf(at),
    label: `${columnLabel(project, at)}  [${step}]`,
    branches: () => branchesAt(at),
  });
  const branchesAt = (at: ColumnEdge['from']): Branch[] => {
    const steps = (edges.get(keyOf(at)) ?? []).map(({ [far]: end, kind, expression }, index, all) => {
      const isRepeated = expression && expression === all[index - 1]?.expression;
      return branchTo(end, [kind, isRepeated ? 'same expression' : expression].filter(Boolean).join(': '));
    });
    const rows = { node: at.node };
    const hasFilters = side === 'upstream' && (edges.has(keyOf(rows)) || unknowns.has(keyOf(rows)));
    if (hasFilters && at.column !== undefined) steps.push(branchTo(rows, 'filter'));
    const reasons = (unknowns.get(keyOf(at)) ?? []).map(({ reason }) => reason);
    return [...steps, ...reasons.map((key) => ({ key, label: `unknown: ${key}`, branches: () => [] }))];
  };
  return branchesAt;
}

function bothSides(title: string, branchesOf: (side: Side) => Branch[]): string {
  const trees = SIDES.map((side) => `${side}\n${drawTree(branchesOf(side)).join('\n') || '(none)'}`);
  return [title, ...trees].join('\n\n');
}

function labelOf(project: Project, node: Node): string {
  const { kind, variety, packageName } = summarise(project, node);
  return `${displayName(node)} (${[kind === 'model' ? variety : kind, packageName].filter(Boolean).join(', ')})`;
}

function columnLabel(project: Project, { node: id, column }: ColumnEdge['from']): string {
  const node = project.node(id);
  const name = node ? displayName(node) : id;
  return column === undefined ? `rows of ${name}` : `${name}.${column}`;
}
