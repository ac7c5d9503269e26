import { DeferredDict, Dict, PyObject, str, type Value } from '../../jinja';
import {
  ProblemError,
  asDict,
  deepCopy,
  dictAt,
  isField,
  MemoMap,
  textAt,
  type Indexes,
  type Node,
} from '../../project';
import { isStillRendering, stillRendering } from '../stillRendering';
import { translateType } from './adapter/column';
import { NodeConfig } from './configObject';
import type { Context } from './context';
import { fieldNamesOf, fieldOf } from './nodeFields';

/** Jinja's `model`, in which dbt leaves out its own fields that are None. */
export function modelDict(context: Context, node: Node): Dict {
  const inputs = { indexes: context.indexes, node, isParsed: context.database !== undefined };
  return new DeferredDict(fieldNamesOf(node), (name) => {
    if (name === 'config') return modelConfig(context, node);
    const value = fieldOf(inputs, name);
    if (name === 'columns') return modelColumns(context, node, asDict(value));
    return RECORDS.includes(name) ? (withoutNones(value) ?? undefined) : (value ?? undefined);
  });
}

/** Jinja's `graph`. Each section is made once for all renders; as in dbt, they share what is inside it. */
export function graphDict({ indexes }: Context): Dict {
  const sections =
    graphs.get(indexes) ??
    new MemoMap((section) => {
      const unparsed = indexes.graph.parsedNodes().find((node) => node.problems.some(isStillRendering));
      if (unparsed) throw stillRendering(unparsed);
      return graphSection(indexes, section);
    });
  graphs.set(indexes, sections);
  return new DeferredDict(SECTION_NAMES, (section) => {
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

/** The `node` that `generate_schema_name` and its kin are given: an object, not a dict. */
export class NodeObject extends PyObject {
  readonly typeName = 'Node';

  constructor(
    private readonly indexes: Indexes,
    private readonly node: Node,
  ) {
    super();
  }

  override getAttr(name: string): Value | undefined {
    const { indexes, node } = this;
    if (name === 'config') return new NodeConfig(node.config);
    if (name === 'is_versioned') return node.version !== undefined;
    if (name === 'is_latest_version')
      return node.version !== undefined && str(node.version) === str(node.latestVersion ?? null);
    const exists = name === 'identifier' || fieldNamesOf(node).includes(name);
    return exists ? fieldOf({ indexes, node, isParsed: false }, name) : undefined;
  }
}

/** The fields and config keys that are records of dbt's own, or lists of them. */
const RECORDS: readonly Value[] = [
  'docs',
  'contract',
  'refs',
  'constraints',
  'test_metadata',
  'pre-hook',
  'post-hook',
  'snapshot_meta_column_names',
];

const graphs = new WeakMap<Indexes, MemoMap<Dict>>();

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

function modelColumns({ dialect }: Context, node: Node, columns: Dict): Dict {
  const translates = dictAt(node.config, 'contract').get('alias_types') === true;
  for (const [name, written] of columns.entries()) {
    const column = withoutNones(written) as Dict;
    const type = textAt(column, 'data_type');
    if (type !== undefined && translates) column.set('data_type', translateType(dialect, type));
    columns.set(name, column.set('constraints', withoutNones(column.get('constraints') ?? [])));
  }
  return columns;
}

function graphSection(indexes: Indexes, section: string): Dict {
  if (section === 'groups') return groupsSection(indexes);
  // Descriptions are rendered later, outside this memo, so it must hear of edits to docs blocks now.
  indexes.docs.all();
  const disabled = new Set(indexes.graph.disabledNodes());
  const members = new Dict();
  for (const node of indexes.graph.parsedNodes()) {
    if (!node.enabled || node.resourceType === 'unit_test') continue;
    if ((GRAPH_SECTIONS[node.resourceType] ?? 'nodes') !== section) continue;
    const fields = new DeferredDict(fieldNamesOf(node), (name) =>
      fieldOf({ indexes, node, isParsed: true }, name),
    );
    // The test of a disabled model stays in the graph, switched off.
    if (disabled.has(node)) dictAt(fields, 'config').set('enabled', false);
    members.set(node.id, fields);
  }
  return members;
}

function groupsSection({ properties }: Indexes): Dict {
  const groups = new Dict();
  for (const { name, values, origin } of properties.entriesOf('groups')) {
    const id = `group.${origin.package.name}.${name}`;
    const group = deepCopy(values).set('resource_type', 'group').set('package_name', origin.package.name);
    groups.set(id, group.set('unique_id', id));
  }
  return groups;
}
