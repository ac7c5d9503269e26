import { isDeepStrictEqual } from 'node:util';
import type { CacheFolder } from '../base/cache/folder';
import type { ResultCache, StoredResults } from '../base/cache/results';
import { projectCache } from './cache';
import { Outlines } from './outlines';
import type { Value } from '../jinja';
import { Configuration } from './configuration';
import { isInside, type Files } from '../base/files';
import type { RefTarget } from './graph';
import { callProblems, cycleProblems, duplicateProblems } from './graphProblems';
import { Indexes } from './indexes';
import { below, Locator } from './locate';
import type { IndexedMacro } from './macros';
import { currentRevision, Memo } from '../base/memo';
import { isTest } from './nodes/parse';
import type { Renderer } from './nodes/renderer';
import { Pacer } from '../base/pacer';
import { searchedFolders, type Package } from './packages';
import { ProblemError } from './problems';
import { type RedactOptions, Redactor } from './secrets';
import type * as types from './types';
import type { Node, Problem, ProjectOptions, Span } from './types';
import { textAt, unique } from '../base/values';

export interface IndexOptions {
  signal?: AbortSignal;
  /** Leaves out the tests, sources and other nodes of properties files, which are most of a large project. */
  codeOnly?: boolean;
  onProgress?(done: number, total: number): void;
}

/** One dbt project. Every answer is worked out when asked and kept until something it read changes. */
export class Project {
  /** As of the last complete `index`, for answers that cannot wait for the next. */
  lastDisabled: readonly Node[] = [];
  readonly cache: ResultCache;
  readonly outlines: Outlines;
  /** The revision in which `outline` was last completed. */
  private outlinedAt = -1;
  private readonly current: Memo<Indexes>;
  private readonly macroProblems: StoredResults<readonly Problem[]>;
  private readonly locator: Locator;
  private readonly allProblems = new Memo(() => this.findProblems());
  private readonly redactor = new Redactor(() => this.configuration);
  private readonly folders = new Memo(() => this.findFolders());

  constructor(
    readonly root: string,
    readonly files: Files,
    private chosen: ProjectOptions,
    createRenderer: (indexes: Indexes) => Renderer,
    cacheFolder?: CacheFolder,
  ) {
    this.current = new Memo(() => new Indexes(new Configuration(files, root, this.chosen), createRenderer));
    this.locator = new Locator(files);
    this.cache = projectCache(this, this.current, cacheFolder);
    this.outlines = new Outlines(() => this.indexes, this.cache.results('outlines'));
    this.macroProblems = this.cache.results('macro problems');
  }

  /** The parts behind the methods below. Do not keep it: a change to the configuration replaces it. */
  get indexes(): Indexes {
    return this.current.get();
  }

  get configuration(): Configuration {
    return this.indexes.configuration;
  }

  options(): ProjectOptions {
    return this.chosen;
  }

  setOptions(options: ProjectOptions): void {
    if (isDeepStrictEqual(options, this.chosen)) return;
    this.chosen = options;
    this.current.invalidate();
  }

  name(): string {
    return this.configuration.root.name;
  }

  /** With the env file applied. Every dbt process gets this. */
  env(): Record<string, string> {
    return this.configuration.env;
  }

  /** Throws a `ProblemError` when the profile is missing or broken. */
  profile(): types.Profile {
    const { profile, profileProblem } = this.configuration;
    if (profileProblem) throw new ProblemError(profileProblem);
    return profile;
  }

  profilesDir(): string {
    return this.configuration.profilesDir;
  }

  targetNames(): readonly string[] {
    return this.configuration.targetNames;
  }

  secrets(): readonly string[] {
    return this.configuration.secrets;
  }

  redact(text: string, options?: RedactOptions): string {
    return this.redactor.redact(text, options);
  }

  packages(): readonly Package[] {
    return this.configuration.packages;
  }

  /** The folders to watch with everything below them. The profile and the env file may lie elsewhere. */
  watchedFolders(): string[] {
    return this.folders.get();
  }

  watchedFiles(): string[] {
    return [this.configuration.profile.file, ...this.configuration.envFiles];
  }

