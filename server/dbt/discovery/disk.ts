import fs from 'node:fs';
import os from 'node:os';

/** What discovery knows of the computer, apart from its disk. */
export interface Machine {
  env: Readonly<Record<string, string | undefined>>;
  platform: NodeJS.Platform;
}

/** Windows spells its variables in any case, as in `Path`. */
export function variable({ env, platform }: Machine, name: string): string | undefined {
  const key = platform === 'win32' ? Object.keys(env).find((each) => each.toUpperCase() === name) : name;
  return (key && env[key]) || undefined;
}

export function homeOf(machine: Machine): string {
  return variable(machine, machine.platform === 'win32' ? 'USERPROFILE' : 'HOME') ?? os.homedir();
}

export function isFile(file: string): boolean {
  return unlessUnreadable(() => fs.statSync(file, { throwIfNoEntry: false })?.isFile()) ?? false;
}

export function entriesOf(folder: string): string[] {
  return unlessUnreadable(() => fs.readdirSync(folder)) ?? [];
}

export function textOf(file: string): string {
  return startOf(file, 256 * 1024).toString('utf8');
}

export function realPathOf(file: string): string {
  return unlessUnreadable(() => fs.realpathSync.native(file)) ?? file;
}

/** At most `length` bytes: an executable can be hundreds of megabytes. */
export function startOf(file: string, length: number): Buffer {
  const descriptor = isFile(file) ? unlessUnreadable(() => fs.openSync(file, 'r')) : undefined;
  if (descriptor === undefined) return Buffer.alloc(0);
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, fs.readSync(descriptor, bytes));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Sorts names such as `python3.9` and `python3.11`. */
export function newestFirst(names: readonly string[]): string[] {
  const padded = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(8, '0'));
  return names.toSorted((left, right) => (padded(left) < padded(right) ? 1 : -1));
}

// Discovery probes many places that are missing or not ours to read; each is just not a candidate.
function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
