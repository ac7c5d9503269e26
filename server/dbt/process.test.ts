import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { run, runOrThrow, temporaryFolder } from '../../test/support';
import { type ProcessOptions, runProcess } from './process';

/** Node stands in for a dbt that misbehaves in ways that the real one will not on demand. */
function optionsFor(script: string): Omit<ProcessOptions, 'signal' | 'onLine'> {
  const args = ['-e', script];
  return { executable: process.execPath, args, cwd: '.', env: {}, platform: process.platform, graceMs: 100 };
}

/** A process that has ended but is not yet reaped counts as gone. */
async function isAlive(pid: number): Promise<boolean> {
  return /^\s*[^Z\s]/.test((await run('ps', ['-o', 'stat=', '-p', String(pid)])).stdout);
}

test('passes arguments as they are, with no shell', async () => {
  const lines: string[] = [];
  const hostile = ['$(echo no); "a" & b', '--売上 *'];
  const options = optionsFor('console.log(process.argv.slice(1).join("\\r\\n"))');
  const args = [...options.args, '--', ...hostile];
  await runProcess({
    ...options,
    args,
    signal: new AbortController().signal,
    onLine: (line) => lines.push(line),
  });
  expect(lines).toEqual(hostile);
});

const HOSTILE = ['--vars={"a": "x & echo no"}', '%PATH% ^ !a! | b', '--select=売上 *', 'C:\\a b\\'];

test.runIf(process.platform === 'win32')('passes arguments through a batch file as they are', async () => {
  const folder = temporaryFolder({
    'dbt.cmd': `@"${process.execPath}" "%~dp0print.cjs" %*\r\n`,
    'print.cjs': 'console.log(process.argv.slice(2).join("\\n"))',
  });
  const lines: string[] = [];
  const command = {
    executable: join(folder, 'dbt.cmd'),
    args: HOSTILE,
    signal: new AbortController().signal,
  };
  await runProcess({ ...optionsFor(''), ...command, onLine: (line) => lines.push(line) });
  expect(lines).toEqual(HOSTILE);
});

describe.skipIf(process.platform === 'win32')('with scripts in place of the programs of Windows', () => {
  function folderWithScript(name: string, code: string, files = {}) {
    const folder = temporaryFolder({ ...files, [name]: `#!/bin/sh\n${code}` });
    chmodSync(join(folder, name), 0o755);
    return folder;
  }

  test('gives a batch file to cmd.exe, with each argument inside quotes', async () => {
    const folder = folderWithScript('cmd.exe', 'printf "%s\\n" "$@"', { 'dbt.cmd': '@dbt %*' });
    const options = {
      ...optionsFor(''),
      executable: join(folder, 'dbt.cmd'),
      args: HOSTILE,
      platform: 'win32',
    };
    // With no loader in the child, only cross-spawn sees the platform that it is told.
    const bundle = join(folder, 'process.mjs');
    await build({
      entryPoints: [join(import.meta.dirname, 'process.ts')],
      outfile: bundle,
      bundle: true,
      platform: 'node',
      format: 'esm',
    });
    const script = `
      Object.defineProperty(process, 'platform', { value: 'win32' });
      const { runProcess } = await import(${JSON.stringify(bundle)});
      await runProcess({ ...${JSON.stringify(options)}, signal: new AbortController().signal, onLine: (line) => console.log(line) });`;
    const env = { ...process.env, comspec: join(folder, 'cmd.exe') };
    const { stdout } = await runOrThrow(process.execPath, ['--input-type=module', '-e', script], { env });
    const [flag, line = ''] = stdout.trim().split('\n').slice(-2);
    expect(flag).toBe('/c');
    expect(line.slice(1, -1).replace(/"[^"]*"/g, '')).toBe(' '.repeat(HOSTILE.length));
    expect(line).toContain('%%cd:~,%PATH%%cd:~,%');
  });

  test('has taskkill end the whole tree of a cancelled run', async () => {
    const folder = folderWithScript(
      'System32/taskkill.exe',
      '[ "$1 $3 $4" = "/pid /t /f" ] && kill -s KILL "$2"',
    );
    const abort = new AbortController();
    const end = await runProcess({
      ...optionsFor(
        'process.on("SIGTERM", () => process.exit(3)); console.log(1); setInterval(() => {}, 1000)',
      ),
      platform: 'win32',
      env: { SystemRoot: folder },
      signal: abort.signal,
      onLine: () => abort.abort(),
    });
    expect(end.signal).toBe('SIGKILL');
  });
});

describe.skipIf(process.platform === 'win32')('with signals', () => {
  test('kills a process that ignores SIGINT, and what it started', async () => {
    const abort = new AbortController();
    let childPid = 0;
    const end = await runProcess({
      ...optionsFor(`
        process.on('SIGINT', () => {});
        const stay = "process.on('SIGINT', () => {}); console.log(process.pid); setInterval(() => {}, 1000)";
        require('child_process').spawn(process.execPath, ['-e', stay], { stdio: 'inherit' });`),
      signal: abort.signal,
      onLine(line) {
        childPid = Number(line);
        abort.abort();
      },
    });
    expect(end.signal).toBe('SIGKILL');
    await expect.poll(() => isAlive(childPid), { timeout: 10_000 }).toBe(false);
  });

  test('ends the process when our own is killed', async () => {
    const options = optionsFor('console.log(process.pid); setInterval(() => {}, 1000)');
    const script = `
      import { runProcess } from ${JSON.stringify(new URL('./process.ts', import.meta.url))};
      runProcess({ ...${JSON.stringify(options)}, signal: new AbortController().signal, onLine: (line) => console.log(line) });`;
    const server = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script]);
    const pid = Number(String(await once(server.stdout, 'data')));
    expect(await isAlive(pid)).toBe(true);
    server.kill('SIGKILL');
    await expect.poll(() => isAlive(pid), { timeout: 20_000 }).toBe(false);
  });
});
