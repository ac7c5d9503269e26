import { isDestructive, type Origin, type Plan, type PlanOptions, type Step } from '../../compile/plan';
import { currentTarget } from '../../dbt';
import { isVerifiedAdapter, type Node, placeOf, type Span, textAt } from '../../project';
import type { BuildPlan, OriginKind, PlanStep, RunState } from '../../protocol/plan';
import { deferOptions } from '../../analysis/defer';
import { schemaChangeOf } from '../../checks/rules/schemaChange';
import type { ProjectSession } from '../../workspace/session';
import { locateOrigin } from '../../analysis/plans/places';
import { type Asking, listedColumns, whyNoPlan, withPlanner } from '../../analysis/plans/planning';

export interface PlanRequest extends Asking {
  state: RunState;
  /** dbt's flag, whatever the state. */
  fullRefresh?: boolean;
}

/** Every statement that building a node would send, in order. It sends none that writes. */
export async function buildPlan(
  session: ProjectSession,
  node: Node,
  request: PlanRequest,
): Promise<BuildPlan<Span>> {
  const { project } = session;
  const { state } = request;
  const heading = {
    node: { id: node.id, name: node.name, resourceType: node.resourceType },
    materialized: textAt(node.config, 'materialized') ?? node.resourceType,
    target: currentTarget(project),
    state,
  };
  const reason = whyNoPlan(node);
  if (reason) {
    const problem = { code: 'no-plan', message: reason, location: project.locate(placeOf(node)) };
    return { ...heading, steps: [], notes: [], problem };
  }

  const { plan, notes } = await planInState(session, node, request);
  if (state !== 'first-run') await markSchemaChange(session, node, plan, request);
  const { exists, steps, problem } = plan;
  return {
    ...heading,
    exists,
    steps: steps.map((step) => describeStep(session, step, steps)),
    notes,
    problem: problem && {
      code: problem.code,
      message: project.redact(problem.message),
      location: project.locate(problem.place),
    },
  };
}

/** The message of a step that fails, with the number of the step that causes it. */
function failureOf({ failure }: Step, steps: readonly Step[]): string | undefined {
  if (!failure?.cause) return failure?.message;
  const number = steps.filter(({ sql }) => sql !== '').indexOf(failure.cause) + 1;
  return failure.message.replace(/\.$/, ` by step ${number}.`);
}

async function planInState(
  session: ProjectSession,
  node: Node,
  request: PlanRequest,
): Promise<{ plan: Plan; notes: string[] }> {
  const { state } = request;
  const { adapterType } = session.project.configuration.profile;
  const options: PlanOptions = {
    ...deferOptions(session),
    assumeExists: state === 'now' ? undefined : state !== 'first-run',
    fullRefresh: state === 'full-refresh' || request.fullRefresh,
    columns: await listedColumns(session, node),
  };
  const notes = isVerifiedAdapter(adapterType)
    ? []
    : [`Plans for ${adapterType} have not been compared with dbt.`];
  let plan = await withPlanner(session, node, options, request, (planner) => planner.plan());
  if (plan.problem?.code === 'warehouse-unavailable' && state !== 'now') {
    notes.push(`This plan was made offline: ${session.project.redact(plan.problem.message)}`);
    plan = await withPlanner(session, node, options, { mayAsk: false }, (planner) => planner.plan());
  }
  if (plan.exists === undefined && !plan.problem)
    notes.push('The warehouse has not said whether the table exists, so this is the plan of a first run.');
  if (options.fullRefresh && node.config.get('full_refresh') === false)
    notes.push('The config sets full_refresh to false, so dbt ignores a full refresh.');
  return { plan, notes };
}

/** Under `ignore`, dbt sends a statement that names a column which the model no longer has. */
async function markSchemaChange(
  session: ProjectSession,
  node: Node,
  plan: Plan,
  request: PlanRequest,
): Promise<void> {
  const step = plan.steps.find(({ isMain, effect }) => isMain && ['insert', 'merge'].includes(effect.verb));
  const change = step && (await schemaChangeOf(session, node, request));
  if (!step || change?.option !== 'ignore' || change.removed.length === 0) return;
  step.failure ??= {
    kind: 'columns',
    table: node.alias,
    message: `The table has ${change.removed.join(', ')}, which the model no longer selects.`,
  };
}

export function describeStep(session: ProjectSession, step: Step, steps: readonly Step[]): PlanStep<Span> {
  const { project } = session;
  const { effect, origin, macro, isMain, isApiCall } = step;
  const failing = steps.findIndex(({ failure }) => failure);
  const isReached = failing < 0 || steps.indexOf(step) <= failing;
  const names = [effect.targets.map((name) => name.at(-1)).join(', '), effect.renamedTo?.at(-1)];
  const [firstWord = ''] = /^\w+/.exec(step.sql.replace(/^(\s*--.*\n)+\s*/, '')) ?? [];
  const verb = ['other', 'read', 'transaction'].includes(effect.verb) ? firstWord.toLowerCase() : effect.verb;
  return {
    sql: project.redact(step.sql),
    action: [verb, effect.objectType].filter(Boolean).join(' '),
    subject: project.redact(names.filter(Boolean).join(' → ')),
    origin: kindOf(origin),
    location: locateOrigin(project, origin),
    macro: macro && { name: macro.name, location: macro.nameSpan },
    isDestructive: isDestructive(effect),
    isMain,
    isApiCall,
    isReached,
    unknowns: step.unknowns.map((text) => project.redact(text)),
    failure: isReached ? failureOf(step, steps) : undefined,
  };
}

function kindOf(origin: Origin): OriginKind {
  switch (origin.kind) {
    case 'pre-hook':
      return origin.isOfProject ? 'project pre-hook' : 'model pre-hook';
    case 'post-hook':
      return origin.isOfProject ? 'project post-hook' : 'post-hook';
    default:
      return origin.kind;
  }
}