  owns(path: string): boolean {
    const roots = [...this.watchedFolders(), ...this.packages().map((owner) => owner.root)];
    return roots.some((folder) => isInside(path, folder)) || this.watchedFiles().includes(path);
  }

  /** Parses everything in short slices, so that requests are answered meanwhile. */
  async index(options: IndexOptions = {}): Promise<void> {
    const { codeOnly } = options;
    const { nodes, graph } = this.indexes;
    const parts = codeOnly ? graph.codeParts() : graph.parts();
    const keys = codeOnly ? [] : nodes.partKeys();
    if (!(await this.parse(keys, parts, (part) => part.get(), options))) return this.index(options);
    if (!codeOnly) this.lastDisabled = this.disabledNodes();
  }

  /** Prepares `outlines` and `problems` in short slices. It parses only what the disk cache lacks. */
  async outline({ signal }: Pick<IndexOptions, 'signal'> = {}): Promise<void> {
    const revision = currentRevision();
    if (this.outlinedAt === revision) return signal?.throwIfAborted();
    const { outlines } = this;
    await Promise.all([outlines.stored.load(), this.macroProblems.load()]);
    const { nodes } = this.indexes;
    const keys = nodes.partKeys();
    const missing: string[] = [];
    await new Pacer(signal).each(keys, (key) => outlines.stored.isStored(key) || missing.push(key));
    // The parts come first, as an outline parses its part's parents, and a model may have hundreds.
    const steps = [
      ...missing.map((key) => () => nodes.part(key)),
      ...keys.map((key) => () => outlines.of(key)),
    ];
    if (!(await this.parse(missing, steps, (step) => step(), { signal }))) return this.outline({ signal });
    if (outlines.isTangled()) await this.index({ signal });
    this.outlinedAt = revision;
  }

  /** The enabled nodes. This parses the whole project. */
  nodes(): readonly Node[] {
    return this.indexes.graph.nodes();
  }

  disabledNodes(): readonly Node[] {
    return this.indexes.graph.disabledNodes();
  }

  node(id: string): Node | undefined {
    return this.indexes.graph.node(id);
  }

  /** Disabled ones too: their files can still be previewed. */
  nodesInFile(path: string): Node[] {
    return this.indexes.nodes.inFile(path);
  }

  /** By id, name, `name.v2`, `package.name` or `source.table`. */
  nodesNamed(name: string): Node[] {
    const near = this.indexes.nodes.named(name).filter((node) => node.enabled);
    if (near.length > 0) return near;
    const bare = name.replace(/^source:/, '');
    return this.nodes().filter(
      (node) => node.name === name || node.id === name || node.id.endsWith(`.${bare}`),
    );
  }

  resolveRef(from: Pick<Node, 'packageName'>, ref: RefTarget): Node | undefined {
    return this.indexes.graph.ref(from.packageName, ref).chosen;
  }

  resolveSource(from: Pick<Node, 'packageName'>, source: string, table: string): Node | undefined {
    return this.indexes.graph.source(from.packageName, source, table).chosen;
  }

  parents(node: Node): Node[] {
    return this.indexes.graph.parents(node);
  }

  /** This parses the whole project. */
  children(node: Node): Node[] {
    return this.indexes.graph.children(node);
  }

  description(node: Node): string {
    return node.properties ? this.describe(node, node.properties).text : '';
  }

  columns(node: Node): types.DocumentedColumn[] {
    const columns = (node.properties?.columns ?? []).map((column) => ({
      name: textAt(column.values, 'name') ?? '',
      description: this.describe(node, column).text,
      dataType: textAt(column.values, 'data_type'),
      place: column.place,
    }));
    return [...new Map(columns.map((column) => [column.name, column])).values()];
  }

  macros(): readonly IndexedMacro[] {
    return this.indexes.macros.all();
  }

  findMacro(name: string, fromPackage: string, inPackage?: string): IndexedMacro | undefined {
    const { macros } = this.indexes;
    return inPackage === undefined ? macros.find(name, fromPackage) : macros.findIn(name, inPackage);
  }

  /** The one that runs comes first. */
  dispatchCandidates(name: string, namespace?: string, fromPackage = this.name()): readonly IndexedMacro[] {
    return this.indexes.macros.dispatch(name, namespace, fromPackage);
  }

