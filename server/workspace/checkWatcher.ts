import { setTimeout as sleep } from 'node:timers/promises';
import type { Change } from '../runs/host';
import { groupBy, type Node, Pacer } from '../project';
import { Restartable } from '../base/restartable';
import type { ProjectSession } from './session';
import { Checker } from '../checks/checker';
import type { DepthOptions, Finding } from '../checks/types';

export interface WatcherHost {
  /** The open files of this project. */
  openFiles(): string[];
  /** Replaces all that was said of one file. */
  report(file: string, findings: readonly Finding[]): void;
  /** Brings the index up to date, showing progress. */
  index(signal: AbortSignal): Promise<void>;
  onError(error: unknown): void;
}

/** After an edit, the open files are checked this much later, so that the preview goes first. */
const HEAD_START_MS = 20;
/** A file's findings wait this long for those of its SQL, so that a mark which stays does not blink. */
const SQL_WAIT_MS = 60;
/** The whole project is checked once typing has paused for this long. */
const PAUSE_MS = 250;
/** The disk cache is written once nothing has changed for this long. */
const SAVE_PAUSE_MS = 2000;

type Layer = 'open' | 'project' | 'depth';

/** Keeps a project's findings current: the open files after each key, and the rest when typing pauses. */
export class CheckWatcher {
  readonly checker: Checker;
  private readonly layers: Record<Layer, Map<string, readonly Finding[]>> = {
    open: new Map(),
    project: new Map(),
    depth: new Map(),
  };
  /** The text that each file's findings have their offsets in. */
  private readonly texts = new Map<string, string | undefined>();
  /** The findings of the checks that cover the project, by node, each with the text of its file at the time. */
  private readonly ofNodes = new Map<string, { finding: Finding; text: string | undefined }[]>();
  /** For each open file, the cache's `expiredAt` as of when the warehouse was last asked for it. */
  private readonly asked = new Map<string, number>();
  /** The nodes of the open files as of the last pause, by id. */
  private openNodes = new Map<string, Node>();
  private asking = Promise.resolve();
  private mayAskAgain = false;
  private readonly closed = new AbortController();
  private readonly changed = new Set<string>();
  private readonly job: Restartable;

  constructor(
    private readonly session: ProjectSession,
    private readonly host: WatcherHost,
  ) {
    this.checker = new Checker(session.analysis, { onError: host.onError });
    this.job = new Restartable((signal) => this.run(signal), host.onError);
    session.on('changed', (change) => this.restart(change));
    session.onClose(() => {
      this.job.stop();
      this.closed.abort();
      for (const id of this.ofNodes.keys()) this.setOfNode(id, []);
      for (const layer of ['open', 'project', 'depth'] as const) this.replace(layer, new Map());
    });
    this.job.restart(0);
  }

  /** What is shown for a file. Nothing once it has been edited and until it is checked again. */
  findingsIn(file: string): Finding[] {
    const current = this.session.project.files.read(file);
    const ofNodes = [...this.ofNodes.values()]
      .flat()
      .flatMap(({ finding, text }) => (finding.place.file === file && text === current ? finding : []));
    if (this.texts.get(file) !== current) return ofNodes;
    const { open, project, depth } = this.layers;
    const fresh = open.get(file);
    const older = project.get(file) ?? [];
    return [...(fresh ? overlay(fresh, older) : older), ...(depth.get(file) ?? []), ...ofNodes];
  }

  private restart({ causes, files }: Change): void {
    // Typing in profiles.yml drops the answers too, and a half-typed host must not be connected to.
    this.mayAskAgain ||= [...causes].some((cause) => cause !== 'edit');
    // The open files count as asked for until the answers next expire, as they do on a save.
    if (causes.has('building'))
      for (const file of this.asked.keys())
        this.asked.set(file, this.session.analysis.warehouseCache.expiredAt);
    for (const file of files) this.changed.add(file);
    this.job.restart(HEAD_START_MS);
  }

  private async run(signal: AbortSignal): Promise<void> {
    const { changed, checker, host, layers } = this;
    const { project } = this.session;
    const open = host.openFiles().sort((a, b) => Number(changed.has(b)) - Number(changed.has(a)));
    changed.clear();
    for (const file of this.asked.keys()) if (!open.includes(file)) this.asked.delete(file);
    const typed: Promise<void>[] = [];
    for (const file of open) {
      const findings = await checker.file(file, signal);
      const nodes = project.nodesInFile(file).filter(({ codeOffset }) => codeOffset !== undefined);
      const sql = this.checkNodes(nodes, { mayAsk: false, isTyping: true, signal });
      sql.catch(() => undefined);
      typed.push(sql);
      await Promise.race([sql, sleep(SQL_WAIT_MS, undefined, { signal })]);
      signal.throwIfAborted();
      this.set('open', file, findings);
    }

    await Promise.all([sleep(PAUSE_MS, undefined, { signal }), ...typed]);
    this.ask(open);
    const inDepth = this.checkInDepth(open, signal);
    inDepth.catch(() => undefined);
    await host.index(signal);
    const all = await checker.all(signal);
    signal.throwIfAborted();
    const onceOpen = [...layers.open.keys()].filter((file) => !open.includes(file));
    this.replace('project', byFile(all));
    for (const file of onceOpen) this.set('open', file, undefined);
    await inDepth;
    await this.checkClosed(signal);
    const { cache } = project;
    if (!cache.folder) return;
    await sleep(SAVE_PAUSE_MS, undefined, { signal });
    await cache.save(signal);
  }

