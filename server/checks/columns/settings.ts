import type { ColumnGraph } from '../../analysis/columns/graph';
import { placeInModel } from '../../analysis/plans/places';
import { Dict } from '../../jinja';
import { listify, type Node, textAt } from '../../project';
import type { Finding } from '../types';
import { missingIn, unknownMention } from './mentions';

/** The columns that a model's or snapshot's config names. */
export async function settingFindings(graph: ColumnGraph, node: Node): Promise<Finding[]> {
  const { project, dialect } = graph;
  const findings: Finding[] = [];
  for (const [key, isUsed] of settingsOf(node, graph)) {
    for (const expression of expressionsIn(node, key)) {
      const table = await graph.table(node);
      for (const name of await missingIn(expression, table, dialect)) {
        const severity = isUsed ? 'error' : 'warning';
        const consequence = `Its ${key} names it.`;
        findings.push(
          unknownMention(project, table, name, placeInModel(project, node, key), { severity, consequence }),
        );
      }
    }
  }
  return findings;
}

/** Each key, with whether a build certainly sends it. */
function settingsOf({ resourceType, config }: Node, { project }: ColumnGraph): [string, boolean][] {
  const { appendsByDefault, dialect } = project.configuration.adapter;
  const { layoutKeys = [] } = dialect;
  const materialized = textAt(config, 'materialized');
  const isTable = ['table', 'incremental', 'snapshot'].includes(materialized ?? '');
  const layout = LAYOUT_KEYS.map((key): [string, boolean] => [key, isTable && layoutKeys.includes(key)]);
  // Only a microbatch model, or a run with --sample, filters its parents by it.
  const shared: [string, boolean][] = [...layout, ['event_time', false]];
  if (resourceType === 'snapshot') {
    const strategy = textAt(config, 'strategy');
    const isBuiltIn = strategy === 'timestamp' || strategy === 'check';
    return [
      ...shared,
      ['unique_key', isBuiltIn],
      ['updated_at', isBuiltIn],
      ['check_cols', strategy === 'check'],
    ];
  }
  if (materialized !== 'incremental') return shared;
  const strategy = textAt(config, 'incremental_strategy');
  const usesKey = strategy
    ? ['merge', 'delete+insert'].includes(strategy)
    : appendsByDefault === 'without-key';
  const merges = strategy === 'merge' && listify(config.get('unique_key')).length > 0;
  return [
    ...shared,
    ['unique_key', usesKey],
    ['merge_update_columns', merges],
    ['merge_exclude_columns', false],
  ];
}

const LAYOUT_KEYS = ['partition_by', 'cluster_by'];

function expressionsIn({ config }: Node, key: string): string[] {
  const value = config.get(key);
  if (key === 'check_cols' && value === 'all') return [];
  // BigQuery makes the column itself when it partitions by the time of ingestion.
  const values =
    value instanceof Dict
      ? value.get('time_ingestion_partitioning')
        ? []
        : [value.get('field')]
      : listify(value);
  return values.filter((each) => typeof each === 'string').filter((each) => each.trim() !== '');
}
