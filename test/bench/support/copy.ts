import { cpSync } from 'node:fs';
import { join, parse } from 'node:path';
import { callCommand } from '../../../server/cli/call';
import type { Call } from '../../../server/cli/command';
import { dbtPath, temporaryFolder } from '../../support';

/** A copy that may be edited. The folders keep their places under `top`, as a project may name some outside itself. */
export async function copyWithFolders(original: string): Promise<{ top: string; root: string }> {
  const top = temporaryFolder();
  const copyOf = (path: string) => join(top, path.slice(parse(path).root.length));
  let root = '';
  const run = async ({ session: { project } }: Call): Promise<number> => {
    for (const each of project.watchedFolders()) {
      const filter = (path: string) =>
        !/^(\.git|\.?venv|node_modules|target|logs)$/.test(path.slice(each.length + 1));
      cpSync(each, copyOf(each), { recursive: true, dereference: true, filter });
    }
    root = copyOf(project.root);
    return 0;
  };
  await callCommand(
    { usage: '', run },
    { 'project-dir': original, dbt: dbtPath(), offline: true, 'no-cache': true },
    [],
  );
  return { top, root };
}
