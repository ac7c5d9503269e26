// Headwater against real dbt, on a copy of PROJECT_DIR. WITHOUT_DBT=1 leaves dbt out. QUICK=1 has dbt parse
// once in full and once in part, and compile nothing, and types into fewer models.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { mean } from 'd3';
import { callCommand } from '../../server/cli/call';
import type { Call } from '../../server/cli/command';
import type { Node, Project } from '../../server/project';
import { dbtPath, pythonPath, runOrThrow, temporaryFolder } from '../support';
import { copyWithFolders } from './support/copy';
import { editMacro, firstPreviewMs, type MacroUse, settle, startServer, typeInto } from './support/editing';
import {
  inTurn,
  percentile,
  residentMegabytes,
  rounded,
  type Usage,
  usageOf,
  usageOfHeadwater,
} from './support/measure';

const QUICK = Boolean(process.env.QUICK);
const SAMPLED_MODELS = QUICK ? 50 : 200;
const MACRO_USERS = 500;
const PARSE_ROUNDS = QUICK ? 1 : 3;

const root = process.argv[2] && (await copyWithFolders(process.argv[2])).root;
const flags = { 'project-dir': root, dbt: dbtPath(), offline: true, 'no-cache': true };
if (root) process.exitCode = await callCommand({ usage: '', run: compare }, flags, []);

async function compare({ session }: Call): Promise<number> {
  const { project, compiler } = session.analysis;
  const models = project
    .nodes()
    .filter((node) => node.resourceType === 'model' && node.language === 'sql')
    .filter((node) => !compiler.compile(node).problem)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const step = Math.max(1, Math.floor(models.length / SAMPLED_MODELS));
  const sample = models.filter((_, index) => index % step === 0).slice(0, SAMPLED_MODELS);
  const model = sample[sample.length >> 1];
  const macro = widelyUsedMacro(project, models);
  console.log(
    `${models.length} models. Alone: ${model.name}. Macro: ${macro.name}, in ${macro.users.length}.`,
  );

  const dbt = process.env.WITHOUT_DBT ? undefined : dbtRuns(sample, model);
  const parse = await around(() => usageOfHeadwater(['parse'], root), dbt?.parse, PARSE_ROUNDS);
  const edit = () => appendFileSync(model.file, '\n-- edited');
  /** The first run fills the cache. */
  const warmed = async (...args: string[]) => {
    await usageOfHeadwater(args, root, { count: 1, isWarm: true });
    return (await usageOfHeadwater(args, root, { isWarm: true, before: edit })).seconds;
  };
  const warmParse = await warmed('parse');
  const partialParse = await dbt?.partialParse();
  // A project with errors makes `check` or `compile` exit with 1, and then has no figures for it.
  const skipped = (error: Error) => (console.log(error.message), NaN);
  const coldCheck = await usageOfHeadwater(['check', '--offline'], root, { count: 1 }).then(
    ({ seconds }) => seconds,
    skipped,
  );
  const warmCheck = await warmed('check', '--offline').catch(skipped);
  const slowDbt = QUICK ? undefined : dbt;
  const compile = await around(
    () =>
      usageOfHeadwater(['compile'], root, { count: QUICK ? 1 : 3 }).catch((error) => ({
        seconds: skipped(error),
        megabytes: NaN,
      })),
    slowDbt?.compile,
  );
  const first = await around(
    async () => percentile(await inTurn(5, () => firstPreviewMs(root, model.file)), 50),
    slowDbt?.one,
  );
  const warmEdit = await slowDbt?.edit();
  const { settled, typing, macroEdit } = await measureServer(sample, model, macro);
  const row = (headwater: number, dbt?: number) => ({
    Headwater: rounded(headwater),
    ...(dbt && { dbt: rounded(dbt), times: rounded(dbt / headwater) }),
  });
  const { megabytes, times } = typing;
  const coldParse = mean(parse.ours.map(({ seconds }) => seconds));
  console.table({
    'Whole index, s': row(coldParse, parse.theirs?.seconds),
    'Index with the cache warm, one file changed, s': row(warmParse, partialParse?.seconds),
    'The same, times quicker than cold': row(coldParse / warmParse),
    'check, cold, s': row(coldCheck),
    'The same, times the cold index': row(coldCheck / coldParse),
    "check, warm after one model's edit, s": row(warmCheck),
    'Everything compiled, s': row(mean(compile.ours.map(({ seconds }) => seconds)), compile.theirs?.seconds),
    'Start to first preview, s': row(mean(first.ours) / 1000, first.theirs?.seconds),
    'Edit to SQL, first key, p95 ms': row(
      percentile(
        times.map(([first]) => first),
        95,
      ),
      warmEdit,
    ),
    'Edit to SQL, every key, p95 ms': row(percentile(times.flat(), 95), warmEdit),
    'Macro edit to preview, median ms': row(macroEdit.previewMs),
    'Slowest request meanwhile, ms': row(macroEdit.slowestMs),
    'Peak memory of the index, MB': row(
      mean(parse.ours.map(({ megabytes }) => megabytes)),
      parse.theirs?.megabytes,
    ),
    'Peak memory of the compile, MB': row(
      mean(compile.ours.map(({ megabytes }) => megabytes)),
      compile.theirs?.megabytes,
    ),
    'Server, indexed and checked, MB': row(settled, parse.theirs?.megabytes),
    'Server, most in the first half of the edits, MB': row(
      Math.max(...megabytes.slice(0, megabytes.length >> 1)),
    ),
    [`Server, most in all ${times.flat().length} edits, MB`]: row(Math.max(...megabytes)),
  });
  return 0;
}

