import { createHash } from 'node:crypto';
import { DeferredDict, Dict, str, type Value } from '../../jinja';
import {
  asDict,
  below,
  canonicalKey,
  deepCopy,
  dictAt,
  dictsAt,
  freshnessSetting,
  listAt,
  listify,
  mergeDicts,
  textAt,
  unique,
  type ConfigLayer,
  type Indexes,
  type Node,
  type Properties,
  type RefCall,
} from '../../project';
import { Unknowable } from './adapter/objects';
import { primaryKeyOf } from './primaryKey';

export interface FieldInputs {
  indexes: Indexes;
  node: Node;
  /** While dbt parses, a node has no edges, description or columns yet. */
  isParsed: boolean;
}

/** The fields that dbt's manifest has for a kind of node, in its order. */
export function fieldNamesOf(node: Node): readonly string[] {
  return NAME_LISTS.get(node.test ? 'generic_test' : node.resourceType) ?? [];
}

/** A field with no rule of its own is the node's property of that name. */
export function fieldOf(inputs: FieldInputs, name: string): Value {
  const field = FIELDS.get(name);
  return field ? field(inputs) : deepCopy(inputs.node.properties?.values.get(name) ?? null);
}

const IDENTITY = 'name resource_type package_name path original_file_path unique_id fqn';
const PARSED = `database schema ${IDENTITY} alias checksum config tags description columns meta group docs patch_path build_path unrendered_config created_at config_call_dict relation_name raw_code`;
const COMPILED = `${PARSED} language refs sources metrics functions depends_on compiled_path contract`;
const YAML_NODE =
  'description label meta tags config unrendered_config depends_on refs sources metrics created_at';

const FIELD_NAMES: Record<string, string> = {
  model: `${COMPILED} access constraints version latest_version deprecation_date primary_key time_spine`,
  seed: `${PARSED} root_path depends_on`,
  snapshot: COMPILED,
  analysis: COMPILED,
  test: COMPILED,
  generic_test: `${COMPILED} column_name file_key_name attached_node test_metadata`,
  operation: `${COMPILED} index`,
  function: `returns ${COMPILED} arguments`,
  source: `database schema ${IDENTITY} source_name source_description loader identifier quoting loaded_at_field loaded_at_query freshness external description columns meta source_meta tags config patch_path unrendered_config relation_name created_at`,
  exposure: `${IDENTITY} type owner ${YAML_NODE} maturity url`,
  metric: `${IDENTITY} type type_params filter ${YAML_NODE} group`,
  semantic_model: `${IDENTITY} model defaults entities measures dimensions primary_entity ${YAML_NODE} group`,
  saved_query: `${IDENTITY} query_params exports ${YAML_NODE} group`,
  unit_test: `${IDENTITY} ${YAML_NODE}`,
};

const NAME_LISTS = new Map(Object.entries(FIELD_NAMES).map(([kind, names]) => [kind, names.split(' ')]));

const fromConfig =
  (key: string) =>
  ({ node }: FieldInputs): Value =>
    deepCopy(node.config.get(key) ?? null);
const sourceValues = (node: Node): Dict => node.sourceProperties?.values ?? new Dict();
const ownValues = (node: Node): Dict => node.properties?.values ?? new Dict();
const namesOf = (calls: readonly RefCall[]): Value =>
  calls.map((call) => (call.package ? [call.package, call.name] : [call.name]));

const FIELDS = new Map(
  Object.entries<(inputs: FieldInputs) => Value>({
    database: ({ node }) => node.database,
    schema: ({ node }) => node.schema,
    name: ({ node }) => node.name,
    alias: ({ node }) => node.alias,
    identifier: ({ node }) => node.alias,
    resource_type: ({ node }) => node.resourceType,
    package_name: ({ node }) => node.packageName,
    path: ({ node }) => node.path,
    original_file_path: ({ node }) => node.originalFilePath,
    unique_id: ({ node }) => node.id,
    fqn: ({ node }) => [...node.fqn],
    checksum: checksumOf,
    // A loop over `graph` reads a key or two of thousands of configs.
    config: ({ node: { config } }) =>
      new DeferredDict(config.keys().map(str), (key) => deepCopy(config.get(key) ?? null)),
    tags: ({ node }) => [...node.tags],
    description: (inputs) =>
      inputs.isParsed && inputs.node.properties ? describe(inputs, inputs.node.properties) : '',
    columns: columnsOf,
    meta: ({ node }) => deepCopy(asDict(node.config.get('meta') ?? ownValues(node).get('meta'))),
    group: fromConfig('group'),
    docs: ({ node }) => deepCopy(node.config.get('docs') ?? Dict.of({ show: true, node_color: null })),
    patch_path: patchPathOf,
    build_path: () => null,
    compiled_path: () => null,
    unrendered_config: (inputs) => flatten(inputs, inputs.node.configLayers),
    config_call_dict: (inputs) =>
      flatten(
        inputs,
        inputs.node.configLayers.filter((layer) => 'start' in layer.place),
      ),
    created_at: ({ indexes }) => indexes.configuration.base.invocation.startedAt / 1000,
    relation_name: ({ node }) => node.relationName,
    raw_code: ({ node }) => node.rawCode,
    language: ({ node }) => node.language,
    refs: ({ node }) =>
      node.refs.map((ref) =>
        Dict.of({ name: ref.name, package: ref.package ?? null, version: ref.version ?? null }),
      ),
    sources: ({ node }) => node.sources.map(({ source, table }) => [source, table]),
    metrics: ({ node }) => namesOf(node.metrics),
    functions: ({ node }) => namesOf(node.functions),
    depends_on: dependsOn,
    contract: ({ node }) =>
      mergeDicts(
        Dict.of({ enforced: false, alias_types: true, checksum: null }),
        dictAt(node.config, 'contract'),
      ),
    access: ({ node }) => node.config.get('access') ?? 'protected',
    constraints: ({ node }) => constraintsOf(ownValues(node)),
    version: ({ node }) => node.version ?? null,
    latest_version: ({ node }) => node.latestVersion ?? null,
    primary_key: ({ indexes, node, isParsed }) => (isParsed ? primaryKeyOf(indexes, node) : []),
    root_path: ({ indexes, node }) => indexes.configuration.package(node.packageName)?.root ?? null,
    index: ({ node }) => BigInt(node.properties?.place.path.at(-1) ?? 0),
    column_name: ({ node }) => node.test?.columnName ?? null,
    file_key_name: ({ node }) => node.test?.fileKey ?? null,
    attached_node: ({ node: { test } }) =>
      test && !test.attachedTo.startsWith('source.') ? test.attachedTo : null,
    test_metadata: ({ node: { test } }) =>
      test
        ? Dict.of({ name: test.name, kwargs: deepCopy(test.kwargs), namespace: test.namespace ?? null })
        : null,
    source_name: ({ node }) => node.sourceName ?? null,
    source_description: (inputs) =>
      inputs.node.sourceProperties ? describe(inputs, inputs.node.sourceProperties) : '',
    source_meta: ({ node }) =>
      deepCopy(
        mergeDicts(dictAt(sourceValues(node), 'meta'), dictAt(dictAt(sourceValues(node), 'config'), 'meta')),
      ),
    loader: ({ node }) => textAt(sourceValues(node), 'loader') ?? '',
    quoting: ({ node }) =>
      mergeDicts(
        Dict.of({ database: null, schema: null, identifier: null, column: null }),
        dictAt(sourceValues(node), 'quoting'),
        dictAt(ownValues(node), 'quoting'),
      ),
    loaded_at_field: ({ node }) => deepCopy(freshnessSetting(node, 'loaded_at_field')),
    loaded_at_query: ({ node }) => deepCopy(freshnessSetting(node, 'loaded_at_query')),
    freshness: ({ node }) => deepCopy(freshnessSetting(node, 'freshness')),
    owner: ({ node }) => mergeDicts(Dict.of({ email: null, name: null }), dictAt(ownValues(node), 'owner')),
    arguments: ({ node }) => deepCopy(listAt(ownValues(node), 'arguments')),
  }),
);

