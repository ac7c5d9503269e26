import * as l10n from '@vscode/l10n';
import type { HookOrigin, Plan, Step } from '../compile/plan';
import { listAt, type Node, type Project, type Span } from '../project';
import { type RunState, SHOW_PLAN_COMMAND } from '../protocol/plan';
import { isEditable } from '../project/ownership';
import type { Fix } from './types';
import type { Analysis } from '../analysis';
import { locateOrigin, placeInModel } from '../analysis/plans/places';
import { offlinePlan } from '../analysis/plans/planning';

export interface Run extends Plan {
  state: Extract<RunState, 'first-run' | 'table-exists'>;
}

export type HookStep = Step & { origin: HookOrigin };

/**
 * A node's first build and a later one. None where dbt's own materialization runs with no hook that
 * touches a table: that is most nodes, and planning them all would slow the check of a large project.
 */
export function runsOf(analysis: Analysis, node: Node): Run[] {
  const plan = (extent: 'hooks' | 'node'): Run[] =>
    (['first-run', 'table-exists'] as const).map((state) => ({
      ...offlinePlan(analysis, node, { extent, assumeExists: state === 'table-exists' }),
      state,
    }));
  const hasHooks = ['pre-hook', 'post-hook'].some((kind) => listAt(node.config, kind).length > 0);
  const isWorthPlanning =
    hasOwnMaterialization(analysis.project, node) ||
    (hasHooks && plan('hooks').some(({ steps, problem }) => problem || steps.some(touchesTables)));
  return isWorthPlanning ? plan('node') : [];
}

export function isOfHook(step: Step): step is HookStep {
  return step.origin.kind === 'pre-hook' || step.origin.kind === 'post-hook';
}

/** In the model's own file: a hook of dbt_project.yml serves many models, and may suit the others. */
export function placeOfStep(project: Project, node: Node, step: Step): Span {
  const span = locateOrigin(project, step.origin);
  return span.file === node.file ? span : placeInModel(project, node, 'materialized');
}

export function showPlanFix(state: RunState): Fix {
  return { title: l10n.t('Show the Build Plan'), command: { id: SHOW_PLAN_COMMAND, arguments: [state] } };
}

function hasOwnMaterialization(project: Project, node: Node): boolean {
  return isEditable(project, project.materialization(String(node.config.get('materialized')))?.owner);
}

const HARMLESS_VERBS = ['alter', 'grant', 'revoke', 'comment', 'transaction', 'read'];

function touchesTables({ effect, sql, origin, failure, warning }: Step): boolean {
  if (warning || (failure && origin.kind === 'pre-hook')) return true;
  return !HARMLESS_VERBS.includes(effect.verb) && !/^(set|analyze|vacuum)\b/i.test(sql);
}
