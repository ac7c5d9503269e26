import { walk } from '../../jinja';
import type { HookKind } from '../../compile/plan/types';
import type { IndexedMacro, Project } from '../../project';
import { argumentOf, calleeOf, dottedName } from '../../analysis/symbols/calls';
import { implementationOf } from './dispatch';

/** One call of `run_hooks`, which runs the hooks of a kind whose `transaction` is this. */
export interface HookPhase {
  kind: HookKind;
  isInTransaction: boolean;
}

/**
 * In the order in which a materialization runs them. Some adapters leave out the phases outside the
 * transaction. Undefined where the materialization runs its hooks in a way of its own.
 */
export function hookPhasesOf(project: Project, macro: IndexedMacro, depth = 0): HookPhase[] | undefined {
  const phases: HookPhase[] = [];
  const callees: string[] = [];
  let isUnderstood = true;
  walk(macro.template.tree, (node) => {
    if (node.typename !== 'FunCall') return;
    const callee = calleeOf(node) ?? '';
    if (callee !== 'run_hooks') return void callees.push(callee);
    const [list, flag] = [argumentOf(node, 0, 'hooks'), argumentOf(node, 1, 'inside_transaction')];
    const kind = KINDS.get((list && dottedName(list)) ?? '');
    if (!kind || (flag && flag.typename !== 'Literal')) isUnderstood = false;
    else phases.push({ kind, isInTransaction: flag?.typename !== 'Literal' || Boolean(flag.value) });
  });
  if (!isUnderstood || project.findMacro('run_hooks', project.name())?.owner.kind !== 'builtin')
    return undefined;
  if (phases.length > 0) return phases;
  for (const name of depth < MAX_DEPTH ? callees : []) {
    const called = project.findMacro(name, project.name());
    const inner =
      called && hookPhasesOf(project, implementationOf(project, called, project.name()), depth + 1);
    if (inner) return inner;
  }
  return undefined;
}

export const USUAL_PHASES: readonly HookPhase[] = [
  { kind: 'pre-hook', isInTransaction: false },
  { kind: 'pre-hook', isInTransaction: true },
  { kind: 'post-hook', isInTransaction: true },
  { kind: 'post-hook', isInTransaction: false },
];

const MAX_DEPTH = 2;
const KINDS = new Map<string, HookKind>([
  ['pre_hooks', 'pre-hook'],
  ['post_hooks', 'post-hook'],
]);
