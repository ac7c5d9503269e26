import { cpSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import type { Compiled } from '../../../server/compile';
import { Code, type Range, type SqlDialect } from '../../../server/sql';
import { defaultSettings } from '../../../server/workspace/settings';
import { Workspace } from '../../../server/workspace/workspace';
import { builtCli, readArtifact, run, temporaryFolder } from '../../support';
import { check, type Diagnostic } from '../checking';
import { applied, mutate, seeded } from './mutate';

export interface Options {
  root: string;
  profilesDir: string;
  dbt: string;
  target?: string;
  vars?: string;
  /** An installed package whose models are mutated in place of the project's own. */
  package?: string;
  seed: string;
  count: number;
  /** Leaves out the connected check. */
  offline?: boolean;
  /** Where the copy of the project goes. */
  folder?: string;
}

/** A model's file, with what the engine and each check said of it. No message means that it is valid. */
export interface Verdict {
  file: string;
  /** For a mutant: its operator, and the text around the edit. */
  mutation?: string;
  engine?: string;
  offline?: string;
  connected?: string;
}

interface Mutant {
  name: string;
  file: string;
  originalId: string;
  mutation: string;
}

/**
 * Adds mutants of a project's models to a copy of it, each as a view of its own. Headwater checks them while only
 * the seeds are loaded, and then dbt builds everything. The target must be empty, and one that can be thrown away.
 */
export async function measure(options: Options): Promise<Verdict[]> {
  const { profilesDir, dbt, target, vars } = options;
  const root = copyOf(options);
  const { mutants, files } = await plant(root, options);
  const flags = Object.entries({ 'project-dir': root, 'profiles-dir': profilesDir, target, vars }).flatMap(
    ([name, value]) => (value ? [`--${name}`, value] : []),
  );
  const env = { ...process.env, DO_NOT_TRACK: '1', DBT_USE_COLORS: 'false' };
  const runDbt = async (command: string) => {
    const { stdout, code } = await run(dbt, [command, ...flags, '--log-level-file', 'none'], {
      cwd: root,
      env,
    });
    // dbt exits with 1 when a node fails, and with 2 when it cannot start.
    if (code !== 0 && code !== 1) throw new Error(`dbt ${command} failed:\n${stdout}`);
  };
  if (files.hasSeeds) await runDbt('seed');
  if (files.hasSources)
    await run(process.execPath, [await builtCli(), 'catalog', '--dbt', dbt, ...flags], { cwd: root });
  const subject = { root, profilesDir, dbt, target, vars };
  const offline = await check({ ...subject, offline: true });
  const connected = options.offline ? [] : await check(subject);
  await runDbt('run');

  type Result = { unique_id: string; status: string; message: string };
  const { results } = readArtifact<{ results: Result[] }>(root, 'run_results');
  const byId = new Map(results.map((result) => [result.unique_id, result]));
  const byName = new Map(results.map((result) => [result.unique_id.split('.').at(-1), result]));
  const verdictOf = (file: string, result: Result | undefined, mutation?: string): Verdict[] => {
    if (!result || result.status === 'skipped') return [];
    const engine = result.status === 'success' ? undefined : result.message;
    return [{ file, mutation, engine, offline: errorIn(offline, file), connected: errorIn(connected, file) }];
  };
  // An ephemeral model has no result. The mutants of a model that fails anyway would be caught for nothing.
  const isSound = ({ originalId }: Mutant) => (byId.get(originalId)?.status ?? 'success') === 'success';
  return [
    ...[...files.ofModels].flatMap(([id, file]) => verdictOf(file, byId.get(id))),
    ...mutants
      .filter(isSound)
      .flatMap(({ name, file, mutation }) => verdictOf(file, byName.get(name), mutation)),
  ];
}

function errorIn(diagnostics: readonly Diagnostic[], file: string): string | undefined {
  const error = diagnostics.find((each) => each.file === file && each.severity === 'error');
  return error && `${error.code}: ${error.message}`;
}

/** Headwater checks a package only if it is linked, so the chosen one is moved out of the install folder. */
function copyOf({ root, folder = temporaryFolder(), package: name }: Options): string {
  const copy = join(folder, 'project');
  const filter = (path: string) => !/^(target|logs|\.git|.*\.duckdb)$/.test(basename(path));
  cpSync(root, copy, { recursive: true, dereference: true, filter });
  if (name) {
    const [installed, moved] = [join(copy, 'dbt_packages', name), join(folder, 'package')];
    renameSync(installed, moved);
    symlinkSync(moved, installed, 'junction');
  }
  return copy;
}

async function plant(root: string, options: Options) {
  const { dbt: dbtPath, profilesDir, target, vars } = options;
  const workspace = new Workspace({ env: process.env, onError: console.error });
  workspace.storageDir = temporaryFolder();
  const path = workspace.files.real(root);
  await workspace.configure(
    [{ path, settings: { ...defaultSettings, dbtPath, profilesDir, target, vars } }],
    false,
  );
  const { project, compiler } = workspace.sessionFor(path)!.analysis;
  await project.index({});
  const nodes = project.nodes().filter(({ enabled }) => enabled);
  const models = nodes.filter(
    ({ resourceType, language, packageName }) =>
      resourceType === 'model' && language === 'sql' && packageName === (options.package ?? project.name()),
  );
  const { dialect } = project.configuration.adapter;
  const subjects = models
    .map((node) => ({
      node,
      tokens: writtenTokens(compiler.compile(node, { assumeExists: false }), dialect),
    }))
    .filter(({ tokens }) => tokens.length > 0)
    .sort((a, b) => a.node.id.localeCompare(b.node.id, 'en'));
  await workspace.close();
  if (subjects.length === 0) throw new Error('The project has no model with SQL of its own.');

  const random = seeded(options.seed);
  const fileOf = (file: string) => relative(path, file).replaceAll(sep, '/');
  const mutants: Mutant[] = [];
  for (let tries = 0; mutants.length < options.count && tries < options.count * 10; tries++) {
    const { node, tokens } = subjects[random(subjects.length)]!;
    const source = readFileSync(node.file, 'utf8');
    const edit = mutate(source, tokens, random);
    if (!edit) continue;
    const name = `mutant_${mutants.length}`;
    const file = join(dirname(node.file), `${name}.sql`);
    const text = applied(source, edit);
    // The engine analyses a view and reads no row, so the data has no say.
    writeFileSync(file, `${text}\n{{ config(materialized='view', alias='${name}') }}\n`);
    const around = `${text.slice(Math.max(0, edit.start - 40), edit.start)}▶${text.slice(edit.start, edit.start + 50)}`;
    const mutation = `${edit.operator} in ${node.name}: ${around.replaceAll(/\s+/g, ' ')}`;
    mutants.push({ name, file: fileOf(file), originalId: node.id, mutation });
  }
  const has = (type: string) => nodes.some(({ resourceType }) => resourceType === type);
  const ofModels = new Map(models.map(({ id, file }) => [id, fileOf(file)]));
  return { mutants, files: { ofModels, hasSeeds: has('seed'), hasSources: has('source') } };
}

/** The tokens of the file that reach the SQL as they are written. Those that could make Jinja are left out. */
function writtenTokens({ sql, sourceMap }: Compiled, dialect: SqlDialect): Range[] {
  const { tokens } = new Code(sql ?? '', dialect);
  const written = new Map<number, Range>();
  for (const { kind, outputStart, outputEnd, sourceStart } of sourceMap) {
    for (const { start, end } of kind === 'text' ? tokens : []) {
      if (start < outputStart || end > outputEnd || /[{}]/.test(sql!.slice(start, end))) continue;
      const shift = sourceStart - outputStart;
      written.set(start + shift, { start: start + shift, end: end + shift });
    }
  }
  return [...written.values()].sort((a, b) => a.start - b.start);
}
