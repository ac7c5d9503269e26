import { Memo, MemoMap, sameItems } from '../base/memo';
import type { StoredResults } from '../base/cache/results';
import { groupBy, unique } from '../base/values';
import { callProblems, distinctName } from './graphProblems';
import type { Indexes } from './indexes';
import { isReferable, isTest } from './nodes/parse';
import type { Node, Problem } from './types';

/** What questions about the whole project need of one node. */
export interface NodeOutline extends Pick<Node, 'id' | 'resourceType' | 'fqn'> {
  /** Of a table that SQL can name. */
  alias?: string;
  /** These two are of a node that a `ref` can name. */
  relationName?: string;
  parents?: readonly string[];
}

/** One part of the index, in brief and as JSON data, so that the disk cache can keep it. */
export interface Outline {
  key: string;
  nodes: readonly NodeOutline[];
  disabled: readonly NodeOutline[];
  /** The ids of the enabled nodes' parents. */
  reads: readonly string[];
  /** The file of each enabled node, once for each package. */
  files: readonly [file: string, packageName: string][];
  /** Those of a properties file itself, of the enabled nodes, and of the disabled ones. */
  problems: Record<'file' | 'nodes' | 'disabled', readonly Problem[]>;
  /** It is a properties file that cannot be read in full. */
  isBroken: boolean;
}

/** Answers questions about the whole project without parsing the files whose outlines are on disk. */
export class Outlines {
  /** The part and the id of each table with this alias, in lower case and without quotes. */
  readonly tablesWithAlias = new MemoMap(
    (alias) => (this.byAlias.get().get(alias) ?? []).flatMap(({ key, id }) => [key, id]),
    sameItems,
  );
  private readonly everything = new Memo(() =>
    this.indexes()
      .nodes.partKeys()
      .map((key) => this.of(key)),
  );
  private readonly enabled = new Memo(() => this.all().flatMap(({ nodes }) => nodes));
  private readonly byAlias = new Memo(() =>
    groupBy(
      this.all().flatMap(({ key, nodes }) =>
        nodes.flatMap(({ id, alias }) => (alias ? { key, id, alias } : [])),
      ),
      ({ alias }) => alias.replace(/^(["`])(.*)\1$/s, '$2').toLowerCase(),
    ),
  );
  private readonly tangled = new Memo(() => hasDuplicate(this.nodes()) || hasCycle(this.nodes()));

  constructor(
    private readonly indexes: () => Indexes,
    readonly stored: StoredResults<Outline>,
  ) {}

  of(key: string): Outline {
    return this.stored.get(key, this.compute);
  }

  /** In dbt's order. */
  all(): readonly Outline[] {
    return this.everything.get();
  }

  /** The enabled ones. */
  nodes(): readonly NodeOutline[] {
    return this.enabled.get();
  }

  /** The enabled nodes with this alias. Only their own files are parsed. */
  tablesNamed(alias: string): Node[] {
    const { nodes, graph } = this.indexes();
    const found = this.tablesWithAlias.get(alias);
    return unique(
      found.flatMap((key, index) =>
        index % 2
          ? []
          : nodes.part(key).filter((node) => node.id === found[index + 1] && graph.isEnabled(node)),
      ),
    );
  }

  /** Whether nodes may share a name or a relation, or lie on a cycle. Only the nodes themselves tell where. */
  isTangled(): boolean {
    return this.tangled.get();
  }

  private readonly compute = (key: string): Outline => {
    const { nodes, graph, properties } = this.indexes();
    const [enabled, disabled]: [Node[], Node[]] = [[], []];
    for (const node of nodes.part(key)) (graph.isEnabled(node) ? enabled : disabled).push(node);
    const problemsOf = (node: Node): readonly Problem[] =>
      node.enabled ? [...node.problems, ...callProblems(graph, node)] : node.problems;
    const outlineOf = (node: Node): NodeOutline => {
      const { id, resourceType, fqn, alias, relationName } = node;
      if (isTest(node)) return { id, resourceType, fqn };
      if (resourceType === 'source')
        return { id, resourceType, fqn, alias: relationName ? alias : undefined };
      const table = relationName && isReferable(node) ? { alias, relationName } : {};
      const parents = graph.parents(node).flatMap((parent) => (parent.sourceName ? [] : parent.id));
      return { id, resourceType, fqn, ...table, parents };
    };
    const yaml = nodes.propertiesKeyOf(key);
    return {
      key,
      nodes: enabled.map(outlineOf),
      disabled: disabled.map(({ id, resourceType, fqn }) => ({ id, resourceType, fqn })),
      reads: unique(enabled.flatMap((node) => graph.parents(node).map(({ id }) => id))),
      files: [...groupBy(enabled, ({ file }) => file)].flatMap(([file, inFile]) =>
        unique(inFile.map(({ packageName }) => packageName)).map((name): [string, string] => [file, name]),
      ),
      problems: {
        file: yaml === undefined ? [] : nodes.yamlProblems(yaml),
        nodes: unique(enabled.flatMap(problemsOf)),
        disabled: unique(disabled.flatMap(problemsOf)),
      },
      isBroken: yaml !== undefined && Boolean(properties.file(yaml)?.problems.length),
    };
  };
}

function hasDuplicate(nodes: readonly NodeOutline[]): boolean {
  const relations = nodes.flatMap(({ relationName }) => relationName ?? []);
  return new Set(nodes.map(distinctName)).size < nodes.length || new Set(relations).size < relations.length;
}

/** Takes away the nodes that nothing reads, again and again. Only a cycle can be left. */
function hasCycle(nodes: readonly NodeOutline[]): boolean {
  const parents = new Map(nodes.flatMap(({ id, parents }) => (parents ? [[id, parents] as const] : [])));
  const readers = new Map([...parents.keys()].map((id) => [id, 0]));
  const count = (id: string, change: number): number => {
    const total = (readers.get(id) ?? 0) + change;
    readers.set(id, total);
    return total;
  };
  for (const ids of parents.values()) for (const id of ids) count(id, 1);
  const unread = [...readers.keys()].filter((id) => readers.get(id) === 0);
  for (const id of unread)
    for (const parent of parents.get(id) ?? []) if (count(parent, -1) === 0) unread.push(parent);
  return unread.length < readers.size;
}
