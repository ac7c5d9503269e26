import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, parse, relative, resolve } from 'node:path';
import { columnCheck } from '../../server/checks/rules/columns';
import { openProject } from '../../server/compile';
import { Files, isInside, type Project } from '../../server/project';
import { searchedFolders } from '../../server/project/packages';
import { builtCli, copyProject, dbtPath, run, temporaryFolder, writeFiles } from '../support';
import type { Subject } from './manifests';
import { type Fault, faultsFor, missingPackage } from './plantedFaults';

export interface Diagnostic {
  file: string;
  line: number;
  code: string;
  severity: string;
  message: string;
}

/** What `headwater check` says, as a CI job would read it. */
export async function check(subject: Subject, ...flags: string[]): Promise<Diagnostic[]> {
  const { root, profilesDir = root, dbt = dbtPath(), target, vars } = subject;
  const given = Object.entries({ 'project-dir': root, 'profiles-dir': profilesDir, dbt, target, vars });
  const options = given.flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
  if (subject.offline) options.push('--offline');
  const command = [await builtCli(), 'check', '--json', '--no-cache', ...options, ...flags];
  const { stdout, stderr } = await run(process.execPath, command);
  if (!stdout) throw new Error(`headwater check failed:\n${stderr}`);
  return JSON.parse(stdout).diagnostics;
}

/** Plants a fault of each kind in a copy of the project, and says which were found. */
export async function checkPlanted(
  subject: Subject,
): Promise<{ kind: string; code: string; found: boolean }[]> {
  const { root, profilesDir = root, target, vars } = subject;
  const project = openProject(root, new Files(), { env: process.env, profilesDir, target, vars });
  const results = [];
  for (const faults of [faultsFor(project), [missingPackage(project)]]) {
    const copy = copyOf(project);
    for (const { files } of faults) plant(copy, files);
    // Reading every model's SQL for its columns is most of the work, and no planted fault needs it.
    const skipped = ['--ignore', columnCheck.codes.join()];
    const diagnostics = await check({ ...subject, root: copy, profilesDir }, ...skipped);
    for (const fault of faults)
      results.push({
        kind: fault.kind,
        code: fault.code,
        found: diagnostics.some((each) => isOf(fault, each)),
      });
  }
  return results;
}

function isOf({ code, files, says = '' }: Fault, diagnostic: Diagnostic): boolean {
  return (
    diagnostic.code === code && diagnostic.file === Object.keys(files)[0] && diagnostic.message.includes(says)
  );
}

/** A file of the copy may be a link to the original, which must not be written through. */
function plant(copy: string, files: Fault['files']): void {
  for (const file of Object.keys(files)) {
    if (!isInside(new Files().real(dirname(join(copy, file))), copy))
      throw new Error(`${file} would be planted outside the copy.`);
    rmSync(join(copy, file), { force: true });
  }
  writeFiles(copy, files);
}

/** The folders that the project reads from outside itself are linked, as far from the copy as from it. */
export function copyOf({ root, files, configuration }: Project): string {
  const copy = join(temporaryFolder(), relative(parse(root).root, root));
  mkdirSync(dirname(copy), { recursive: true });
  renameSync(copyProject(root), copy);
  const outside = searchedFolders(files, configuration.root).filter((folder) => !isInside(folder, root));
  for (const folder of outside) {
    if (outside.some((other) => other !== folder && isInside(folder, other))) continue;
    const link = resolve(copy, relative(root, folder));
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(folder, link, 'junction');
  }
  return copy;
}
