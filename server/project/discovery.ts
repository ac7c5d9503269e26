import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { entriesOf, realPath } from '../base/files';
import { asDict, textAt } from '../base/values';
import { loadTrimmedYaml } from './yaml';

export const PROJECT_FILE = 'dbt_project.yml';

/** The roots of the dbt projects in and below some folders. Installed packages are not projects. */
export function findProjects(folders: readonly string[]): string[] {
  const roots = new Set<string>();
  const installFolders = new Set<string>();
  const visit = (folder: string): void => {
    const entries = entriesOf(folder);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    if (has('pyvenv.cfg') || has('conda-meta')) return;
    // dbt writes a project's compiled hooks into a folder that has the project file's name.
    if (entries.some((entry) => entry.name === PROJECT_FILE && !entry.isDirectory())) {
      roots.add(folder);
      installFolders.add(resolve(folder, installPathOf(folder)));
    }
    for (const entry of entries) {
      const path = join(folder, entry.name);
      const isOutput = entry.name === 'target' && roots.has(folder);
      if (entry.isDirectory() && !isOutput && !SKIPPED.test(entry.name) && !installFolders.has(path))
        visit(path);
    }
  };
  for (const folder of folders) visit(realPath(folder));
  return [...roots].sort();
}

const SKIPPED =
  /^(\..*|node_modules|dbt_packages|dbt_internal_packages|dbt_modules|site-packages|__pycache__)$/;

function installPathOf(root: string): string {
  try {
    const values = asDict(loadTrimmedYaml(readFileSync(join(root, PROJECT_FILE), 'utf8')));
    return textAt(values, 'packages-install-path') ?? 'dbt_packages';
  } catch {
    // A broken project is still a project; its fault is reported when it is loaded.
    return 'dbt_packages';
  }
}
