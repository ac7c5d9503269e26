import fs from 'node:fs';
import path from 'node:path';
import { entriesOf, isFile, newestFirst, realPathOf, textOf, type Machine } from './disk';

/** The dbt packages that one interpreter can import. */
export interface InstalledPackages {
  /** The folders that hold a `dbt` package, in import order. */
  sitePackages: string[];
  /** By distribution name, as in `dbt_core`. */
  versions: Map<string, string>;
}

export function dbtInEnvironment(environment: string, machine: Machine, command = 'dbt'): string | undefined {
  return programAt(
    path.join(environment, machine.platform === 'win32' ? 'Scripts' : 'bin', command),
    machine,
  );
}

/** The file that runs for a path, which on Windows may leave out its extension. */
export function programAt(file: string, { platform }: Machine): string | undefined {
  if (platform !== 'win32' || /\.(exe|bat|cmd)$/i.test(file)) return isFile(file) ? file : undefined;
  return ['.exe', '.bat', '.cmd'].map((extension) => file + extension).find(isFile);
}

/** The environment of an interpreter or script. Links are not followed: a venv's Python is one. */
export function environmentOf(program: string): string {
  const folder = path.dirname(program);
  return /^(bin|scripts)$/i.test(path.basename(folder)) ? path.dirname(folder) : folder;
}

export function pythonIn(environment: string): string | undefined {
  return ['bin/python', 'bin/python3', 'Scripts/python.exe', 'python.exe']
    .map((name) => path.join(environment, name))
    .find(isFile);
}

/** `pip install --user` puts the script and its packages in one place and the interpreter in another. */
export function installedPackages(script: string, python: string | undefined): InstalledPackages {
  const environments = [environmentOf(script)];
  if (python) environments.push(environmentOf(python), ...inheritedEnvironment(environmentOf(python)));
  const pythonName = python && /^python\d+\.\d+/.exec(path.basename(realPathOf(python)))?.[0];
  const folders = new Set(environments.flatMap((environment) => packageFolders(environment, pythonName)));

  const importable: string[] = [];
  const versions = new Map<string, string>();
  for (const folder of folders) {
    importable.push(folder);
    for (const entry of entriesOf(folder)) {
      const [, name, version] = /^(dbt\w*)-(\d[^-]*).*\.(?:dist|egg)-info$/.exec(entry) ?? [];
      if (name && version && !versions.has(name)) versions.set(name, version);
      if (entry.endsWith('.pth')) importable.push(...editableFolders(folder, entry));
    }
  }
  return { sitePackages: importable.filter((folder) => fs.existsSync(path.join(folder, 'dbt'))), versions };
}

function packageFolders(environment: string, pythonName: string | undefined): string[] {
  const lib = path.join(environment, 'lib');
  const pythons = newestFirst(entriesOf(lib).filter((name) => name.startsWith('python')));
  const matching = pythons.filter((name) => name === pythonName);
  return [
    ...(matching.length > 0 ? matching : pythons).flatMap((name) => [
      path.join(lib, name, 'site-packages'),
      path.join(lib, name, 'dist-packages'),
    ]),
    path.join(environment, 'Lib', 'site-packages'),
    path.join(environment, 'site-packages'),
  ]
    .filter((folder) => fs.existsSync(folder))
    .map(realPathOf);
}

function inheritedEnvironment(environment: string): string[] {
  const config = textOf(path.join(environment, 'pyvenv.cfg'));
  const home = /^home\s*=\s*(.+)$/m.exec(config)?.[1];
  const inherits = /^include-system-site-packages\s*=\s*true/im.test(config);
  return home && inherits ? [environmentOf(path.join(home.trim(), 'python'))] : [];
}

/** `pip install -e` leaves a `.pth` file that names the checkout. */
function editableFolders(folder: string, pthFile: string): string[] {
  return textOf(path.join(folder, pthFile))
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '' && !/^(#|import\s)/.test(line))
    .map((line) => path.resolve(folder, line.trim()));
}
