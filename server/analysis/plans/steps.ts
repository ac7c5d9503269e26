import { type Origin, type Step } from '../../compile/plan';
import type { Span } from '../../project';
import type { OriginKind, PlanStep } from '../../protocol/plan';
import type { Analysis } from '../analysis';
import { locateOrigin } from './places';

export function describeStep(analysis: Analysis, step: Step, steps: readonly Step[]): PlanStep<Span> {
  const { project } = analysis;
  const { effect, origin, macro, isMain, isApiCall, isDestructive, isReached, isRolledBack } = step;
  const names = [
    effect.targets.map((name) => name.at(-1)).join(', '),
    (effect.renamedTo ?? effect.swappedWith)?.at(-1),
  ];
  const qualified = [step.qualifiedTargets.map((name) => name.join('.')).join(', '), names[1]];
  const verb = ['other', 'read', 'transaction'].includes(effect.verb) ? effect.keyword : effect.verb;
  const failure = failureOf(step, steps);
  return {
    sql: project.redact(step.sql),
    action: [verb, effect.objectType].filter(Boolean).join(' '),
    subject: project.redact(names.filter(Boolean).join(' → ')),
    qualifiedSubject: project.redact(qualified.filter(Boolean).join(' → ')),
    origin: kindOf(origin),
    location: locateOrigin(project, origin),
    macro: macro && { name: macro.name, location: macro.nameSpan },
    batch: step.batch,
    isDestructive,
    isMain,
    isApiCall,
    isReached,
    isRolledBack,
    unknowns: step.unknowns.map((text) => project.redact(text)),
    failure: failure && project.redact(failure),
    warning: step.warning?.message,
  };
}

/** The message of a step that fails, with the number of the step that causes it. */
function failureOf({ failure }: Step, steps: readonly Step[]): string | undefined {
  if (!failure?.cause) return failure?.message;
  const number = steps.filter(({ sql }) => sql !== '').indexOf(failure.cause) + 1;
  return failure.message.replace(/\.$/, ` by step ${number}.`);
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