  materialization(name: string): IndexedMacro | undefined {
    return this.indexes.macros.materialization(name);
  }

  docs(): readonly types.DocsBlock[] {
    return this.indexes.docs.all();
  }

  variable(name: string, packageName: string): { value: Value; place?: types.YamlPlace } | undefined {
    return this.configuration.variable(name, packageName);
  }

  /** Everything that dbt would refuse while parsing. This parses the whole project. */
  problems(): readonly Problem[] {
    return this.allProblems.get();
  }

  /** Each gives some of `problems`, and is quick once `outline` is complete. */
  problemParts(): (() => readonly Problem[])[] {
    const { configuration, macros, graph } = this.indexes;
    const outlines = this.outlines.all();
    const seen = new Set<Node>();
    const nodes = this.outlines.isTangled() ? graph.nodes() : [];
    return [
      () => configuration.problems,
      ...macros
        .files()
        .map((file) => () => this.macroProblems.get(file, () => this.indexes.macros.problemsIn(file))),
      ...(['file', 'nodes', 'disabled'] as const).map(
        (of) => () => outlines.flatMap(({ problems }) => problems[of]),
      ),
      // Nothing refers to a test, and a source refers to nothing, so neither is on a cycle.
      ...nodes
        .filter((node) => !isTest(node) && node.resourceType !== 'source')
        .map((node) => () => [...cycleProblems(graph, node, seen).values()]),
      () => duplicateProblems(nodes.filter((node) => !graph.unreadable.ofNode(node))),
    ].map((part) => () => part().filter((problem) => !configuration.mayBeEcho(problem)));
  }

  problemsOf(node: Node): Problem[] {
    const { graph } = this.indexes;
    if (!node.enabled) return [...node.problems];
    const cycle = cycleProblems(graph, node).get(node.id);
    return [...node.problems, ...callProblems(graph, node), ...(cycle ? [cycle] : [])];
  }

  locate(place: types.Place): Span {
    return this.locator.locate(place);
  }

  /** Reads the properties files among these parts, then works on the items. False if it has to start again. */
  private async parse<Item>(
    partKeys: readonly string[],
    items: readonly Item[],
    work: (item: Item) => unknown,
    { signal, onProgress }: IndexOptions,
  ): Promise<boolean> {
    signal?.throwIfAborted();
    const indexes = this.indexes;
    const { properties, nodes } = indexes;
    const pacer = new Pacer(signal);
    const keys = partKeys.flatMap((key) => nodes.propertiesKeyOf(key) ?? []);
    const total = 2 * keys.length + items.length;
    let done = 0;
    function* steps(): Generator<unknown> {
      for (const key of keys) {
        properties.file(key);
        yield done++;
      }
      for (const key of keys) {
        for (const part of nodes.testParts(key)) yield part.get();
        yield done++;
      }
      for (const item of items) {
        work(item);
        yield done++;
      }
    }
    // Awaits only when a slice is over: after one edit nearly every step is a memo that is still valid.
    for (const each = steps(); !each.next().done;) {
      if (!pacer.isDue) continue;
      onProgress?.(done, total);
      await pacer.pause();
      if (this.indexes !== indexes) return false;
    }
    const unfinished = indexes.renderer.unfinished(signal);
    if (unfinished) return unfinished.then(() => false);
    onProgress?.(total, total);
    return true;
  }

  private describe(
    node: Node,
    { values, place }: types.Properties['columns'][number],
  ): { text: string; problem?: Problem } {
    return this.indexes.docs.render(
      textAt(values, 'description') ?? '',
      node.packageName,
      below(place, 'description'),
    );
  }

  private findProblems(): Problem[] {
    const problems = this.problemParts().flatMap((part) => part());
    // A hook or an entry that many nodes share is at fault only once.
    return [
      ...new Map(
        problems.map((problem) => [JSON.stringify([problem.place, problem.message]), problem]),
      ).values(),
    ];
  }

  private findFolders(): string[] {
    const own = this.packages().filter((owner) => owner.kind !== 'builtin');
    const folders = unique(own.flatMap((owner) => [owner.root, ...searchedFolders(this.files, owner)]));
    return folders.filter((folder) => !folders.some((other) => other !== folder && isInside(folder, other)));
  }
}
