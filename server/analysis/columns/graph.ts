import { type Node, Pacer, type Project } from '../../project';
import { type SqlDialect, sqlDialectOf, type Parsed, parseSql } from '../../sql';
import type { Catalog } from './catalog';
import { type EvidenceReader, knownTablesAmong } from './evidence';
import { type Evidence, type Facts, factsFrom, type Summary } from './facts';
import { type FactMemory, summarize } from './memory';

export interface GraphHost {
  project: Project;
  catalog: Catalog;
  reader: EvidenceReader;
  memory: FactMemory;
}

/**
 * The project's columns, for the length of one request. A node is analysed again only when its own
 * evidence or a parent's list of columns has changed.
 */
export class ColumnGraph {
  readonly project: Project;
  readonly dialect: SqlDialect;
  private readonly current = new Map<string, Summary>();
  private readonly pacer: Pacer;
  private indexed: Promise<void> | undefined;

  constructor(
    private readonly host: GraphHost,
    signal?: AbortSignal,
  ) {
    this.project = host.project;
    this.dialect = dialectOfProject(host.project);
    this.pacer = new Pacer(signal);
  }

  /** Parents first, on a stack of its own: a chain of models may be long, or a circle. */
  async summary(node: Node): Promise<Summary> {
    const entered = new Set<string>();
    const stack = [node];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      await this.pacer.pause();
      if (!this.current.has(top.id) && !entered.has(top.id)) {
        entered.add(top.id);
        // Each parent that has changed is parsed here, and a model may have hundreds.
        const child = top;
        await this.pacer.each(child.refs, (ref) => this.project.resolveRef(child, ref));
        stack.push(...this.parentsOf(top).filter(({ id }) => !entered.has(id)));
        continue;
      }
      stack.pop();
      if (this.current.has(top.id)) continue;
      const evidence = this.evidenceOf(top);
      this.current.set(top.id, this.host.memory.summary(evidence) ?? summarize(await this.workOut(evidence)));
    }
    return this.current.get(node.id) as Summary;
  }

  async summaryOf(id: string): Promise<Summary | undefined> {
    const node = this.current.get(id)?.node ?? this.project.node(id);
    return node && this.summary(node);
  }

  /** This parses the node's SQL again, unless it was used lately. */
  async facts(node: Node): Promise<Facts> {
    const { query: _query, ...evidence } = await this.summary(node);
    return this.host.memory.facts(evidence) ?? this.workOut(evidence);
  }

  /** The children that have SQL of their own. */
  async readersOf(node: Node): Promise<Summary[]> {
    await (this.indexed ??= this.project.index({ signal: this.pacer.signal }));
    const readers: Summary[] = [];
    for (const child of this.project.children(node))
      if (isQueryNode(child)) readers.push(await this.summary(child));
    return readers;
  }

  /** What a node's facts would be with other text in its file. Nothing is remembered. */
  async supposing(facts: Facts, rawCode: string): Promise<Facts> {
    const compiled = this.host.reader.compiled({ ...facts.node, rawCode }, facts.knownTables);
    const evidence = { ...facts, compiled };
    return factsFrom(evidence, await this.parse(evidence));
  }

  private evidenceOf(node: Node): Evidence {
    const { reader, catalog } = this.host;
    const parents = this.parentsOf(node).flatMap(({ id }) => this.current.get(id) ?? []);
    const knownTables = knownTablesAmong(parents);
    const hasSql = isQueryNode(node) && node.language === 'sql';
    return {
      node,
      compiled: hasSql ? reader.compiled(node, knownTables) : undefined,
      dialect: this.dialect,
      ...reader.declared(node),
      catalog: catalog.columnsOf(node),
      parents: parents.map((parent) => ({ node: parent.node, table: parent.table })),
      knownTables,
    };
  }

  private async workOut(evidence: Evidence): Promise<Facts> {
    const { memory } = this.host;
    const parsed = await this.parse(evidence);
    await this.pacer.pause();
    // Another request may have got there meanwhile.
    return memory.facts(evidence) ?? memory.remember(factsFrom(evidence, parsed));
  }

  private async parse(evidence: Evidence): Promise<Parsed | undefined> {
    const sql = evidence.compiled?.sql;
    if (sql === undefined) return undefined;
    return this.host.memory.parsed(evidence) ?? parseSql(sql, this.dialect);
  }

  private parentsOf(node: Node): Node[] {
    return isQueryNode(node) ? this.project.parents(node) : [];
  }
}

/** A model, snapshot, analysis or singular test. */
export function isQueryNode(node: Node): boolean {
  return (
    ['model', 'snapshot', 'analysis'].includes(node.resourceType) ||
    (node.resourceType === 'test' && !node.test)
  );
}

export function dialectOfProject(project: Project): SqlDialect {
  try {
    return sqlDialectOf(project.profile().adapterType);
  } catch {
    // The profile's own diagnostic says what is wrong with it.
    return sqlDialectOf('');
  }
}
