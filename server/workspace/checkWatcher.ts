import { setTimeout as sleep } from 'node:timers/promises';
import type { Change } from '../runs/host';
import { groupBy } from '../project';
import { Restartable } from '../base/restartable';
import type { ProjectSession } from './session';
import { Checker } from '../checks/checker';
import type { Finding } from '../checks/types';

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
const HEAD_START_MS = 40;
/** The whole project is checked once typing has paused for this long. */
const PAUSE_MS = 250;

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
  /** The open files for which the warehouse has been asked since the last save or build. */
  private readonly asked = new Set<string>();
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
      for (const layer of ['open', 'project', 'depth'] as const) this.replace(layer, new Map());
    });
    this.job.restart(0);
  }

  /** What is shown for a file. Nothing once it has been edited and until it is checked again. */
  findingsIn(file: string): Finding[] {
    if (this.texts.get(file) !== this.session.project.files.read(file)) return [];
    const { open, project, depth } = this.layers;
    const fresh = open.get(file);
    const older = project.get(file) ?? [];
    return [...(fresh ? overlay(fresh, older) : older), ...(depth.get(file) ?? [])];
  }

  private restart({ causes, files }: Change): void {
    if ([...causes].some((cause) => cause !== 'edit' && cause !== 'disk')) this.asked.clear();
    for (const file of files) this.changed.add(file);
    this.job.restart(HEAD_START_MS);
  }

  private async run(signal: AbortSignal): Promise<void> {
    const { changed, checker, host, layers } = this;
    const open = host.openFiles().sort((a, b) => Number(changed.has(b)) - Number(changed.has(a)));
    changed.clear();
    for (const file of this.asked) if (!open.includes(file)) this.asked.delete(file);
    for (const file of open) {
      const findings = await checker.file(file, signal);
      signal.throwIfAborted();
      this.set('open', file, findings);
    }

    await sleep(PAUSE_MS, undefined, { signal });
    const inDepth = this.checkInDepth(open, signal);
    inDepth.catch(() => undefined);
    await host.index(signal);
    const all = await checker.all(signal);
    signal.throwIfAborted();
    const onceOpen = [...layers.open.keys()].filter((file) => !open.includes(file));
    this.replace('project', byFile(all));
    for (const file of onceOpen) this.set('open', file, undefined);
    await inDepth;
  }

  private async checkInDepth(open: readonly string[], signal: AbortSignal): Promise<void> {
    const { session, asked } = this;
    const findings: Finding[] = [];
    for (const file of open) {
      const mayAsk = session.trusted && !asked.has(file);
      // Noted first, or each pause in typing would ask again what a slow warehouse has not yet answered.
      asked.add(file);
      findings.push(...(await this.checker.inDepth(session.project.nodesInFile(file), { mayAsk, signal })));
    }
    signal.throwIfAborted();
    this.replace('depth', byFile(findings));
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
