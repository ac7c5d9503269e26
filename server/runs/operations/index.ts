import { describeStep } from '../../analysis/plans/steps';
import { OperationPlanner } from '../../compile/plan/operation';
import { currentTarget } from '../../dbt';
import { repr, str } from '../../jinja';
import type { IndexedMacro, Span } from '../../project';
import type { BuildJob, BuildResult } from '../../protocol/build';
import { type DryRun, RUN_OPERATION_COMMAND } from '../../protocol/operations';
import { buildsOf, type RunListener } from '../build/builds';
import { isProtected, requireDbt } from '../build/job';
import type { RunHost } from '../host';
import { maskData, maskForArguments, withoutSecrets } from '../secretArguments';
import { nameOf, readArguments } from './macros';

/** Performs the macro's reads, and lists what it would write and log. `args` is the YAML of `--args`. */
export async function dryRun(
  session: RunHost,
  macro: IndexedMacro,
  args: string,
  signal?: AbortSignal,
): Promise<DryRun<Span>> {
  const { project, compiler, warehouseCache } = session.analysis;
  const shown = withoutSecrets(readArguments(args))
    .entries()
    .map(([name, value]) => `${str(name)}=${repr(value)}`);
  const target = currentTarget(project);
  // What would be dropped must not rest on an answer from a while ago.
  warehouseCache.clear();
  const { steps, events, result, problem } = await compiler.answers.asking(
    // Each attempt reads the arguments anew, as a macro may change a list that it is given.
    (link) =>
      new OperationPlanner(project.indexes, link, compiler.answers.invocation, macro).plan(
        readArguments(args),
      ),
    signal,
  );
  const run: DryRun<Span> = {
    name: nameOf(macro),
    call: project.redact(`${nameOf(macro)}(${shown.join(', ')})`),
    target,
    isTargetProtected: isProtected(session, target),
    steps: steps.map((step) => describeStep(session.analysis, step, steps)),
    events: events.map(({ place, text, ...event }) => ({
      ...event,
      text: project.redact(text),
      location: place,
    })),
    result: result && project.redact(result),
    problem: problem && {
      code: problem.code,
      message: project.redact(problem.message),
      location: project.locate(problem.place),
    },
  };
  const mask = maskForArguments(args);
  return mask ? maskData(run, mask) : run;
}

/** `target` is the one that the user agreed to, whichever is current by now. */
export function runOperation(
  session: RunHost,
  macro: IndexedMacro,
  { args, target }: { args: string; target: string | undefined },
  listener: RunListener = {},
): Promise<BuildResult> {
  requireDbt(session);
  const command = ['run-operation', nameOf(macro)];
  const job: BuildJob = {
    root: session.root,
    action: 'run',
    nodeIds: [],
    target,
    title: ['dbt', ...command].join(' '),
    again: { command: RUN_OPERATION_COMMAND, nodeId: macro.id },
  };
  const flags = readArguments(args).size > 0 ? [`--args=${args}`] : [];
  return buildsOf(session).run(job, listener, { command, args: flags, target, mask: maskForArguments(args) });
}
