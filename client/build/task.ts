import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { BuildResult } from '../../server/protocol/build';
import type { Context } from '../context';

export interface TaskOptions {
  title: string;
  root: string;
  /** Show the terminal only if the run fails. */
  quiet?: boolean;
}

/** A request to the server, whose `headwater/runProgress` lines for `runId` go to the terminal. */
export type TaskWork<Result> = (runId: string, token: vscode.CancellationToken) => Promise<Result>;

type Ending = Pick<BuildResult, 'status'>;

/** One execution of a task. Rerun Last Task starts another. */
export interface StartedTask extends TaskOptions {
  runId: string;
  ended: Promise<unknown>;
}

const didStartTask = new vscode.EventEmitter<StartedTask>();
export const onDidStartTask = didStartTask.event;

const running = new Set<vscode.CancellationTokenSource>();

/** Shows a dbt run of the server's as a task. Undefined when the work threw, which the terminal shows. */
export function runInTask<Result extends Ending>(
  context: Context,
  { title, root, quiet }: TaskOptions,
  work: TaskWork<Result>,
): Promise<Result | undefined> {
  const announcedWork: TaskWork<Result> = (runId, token) => {
    const result = work(runId, token);
    didStartTask.fire({ title, root, runId, ended: Promise.allSettled([result]) });
    return result;
  };
  return new Promise((resolve, reject) => {
    const task = new vscode.Task(
      // VS Code refuses a second task with the same definition, whereas our runs queue.
      { type: 'headwater', run: randomUUID() },
      vscode.workspace.getWorkspaceFolder(vscode.Uri.file(root)) ?? vscode.TaskScope.Workspace,
      title,
      'Headwater',
      new vscode.CustomExecution(async () => new RunTerminal(context, announcedWork, resolve)),
      [],
    );
    task.presentationOptions = {
      reveal: quiet ? vscode.TaskRevealKind.Silent : vscode.TaskRevealKind.Always,
      panel: vscode.TaskPanelKind.Shared,
      clear: true,
      echo: false,
      showReuseMessage: false,
    };
    vscode.tasks.executeTask(task).then(undefined, reject);
  });
}

export function cancelTasks(): void {
  for (const cancellation of running) cancellation.cancel();
}

export function toTerminalText(line: string): string {
  return `${line}\n`.replace(/\r?\n/g, '\r\n');
}

const CONTROL_C = '\x03';
const EXIT_CODES = { success: 0, failed: 1, cancelled: 130 };

class RunTerminal<Result extends Ending> implements vscode.Pseudoterminal {
  private readonly didWrite = new vscode.EventEmitter<string>();
  private readonly didClose = new vscode.EventEmitter<number>();
  readonly onDidWrite = this.didWrite.event;
  readonly onDidClose = this.didClose.event;
  private readonly cancellation = new vscode.CancellationTokenSource();

  constructor(
    private readonly context: Context,
    private readonly work: TaskWork<Result>,
    private readonly ended: (result: Result | undefined) => void,
  ) {}

  open(): void {
    void this.run();
  }

  close(): void {
    this.cancellation.cancel();
  }

  handleInput(data: string): void {
    if (data === CONTROL_C) this.cancellation.cancel();
  }

  private async run(): Promise<void> {
    const runId = randomUUID();
    const listeners = vscode.Disposable.from(
      this.context.server.onNotification('headwater/runProgress', (progress) => {
        if (progress.runId === runId && progress.line !== undefined) this.write(progress.line);
      }),
      this.cancellation.token.onCancellationRequested(() => this.write(vscode.l10n.t('Stopping dbt…'))),
    );
    this.setRunning(true);
    let result: Result | undefined;
    try {
      result = await this.work(runId, this.cancellation.token);
    } catch (error) {
      this.write(`\x1b[31m${(error as Error).message}\x1b[0m`);
    }
    listeners.dispose();
    this.setRunning(false);
    this.didClose.fire(EXIT_CODES[result?.status ?? 'failed']);
    this.ended(result);
  }

  private write(line: string): void {
    this.didWrite.fire(toTerminalText(line));
  }

  private setRunning(isRunning: boolean): void {
    if (isRunning) running.add(this.cancellation);
    else running.delete(this.cancellation);
    void vscode.commands.executeCommand('setContext', 'headwater.building', running.size > 0);
  }
}