  /** Typing does not cancel this, or a slow warehouse would never answer. Each new answer restarts the checks. */
  private ask(open: readonly string[]): void {
    const { session, asked } = this;
    const { signal } = this.closed;
    const { expiredAt } = session.analysis.warehouseCache;
    for (const file of session.trusted ? open : []) {
      if (asked.has(file) && (!this.mayAskAgain || asked.get(file) === expiredAt)) continue;
      asked.set(file, expiredAt);
      this.asking = this.asking
        .then(async () => {
          if (asked.get(file) !== expiredAt) return;
          // A properties file may list a thousand sources.
          const nodes = session.project.nodesInFile(file).filter((node) => node.resourceType !== 'source');
          await this.checker.inDepth(nodes, { mayAsk: true, signal });
        })
        .catch((error: unknown) => void (signal.aborted || this.host.onError(error)));
    }
    this.mayAskAgain = false;
  }

  private async checkInDepth(open: readonly string[], signal: AbortSignal): Promise<void> {
    const nodes = open.flatMap((file) => this.session.project.nodesInFile(file));
    const before = this.openNodes;
    this.openNodes = new Map(nodes.map((node) => [node.id, node]));
    for (const [id, node] of before) if (!this.openNodes.has(id)) this.checker.closed(node);
    await this.checkNodes(nodes, { mayAsk: false, signal });
    const findings = await this.checker.inDepth(nodes, { mayAsk: false, signal }, false);
    signal.throwIfAborted();
    this.replace('depth', byFile(findings));
  }

  /** The nodes whose findings an edit most likely changes go first, as the next key cancels this. */
  private async checkClosed(signal: AbortSignal): Promise<void> {
    const { project } = this.session;
    const marked = [...this.ofNodes.keys()].flatMap((id) => {
      const node = project.node(id);
      if (!node?.enabled) this.setOfNode(id, []);
      return node ?? [];
    });
    const children = [...this.openNodes.values()].flatMap((node) => project.children(node));
    const nodes = [...new Set([...marked, ...children, ...project.nodes()])];
    await this.checkNodes(
      nodes.filter(({ id }) => !this.openNodes.has(id)),
      { mayAsk: false, signal },
    );
  }

  private async checkNodes(nodes: readonly Node[], options: DepthOptions): Promise<void> {
    const pacer = new Pacer(options.signal);
    for (const node of nodes) {
      await pacer.pause();
      const findings = await this.checker.inDepth([node], options, true);
      options.signal.throwIfAborted();
      this.setOfNode(node.id, findings);
    }
  }

  private setOfNode(id: string, findings: readonly Finding[]): void {
    const { files } = this.session.project;
    const before = (this.ofNodes.get(id) ?? []).map(({ finding }) => finding);
    if (findings.length === 0) this.ofNodes.delete(id);
    else
      this.ofNodes.set(
        id,
        findings.map((finding) => ({ finding, text: files.read(finding.place.file) })),
      );
    for (const file of byFile([...before, ...findings]).keys()) this.host.report(file, this.findingsIn(file));
  }

  private replace(layer: Layer, next: ReadonlyMap<string, readonly Finding[]>): void {
    for (const file of new Set([...this.layers[layer].keys(), ...next.keys()]))
      this.set(layer, file, next.get(file));
  }

  private set(layer: Layer, file: string, findings: readonly Finding[] | undefined): void {
    const text = this.session.project.files.read(file);
    if (this.texts.get(file) !== text) for (const each of Object.values(this.layers)) each.delete(file);
    if (findings) this.layers[layer].set(file, findings);
    else this.layers[layer].delete(file);
    if (Object.values(this.layers).some((each) => each.has(file))) this.texts.set(file, text);
    else this.texts.delete(file);
    this.host.report(file, this.findingsIn(file));
  }
}

function byFile(findings: readonly Finding[]): Map<string, Finding[]> {
  return groupBy(findings, ({ place }) => place.file);
}

/** Where both speak of one fault, the whole project knows better: it may have seen a model fail on it. */
function overlay(fresh: readonly Finding[], older: readonly Finding[]): Finding[] {
  const identity = ({ code, place }: Finding): string => JSON.stringify([code, place]);
  const known = new Set(older.map(identity));
  return [...older, ...fresh.filter((finding) => !known.has(identity(finding)))];
}
