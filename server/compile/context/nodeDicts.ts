import { markVolatile } from '../../base/memo';
import { dateTimeFromIso, DeferredDict, Dict, PyObject, str, type Value } from '../../jinja';
import {
  asDict,
  deepCopy,
  dictAt,
  foldersOf,
  isField,
  MemoMap,
  mergeDicts,
  ProblemError,
  textAt,
  withProjectLayers,
} from '../../project';
import type { Entry, Indexes, Json, Node } from '../../project';
import { isStillRendering, stillRendering } from '../stillRendering';
import { translateType } from './adapter/column';
import { toPython, type Transferable } from './adapter/python';
import { Attributes, printRecord, Unknowable } from '../../base/objects';
import { refuseUnwritten } from '../../base/unwritten';
import { asObject, NodeConfig } from './configObject';
import type { Context } from './context';
import { fieldNamesOf, fieldOf, ownerOf } from './fields/nodeFields';

/** Jinja's `model`, in which dbt leaves out its own fields that are None. */
export function modelDict(context: Context, node: Node): Dict {
  const inputs = { indexes: context.indexes, node, isParsed: context.database !== undefined };
  return new DeferredDict(fieldNamesOf(node), (name) => {
    if (name === 'config') return modelConfig(context, node);
    const isDeferred = name === 'defer_relation' && context.builtin(name) !== null;
    const value = fieldOf({ ...inputs, isDeferred }, name);
    if (name === 'columns') return modelColumns(context, node, asDict(value));
    return RECORDS.includes(name) ? (withoutNones(value) ?? undefined) : (value ?? undefined);
  });
}

/** Jinja's `graph`. Each section is made once for all renders; as in dbt, they share what is inside it. */
export function graphDict({ indexes, options }: Context): Dict {
  const cache = options.deferRelationOf ? deferredGraphs : graphs;
  const sections =
    cache.get(indexes) ??
    new MemoMap((section) => {
      const unparsed = indexes.graph.parsedNodes().find((node) => node.problems.some(isStillRendering));
      if (unparsed) throw stillRendering(unparsed);
      return graphSection(indexes, section, cache === deferredGraphs);
    });
  cache.set(indexes, sections);
  return new DeferredDict(SECTION_NAMES, (section) => {
    // Renders share the fields inside a section, so only the first is seen to read what they are made from.
    markVolatile();
    const unreadable = indexes.graph.unreadable.anywhere();
    if (unreadable) throw new ProblemError(unreadable);
    return sections.get(section);
  });
}

/** A dict, or each dict of a list, without its Nones. */
export function withoutNones(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutNones);
  return value instanceof Dict ? new Dict(value.entries().filter(([, item]) => item !== null)) : value;
}

/** `config.model`, and the `node` that `generate_schema_name` and its kin are given: an object, not a dict. */
export class NodeObject extends PyObject implements Transferable {
  readonly typeName = 'Node';

  constructor(
    private readonly indexes: Indexes,
    private readonly node: Node,
    private readonly isParsed = false,
    private readonly compiledCode: Value = null,
  ) {
    super();
  }

  toPython(): Json {
    const { indexes, node, isParsed } = this;
    const fields = fieldNamesOf(node).map((name): [Value, Value] => [
      name,
      fieldOf({ indexes, node, isParsed }, name),
    ]);
    const known = new Dict(fields.filter(([, value]) => !(value instanceof Unknowable)));
    return { $node: toPython(known.set('compiled_code', this.compiledCode)) };
  }

  override getAttr(name: string): Value | undefined {
    const { indexes, node, isParsed } = this;
    if (name === 'config') return new NodeConfig(node.config, isParsed);
    if (name === 'is_versioned') return node.version !== undefined;
    if (name === 'is_latest_version')
      return node.version !== undefined && str(node.version) === str(node.latestVersion ?? null);
    if (name !== 'identifier' && !fieldNamesOf(node).includes(name)) return refuseUnwritten('Node', name);
    const value = fieldOf({ indexes, node, isParsed }, name);
    if (name === 'deprecation_date') return value && dateTimeFromIso(str(value));
    if (name === 'columns')
      return new Dict(
        asDict(value)
          .entries()
          .map(([key, column]) => [key, new ColumnInfo(column)]),
      );
    const className = RECORD_CLASSES.get(name);
    if (!className) return value;
    return Array.isArray(value) ? value.map((item) => asObject(className, item)) : asObject(className, value);
  }

  override repr(): string {
    return printRecord(this.typeName, this.isParsed);
  }
}

