/** Background work that each change cancels and starts again. */
export class Restartable {
  private timer: NodeJS.Timeout | undefined;
  private running: AbortController | undefined;
  private isStopped = false;

  constructor(
    private readonly work: (signal: AbortSignal) => Promise<void>,
    private readonly onError: (error: unknown) => void,
  ) {}

  restart(delayMs: number): void {
    this.cancel();
    if (!this.isStopped) this.timer = setTimeout(() => this.start(), delayMs);
  }

  /** Stops the task permanently: it cannot be restarted. */
  stop(): void {
    this.isStopped = true;
    this.cancel();
  }

  private start(): void {
    const { signal } = (this.running = new AbortController());
    this.work(signal).catch((error: unknown) => signal.aborted || this.onError(error));
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.running?.abort();
    this.running = undefined;
  }
}
