/** Renames random columns of a project, and has real dbt show on DuckDB that the data is the same. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { wordsIn } from '../../server/ide/columns/words';
import { RenameRefusal, type Renaming, subjectAtCursor } from '../../server/ide/rename';
import { groupBy } from '../../server/project';
import { isInstalledFile } from '../../server/project/ownership';
import type { ProjectSession } from '../../server/workspace/session';
import { openSession } from '../columns/session';
import { type Random, seeded } from '../conformance/sql/mutate';
import { pythonPath, readArtifact, repository, runDbt, runOrThrow, temporaryFolder } from '../support';
import { applyRenaming } from '../support/renaming';

export interface Options {
  seed: string;
  /** How many renames that report nothing are to be built. */
  count: number;
  perBuild: number;
  /** Where dbt_project.yml lies in the folder. */
  subfolder?: string;
  schema?: string;
  /** Whether to build twice at first, to find the columns that differ between any two builds. */
  findsUnstable?: boolean;
  log?(line: string): void;
}

export interface Report {
  /** The renames that reported nothing, and were built. */
  built: number;
  /** How many files they edited, and how many columns of tables got a new name. */
  files: number;
  columns: number;
  /** The renames that were refused, or that listed places. They are not applied. */
  refused: string[];
  listed: string[];
  milliseconds: number[];
  faults: string[];
}

type Tables = Record<string, { names: string[]; digests: string[] }>;

interface Applied {
  oldName: string;
  newName: string;
  label: string;
}

const TRIES_PER_RENAME = 20;

export async function renameAtRandom(folder: string, options: Options): Promise<Report> {
  const root = copyWithProfile(folder, options);
  const database = join(root, 'renames.duckdb');
  const state = temporaryFolder();
  // A source may be a seed's table, which dbt does not know to build first.
  await runDbt(root, ['seed']);
  const failedBefore = await build(root, ['--exclude', 'resource_type:seed']);
  if (failedBefore.length > 0)
    throw new Error(`The project does not build as it is:\n${failedBefore.join('\n')}`);
  const tables = await digests(database);
  cpSync(join(root, 'target/manifest.json'), join(state, 'manifest.json'));
  cpSync(database, join(state, 'renames.duckdb'));
  if (options.findsUnstable)
    await build(root, ['--select', 'resource_type:model', '--indirect-selection', 'empty']);
  const again = options.findsUnstable ? await digests(database) : tables;
  options.log?.(`Built ${Object.keys(tables).length} tables.`);

  const report: Report = {
    built: 0,
    files: 0,
    columns: 0,
    refused: [],
    listed: [],
    milliseconds: [],
    faults: [],
  };
  const random = seeded(options.seed);
  const session = openSession(root);
  const { files } = session.project;
  const workspace = {
    changedOnDisk: (paths: readonly string[]) => paths.forEach((it) => files.changedOnDisk(it)),
  };
  for (let tries = 0; report.built < options.count && tries < options.count * TRIES_PER_RENAME;) {
    const originals = new Map<string, string>();
    const applied: Applied[] = [];
    const wanted = Math.min(options.perBuild, options.count - report.built);
    while (applied.length < wanted && tries++ < options.count * TRIES_PER_RENAME) {
      const made = await renameOne(session, random, tries, report);
      if (!made) continue;
      const edited = [...groupBy(made.renaming.edits, ({ file }) => file).keys()];
      for (const file of edited) if (!originals.has(file)) originals.set(file, readFileSync(file, 'utf8'));
      applyRenaming({ workspace }, made.renaming);
      report.files += edited.length;
      applied.push(made);
      options.log?.(`${made.label}: ${made.renaming.edits.length} edits in ${edited.length} files`);
    }
    cpSync(join(state, 'renames.duckdb'), database);
    const faults = await build(root, [
      '--select',
      'state:modified+',
      '--exclude',
      'resource_type:seed',
      '--state',
      state,
    ]);
    if (faults.length === 0)
      faults.push(...differences(tables, again, await digests(database), applied, report));
    report.faults.push(
      ...faults.map((fault) => `${fault}, after ${applied.map(({ label }) => label).join('; ')}`),
    );
    report.built += applied.length;
    options.log?.(`Built ${report.built}: ${faults.join('\n') || 'the same data'}`);
    for (const [file, text] of originals) writeFileSync(file, text);
    workspace.changedOnDisk([...originals.keys()]);
  }
  await session.close();
  return report;
}

