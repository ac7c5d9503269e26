import type { ChildProcess } from 'node:child_process';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { spawn } from 'cross-spawn';
import { variable } from './discovery/disk';

export interface ProcessOptions {
  executable: string;
  args: readonly string[];
  cwd: string;
  env: Readonly<Record<string, string>>;
  platform: NodeJS.Platform;
  /** How long dbt gets to cancel its queries before it is killed. */
  graceMs: number;
  signal: AbortSignal;
  onLine(line: string, stream: 'stdout' | 'stderr'): void;
}

export interface ProcessEnd {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/**
 * Runs dbt to its end. Only a Windows batch file goes through a shell, with its arguments escaped.
 * Rejects only when it cannot be started.
 */
export async function runProcess(options: ProcessOptions): Promise<ProcessEnd> {
  const hasSignals = options.platform !== 'win32';
  // Its own process group lets one signal reach a wrapper script, dbt and whatever dbt started.
  const child = spawn(options.executable, options.args, {
    cwd: options.cwd,
    env: options.env,
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: hasSignals,
    windowsHide: true,
  });
  for (const stream of ['stdout', 'stderr'] as const) {
    createInterface({ input: child[stream], crlfDelay: Infinity }).on('line', (line) =>
      options.onLine(line, stream),
    );
  }
  const watchdog = hasSignals && child.pid !== undefined ? startWatchdog(child.pid) : undefined;

  let escalation: NodeJS.Timeout | undefined;
  const cancel = (): void => {
    if (!hasSignals) return killTree(child, options);
    // On SIGINT dbt cancels its queries; SIGTERM would leave them running.
    signalGroup(child, 'SIGINT');
    escalation = setTimeout(() => signalGroup(child, 'SIGKILL'), options.graceMs);
  };
  options.signal.addEventListener('abort', cancel, { once: true });

  return new Promise<ProcessEnd>((resolve, reject) => {
    child.on('error', reject);
    // Anything that outlives dbt would hold its pipes open, and the run would never end.
    child.on('exit', () => hasSignals && signalGroup(child, 'SIGKILL'));
    child.on('close', (code, signal) => resolve({ code, signal }));
  }).finally(() => {
    options.signal.removeEventListener('abort', cancel);
    clearTimeout(escalation);
    watchdog?.kill();
  });
}

// `read` returns when our end of the pipe closes, which happens however our process dies.
const WATCHDOG_SCRIPT = `
read -r _
kill -s INT -- "-$1" || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 1; kill -s 0 -- "-$1" || exit; done
kill -s KILL -- "-$1"`;

/** Interrupts dbt if we are killed. Windows needs none: there Node ends its children with itself. */
function startWatchdog(processGroup: number): ChildProcess {
  return spawn('/bin/sh', ['-c', WATCHDOG_SCRIPT, 'headwater-watchdog', String(processGroup)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  }).on('error', () => {
    // On a system with no /bin/sh the build matters more than its guard.
  });
}

/** On Windows, killing a batch file or conda's launcher would leave the Python that it started running. */
function killTree(child: ChildProcess, options: ProcessOptions): void {
  if (child.pid === undefined || child.exitCode !== null) return;
  const taskkill = path.join(variable(options, 'SYSTEMROOT') ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  const killAlone = (): void => void child.kill();
  spawn(taskkill, ['/pid', String(child.pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true })
    .on('error', killAlone)
    .on('exit', killAlone);
}

function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // The group has already ended.
  }
}
