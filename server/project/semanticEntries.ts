/** The semantic layer's YAML of dbt 1.12, restated as the entries that the older form has. */
import { Dict, type Value } from '../jinja';
import { asDict, dictAt, dictsAt, mergeDicts, textAt } from '../base/values';
import { below } from './locate';
import type { Entry } from './properties';

/** An entry, followed by the semantic model and the metrics that it declares if it is a model's. */
export function withSemanticEntries(entry: Entry): Entry[] {
  const { section, values, place } = entry;
  if (section === 'metrics' && !values.has('type_params')) return [{ ...entry, restated: metricOf(values) }];
  const declared = values.get('semantic_model');
  const isDeclared = declared instanceof Dict ? declared.get('enabled') !== false : declared === true;
  if (section !== 'models' || !isDeclared || values.has('versions')) return [entry];

  const name = textAt(asDict(declared), 'name') ?? entry.name;
  const shared = { origin: entry.origin, columns: [], problems: [], underModel: entry.name };
  const metrics = dictsAt(values, 'metrics').map(([metric, index]): Entry => ({
    ...shared,
    section: 'metrics',
    name: textAt(metric, 'name') ?? '',
    values: metric,
    restated: metricOf(metric, { name, timeDimension: values.get('agg_time_dimension') }),
    place: below(place, 'metrics', index),
  }));
  const semanticModel = { name, values: semanticModelOf(entry, name), place: below(place, 'semantic_model') };
  return [entry, { ...shared, ...semanticModel, section: 'semantic_models' }, ...metrics];
}

/** The keys of `values` that `names` lists, each under its own name or the one after a colon. */
function pick(values: Dict, names: string): Dict {
  return new Dict(
    names.split(' ').flatMap((each): [Value, Value][] => {
      const [from = '', to = from] = each.split(':');
      const value = values.get(from);
      return value === undefined ? [] : [[to, value]];
    }),
  );
}

function semanticModelOf({ values, columns, name: model }: Entry, name: string): Dict {
  const declared = dictAt(values, 'semantic_model');
  const derived = (key: string): Dict[] =>
    dictsAt(dictAt(values, 'derived_semantics'), key).map(([each]) => each);
  const ofColumns = (key: 'entity' | 'dimension'): Dict[] =>
    columns.flatMap((column) => elementOf(column.values, key) ?? []);
  // dbt reads `enabled` and `group` only when there is a `config` beside them.
  const settings = declared.has('config') && [
    pick(dictAt(declared, 'config'), 'meta'),
    pick(declared, 'group'),
  ];
  return Dict.of({
    name,
    model: `ref('${model}')`,
    description: values.get('description') ?? '',
    defaults: pick(values, 'agg_time_dimension'),
    primary_entity: values.get('primary_entity') ?? null,
    entities: [...ofColumns('entity'), ...derived('entities')],
    dimensions: [...ofColumns('dimension'), ...derived('dimensions').map((each) => withGrain(each, each))],
    config: settings ? mergeDicts(...settings).set('enabled', true) : new Dict(),
  });
}

/** A column's `entity` or `dimension`, which is its type alone or a mapping. */
function elementOf(column: Dict, key: 'entity' | 'dimension'): Dict | undefined {
  const written = column.get(key);
  if (!written) return undefined;
  const own = written instanceof Dict ? written : Dict.of({ type: written });
  const columnName = column.get('name') ?? null;
  const name = own.get('name') || columnName;
  const columnMeta = mergeDicts(dictAt(column, 'meta'), dictAt(dictAt(column, 'config'), 'meta'));
  const ownMeta = dictAt(own, 'config').get('meta');
  const element = mergeDicts(
    own,
    Dict.of({
      name,
      description: own.get('description') || column.get('description') || '',
      expr: name === columnName ? null : columnName,
      config: Dict.of({
        meta: key === 'entity' ? (ownMeta ?? columnMeta) : mergeDicts(columnMeta, asDict(ownMeta)),
      }),
    }),
  );
  return key === 'dimension' && written instanceof Dict ? withGrain(element, column) : element;
}

function withGrain(dimension: Dict, owner: Dict): Dict {
  if (!owner.get('granularity')) return dimension;
  const parameters = mergeDicts(
    pick(owner, 'granularity:time_granularity'),
    pick(dimension, 'validity_params'),
  );
  return dimension.copy().set('type_params', parameters);
}

function metricOf(written: Dict, semanticModel?: { name: string; timeDimension: Value | undefined }): Dict {
  const type = textAt(written, 'type')?.toLowerCase() ?? 'simple';
  const parameters = pick(written, 'numerator denominator expr input_metrics:metrics join_to_timespine');
  parameters.set('is_private', written.get('hidden') ?? false);
  if (type === 'cumulative')
    parameters.set(
      'cumulative_type_params',
      pick(written, 'window grain_to_date period_agg input_metric:metric'),
    );
  if (type === 'conversion') {
    const keys = 'entity base_metric conversion_metric calculation window constant_properties';
    parameters.set('conversion_type_params', pick(written, keys));
  }
  if (type === 'simple' && semanticModel) {
    const kind = textAt(written, 'percentile_type')?.toLowerCase();
    const nonAdditive = written.get('non_additive_dimension');
    const aggregation = Dict.of({
      semantic_model: semanticModel.name,
      agg: written.get('agg') ?? null,
      agg_params: pick(written, 'percentile')
        .set('use_discrete_percentile', kind === 'discrete')
        .set('use_approximate_percentile', kind === 'continuous'),
      agg_time_dimension: written.get('agg_time_dimension') ?? semanticModel.timeDimension ?? null,
      non_additive_dimension:
        nonAdditive instanceof Dict
          ? pick(nonAdditive, 'name window_agg:window_choice group_by:window_groupings')
          : null,
    });
    parameters.set('metric_aggregation_params', aggregation);
  }
  const label = written.get('label') || (written.get('name') ?? null);
  return mergeDicts(written, Dict.of({ type, label, type_params: parameters }));
}
