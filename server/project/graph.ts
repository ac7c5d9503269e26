import { str } from '../jinja';
import type { Configuration } from './configuration';
import { Memo } from '../base/memo';
import type { NodeIndex } from './nodes/nodeIndex';
import { isReferable, isTest } from './nodes/parse';
import { measuresUsedBy, semanticModelUsedBy } from './nodes/yamlNodes';
import { unreadOsiDocument } from './osi';
import type { PropertiesIndex, PropertySection } from './properties';
import type { Node, Problem, RefCall } from './types';
import { UnreadableYaml } from './unreadable';
import { dictsAt, groupBy, unique } from '../base/values';

export type RefTarget = Pick<RefCall, 'name' | 'package' | 'version'>;

/** What a call could mean: `chosen` is the enabled node that dbt takes. */
export interface Resolution {
  chosen?: Node;
  /** Set when there is no such node but for disabled ones. */
  disabled?: Node;
  /** Set when several packages have one and none has the better claim. */
  ambiguous?: readonly Node[];
  /** The fault in YAML that may change the answer or its relation. A function, as the index never asks. */
  unreadable?(): Problem | undefined;
}

interface Split {
  enabled: readonly Node[];
  disabled: readonly Node[];
}

/** Resolves refs and sources. Looking upstream parses only what it meets; downstream needs everything. */
export class Graph {
  readonly unreadable: UnreadableYaml;
  private readonly everything = new Memo(() => this.index.partKeys().flatMap((key) => this.index.part(key)));
  private readonly splits = new Memo(() =>
    this.index.partKeys().map((key) => new Memo(() => this.split(this.index.part(key)))),
  );
  private readonly enabled = new Memo(() => this.parts().flatMap((part) => part.get().enabled));
  private readonly disabled = new Memo(() => this.parts().flatMap((part) => part.get().disabled));
  private readonly byId = new Memo(() => new Map(this.nodes().map((node) => [node.id, node])));
  /** For each part, so that an edit resolves again only the refs that it may change. */
  private readonly edgeParts = new Memo(() =>
    this.parts().map((part) => new Memo(() => this.edgesInto(part.get().enabled))),
  );
  private readonly edges = new Memo(() => {
    const edges = this.edgeParts.get().flatMap((part) => part.get());
    return groupBy(edges, ({ parentId }) => parentId);
  });

  constructor(
    private readonly configuration: Configuration,
    private readonly index: NodeIndex,
    private readonly properties: PropertiesIndex,
  ) {
    this.unreadable = new UnreadableYaml(configuration, properties);
  }

  nodes(): readonly Node[] {
    return this.enabled.get();
  }

  /** The nodes in pieces: all at once, they would keep a request waiting. */
  parts(): readonly Memo<Split>[] {
    return this.splits.get();
  }

  /** The first of `parts`: those that come from code files, and not from properties files. */
  codeParts(): readonly Memo<Split>[] {
    return this.parts().slice(0, this.parts().length - this.properties.keys().length);
  }

  /** Enabled or not, in dbt's order. */
  parsedNodes(): readonly Node[] {
    return this.everything.get();
  }

  disabledNodes(): readonly Node[] {
    return this.disabled.get();
  }

  node(id: string): Node | undefined {
    const [type = '', , name = '', table = ''] = id.split('.');
    const near = type === 'source' ? this.index.sourcesNamed(name, table) : this.index.named(name);
    return near.find((node) => node.id === id && this.isEnabled(node)) ?? this.byId.get().get(id);
  }

  /** dbt turns off a test whose subject is missing or disabled, where it would refuse a model. */
  isEnabled(node: Node): boolean {
    if (!node.enabled || !isTest(node)) return node.enabled;
    return (
      node.refs.every((ref) => this.ref(node.packageName, ref).chosen) &&
      node.sources.every(({ source, table }) => this.source(node.packageName, source, table).chosen)
    );
  }

  ref(fromPackage: string, { name, package: packageName, version }: RefTarget): Resolution {
    const candidates = this.index.named(name).filter((node) => {
      if (!isReferable(node)) return false;
      if (node.version === undefined) return !version;
      return str(node.version) === (version || str(node.latestVersion ?? null));
    });
    const resolution = this.choose(candidates, fromPackage, packageName);
    if (candidates.length === 0)
      resolution.unreadable = () =>
        this.unreadable.ofEntry('models', name) ?? this.unreadable.ofEntry('snapshots', name);
    return resolution;
  }

  source(fromPackage: string, source: string, table: string): Resolution {
    const resolution = this.choose(this.index.sourcesNamed(source, table), fromPackage);
    if (!resolution.chosen) resolution.unreadable = () => this.unreadable.ofMissingSource(source, table);
    return resolution;
  }

