import { openProject } from '../../compile';
import type { Project } from '../../project';
import type { RunHost } from '../host';
import { comparingOf } from './compare';
import type { Side, Sides } from './sides';

/** A node's built table on another target, as the base, and on the current one. */
export async function targetSides(
  { project }: RunHost,
  baseTarget: string,
  nodeId: string,
  signal?: AbortSignal,
): Promise<Sides> {
  const own = project.profile();
  if (!own.targetNames.includes(baseTarget))
    throw new Error(`The profile has no target "${baseTarget}". It has: ${own.targetNames.join(', ')}.`);
  if (baseTarget === own.targetName)
    throw new Error(`"${baseTarget}" is the current target. Name another to compare it with.`);
  const other = openProject(project.root, project.files, { ...project.options(), target: baseTarget });
  const { adapterType, credentials: theirs } = other.profile();
  const credentials =
    adapterType === own.adapterType && comparingOf(project).readingBoth(own.credentials, theirs);
  if (!credentials) {
    throw new Error(
      `One query cannot read the tables of both "${baseTarget}" and "${own.targetName}", as the two connect to different databases.`,
    );
  }
  const sideOf = async (side: Project): Promise<Side> => {
    await side.index({ signal });
    const node = side.node(nodeId);
    if (node?.relationName) return { project: side, node, relation: node.relationName, ctes: [] };
    throw new Error(`${node?.name ?? nodeId} has no table on the target "${side.profile().targetName}".`);
  };
  const [head, base] = [await sideOf(project), await sideOf(other)];
  if (base.relation === head.relation) throw new Error(`Both targets name the same table, ${head.relation}.`);
  return {
    base,
    head,
    labels: { base: baseTarget, head: own.targetName },
    keptTables: [],
    credentials: credentials === own.credentials ? undefined : credentials,
  };
}
