import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import * as l10n from '@vscode/l10n';
import { difference, type TextChange } from '../base/textChange';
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
  const invocation = { executable, input, signal };
  // Reading its input, sqlfmt looks for pyproject.toml from the working directory upwards.
  // sqlfluff's dbt templater would run dbt on the saved file, with whatever its macros write to the warehouse.
  const finished = await (name === 'sqlfmt'
    ? runFormatter(session, { ...invocation, cwd: dirname(file), args: ['-', '--quiet', '--no-color'] })
    : runSqlfluff(session, file, {
        ...invocation,
        args: ['format', '--templater=jinja', '--ignore=templating'],
      }));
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
  const wanted = session.settings.formatter ?? ancestors(dirname(file)).map(configuredIn).find(Boolean);
  for (const name of wanted ? [wanted] : (['sqlfmt', 'sqlfluff'] as const)) {
    const executable = findFormatter(session, name);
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

export function findFormatter(
  { dbt, project, root, settings }: RunHost,
  name: Formatter,
): string | undefined {
  return findTool(name, dbt, {
    projectRoot: root,
    pythonInterpreter: settings.pythonPath,
    env: project.env(),
  });
}

const PACKAGES = { sqlfmt: 'shandy-sqlfmt', sqlfluff: 'sqlfluff' };

/** sqlfmt first, since a project that has both usually only lints with sqlfluff. */
function configuredIn(folder: string): Formatter | undefined {
  if (/^\[tool\.sqlfmt\]/m.test(textOf(join(folder, 'pyproject.toml')) ?? '')) return 'sqlfmt';
  return configuresSqlfluff(folder) ? 'sqlfluff' : undefined;
}

export function configuresSqlfluff(folder: string): boolean {
  const hasSection = (name: string): boolean =>
    /^\[(?:tool\.)?sqlfluff\b/m.test(textOf(join(folder, name)) ?? '');
  return isFile(join(folder, '.sqlfluff')) || ['pyproject.toml', 'setup.cfg', 'tox.ini'].some(hasSection);
}

/** Runs sqlfluff on its input as if that were the file, in the adapter's dialect unless a config names one. */
export async function runSqlfluff(
  session: RunHost,
  file: string,
  invocation: Omit<Invocation, 'cwd'>,
): Promise<Finished> {
  const args = [...invocation.args, '-', `--stdin-filename=${file}`, '--nocolor'];
  const run = (...more: string[]): Promise<Finished> =>
    runFormatter(session, { ...invocation, cwd: session.root, args: [...args, ...more] });
  const first = await run();
  return first.stderr.includes('No dialect was specified')
    ? run(`--dialect=${dialectOfProject(session.project).sqlfluffName}`)
    : first;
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

export function reasonOf({ stderr, code }: Finished): string {
  const lines = stderr
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /\w/.test(line));
  const shown = stderr.includes('Traceback') ? lines.slice(-1) : lines.slice(0, 3);
  return shown.join(' ') || `exit code ${code}`;
}