/** A shared machine changes speed from minute to minute, so Headwater runs on both sides of dbt. */
async function around<T>(
  ours: () => Promise<T>,
  dbt?: () => Promise<Usage>,
  rounds = 1,
): Promise<{ ours: T[]; theirs?: Usage }> {
  const own = [await ours()];
  if (!dbt) return { ours: own };
  const runs = await inTurn(rounds, async () => {
    const usage = await dbt();
    own.push(await ours());
    return usage;
  });
  const seconds = mean(runs, (run) => run.seconds);
  return { ours: own, theirs: { seconds, megabytes: mean(runs, (run) => run.megabytes) } };
}

async function measureServer(sample: Node[], model: Node, macro: MacroUse) {
  const server = await startServer(root);
  await settle(server, model.file);
  const settled = await residentMegabytes(server.child.pid!);
  const typing = await typeInto(
    server,
    sample.map(({ file }) => file),
  );
  const macroEdit = await editMacro(server, macro);
  await server.disconnect();
  return { settled, typing, macroEdit };
}

/** To be run in this order: `partialParse` and `one` find the parse cache that the run before left. */
function dbtRuns(sample: Node[], model: Node) {
  const folder = temporaryFolder({ 'files.json': JSON.stringify(sample.map(({ file }) => file)) });
  const paths = ['--target-path', folder, '--log-path', folder];
  const dbt = (...args: string[]) => usageOf(dbtPath(), [...args, ...paths], root);
  const script = join(import.meta.dirname, 'support/warm_dbt.py');
  return {
    parse: () => dbt('parse', '--no-partial-parse'),
    partialParse: () => dbt('parse'),
    compile: () => dbt('compile', '--no-partial-parse'),
    one: () => dbt('compile', '--select', model.fqn.join('.')),
    async edit() {
      const args = [script, join(folder, 'files.json'), ...paths];
      const { stdout } = await runOrThrow(pythonPath(), args, { cwd: root });
      return percentile(JSON.parse(stdout.trim().split('\n').at(-1)!), 95);
    },
  };
}

/** The least used of the macros that enough models call by name, or else the most used. */
function widelyUsedMacro(project: Project, models: Node[]): MacroUse {
  const uses = project
    .macros()
    .filter(({ owner, kind }) => owner.kind !== 'builtin' && kind === 'macro')
    .map(({ name, file, span }) => ({
      name,
      file,
      offset: project.files.read(file)!.lastIndexOf('{%', span.end - 1),
      users: models.filter(({ rawCode }) => rawCode.includes(`${name}(`)).map((user) => user.file),
    }))
    .sort((a, b) => a.users.length - b.users.length);
  return uses.find(({ users }) => users.length >= MACRO_USERS) ?? uses.at(-1)!;
}
