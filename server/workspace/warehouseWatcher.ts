import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type DescribedTable, hasContract, isDescribable } from '../analysis/describe';
import { Restartable } from '../base/restartable';
import type { Finding } from '../checks';
import { outdatedCatalogFindings, outdatedSources } from '../checks/rules/catalog';
import { warehouseFindings } from '../checks/rules/warehouse';
import { type Node, Pacer } from '../project';
import { relativesOf } from '../project/relatives';
import type { Change } from '../runs/host';
import { WarehouseError } from '../warehouse';
import type { ProjectSession } from './session';

export interface WarehouseWatcherHost {
  openFiles(): string[];
  /** Replaces all that was reported. */
  report(findings: readonly Finding[]): void;
  /** Called once, until the warehouse has answered again. */
  onOutage(error: WarehouseError): void;
  onError(error: unknown): void;
}

/** After an edit, what it has outdated is taken away this much later, so that the preview goes first. */
const HEAD_START_MS = 40;
/** A warehouse that costs nothing is asked once typing has paused for this long. */
const PAUSE_MS = 600;
/** The most nodes that one change has checked besides the open ones. */
export const MOST_FOLLOWERS = 200;

/** Has the warehouse check the open and saved nodes, and the descendants of those whose types change. */
export class WarehouseWatcher {
  private readonly job: Restartable;
  private isRunning = false;
  private runsAgain = false;
  /** The current run began with a pause, and so with no expiry of the answers. */
  private isAfterPause = false;
  /** Something other than typing has happened since the warehouse was last asked. */
  private isDue = false;
  /** Another dbt may be about to open an embedded database, which a question would lock. */
  private isHeld = false;
  private isDown = false;
  private settledProfile: unknown;
  private askedFiles = new Set<string>();
  private readonly changedFiles = new Set<string>();
  /** By id: the nodes that are waiting for their turn, and those that had findings when they last had one. */
  private readonly followers = new Set<string>();
  private readonly failing = new Set<string>();
  private readonly tables = new Map<string, DescribedTable | undefined>();

  constructor(
    private readonly session: ProjectSession,
    private readonly host: WarehouseWatcherHost,
  ) {
    this.job = new Restartable((signal) => this.run(signal), host.onError);
    session.on('changed', (change) => this.restart(change));
    session.onClose(() => {
      this.job.stop();
      host.report([]);
    });
    this.restart({ causes: new Set(['options']), files: new Set() });
  }

  private restart({ causes, files }: Change): void {
    const { analysis, project, settings } = this.session;
    analysis.describer.isEnabled = settings.warehouseChecks !== false;
    // Neither an answer nor the disk's echo of a save outdates a question that is on its way.
    const open = this.host.openFiles();
    const isEcho = (cause: string): boolean =>
      cause === 'disk' && [...files].every((file) => open.includes(file));
    if (this.isRunning && [...causes].every((cause) => cause === 'answers' || isEcho(cause))) {
      this.runsAgain = true;
      return;
    }
    this.runsAgain = false;
    const isSettled = (['save', 'disk', 'options', 'built'] as const).some((cause) => causes.has(cause));
    if (isSettled) this.settledProfile = project.configuration.profile;
    this.isDue ||= isSettled;
    this.isHeld = causes.has('building') || (this.isHeld && !isSettled);
    if (causes.has('save') || causes.has('disk')) for (const file of files) this.changedFiles.add(file);
    this.job.restart(causes.has('save') ? 0 : HEAD_START_MS);
  }