function copyWithProfile(folder: string, { subfolder = '', schema = 'dev' }: Options): string {
  const copy = join(temporaryFolder(), basename(folder));
  cpSync(folder, copy, { recursive: true, verbatimSymlinks: true, filter: (it) => basename(it) !== '.git' });
  const root = join(copy, subfolder);
  const [, profile] =
    /^profile:\s*['"]?([\w-]+)/m.exec(readFileSync(join(root, 'dbt_project.yml'), 'utf8')) ?? [];
  const dev = {
    type: 'duckdb',
    path: join(root, 'renames.duckdb'),
    schema,
    threads: 1,
    settings: { threads: 1 },
  };
  writeFileSync(
    join(root, 'profiles.yml'),
    JSON.stringify({ [profile]: { target: 'dev', outputs: { dev } } }),
  );
  return root;
}

/** Presses F2 on a column's name, anywhere in a random model's SQL or YAML entry. */
async function renameOne(
  { project, analysis }: ProjectSession,
  random: Random,
  number: number,
  report: Report,
): Promise<(Applied & { renaming: Renaming }) | undefined> {
  const pick = <Item>(items: readonly Item[]): Item | undefined => items[random(items.length)];
  const models = project
    .nodes()
    .filter((it) => it.resourceType === 'model' && !isInstalledFile(project, it.file));
  const model = pick(models.toSorted((a, b) => a.id.localeCompare(b.id)))!;
  const oldName = pick((await analysis.columns.of(model)).columns)?.name;
  if (!oldName) return undefined;
  const entry = project.columns(model).find(({ name }) => name === oldName);
  const place = pick([
    ...wordsIn(project.files.read(model.file) ?? '', oldName).map(({ start }) => ({
      file: model.file,
      start,
    })),
    ...(entry ? [project.locate(entry.place)] : []),
  ]);
  if (!place) return undefined;
  const newName = pick([
    `${oldName}_r${number}`,
    `${oldName}_r${number}`,
    `r${number}`,
    `New name ${number}`,
    `列${number}`,
  ])!;
  const label = `${model.name}.${oldName} to ${newName}`;
  const started = performance.now();
  try {
    const subject = await subjectAtCursor(analysis, { file: place.file, offset: place.start });
    const renaming = await subject.rename(newName, new AbortController().signal);
    report.milliseconds.push(performance.now() - started);
    // The word may be a model's name too.
    if (renaming.fullRefresh === undefined) return undefined;
    if (renaming.leftovers.length === 0) return { oldName, newName, label, renaming };
    const places = renaming.leftovers.map(
      (it) => `${relative(project.root, it.file)}:${it.line} ${it.message}`,
    );
    report.listed.push(`${label}: ${places.join(' ')}`);
  } catch (error) {
    if (!(error instanceof RenameRefusal)) throw error;
    // The word was in a comment or a string.
    if (!error.message.startsWith('Put the cursor')) report.refused.push(`${label}: ${error.message}`);
  }
  return undefined;
}

/** Builds, and gives what failed. */
async function build(root: string, selection: string[]): Promise<string[]> {
  const { stdout } = await runDbt(root, ['build', '--full-refresh', ...selection], { mayFail: true });
  if (!/Done\. PASS=|Nothing to do/.test(stdout)) return [`dbt did not finish: ${stdout.slice(-1000)}`];
  type Result = { unique_id: string; status: string; message: string };
  return readArtifact<{ results: Result[] }>(root, 'run_results')
    .results.filter(({ status }) => status === 'error' || status === 'fail')
    .map(({ unique_id, message }) => `${unique_id}: ${message}`);
}

async function digests(database: string): Promise<Tables> {
  const { stdout } = await runOrThrow(pythonPath(), [
    join(repository, 'test/rename/digest_tables.py'),
    database,
  ]);
  return JSON.parse(stdout) as Tables;
}

function differences(
  first: Tables,
  again: Tables,
  after: Tables,
  applied: Applied[],
  report: Report,
): string[] {
  return Object.entries(first).flatMap(([table, { names, digests: expected }]) => {
    const now = after[table];
    if (now?.names.length !== names.length) return `${table} has other columns`;
    const isRenamed = (from: string, to: string): boolean =>
      from === to ||
      applied.some((it) => it.oldName.toLowerCase() === from.toLowerCase() && isRenamed(it.newName, to));
    const stray = names.find((name, index) => !isRenamed(name, now.names[index]));
    if (stray !== undefined) return `${table}.${stray} has a name that no rename gave`;
    report.columns += names.filter((name, index) => name !== now.names[index]).length;
    const changed = expected.findLastIndex(
      (it, index) => it === again[table].digests[index] && it !== now.digests[index],
    );
    return changed < 0 ? [] : `${table}.${names[changed - 1] ?? '*'} has other data`;
  });
}
