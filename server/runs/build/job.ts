import { deferArguments } from '../deferArguments';
import {
  currentTarget,
  installAdvice,
  isAtLeast,
  readableProfile,
  selectorsFor,
  type DbtRequest,
} from '../../dbt';
import { dottedName, listify, type Node } from '../../project';
import { followNode } from '../../project/testsByNode';
import type { BuildAction, BuildJob, BuildRequest, PreparedBuild } from '../../protocol/build';
import type { RunHost } from '../host';

/** Fixes the job's target and title. Throws a message for the user when it could not run. */
export function prepareBuild(session: RunHost, request: BuildRequest): PreparedBuild {
  requireDbt(session);
  const nodes = nodesOf(session, request.nodeIds);
  const { upstream, downstream, flags = [] } = ACTIONS[request.action];
  const names = nodes.map((node) => `${upstream ? '+' : ''}${dottedName(node)}${downstream ? '+' : ''}`);
  const shown = names.length > MOST_NAMES ? [...names.slice(0, MOST_NAMES), '…'] : names;
  const command = commandOf(request.action, nodes);
  const deferring = deferArguments(session, command[0]).filter((flag) => !flag.includes('='));
  const title = ['dbt', ...command, ...shown, ...flags, ...deferring].join(' ');
  const target = currentTarget(session.project);
  return {
    job: { root: request.root, action: request.action, nodeIds: nodes.map(({ id }) => id), target, title },
    projectName: session.project.name(),
    needsConfirmation: touchesWarehouse(session, request.action) && isProtected(session, target),
  };
}

export function isProtected({ settings }: RunHost, target: string | undefined): boolean {
  return settings.protectedTargets.some((name) => name.toLowerCase() === target?.toLowerCase());
}

export async function dbtRequestFor(
  session: RunHost,
  job: BuildJob,
  signal?: AbortSignal,
): Promise<DbtRequest> {
  const nodes = nodesOf(session, job.nodeIds);
  const action = ACTIONS[job.action];
  const selection = await selectionArguments(session, nodes, signal, action);
  const command = commandOf(job.action, nodes);
  return {
    command,
    args: [...selection, ...(action.flags ?? []), ...deferArguments(session, command[0])],
    target: job.target,
  };
}

/** `--select` with its values, or nothing for no nodes. */
export async function selectionArguments(
  { project, dbt }: RunHost,
  nodes: readonly Node[],
  signal: AbortSignal | undefined,
  { upstream, downstream }: Pick<Action, 'upstream' | 'downstream'> = {},
): Promise<string[]> {
  if (nodes.length === 0) return [];
  await project.index({ signal });
  const hasWildcards = dbt.kind !== 'python' || isAtLeast(dbt.installation.version, 1, 5);
  return ['--select', ...selectorsFor(project, nodes, { upstream, downstream, hasWildcards })];
}

export function nodesOf({ project }: RunHost, nodeIds: readonly string[]): Node[] {
  return nodeIds.map((id) => {
    const node = followNode(project, id);
    if (node?.enabled) return node;
    const isDisabled = project.disabledNodes().some((each) => each.id === id);
    throw new Error(
      isDisabled ? `${id} is disabled, so dbt will not run it.` : `${id} is no longer in the project.`,
    );
  });
}

export function requireDbt(session: RunHost): void {
  session.requireTrust();
  // dbt may have been installed since we last looked.
  session.reconfigure();
  if (session.dbt.kind !== 'none') return;
  const advice = `dbt was not found. ${installAdvice(readableProfile(session.project)?.adapterType)}`;
  throw new Error(session.settings.dbtPath ? session.dbt.message : advice);
}

export function touchesWarehouse({ project }: RunHost, action: BuildAction): boolean {
  const { writes } = ACTIONS[action];
  if (writes !== 'in-hooks') return writes;
  return project
    .packages()
    .some(({ values }) =>
      ['on-run-start', 'on-run-end'].some((kind) => listify(values.get(kind)).length > 0),
    );
}

/** Whether it is an error for the action to find nothing to run. */
export function selectsNodes(action: BuildAction): boolean {
  return action !== 'docs' && ACTIONS[action].writes !== false;
}

interface Action {
  command: string[];
  flags?: string[];
  upstream?: boolean;
  downstream?: boolean;
  /** `in-hooks`: only through the `on-run-start` and `on-run-end` hooks of the project and its packages. */
  writes: boolean | 'in-hooks';
}

const ACTIONS: Record<BuildAction, Action> = {
  build: { command: ['build'], writes: true },
  upstream: { command: ['build'], upstream: true, writes: true },
  downstream: { command: ['build'], downstream: true, writes: true },
  both: { command: ['build'], upstream: true, downstream: true, writes: true },
  fullRefresh: { command: ['build'], flags: ['--full-refresh'], writes: true },
  run: { command: ['run'], writes: true },
  // Tests run the project's hooks, and may store their failures.
  test: { command: ['test'], writes: true },
  seed: { command: ['seed'], writes: true },
  snapshot: { command: ['snapshot'], writes: true },
  freshness: { command: ['source', 'freshness'], writes: 'in-hooks' },
  // dbt compiles every model and hook for the docs, and sends whatever their templates run.
  docs: { command: ['docs', 'generate'], writes: true },
  deps: { command: ['deps'], writes: false },
  clean: { command: ['clean'], writes: false },
};

const MOST_NAMES = 3;

/** `dbt run` takes only models, so Run uses the command that the node has. */
function commandOf(action: BuildAction, nodes: readonly Node[]): string[] {
  const type = nodes[0]?.resourceType;
  const hasOwnCommand = type === 'seed' || type === 'snapshot' || type === 'test';
  return action === 'run' && hasOwnCommand ? [type] : ACTIONS[action].command;
}
