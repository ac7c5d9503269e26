import { asDict, dictAt, dictsAt, type Json, listAt, textAt, toJson } from '../../../base/values';
import { below, errorAt, type Node, type Place, placeOf, type Project } from '../../../project';
import type { Finding } from '../../types';
import { itemsIn } from './faults';
import { enabledNodesOf, mayHideSemanticModels } from './semanticLayer';

/** The semantic layer as a whole, as JSON data, so that the disk cache can keep it. */
export interface SemanticManifest {
  /** For python/semantic_layer.py. Null where dbt validates nothing. */
  question: Json;
  nodes: { kind: string; name: string; place: Place; elements: [name: string, place: Place][] }[];
  findings: Finding[];
}

/** One error of dbt's validator. The names are empty where it gives none. */
export interface SemanticIssue {
  message: string;
  kind: string;
  owner: string;
  element: string;
}

export function semanticManifestOf(project: Project): SemanticManifest {
  const { configuration } = project;
  const models = configuration.isAtLeast('1.9') ? enabledNodesOf(project, 'semantic_models') : [];
  if (!models[0] || mayHideSemanticModels(project)) return { question: null, nodes: [], findings: [] };
  const [metrics, queries] = [enabledNodesOf(project, 'metrics'), enabledNodesOf(project, 'saved_queries')];
  const timeSpines = timeSpinesOf(project);
  const hasDays = timeSpines.some(
    ({ primary_column }) => !COARSE.includes(primary_column.time_granularity.toLowerCase()),
  );
  const hasLegacySpine = project.indexes.nodes.named('metricflow_time_spine').some(({ enabled }) => enabled);
  const message = `The semantic layer needs a model with a 'time_spine' whose granularity is day or finer.`;
  const question = {
    library: configuration.isAtLeast('1.12') ? 'metricflow_semantic_interfaces' : 'dbt_semantic_interfaces',
    semanticModels: models.map(definitionOf),
    metrics: metrics.map(definitionOf),
    savedQueries: queries.map(savedQueryOf),
    timeSpines,
  };
  const nodes = [...models, ...metrics, ...queries];
  const isReadable = nodes.every(({ problems }) => problems.length === 0);
  return {
    question: metrics.length > 0 && isReadable ? question : null,
    nodes: nodes.map((node) => ({
      kind: node.resourceType,
      name: node.name,
      place: placeOf(node),
      elements: elementsOf(node),
    })),
    findings:
      hasDays || hasLegacySpine ? [] : [errorAt(placeOf(models[0]), 'invalid-semantic-layer', message)],
  };
}

/** An issue goes to the node that its context names, or else to the first that its message names. */
export function issueFindings({ nodes }: SemanticManifest, issues: readonly SemanticIssue[]): Finding[] {
  return issues.flatMap(({ message, kind, owner, element }) => {
    const words = message.split(/[^\p{L}\p{N}_]+/u);
    const named = nodes.filter(({ name }) => words.includes(name));
    const node =
      nodes.find((each) => each.name === owner && (!kind || each.kind === kind)) ??
      named.find((each) => each.kind === 'saved_query') ??
      named[0] ??
      nodes.find(({ elements }) => elements.some(([name]) => message.includes(name))) ??
      nodes[0];
    if (!node) return [];
    const place = node.elements.findLast(([name]) => name === element)?.[1] ?? node.place;
    return errorAt(place, 'invalid-semantic-layer', message.trim());
  });
}

const COARSE = ['week', 'month', 'quarter', 'year'];

/** Leaves out what no rule reads, so that typing a description asks Python nothing. */
function definitionOf({ properties }: Node): Json {
  const text = JSON.stringify(toJson(asDict(properties?.values)), (key, value: unknown) =>
    ['description', 'config', 'meta', 'tags'].includes(key) ? undefined : value,
  );
  return JSON.parse(text) as Json;
}

function savedQueryOf({ name, properties }: Node): Json {
  const parameters = dictAt(asDict(properties?.values), 'query_params');
  return { name, query_params: toJson(parameters.copy().set('metrics', listAt(parameters, 'metrics'))) };
}

function elementsOf({ properties }: Node): [string, Place][] {
  if (!properties) return [];
  return ['entities', 'dimensions', 'measures']
    .flatMap((key) => itemsIn({ values: properties.values, path: [] }, key))
    .map(({ values, path }) => [textAt(values, 'name') ?? '', below(properties.place, ...path)]);
}

function timeSpinesOf(
  project: Project,
): { primary_column: { name: string; time_granularity: string }; custom_granularities: Json }[] {
  const { properties, nodes } = project.indexes;
  return properties.entriesOf('models').flatMap(({ name: model, values }) => {
    if (!values.has('time_spine') || !nodes.named(model).some(({ enabled }) => enabled)) return [];
    const spine = dictAt(values, 'time_spine');
    const name = textAt(spine, 'standard_granularity_column');
    if (name === undefined) return [];
    const [column] = dictsAt(values, 'columns').find(([each]) => each.get('name') === name) ?? [];
    return {
      primary_column: { name, time_granularity: textAt(asDict(column), 'granularity') ?? 'day' },
      custom_granularities: toJson(listAt(spine, 'custom_granularities')),
    };
  });
}
