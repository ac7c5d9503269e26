import * as l10n from '@vscode/l10n';
import { type Plan, within, without } from '../../compile/plan';
import { str } from '../../jinja';
import { listify, type Node, textAt, warningAt } from '../../project';
import { NODE_BUILD_COMMANDS } from '../../protocol/build';
import type { Check, Finding, Fix } from '../types';
import { setConfigFix } from '../configEdit';
import { placeInModel } from '../../analysis/plans/places';
import { type Asking, askPlanner, columnOptions } from '../../analysis/plans/planning';
import type { Analysis } from '../../analysis';

const OPTIONS = ['ignore', 'fail', 'append_new_columns', 'sync_all_columns'] as const;

/** How an incremental model's columns differ from its table's. A renamed column is in both lists. */
export interface SchemaChange {
  option: (typeof OPTIONS)[number];
  added: string[];
  removed: string[];
  /** A changed column is part of the key, or is read from `this`, so no option gives a sound run. */
  needsRefresh: boolean;
  /** The next run. Absent when it could not be planned. */
  plan?: Plan;
}

export interface Prediction {
  fails: boolean;
  /** The plan ended early, so this is what most adapters and strategies do under the option. */
  isGuess: boolean;
  /** The columns that the table gains, and those that it loses. */
  adds: string[];
  drops: string[];
  /** It fails after it has deleted the rows that it was going to replace. */
  deletes: boolean;
  /** Why it fails, and what else it does that is unlikely to be wanted. */
  remarks: string[];
}

export const schemaChangeCheck: Check = {
  codes: ['schema-change'],
  async inDepth(analysis, node, asking) {
    const change = await schemaChangeOf(analysis, node, asking);
    return change ? [findingFor(analysis, node, change)] : [];
  },
};

/** Undefined when they do not differ, when the next run replaces the table, or when either is unknown. */
export async function schemaChangeOf(
  analysis: Analysis,
  node: Node,
  asking: Asking,
): Promise<SchemaChange | undefined> {
  const { config } = node;
  if (config.get('materialized') !== 'incremental' || config.get('full_refresh') === true) return undefined;
  if (node.language !== 'sql' || !node.enabled) return undefined;
  const table = await askPlanner(analysis, node, asking, (planner) => planner.tableColumns());
  if (!table) return undefined;
  const { columns: listed, readFromThis } = await columnOptions(analysis, node);
  const model = listed ?? (await askPlanner(analysis, node, asking, (planner) => planner.modelColumns()));
  if (!model) return undefined;
  const [added, removed] = [without(model, table), without(table, model)];
  if (added.length + removed.length === 0) return undefined;
  const option = OPTIONS.find((each) => each === textAt(config, 'on_schema_change')) ?? 'ignore';
  const plan = await askPlanner(analysis, node, asking, (planner) => planner.plan(), {
    extent: 'node',
    assumeExists: true,
    columns: model,
    prefersColumns: true,
    readFromThis,
  });
  const key = listify(config.get('unique_key')).map(str).join(' ');
  const relied = [...(readFromThis ?? []), ...(key.match(/[\p{L}\p{N}_$]+/gu) ?? [])];
  return { option, added, removed, needsRefresh: within([...added, ...removed], relied).length > 0, plan };
}

/** From the statements of the next run. Where the plan ends before the main one, from the option alone. */
export function predict({ option, added, removed, plan }: SchemaChange): Prediction {
  const sent = plan?.steps.filter(({ isReached }) => isReached) ?? [];
  const failure = sent.find((step) => step.failure)?.failure;
  const lasting = sent.filter((step) => !step.isRolledBack && !step.failure);
  const warnings = lasting.flatMap(({ warning }) => (warning?.kind === 'columns' ? warning.message : []));
  const remarks = [...new Set([...(failure ? [failure.message] : []), ...warnings])];
  if (!failure && !sent.some(({ isMain }) => isMain)) {
    const fails = option === 'fail' || (option === 'ignore' && removed.length > 0);
    const adds = fails || option === 'ignore' ? [] : added;
    const drops = option === 'sync_all_columns' ? removed : [];
    return { fails, isGuess: option !== 'fail', adds, drops, deletes: false, remarks };
  }
  const changes = lasting.flatMap(({ effect }) => effect.columnChanges);
  const changed = (kind: string, names: string[]): string[] =>
    within(
      names,
      changes.flatMap((change) => (change.kind === kind ? change.name : [])),
    );
  const fails = failure !== undefined;
  const deletes = fails && lasting.some(({ isMain, effect }) => isMain && effect.verb === 'delete');
  return {
    fails,
    isGuess: false,
    deletes,
    adds: changed('add', added),
    drops: changed('drop', removed),
    remarks,
  };
}

function findingFor(analysis: Analysis, node: Node, change: SchemaChange): Finding {
  const place = placeInModel(analysis.project, node, 'on_schema_change');
  const prediction = predict(change);
  const finding = warningAt(place, 'schema-change', messageFor(change, prediction));
  const { fails, adds, remarks } = prediction;
  // Adding columns is what the option was set for, and loses nothing.
  const isHarmless = !fails && remarks.length + change.removed.length === 0 && adds.length > 0;
  return { ...finding, severity: isHarmless ? 'info' : 'warning', fixes: fixesFor(analysis, node, change) };
}

function messageFor(change: SchemaChange, prediction: Prediction): string {
  const { fails, isGuess, adds, drops, deletes, remarks } = prediction;
  const { option, added, removed } = change;
  const clause = (names: readonly string[], text: (list: string) => string): string[] =>
    names.length > 0 ? [text(listed(names))] : [];
  const differences = [
    ...clause(added, (names) => `selects ${names}, which its table lacks`),
    ...clause(removed, (names) => `no longer selects ${names}`),
  ];
  const outcomes = [
    ...clause(adds, (names) => `add ${names}, null in the existing rows`),
    ...clause(
      fails ? [] : without(added, adds),
      (names) => `ignore ${names}, and the table will not get the data`,
    ),
    ...clause(drops, (names) => `drop ${names} with the data`),
    ...clause(fails ? [] : without(removed, drops), (names) => `keep ${names}, null in the new rows`),
    ...(deletes ? ['delete the rows that it was to replace'] : []),
    ...(fails ? ['fail'] : []),
  ];
  return [
    `The model ${differences.join(', and ')}.`,
    `With on_schema_change '${option}', the next run will ${isGuess ? 'probably ' : ''}${outcomes.join(', and ')}.`,
    ...remarks,
  ].join(' ');
}

function listed(names: readonly string[]): string {
  return names.map((name) => `'${name}'`).join(', ');
}

function fixesFor({ project }: Analysis, node: Node, { option, removed, needsRefresh }: SchemaChange): Fix[] {
  const refresh = {
    title: l10n.t('Build with full refresh'),
    command: { id: NODE_BUILD_COMMANDS.fullRefresh },
  };
  const useful =
    removed.length > 0
      ? ['sync_all_columns', 'append_new_columns']
      : ['append_new_columns', 'sync_all_columns'];
  return [
    ...useful
      .filter((each) => each !== option && !needsRefresh)
      .flatMap((each) => setConfigFix(project, node, { on_schema_change: each })),
    ...(node.config.get('full_refresh') === false ? [] : [refresh]),
  ];
}
