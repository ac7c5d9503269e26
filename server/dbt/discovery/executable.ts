import path from 'node:path';
import { entriesOf, isFile, realPathOf, startOf, variable, type Machine } from './disk';
import { environmentOf, installedPackages, programAt, pythonIn, type InstalledPackages } from './environment';
import type { IdentifiedDbt } from './find';

// Enough for a whole Windows launcher, which names its interpreter after its own code.
const BYTES_READ = 512 * 1024;
const MOST_WRAPPERS = 3;

/** Tells what a file named dbt is by reading it. Undefined when it cannot work, as after an uninstall. */
export function identifyExecutable(executable: string, machine: Machine): IdentifiedDbt | undefined {
  const script = behindWrappers(realPathOf(executable), machine, MOST_WRAPPERS);
  const bytes = startOf(script, BYTES_READ);
  const text = bytes.toString('utf8');
  const isScript = text.startsWith('#!') || isBatchFile(script);
  const named = machine.platform === 'win32' ? interpreterOnWindows(text) : interpreterOfScript(text);

  // A launcher that names no interpreter, or one since moved, belongs to the environment it is in.
  const python = named && isFile(named) ? named : pythonIn(environmentOf(script));
  const packages = installedPackages(script, python);
  const version = packages.versions.get('dbt_core');
  const isPythonProgram = named !== undefined || /\bfrom dbt\.[\w.]+ import\b/.test(text);

  if (!isScript && isGoProgram(bytes)) return { kind: 'cloud', executable };
  if (version !== undefined && Number.parseInt(version) >= 2) return { kind: 'fusion', executable, version };
  if (!isPythonProgram) return { kind: isScript ? 'wrapper' : 'fusion', executable };
  if (version === undefined || python === undefined) {
    // The Cloud CLI is the distribution named just `dbt`.
    if (packages.versions.has('dbt')) return { kind: 'cloud', executable };
    // A batch file may start any Python, which then finds dbt in a way of its own.
    return isBatchFile(script) ? { kind: 'wrapper', executable } : undefined;
  }
  return {
    kind: 'python',
    installation: { version, executable, python, sitePackages: packages.sitePackages },
    adapters: adaptersOf(packages),
  };
}

function behindWrappers(file: string, machine: Machine, remaining: number): string {
  const target = remaining > 0 ? startedBy(file, machine) : undefined;
  return target && isFile(target) ? behindWrappers(realPathOf(target), machine, remaining - 1) : file;
}

function startedBy(file: string, machine: Machine): string | undefined {
  // conda's launcher names nothing: it runs the script that lies beside it.
  if (/\.exe$/i.test(file)) return file.replace(/\.exe$/i, '-script.py');
  const text = startOf(file, 8192).toString('utf8');
  if (isBatchFile(file)) return startedByBatchFile(file, text, machine);
  // Homebrew and Nix install a shell script that sets variables and then runs the real one.
  const [, quoted, bare] = /\bexec\s.*?(?:"(\/[^"$]*dbt[\w-]*)"|(\/[^\s"$]*dbt[\w-]*)\s)/.exec(text) ?? [];
  return text.startsWith('#!') ? (quoted ?? bare) : undefined;
}

/** Follows only a line that hands all arguments to a dbt named by its path, as in `"%~dp0venv\Scripts\dbt" %*`. */
function startedByBatchFile(file: string, text: string, machine: Machine): string | undefined {
  const [, quoted, bare] =
    /^[@ \t]*(?:call +)?(?:"([^"\r\n]*dbt(?:\.\w+)?)"|(\S*dbt(?:\.\w+)?)) +%\*/im.exec(text) ?? [];
  const target = (quoted ?? bare ?? '')
    .replace(/^%~dp0/i, () => path.dirname(file) + path.sep)
    .replace(/%(\w+)%/g, (written, name: string) => variable(machine, name.toUpperCase()) ?? written)
    .replaceAll('\\', path.sep);
  return path.isAbsolute(target) ? programAt(path.normalize(target), machine) : undefined;
}

function isBatchFile(file: string): boolean {
  return /\.(bat|cmd)$/i.test(file);
}

function interpreterOfScript(text: string): string | undefined {
  if (!text.startsWith('#!')) return undefined;
  // pip and uv go through sh when the interpreter's path is long or holds a space.
  const [, double, single, bare] = /^'''exec' (?:"(\/[^"]+)"|'(\/[^']+)'|(\/\S+))/m.exec(text) ?? [];
  return double ?? single ?? bare ?? /^#!\s*(\/\S*\/python[\d.]*)\s/.exec(text)?.[1];
}

/** pip's launchers and conda's scripts hold a shebang line. uv's launchers and batch files hold the bare path. */
function interpreterOnWindows(text: string): string | undefined {
  const [, shebang, bare] =
    /#!"?([^"\r\n\0]{1,500}python\w*\.exe)|([A-Z]:\\[^"\r\n\0]{1,500}python\w*\.exe)/i.exec(text) ?? [];
  return shebang ?? bare;
}

/** The Cloud CLI is written in Go, whose linker marks the start of every program; Fusion is not. */
function isGoProgram(bytes: Buffer): boolean {
  return bytes.includes('Go build ID:') || bytes.includes('\x04\0\0\0Go\0\0');
}

function adaptersOf({ sitePackages, versions }: InstalledPackages): Record<string, string> {
  const types = sitePackages.flatMap((folder) => entriesOf(path.join(folder, 'dbt', 'adapters')));
  return Object.fromEntries(
    types.flatMap((type) => {
      const version = versions.get(`dbt_${type}`);
      return version === undefined ? [] : [[type, version]];
    }),
  );
}