  function(fromPackage: string, { name, package: packageName }: RefTarget): Resolution {
    const candidates = this.index.named(name).filter((node) => node.resourceType === 'function');
    return this.choose(candidates, fromPackage, packageName);
  }

  metric(fromPackage: string, { name, package: packageName }: RefTarget): Resolution {
    const resolution = this.choose(this.yamlNodes('metrics', name), fromPackage, packageName);
    if (!resolution.chosen)
      resolution.unreadable = () =>
        this.unreadable.ofEntry('metrics', name) ?? unreadOsiDocument(this.configuration);
    return resolution;
  }

  parents(node: Node): Node[] {
    return unique(this.mentioned(node));
  }

  /** dbt's `depends_on.nodes`, which before 1.6 has a node once for each mention. */
  dependencyIds(node: Node): string[] {
    const parents = this.configuration.isAtLeast('1.6') ? this.parents(node) : this.mentioned(node);
    // dbt resolves the sources of every kind of node but a function.
    const isKept = ({ resourceType }: Node): boolean =>
      node.resourceType !== 'function' || resourceType !== 'source';
    return parents.filter(isKept).map(({ id }) => id);
  }

  /** The fault in YAML that may change the node itself, or what one of its calls gives. */
  unreadableAround(node: Node): Problem | undefined {
    return (
      this.unreadable.ofNode(node) ??
      this.resolutions(node)
        .map((each) => each.unreadable?.())
        .find(Boolean)
    );
  }

  restrictsAccess(packageName: string): boolean {
    return this.configuration.package(packageName)?.values.get('restrict-access') === true;
  }

  children(node: Node): Node[] {
    return (this.edges.get().get(node.id) ?? []).map(({ child }) => child);
  }

  private edgesInto(nodes: readonly Node[]): { parentId: string; child: Node }[] {
    return nodes.flatMap((child) => this.parents(child).map(({ id }) => ({ parentId: id, child })));
  }

  private split(nodes: readonly Node[]): Split {
    const disabled = nodes.filter((node) => !this.isEnabled(node));
    return { enabled: disabled.length > 0 ? nodes.filter((node) => this.isEnabled(node)) : nodes, disabled };
  }

  private resolutions(node: Node): Resolution[] {
    const from = node.packageName;
    return [
      ...node.sources.map(({ source, table }) => this.source(from, source, table)),
      ...node.refs.map((ref) => this.ref(from, ref)),
      ...node.metrics.map((metric) => this.metric(from, metric)),
      ...node.functions.map((call) => this.function(from, call)),
    ];
  }

  private mentioned(node: Node): Node[] {
    const resolutions = this.resolutions(node);
    const measured = node.resourceType === 'metric' ? this.semanticModelsOf(node) : [];
    return [...measured, ...resolutions.map(({ chosen }) => chosen).filter((it) => it !== undefined)];
  }

  private choose(candidates: readonly Node[], fromPackage: string, inPackage?: string): Resolution {
    const allowed = inPackage ? candidates.filter((node) => node.packageName === inPackage) : candidates;
    const resolution = this.prefer(allowed, fromPackage, inPackage);
    resolution.unreadable = () => allowed.map((node) => this.unreadable.ofNode(node)).find(Boolean);
    return resolution;
  }

  private prefer(allowed: readonly Node[], fromPackage: string, inPackage?: string): Resolution {
    const enabled = allowed.filter((node) => node.enabled);
    if (enabled.length <= 1) return enabled[0] ? { chosen: enabled[0] } : { disabled: allowed[0] };
    const order = [this.configuration.root.name, fromPackage];
    if (this.configuration.hasFlag('require_ref_searches_node_package_before_root')) order.reverse();
    const [chosen] = order.flatMap((name) => enabled.filter((node) => node.packageName === name));
    return chosen || inPackage ? { chosen: chosen ?? enabled[0] } : { ambiguous: enabled };
  }

  private yamlNodes(section: PropertySection, name: string): Node[] {
    const entries = this.properties.entriesNamed(section, name);
    return entries.flatMap((entry) =>
      this.index.inFile(entry.origin.file).filter((node) => node.properties === entry),
    );
  }

  private semanticModelsOf(metric: Node): Node[] {
    const own = semanticModelUsedBy(metric);
    if (own !== undefined) return this.yamlNodes('semantic_models', own).filter((node) => node.enabled);
    return measuresUsedBy(metric).flatMap((name) => this.withMeasure(name));
  }

  private withMeasure(name: string): Node[] {
    return this.properties
      .entriesOf('semantic_models')
      .filter(({ values }) => dictsAt(values, 'measures').some(([measure]) => measure.get('name') === name))
      .flatMap((entry) => this.yamlNodes('semantic_models', entry.name))
      .filter((node) => node.enabled);
  }
}
