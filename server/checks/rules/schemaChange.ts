import * as l10n from '@vscode/l10n';
import { type Node, textAt, warningAt } from '../../project';
import { NODE_BUILD_COMMANDS } from '../../protocol/build';
import type { Check, Finding, Fix } from '../types';
import { setConfigFix } from '../configEdit';
import { placeInModel } from '../../analysis/plans/places';
import { type Asking, askPlanner, listedColumns } from '../../analysis/plans/planning';
import type { Analysis } from '../../analysis';

const OPTIONS = ['ignore', 'fail', 'append_new_columns', 'sync_all_columns'] as const;

/** How an incremental model's columns differ from its table's. A renamed column is in both lists. */
export interface SchemaChange {
  option: (typeof OPTIONS)[number];
  added: string[];
  removed: string[];
}

export interface Prediction {
  fails: boolean;
  /** The columns that the table gains, and those that it loses. */
  adds: string[];
  drops: string[];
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
  const model =
    (await listedColumns(analysis, node)) ??
    (await askPlanner(analysis, node, asking, (planner) => planner.modelColumns()));
  if (!model) return undefined;
  const [added, removed] = [without(model, table), without(table, model)];
  const option = OPTIONS.find((each) => each === textAt(config, 'on_schema_change')) ?? 'ignore';
  return added.length + removed.length > 0 ? { option, added, removed } : undefined;
}

export function predict({ option, added, removed }: SchemaChange): Prediction {
  const fails = option === 'fail' || (option === 'ignore' && removed.length > 0);
  return {
    fails,
    adds: fails || option === 'ignore' ? [] : added,
    drops: option === 'sync_all_columns' ? removed : [],
  };
}

function without(names: readonly string[], others: readonly string[]): string[] {
  const excluded = new Set(others.map((name) => name.toLowerCase()));
  return names.filter((name) => !excluded.has(name.toLowerCase()));
}

function findingFor(analysis: Analysis, node: Node, change: SchemaChange): Finding {
  const place = placeInModel(analysis.project, node, 'on_schema_change');
  const finding = warningAt(place, 'schema-change', messageFor(change));
  const { fails, adds, drops } = predict(change);
  // Adding columns is what the option was set for, and loses nothing.
  const isHarmless = !fails && drops.length === 0 && change.removed.length === 0 && adds.length > 0;
  return { ...finding, severity: isHarmless ? 'info' : 'warning', fixes: fixesFor(analysis, node, change) };
}

function messageFor(change: SchemaChange): string {
  const { option, added, removed } = change;
  const [gained, lost] = [listed(added), listed(removed)];
  const differences = [
    gained && `selects ${gained}, which its table lacks`,
    lost && `no longer selects ${lost}`,
  ];
  const outcomes = predict(change).fails
    ? ['fail']
    : [
        gained &&
          (option === 'ignore'
            ? `ignore ${gained}, and the table will not get the data`
            : `add ${gained}, null in the existing rows`),
        lost &&
          (option === 'sync_all_columns'
            ? `drop ${lost} with the data`
            : `keep ${lost}, null in the new rows`),
      ];
  const joined = (parts: string[]): string => parts.filter(Boolean).join(', and ');
  return `The model ${joined(differences)}. With on_schema_change '${option}', the next run will ${joined(outcomes)}.`;
}

function listed(names: readonly string[]): string {
  return names.map((name) => `'${name}'`).join(', ');
}

function fixesFor({ project }: Analysis, node: Node, { option, removed }: SchemaChange): Fix[] {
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
      .filter((each) => each !== option)
      .flatMap((each) => setConfigFix(project, node, { on_schema_change: each })),
    ...(node.config.get('full_refresh') === false ? [] : [refresh]),
  ];
}
