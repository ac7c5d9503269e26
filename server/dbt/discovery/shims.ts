import path from 'node:path';
import { ancestors } from '../../base/files';
import { entriesOf, homeOf, newestFirst, textOf, variable, type Machine } from './disk';

/**
 * The Pythons that a shim of pyenv, asdf or mise would try in this project, in order.
 * A shim exists as soon as any Python has the command, so finding one proves nothing.
 */
export function environmentsBehindShims(shims: string, projectRoot: string, machine: Machine): string[] {
  const root = path.dirname(shims);
  const pyenvStore = path.join(root, 'versions');
  const isPyenv = entriesOf(pyenvStore).length > 0;
  const store = isPyenv ? pyenvStore : path.join(root, 'installs', 'python');
  const wanted = isPyenv ? pyenvVersions(root, projectRoot, machine) : toolVersions(projectRoot, machine);

  // `3.11` means the newest 3.11.x.
  const installed = newestFirst(entriesOf(store));
  return wanted
    .map((version) =>
      installed.includes(version) ? version : installed.find((each) => each.startsWith(`${version}.`)),
    )
    .filter((version) => version !== undefined)
    .map((version) => path.join(store, version));
}

function pyenvVersions(root: string, projectRoot: string, machine: Machine): string[] {
  const files = [
    ...ancestors(projectRoot).map((folder) => path.join(folder, '.python-version')),
    path.join(root, 'version'),
  ];
  const versions = variable(machine, 'PYENV_VERSION') ?? files.map(textOf).find((text) => text.trim() !== '');
  return versions?.trim().split(/[\s:]+/) ?? [];
}

function toolVersions(projectRoot: string, machine: Machine): string[] {
  const files = [
    ...[...ancestors(projectRoot), homeOf(machine)].flatMap((folder) =>
      ['mise.toml', '.mise.toml', '.tool-versions'].map((name) => path.join(folder, name)),
    ),
    path.join(homeOf(machine), '.config', 'mise', 'config.toml'),
  ];
  const line =
    variable(machine, 'ASDF_PYTHON_VERSION') ??
    files
      .map((file) => /^python[\s=]+([^#\n]+)/m.exec(textOf(file))?.[1])
      .find((found) => found !== undefined);
  return line?.match(/[\w.-]+/g) ?? [];
}
