import path from 'node:path';
import type { DbtInstallation } from '../../project/types';
import { ancestors } from '../../base/files';
import { homeOf, isFile, variable, type Machine } from './disk';
import { dbtInEnvironment, environmentOf, programAt } from './environment';
import { identifyExecutable } from './executable';
import { poetryEnvironments } from './poetry';
import { environmentsBehindShims } from './shims';

export interface FindDbtOptions {
  projectRoot: string;
  /** A dbt executable, a Python interpreter, an environment's folder, or a command on PATH. */
  setting?: string;
  /** The interpreter chosen in the editor's Python extension. */
  pythonInterpreter?: string;
  env: Readonly<Record<string, string | undefined>>;
  platform?: NodeJS.Platform;
}

export type DbtOrigin = 'setting' | 'venv' | 'active environment' | 'Poetry' | 'Python extension' | 'PATH';

export type IdentifiedDbt =
  /** `adapters` maps each installed adapter's type to its version. */
  | { kind: 'python'; installation: DbtInstallation; adapters: Record<string, string> }
  /** dbt 2 or Fusion, the Cloud CLI, or a script that hides what it starts (a Docker wrapper, say). */
  | { kind: 'fusion' | 'cloud' | 'wrapper'; executable: string; version?: string };

export type FoundDbt = (IdentifiedDbt & { origin: DbtOrigin }) | { kind: 'none'; message: string };

/** Finds the project's dbt from the disk alone: it starts no process, so untrusted projects may use it. */
export function findDbt(options: FindDbtOptions): FoundDbt {
  const machine = { env: options.env, platform: options.platform ?? process.platform };
  const setting = options.setting?.trim();
  if (setting) return fromSetting(setting, options.projectRoot, machine);

  for (const [origin, executable] of candidates(options, machine)) {
    const dbt = executable === undefined ? undefined : identifyExecutable(executable, machine);
    if (dbt) return { ...dbt, origin };
  }
  return { kind: 'none', message: `dbt was not found. ${installAdvice()}` };
}

/** Another Python tool of the project, such as a formatter: beside its dbt, or wherever dbt might be. */
export function findTool(name: string, dbt: FoundDbt, options: FindDbtOptions): string | undefined {
  const machine = { env: options.env, platform: options.platform ?? process.platform };
  // A tool is started with no shell, which a batch file would need.
  const command = machine.platform === 'win32' ? `${name}.exe` : name;
  const beside =
    dbt.kind === 'python' && dbtInEnvironment(environmentOf(dbt.installation.executable), machine, command);
  if (beside) return beside;
  for (const [, executable] of candidates(options, machine, command)) if (executable) return executable;
  return undefined;
}

/** What to install, naming the adapter when the profile's type is known. */
export function installAdvice(adapterType?: string): string {
  return (
    `Install it in the project's folder with "python -m venv .venv", then "pip install dbt-core ` +
    `dbt-${adapterType ?? '<adapter>'}" in that environment, or name yours in the setting headwater.dbtPath.`
  );
}

// A setting that is wrong is reported: quietly building with some other dbt would be worse.
function fromSetting(setting: string, projectRoot: string, machine: Machine): FoundDbt {
  const named = path.resolve(
    projectRoot,
    setting.replace(/^~(?=$|[\\/])/, () => homeOf(machine)),
  );
  const isInterpreter = /^python[\d.]*(\.exe)?$/i.test(path.basename(named));
  const program = programAt(named, machine);
  const executables = program
    ? [isInterpreter ? dbtInEnvironment(environmentOf(program), machine) : program]
    : [
        dbtInEnvironment(named, machine),
        ...(/[\\/]/.test(setting) ? [] : onPath(setting, projectRoot, machine)),
      ];

  for (const executable of executables) {
    const dbt = executable === undefined ? undefined : identifyExecutable(executable, machine);
    if (dbt) return { ...dbt, origin: 'setting' };
  }
  return {
    kind: 'none',
    message: `There is no working dbt at "${setting}". Name a dbt executable, a Python interpreter or a virtual environment that has dbt-core.`,
  };
}

function* candidates(
  options: FindDbtOptions,
  machine: Machine,
  command = 'dbt',
): Generator<[DbtOrigin, string | undefined]> {
  const { projectRoot, pythonInterpreter } = options;
  for (const folder of ancestors(projectRoot)) {
    for (const name of ['.venv', 'venv'])
      yield ['venv', dbtInEnvironment(path.join(folder, name), machine, command)];
  }
  for (const name of ['VIRTUAL_ENV', 'CONDA_PREFIX']) {
    const active = variable(machine, name);
    if (active) yield ['active environment', dbtInEnvironment(active, machine, command)];
  }
  for (const folder of poetryEnvironments(projectRoot, machine)) {
    yield ['Poetry', dbtInEnvironment(folder, machine, command)];
  }
  if (pythonInterpreter) {
    const folder = isFile(pythonInterpreter) ? environmentOf(pythonInterpreter) : pythonInterpreter;
    yield ['Python extension', dbtInEnvironment(folder, machine, command)];
  }
  for (const executable of onPath(command, projectRoot, machine)) yield ['PATH', executable];
}

function* onPath(command: string, projectRoot: string, machine: Machine): Generator<string | undefined> {
  const isWindows = machine.platform === 'win32';
  const written = variable(machine, 'PATH') ?? '';
  // Windows allows quotes around a folder.
  const listed = isWindows ? written.replaceAll('"', '').split(';') : written.split(':');
  // An editor started from the desktop often lacks what a shell's profile adds to PATH.
  const usual = [path.join(homeOf(machine), '.local', 'bin')];
  if (machine.platform === 'darwin') usual.push('/opt/homebrew/bin', '/usr/local/bin');

  for (const folder of new Set([...listed, ...usual].filter((entry) => path.isAbsolute(entry)))) {
    if (path.basename(folder) === 'shims') {
      for (const environment of environmentsBehindShims(folder, projectRoot, machine)) {
        yield dbtInEnvironment(environment, machine, command);
      }
    } else {
      yield programAt(path.join(folder, command), machine);
    }
  }
}
