import path from 'node:path';
import type { Comparison, NodeChange } from '../../analysis/changes/types';
import { Inliner, type KeptTable, withAncestors } from '../../analysis/inlining';
import type { Project } from '../../project';
import type { RunHost } from '../host';
import type { Side, Sides } from './sides';

/** A node's SQL in a git revision and in the working tree, each over its own version of the changed ancestors. */
export async function revisionSides(
  { analysis }: RunHost,
  { base: revision, changed }: Pick<Comparison, 'base' | 'changed'>,
  nodeId: string,
  signal?: AbortSignal,
): Promise<Sides> {
  const edited = new Set(changed.filter(mayChangeRows).map(({ node }) => node.id));
  const invocation = analysis.compiler.answers.renewInvocation();
  const keptTables: KeptTable[] = [];
  const sideOf = async (project: Project, prefix: string, place: string): Promise<Side | undefined> => {
    await project.index({ signal });
    const node = project.node(nodeId);
    if (!node) return undefined;
    if (!['model', 'seed', 'snapshot', 'analysis'].includes(node.resourceType))
      throw new Error(
        `${node.name} is a ${node.resourceType}. Only the data of a model, seed, snapshot or analysis can be compared.`,
      );
    const inliner = new Inliner(analysis, {
      project,
      isEdited: ({ id }) => edited.has(id),
      prefix,
      invocation,
      signal,
    });
    const own = await inliner.cteOf(node, 'edited');
    const broken = inliner.keptTables.find(({ reason }) => reason === 'broken');
    if (broken) throw refusal(project, broken, place);
    if (!('sql' in own)) throw refusal(project, own, place);
    keptTables.push(...inliner.keptTables);
    return { project, node, relation: own.name, ctes: withAncestors([own]) };
  };
  const head = await sideOf(analysis.project, 'head', 'the working tree');
  const base = await sideOf(revision.analysis.project, 'base', revision.label);
  return { base, head, labels: { base: revision.label }, keptTables };
}

function mayChangeRows({ change, node, aspects, rowsChanged }: NodeChange): boolean {
  if (change !== 'modified' || rowsChanged) return true;
  return aspects.some(
    (aspect) => aspect !== 'properties' && (aspect !== 'config' || node.resourceType === 'seed'),
  );
}

function refusal(project: Project, { node, reason, problem }: KeptTable, place: string): Error {
  if (problem) {
    const file = path.relative(project.root, problem.place.file);
    return new Error(`${node.name} does not compile in ${place}. ${file}: ${problem.message}`);
  }
  const why = {
    seed: 'has a file that is too large for a query, or is not CSV',
    python: 'is a Python model',
    writes: 'has SQL or a sql_header that may write',
  }[reason as string];
  return new Error(
    `${node.name} ${why ?? 'is not one query'} in ${place}, so it cannot be compared before a build. Build it, and compare the tables of two targets.`,
  );
}
