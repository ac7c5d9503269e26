import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import * as l10n from '@vscode/l10n';
import type { TextChange } from '../base/textChange';
import { findTool } from '../dbt';
import { ancestors } from '../base/files';
import { isFile, textOf } from '../dbt/discovery/disk';
import { dialectOfProject } from '../analysis/columns/graph';
import type { RunHost } from './host';

type Formatter = 'sqlfmt' | 'sqlfluff';

/** No formatter can run, whatever the file holds. */
export class NoFormatter extends Error {}

/** Formats the file's buffer with the user's formatter. Throws a message when that cannot be done. */
export async function formatFile(
  session: RunHost,
  file: string,
  signal?: AbortSignal,
): Promise<TextChange[]> {
  if (!session.trusted) throw new NoFormatter(l10n.t('Trust this workspace to run sqlfmt or sqlfluff.'));
  const { name, executable } = chooseFormatter(session, file);
  const before = session.project.files.read(file) ?? '';
  if (before.trim() === '') return [];
  const input = before.replaceAll('\r\n', '\n');
  const run = (cwd: string, args: string[]): Promise<Finished> =>
    runFormatter(session, { executable, args, cwd, input, signal });
  // Reading its input, sqlfmt looks for pyproject.toml from the working directory upwards.
  const finished = await (name === 'sqlfmt'
    ? run(dirname(file), ['-', '--quiet', '--no-color'])
    : runSqlfluff(session, file, run));
  const output = finished.stdout.replaceAll('\r\n', '\n');
  // sqlfluff exits with 1 when it has formatted the file and some rule is still broken.
  const isPartial =
    name === 'sqlfluff' &&
    finished.code === 1 &&
    (output !== input || finished.stderr.startsWith('Unfixable'));
  if ((finished.code !== 0 && !isPartial) || output.trim() === '') {
    throw new Error(l10n.t('{0} could not format this file: {1}', name, reasonOf(finished)));
  }
  if (session.project.files.read(file) !== before) return [];
  return difference(before, before.includes('\r\n') ? output.replaceAll('\n', '\r\n') : output);
}

/** The setting, or else the one that the nearest configuration names, or else whichever is installed. */
function chooseFormatter(session: RunHost, file: string): { name: Formatter; executable: string } {
  const { dbt, project, root, settings } = session;
  const wanted = settings.formatter ?? ancestors(dirname(file)).map(configuredIn).find(Boolean);
  for (const name of wanted ? [wanted] : (['sqlfmt', 'sqlfluff'] as const)) {
    const executable = findTool(name, dbt, {
      projectRoot: root,
      pythonInterpreter: settings.pythonPath,
      env: project.env(),
    });
    if (executable) return { name, executable };
  }
  throw new NoFormatter(
    wanted
      ? l10n.t(
          'This project is formatted with {0}, which was not found. Install it beside dbt with "pip install {1}".',
          wanted,
          PACKAGES[wanted],
        )
      : l10n.t(
          'Formatting needs sqlfmt or sqlfluff. Install one beside dbt, with "pip install {0}" or "pip install {1}".',
          PACKAGES.sqlfmt,
          PACKAGES.sqlfluff,
        ),
  );
}

const PACKAGES = { sqlfmt: 'shandy-sqlfmt', sqlfluff: 'sqlfluff' };

/** sqlfmt first, since a project that has both usually only lints with sqlfluff. */
function configuredIn(folder: string): Formatter | undefined {
  const settings = ['pyproject.toml', 'setup.cfg', 'tox.ini']
    .map((name) => textOf(join(folder, name)))
    .join('\n');
  if (/^\[tool\.sqlfmt\]/m.test(settings)) return 'sqlfmt';
  return isFile(join(folder, '.sqlfluff')) || /^\[(?:tool\.)?sqlfluff\b/m.test(settings)
    ? 'sqlfluff'
    : undefined;
}

async function runSqlfluff(
  session: RunHost,
  file: string,
  run: (cwd: string, args: string[]) => Promise<Finished>,
): Promise<Finished> {
  // sqlfluff's dbt templater would run dbt on the saved file, with whatever its macros write to the warehouse.
  const args = [
    'format',
    '-',
    `--stdin-filename=${file}`,
    '--templater=jinja',
    '--ignore=templating',
    '--nocolor',
  ];
  const withDialect = [...args, `--dialect=${dialectOfProject(session.project).sqlfluffName}`];
  const first = await run(session.root, args);
  return first.stderr.includes('No dialect was specified') ? run(session.root, withDialect) : first;
}

interface Finished {
  code: number;
  stdout: string;
  stderr: string;
}

interface Invocation {
  executable: string;
  args: string[];
  cwd: string;
  input: string;
  signal: AbortSignal | undefined;
}

const TIMEOUT_SECONDS = 120;

function runFormatter(
  session: RunHost,
  { executable, args, cwd, input, signal }: Invocation,
): Promise<Finished> {
  const env = { ...session.project.env(), PYTHONUTF8: '1', PYTHONIOENCODING: 'utf-8' };
  const limits = { timeout: TIMEOUT_SECONDS * 1000, maxBuffer: 64 * 1024 * 1024 };
  return new Promise((resolve, reject) => {
    const child = execFile(
      executable,
      args,
      { cwd, env, signal, windowsHide: true, ...limits },
      (error, stdout, stderr) => {
        const code = error ? error.code : 0;
        if (typeof code === 'number') resolve({ code, stdout, stderr });
        else if (error?.killed)
          reject(new Error(l10n.t('{0} was stopped after {1} seconds.', executable, TIMEOUT_SECONDS)));
        else reject(error);
      },
    );
    // A formatter that stops early closes the pipe, and its exit code says why.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

function reasonOf({ stderr, code }: Finished): string {
  const lines = stderr
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /\w/.test(line));
  const shown = stderr.includes('Traceback') ? lines.slice(-1) : lines.slice(0, 3);
  return shown.join(' ') || `exit code ${code}`;
}

/** One change, without the lines that both texts start and end with, so that markers there stay put. */
function difference(before: string, after: string): TextChange[] {
  if (before === after) return [];
  const [old, made] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  const most = Math.min(old.length, made.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === made[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === made.at(-1 - tail)) tail++;
  const start = old.slice(0, head).join('').length;
  const kept = old.slice(old.length - tail).join('').length;
  return [{ start, end: before.length - kept, text: after.slice(start, after.length - kept) }];
}
