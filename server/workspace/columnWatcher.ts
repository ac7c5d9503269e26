import type { Node, Problem } from '../project';
import { Restartable } from '../base/restartable';
import type { ProjectSession } from './session';
import { columnProblems, hasColumns } from '../checks/columns/problems';
import { type RemovalProblem, Removals } from '../checks/columns/removals';

export interface WatcherHost {
  openFiles: ReadonlySet<string>;
  /** All the column problems of the open files, each time they are worked out. */
  report(problems: readonly (Problem | RemovalProblem)[]): void;
  onError(error: unknown): void;
}

/** Waits for a pause in typing, which also keeps the SQL parser's start behind the first preview. */
const PAUSE_MS = 300;

/** Keeps the column problems of a project's open files current. */
export class ColumnWatcher {
  private readonly removals = new Removals();
  /** The open nodes, as of the last check. */
  private watched = new Map<string, Node>();
  private mayAskAgain = false;
  private readonly job = new Restartable(
    (signal) => this.check(signal),
    (error) => this.host.onError(error),
  );
  private readonly closed = new AbortController();

  constructor(
    private readonly session: ProjectSession,
    private readonly host: WatcherHost,
  ) {}

  /** Runs until the session closes. */
  start(): void {
    const { session } = this;
    session.on('changed', ({ causes }) => {
      this.mayAskAgain ||= causes.has('save') || causes.has('options');
      this.job.restart(PAUSE_MS);
    });
    session.on('built', () => (this.mayAskAgain = true));
    session.analysis.columns.on('catalog', () => this.job.restart(PAUSE_MS));
    session.onClose(() => {
      this.closed.abort();
      this.job.stop();
    });
    this.job.restart(PAUSE_MS);
  }

  private async check(signal: AbortSignal): Promise<void> {
    const { session, host } = this;
    const files = [...host.openFiles].filter((file) => session.reads(file));
    const nodes = [...new Set(files.flatMap((file) => session.project.nodesInFile(file)))].filter(hasColumns);
    this.watch(nodes);
    if (nodes.length === 0) return host.report([]);
    const problems = await columnProblems(session.analysis, nodes, signal);
    const graph = session.analysis.columns.graph(signal);
    for (const node of nodes) {
      if (host.openFiles.has(node.file)) problems.push(...(await this.removals.problemsOf(graph, node)));
    }
    if (!signal.aborted) host.report(problems);
  }

  /** The catalog is read for what has just been opened, and again after a save or a build. */
  private watch(nodes: readonly Node[]): void {
    const before = this.watched;
    this.watched = new Map(nodes.map((node) => [node.id, node]));
    for (const [id, node] of before) if (!this.watched.has(id)) this.removals.forget(node);
    const edited = nodes.filter(
      (node) => node.resourceType !== 'source' && this.host.openFiles.has(node.file),
    );
    const toAsk = edited.filter((node) => this.mayAskAgain || !before.has(node.id));
    this.mayAskAgain = false;
    const { signal } = this.closed;
    if (toAsk.length === 0) return;
    this.session.analysis.columns
      .readCatalog(toAsk, signal)
      .catch((error: unknown) => signal.aborted || this.host.onError(error));
  }
}
