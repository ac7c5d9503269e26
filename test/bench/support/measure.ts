import { join } from 'node:path';
import { builtCli, dbtPath, pythonPath, runOrThrow } from '../../support';

export interface Usage {
  seconds: number;
  megabytes: number;
}

/** The wall time and peak memory of a program, from its start to its exit. */
export async function usageOf(program: string, args: string[], cwd: string): Promise<Usage> {
  const script = join(import.meta.dirname, 'usage.py');
  return JSON.parse((await runOrThrow(pythonPath(), [script, program, ...args], { cwd })).stdout);
}

/** The median of several runs of the `headwater` command, each after `before`. It has no cache but with `isWarm`. */
export async function usageOfHeadwater(
  args: string[],
  cwd: string,
  { count = 3, isWarm = false, before = (_turn: number): void => undefined } = {},
): Promise<Usage> {
  const command = [await builtCli(), ...args, ...(isWarm ? [] : ['--no-cache']), '--dbt', dbtPath()];
  const runs = await inTurn(count, (turn) => (before(turn), usageOf(process.execPath, command, cwd)));
  const middle = (field: keyof Usage) =>
    percentile(
      runs.map((run) => run[field]),
      50,
    );
  return { seconds: middle('seconds'), megabytes: middle('megabytes') };
}

export async function residentMegabytes(pid: number): Promise<number> {
  return Number((await runOrThrow('ps', ['-o', 'rss=', '-p', String(pid)])).stdout) / 1024;
}

export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export async function inTurn<T>(count: number, work: (turn: number) => Promise<T>): Promise<T[]> {
  const results = [];
  for (let turn = 0; turn < count; turn++) results.push(await work(turn));
  return results;
}

export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((percent / 100) * values.length) - 1];
}

export function rounded(value: number): number {
  return Number(value.toPrecision(3));
}