class ColumnInfo extends Attributes {
  constructor(column: Value) {
    super('ColumnInfo', asObject('ColumnInfo', column).fields);
  }

  override repr(): string {
    return printRecord(this.typeName, true);
  }
}

const RECORD_CLASSES = new Map([
  ['checksum', 'FileHash'],
  ['contract', 'Contract'],
  ['depends_on', 'DependsOn'],
  ['docs', 'Docs'],
  ['refs', 'RefArgs'],
]);

/** The fields and config keys that are records of dbt's own, or lists of them. */
const RECORDS: readonly Value[] = [
  'docs',
  'contract',
  'refs',
  'constraints',
  'test_metadata',
  'time_spine',
  'returns',
  'arguments',
  'pre-hook',
  'post-hook',
  'snapshot_meta_column_names',
  'latest_version_pointer',
];

const graphs = new WeakMap<Indexes, MemoMap<Dict>>();
const deferredGraphs = new WeakMap<Indexes, MemoMap<Dict>>();

const SECTION_NAMES = 'exposures functions groups metrics nodes sources semantic_models saved_queries'.split(
  ' ',
);

const GRAPH_SECTIONS: Partial<Record<Node['resourceType'], string>> = {
  exposure: 'exposures',
  function: 'functions',
  metric: 'metrics',
  source: 'sources',
  semantic_model: 'semantic_models',
  saved_query: 'saved_queries',
};

function modelConfig({ configuration }: Context, { config, resourceType }: Node): Dict {
  return new DeferredDict(config.keys().map(str), (key) => {
    const value = deepCopy(config.get(key) ?? null);
    if (value === null && isField(configuration, resourceType, key)) return undefined;
    return RECORDS.includes(key) ? withoutNones(value) : value;
  });
}

function modelColumns({ adapter }: Context, node: Node, columns: Dict): Dict {
  const translates = dictAt(node.config, 'contract').get('alias_types') === true;
  for (const [name, written] of columns.entries()) {
    const column = withoutNones(written) as Dict;
    const type = textAt(column, 'data_type');
    if (type !== undefined && translates) column.set('data_type', translateType(adapter, type));
    columns.set(name, column.set('constraints', withoutNones(column.get('constraints') ?? [])));
  }
  return columns;
}

function graphSection(indexes: Indexes, section: string, isDeferred: boolean): Dict {
  if (section === 'groups') return groupsSection(indexes);
  // Descriptions are rendered later, outside this memo, so it must hear of edits to docs blocks now.
  indexes.docs.all();
  const disabled = new Set(indexes.graph.disabledNodes());
  const members = new Dict();
  for (const node of indexes.graph.parsedNodes()) {
    if (!node.enabled || node.resourceType === 'unit_test') continue;
    if ((GRAPH_SECTIONS[node.resourceType] ?? 'nodes') !== section) continue;
    const fields = new DeferredDict(fieldNamesOf(node), (name) =>
      fieldOf({ indexes, node, isParsed: true, isDeferred }, name),
    );
    // The test of a disabled model stays in the graph, switched off.
    if (disabled.has(node)) dictAt(fields, 'config').set('enabled', false);
    members.set(node.id, fields);
  }
  return members;
}

function groupsSection(indexes: Indexes): Dict {
  const groups = indexes.properties.entriesOf('groups').map((entry) => groupDict(indexes, entry));
  return new Dict(groups.map((group) => [group.get('unique_id') ?? null, group]));
}

function groupDict({ configuration }: Indexes, { name, values, origin, place }: Entry): Dict {
  const packageName = origin.package.name;
  // dbt reads a group's settings from `models:`, and drops the hooks.
  const subject = {
    packageName,
    resourceType: 'model' as const,
    fqn: [packageName, ...foldersOf(origin.path), name],
  };
  const layers = withProjectLayers(configuration, subject, [{ values: dictAt(values, 'config'), place }]);
  const meta = mergeDicts(...layers.map((layer) => dictAt(layer.values, 'meta')));
  const settings = layers
    .flatMap((layer) => layer.values.entries())
    .filter(([key]) => !/^(meta|(pre|post).hook)$/.test(str(key)));
  return Dict.of({
    name,
    resource_type: 'group',
    package_name: packageName,
    path: origin.path,
    original_file_path: origin.originalFilePath,
    unique_id: `group.${packageName}.${name}`,
    owner: ownerOf(values),
    description: values.get('description') ?? null,
    config: deepCopy(new Dict([['meta', meta], ...settings])),
  });
}