function checksumOf({ indexes: { configuration }, node }: FieldInputs): Value {
  if (node.test) return Dict.of({ name: 'none', checksum: '' });
  const isWholeFile =
    node.codeOffset !== undefined && node.resourceType !== 'seed' && node.resourceType !== 'snapshot';
  const hashed = configuration.isAtLeast('1.5') ? node.rawCode : configuration.files.read(node.file);
  const checksum = isWholeFile
    ? createHash('sha256')
        .update(hashed ?? '')
        .digest('hex')
    : new Unknowable(`the checksum of a ${node.resourceType}`);
  return Dict.of({ name: 'sha256', checksum });
}

function patchPathOf({ indexes, node, isParsed }: FieldInputs): Value {
  if (!isParsed || !node.properties || node.test || node.sourceProperties) return null;
  return indexes.properties.keysOfFile(node.properties.place.file)[0] ?? null;
}

function dependsOn({ indexes, node, isParsed }: FieldInputs): Value {
  const macros = new Unknowable('depends_on.macros');
  if (node.resourceType === 'seed') return Dict.of({ macros });
  return Dict.of({ macros, nodes: isParsed ? indexes.graph.dependencyIds(node) : [] });
}

/** Each layer simply replaces the last here, with no merging. */
function flatten({ indexes }: FieldInputs, layers: readonly ConfigLayer[]): Dict {
  const entries = layers.flatMap((layer) => (layer.unrendered ?? layer.values).entries());
  return deepCopy(
    new Dict(entries.map(([key, value]) => [canonicalKey(indexes.configuration, str(key)), value])),
  );
}

function describe({ indexes, node }: FieldInputs, { values, place }: Properties['columns'][number]): string {
  return indexes.docs.render(
    textAt(values, 'description') ?? '',
    node.packageName,
    below(place, 'description'),
  ).text;
}

function constraintsOf(owner: Dict): Value {
  const defaults = {
    type: null,
    name: null,
    expression: null,
    warn_unenforced: true,
    warn_unsupported: true,
    to: null,
    to_columns: [],
  };
  return dictsAt(owner, 'constraints').map(([constraint]) =>
    deepCopy(mergeDicts(Dict.of(defaults), constraint)),
  );
}

const COLUMN_KEYS =
  'name description meta data_type constraints quote config tags granularity tests data_tests'.split(' ');

function columnsOf(inputs: FieldInputs): Dict {
  const columns = inputs.isParsed ? (inputs.node.properties?.columns ?? []) : [];
  return new Dict(
    columns.map((column) => {
      const { values } = column;
      const config = dictAt(values, 'config');
      const meta = mergeDicts(dictAt(values, 'meta'), dictAt(config, 'meta'));
      const tags = unique([...listify(values.get('tags')), ...listify(config.get('tags'))]);
      const name = textAt(values, 'name') ?? '';
      const known = Dict.of({
        name,
        description: describe(inputs, column),
        meta,
        data_type: values.get('data_type') ?? null,
        constraints: constraintsOf(values),
        quote: values.get('quote') ?? null,
        config: Dict.of({ meta, tags }),
        tags,
        granularity: values.get('granularity') ?? null,
        doc_blocks: [],
      });
      const extra = values.entries().filter(([key]) => !COLUMN_KEYS.includes(str(key)));
      return [name, deepCopy(mergeDicts(known, new Dict(extra)))];
    }),
  );
}