  private async run(signal: AbortSignal): Promise<void> {
    const { analysis, project } = this.session;
    await this.publish(signal);
    const open = this.host.openFiles();
    const isOpened = open.some((file) => !this.askedFiles.has(file));
    // A profile that is being typed may name any host.
    const isTyped = !isDeepStrictEqual(project.configuration.profile, this.settledProfile);
    if (this.isHeld || isTyped || !analysis.describer.canAsk) return;
    this.isAfterPause = !this.isDue && !isOpened;
    if (this.isAfterPause) {
      if (!analysis.describer.isFree || this.isDown) return;
      await sleep(PAUSE_MS, undefined, { signal });
    }
    this.isRunning = true;
    signal.addEventListener('abort', () => (this.isRunning = false));
    // An edit cancels what a save began, and the next save or pause takes it up.
    this.isDue = false;
    this.askedFiles = new Set(open);
    try {
      await this.ask(open, signal);
    } catch (error) {
      if (signal.aborted || !(error instanceof WarehouseError)) throw error;
      if (!this.isDown) this.host.onOutage(error);
      this.isDown = true;
    } finally {
      if (!signal.aborted) this.isRunning = false;
    }
    await this.publish(signal);
    if (this.runsAgain) this.restart({ causes: new Set(['answers']), files: new Set() });
  }

  private async ask(open: readonly string[], signal: AbortSignal): Promise<void> {
    const { analysis, project } = this.session;
    if (open.length + this.changedFiles.size + this.followers.size + this.failing.size === 0) return;
    await project.index({ signal });
    const byId = (ids: Iterable<string>): Node[] => [...ids].flatMap((id) => project.node(id) ?? []);
    const changed = this.nodesOf([...this.changedFiles]).slice(0, MOST_FOLLOWERS);
    await this.describe(changed, signal);
    this.follow(changed);
    this.changedFiles.clear();
    await this.describe([...this.nodesOf(open), ...byId(this.failing)], signal);
    this.follow([]);
    await this.describe(byId(this.followers), signal);
    this.followers.clear();
    this.follow([]);
    this.followers.clear();
    await analysis.columns.catalog.read(outdatedSources(analysis), signal);
  }

  private async describe(nodes: readonly Node[], signal: AbortSignal): Promise<void> {
    if (nodes.length === 0) return;
    const { analysis } = this.session;
    await analysis.describer.describe(nodes, signal);
    // The user may have added the column a moment ago, so a new finding rests on no earlier answer.
    const isNew = (node: Node): boolean =>
      !this.failing.has(node.id) && warehouseFindings(analysis, [node]).length > 0;
    if (this.isAfterPause) await analysis.describer.describe(nodes.filter(isNew), signal, true);
    this.isDown = false;
    await this.publish(signal);
  }

  /** Notes the descendants of the nodes whose types have changed. With nothing to compare, a saved node's have. */
  private follow(saved: readonly Node[]): void {
    const { analysis, project } = this.session;
    const changed: Node[] = [];
    let hasNewTypes = false;
    for (const node of analysis.describer.askedNodes()) {
      const table = analysis.describer.knownTable(node);
      const last = this.tables.get(node.id);
      if (!table || isDeepStrictEqual(table, last)) continue;
      this.tables.set(node.id, table);
      hasNewTypes = true;
      if (last || saved.includes(node)) changed.push(node);
    }
    const descendants = relativesOf(project, changed, 'downstream').filter(isDescribable);
    for (const { id } of descendants) if (this.followers.size < MOST_FOLLOWERS) this.followers.add(id);
    // The views that show types draw them again.
    if (hasNewTypes) this.session.noteChange('answers');
  }

  /** A properties file stands for the models whose contracts it holds. */
  private nodesOf(files: readonly string[]): Node[] {
    const { project } = this.session;
    const contracted = project
      .nodes()
      .filter((node) => hasContract(node) && files.includes(node.properties?.place.file ?? ''));
    const own = files.flatMap((file) => project.nodesInFile(file));
    return [...own, ...contracted].filter((node) => node.enabled && isDescribable(node));
  }

  private async publish(signal: AbortSignal): Promise<void> {
    const { analysis, project } = this.session;
    // A description reads every node's table, so after a macro's edit it would index the project in one stretch.
    if (analysis.describer.hasBeenAsked) await project.index({ signal });
    const findings = await new Pacer(signal).flatMap(analysis.describer.askedNodes(), (node) => {
      const own = warehouseFindings(analysis, [node]);
      if (own.length > 0) this.failing.add(node.id);
      else if (analysis.describer.known(node)?.table) this.failing.delete(node.id);
      return own;
    });
    signal.throwIfAborted();
    this.host.report([...findings, ...outdatedCatalogFindings(analysis)]);
  }
}
