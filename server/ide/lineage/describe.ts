import { str } from '../../jinja';
import {
  displayName,
  isTest,
  type Node,
  type Problem,
  type Project,
  type Span,
  versionOf,
} from '../../project';
import type { LineageDetails, LineageMatch } from '../../protocol/lineage';
import { placeWithin } from '../columns/navigation';
import type { Analysis } from '../../analysis';
import { awaitIndex, Links } from './links';

const MAX_MATCHES = 30;

export interface NodeDetails extends Omit<LineageDetails, 'definition' | 'problem'> {
  definition: Span;
  problem?: Span;
}

export function summarise(project: Project, node: Node): LineageMatch {
  const version = versionOf(node);
  return {
    id: node.id,
    kind: node.resourceType,
    name: node.name,
    version:
      version === undefined
        ? undefined
        : { name: version, isLatest: version === str(node.latestVersion ?? null) },
    variety: varietyOf(node),
    packageName: node.packageName === project.name() ? undefined : node.packageName,
  };
}

/** A disabled node is found too, as its file can be the one in the editor. */
export function findNode(project: Project, id: string): Node | undefined {
  return project.node(id) ?? project.disabledNodes().find((node) => node.id === id);
}

/** Why a node's parents may not be all known. Only compiling finds a call of a macro that does not exist. */
export function problemOf(analysis: Analysis, node: Node, compiles: boolean): Problem | undefined {
  const { project, compiler } = analysis;
  const isCompiled =
    compiles && node.enabled && ['model', 'snapshot', 'analysis', 'test'].includes(node.resourceType);
  const problem =
    project.problemsOf(node).find(({ severity }) => severity === 'error') ??
    (isCompiled ? compiler.compile(node, analysis.compileOptions(node)).problem : undefined);
  return problem && { ...problem, message: project.redact(problem.message) };
}

export async function detailsOf(
  analysis: Analysis,
  nodeId: string,
  column?: string,
): Promise<NodeDetails | undefined> {
  const { project } = analysis;
  const indexed = await awaitIndex(project, false);
  const node = findNode(project, nodeId);
  if (!node) return undefined;
  const problem = problemOf(analysis, node, indexed);
  const start = node.codeOffset ?? 0;
  const definedInYaml = node.properties?.place.file === node.file;
  const ofColumn =
    column === undefined ? undefined : await placeWithin(analysis.columns.graph(), node, column);
  return {
    nodeId,
    description: project.description(node),
    relationName: node.relationName ?? undefined,
    path: node.originalFilePath,
    tags: [...node.tags],
    tests: new Links(project, indexed)
      .tests(node)
      .map(({ name, test }) => ({ name: test?.name ?? name, column: test?.columnName })),
    definition:
      ofColumn ??
      (node.properties && definedInYaml
        ? project.locate(node.properties.place)
        : { file: node.file, start, end: start }),
    problem: problem && project.locate(problem.place),
  };
}

/** A name that starts with the text comes before one that only holds it, and a short one before a long. */
export async function searchNodes(
  project: Project,
  text: string,
  signal?: AbortSignal,
): Promise<LineageMatch[]> {
  await project.index({ signal });
  const wanted = text.toLowerCase();
  const rank = (node: Node): number => (node.name.toLowerCase().startsWith(wanted) ? 0 : 1);
  return project
    .nodes()
    .filter((node) => !isTest(node) && displayName(node).toLowerCase().includes(wanted))
    .sort((a, b) => rank(a) - rank(b) || a.name.length - b.name.length || a.id.localeCompare(b.id))
    .slice(0, MAX_MATCHES)
    .map((node) => summarise(project, node));
}

function varietyOf(node: Node): string | undefined {
  if (!node.enabled) return 'disabled';
  if (node.resourceType === 'source') return node.sourceName;
  if (node.resourceType === 'model') return str(node.config.get('materialized') ?? 'view');
  const type = node.resourceType === 'exposure' ? node.properties?.values.get('type') : undefined;
  return typeof type === 'string' ? type : undefined;
}
