import type { SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';

/** A line that the process printed, or why it has ended. */
export type Output = { line: string } | { end: string };

/** A child process whose lines can be awaited synchronously, as a render must. A thread owns its pipes. */
export class BlockingProcess {
  private readonly channel = new MessageChannel();
  private readonly outputCount = new Int32Array(new SharedArrayBuffer(4));
  private readonly thread: Worker;
  private readonly firstOutput: Promise<unknown>;

  constructor(program: string, args: string[], options: SpawnOptions) {
    const port = this.channel.port2;
    const workerData = { command: [program, args, options], port, outputCount: this.outputCount };
    this.thread = new Worker(RELAY, { eval: true, execArgv: [], workerData, transferList: [port] });
    // An idle process must not keep a command from exiting. It ends when its input closes.
    this.firstOutput = once(this.thread, 'message').finally(() => this.thread.unref());
  }

  /** Settles once the first `read` need not wait. */
  async started(): Promise<void> {
    await this.firstOutput;
  }

  write(line: string): void {
    this.channel.port1.postMessage(line);
  }

  read(timeoutMs: number): Output {
    for (;;) {
      const count = Atomics.load(this.outputCount, 0);
      const received = receiveMessageOnPort(this.channel.port1);
      if (received) return received.message as Output;
      if (Atomics.wait(this.outputCount, 0, count, timeoutMs) === 'timed-out')
        return { end: `no answer in ${timeoutMs / 1000} s` };
    }
  }

  kill(): void {
    this.channel.port1.postMessage(null);
  }
}

/** The thread's code is text, so that it runs the same from the sources and from the bundle. */
const RELAY = `
const { parentPort, workerData: { command, port, outputCount } } = require('node:worker_threads');
const { createInterface } = require('node:readline');
const child = require('node:child_process').spawn(...command);
let lastError = '';
function relay(output) {
  port.postMessage(output);
  if (Atomics.add(outputCount, 0, 1) === 0) parentPort.postMessage('started');
  Atomics.notify(outputCount, 0);
}
createInterface(child.stderr).on('line', (line) => (lastError = line || lastError));
// Python's start-up files can print before our code takes the pipe for itself.
createInterface(child.stdout).on('line', (line) => line.startsWith('{"') && relay({ line }));
child.stdin.on('error', () => {});
child.on('error', (error) => (lastError = error.message));
child.on('close', () => (relay({ end: lastError }), port.close()));
port.on('message', (line) => (line === null ? child.kill('SIGKILL') : child.stdin.write(line + '\\n')));
`;
