import { createHash } from 'node:crypto';
import path from 'node:path';
import { ancestors } from '../../base/files';
import { entriesOf, homeOf, isFile, newestFirst, realPathOf, textOf, variable, type Machine } from './disk';

/** The environments that Poetry made for the nearest pyproject.toml, the one in use first. */
export function poetryEnvironments(projectRoot: string, machine: Machine): string[] {
  const poetryRoot = ancestors(projectRoot).find((folder) => isFile(path.join(folder, 'pyproject.toml')));
  if (poetryRoot === undefined) return [];

  // They are named NAME-HASH-pyX.Y. The hash of the folder is enough to tell ours.
  const real = realPathOf(poetryRoot);
  const folder = machine.platform === 'win32' ? real.toLowerCase() : real;
  const hash = createHash('sha256').update(folder).digest('base64url').slice(0, 8);
  const store = environmentsFolder(poetryRoot, machine);
  const names = newestFirst(entriesOf(store).filter((name) => name.includes(`-${hash}-py`)));

  const chosen = new RegExp(`-${hash}"?\\]\\s*minor = "([\\d.]+)"`).exec(
    textOf(path.join(store, 'envs.toml')),
  );
  const inUse = names.filter((name) => chosen && name.endsWith(`-py${chosen[1]}`));
  return (inUse.length > 0 ? inUse : names).map((name) => path.join(store, name));
}

function environmentsFolder(poetryRoot: string, machine: Machine): string {
  const defaults = defaultFolders(machine);
  const config = [
    textOf(path.join(poetryRoot, 'poetry.toml')),
    textOf(path.join(variable(machine, 'POETRY_CONFIG_DIR') ?? defaults.config, 'config.toml')),
  ].join('\n');
  const cache =
    variable(machine, 'POETRY_CACHE_DIR') ?? /^cache-dir = "(.+)"/m.exec(config)?.[1] ?? defaults.cache;
  const store =
    variable(machine, 'POETRY_VIRTUALENVS_PATH') ??
    /^\[virtualenvs\][^[]*^path = "(.+)"/m.exec(config)?.[1] ??
    '{cache-dir}/virtualenvs';
  return path.resolve(
    poetryRoot,
    store.replace('{cache-dir}', () => cache).replace(/^~/, () => homeOf(machine)),
  );
}

function defaultFolders(machine: Machine): { cache: string; config: string } {
  const under = (name: string, ...fallback: string[]): string =>
    path.join(variable(machine, name) ?? path.join(homeOf(machine), ...fallback), 'pypoetry');
  const library = path.join(homeOf(machine), 'Library');
  switch (machine.platform) {
    case 'win32':
      return {
        cache: path.join(under('LOCALAPPDATA', 'AppData', 'Local'), 'Cache'),
        config: under('APPDATA', 'AppData', 'Roaming'),
      };
    case 'darwin':
      return {
        cache: path.join(library, 'Caches', 'pypoetry'),
        config: path.join(library, 'Application Support', 'pypoetry'),
      };
    default:
      return { cache: under('XDG_CACHE_HOME', '.cache'), config: under('XDG_CONFIG_HOME', '.config') };
  }
}
