// Column analysis of PROJECT_DIR, or of examples/shop: in the server, and then through the command line.
import { dirname, join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Tracer } from '../../server/analysis/columns/trace';
import { callCommand } from '../../server/cli/call';
import type { Call } from '../../server/cli/command';
import { relativesOf } from '../../server/project/relatives';
import { parseSqlInThreads } from '../../server/sql';
import { builtCli, copyProject, dbtPath } from '../support';
import { milliseconds, percentile, rounded, usageOf } from './support/measure';

const EDITS = 200;
const IDLE_MS = 30_000;

// As in the language server, whose memory this stands for.
setFlagsFromString('--heap-growing-percent=25');

const root = process.argv[2] ?? copyProject('examples/shop');
const cli = await builtCli();
parseSqlInThreads(pathToFileURL(join(dirname(cli), 'parser.worker.js')));
let traced: string[] = [];
await callCommand({ usage: '', run: measure }, { 'project-dir': root, dbt: dbtPath(), offline: true }, []);

const commands = {
  parse: ['parse'],
  [`lineage ${traced.join(' ')} (target: 4 times parse)`]: ['lineage', ...traced, '--json'],
  'check (target: 5 times parse)': ['check'],
};
for (const [title, args] of Object.entries(commands)) {
  const command = [cli, ...args, '--offline', '--no-cache', '--dbt', dbtPath()];
  const { seconds, megabytes } = await usageOf(process.execPath, command, root);
  console.log(`${title}: ${rounded(seconds)} s, ${rounded(megabytes)} MB`);
}

function memory(): string {
  const { rss, heapUsed } = process.memoryUsage();
  return `${rounded(rss / 2 ** 20)} MB (heap ${rounded(heapUsed / 2 ** 20)})`;
}

async function measure({ session }: Call): Promise<number> {
  const { project, compiler, columns } = session.analysis;
  await project.index();
  const models = project.nodes().filter((node) => node.resourceType === 'model' && node.language === 'sql');
  const ancestors = new Map(models.map((model) => [model, relativesOf(project, [model], 'upstream').length]));
  const [deepest] = models.toSorted((a, b) => ancestors.get(b) - ancestors.get(a));
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  const first = await milliseconds(() => columns.of(deepest));
  const rest = await milliseconds(async () => {
    const graph = columns.graph();
    await graph.preload(models);
    for (const model of models) await graph.columns(model);
  });
  delays.disable();
  const busy = memory();
  // The spare parser threads end, and V8 gives pages back, only once the process is idle.
  await setTimeout(IDLE_MS);
  const idle = memory();
  // An option makes the compiler render again.
  const compiling = await milliseconds(async () =>
    models.forEach((it) => compiler.compile(it, { names: {} })),
  );
  console.log(
    `First answer, on ${deepest.name} with ${ancestors.get(deepest)} ancestors: ${rounded(first)} ms (target 2000)`,
  );
  console.log(
    `All ${models.length} models, from cold: ${rounded(first + rest)} ms (target ${rounded(2 * compiling)})`,
  );
  console.log(`Longest that another request had to wait meanwhile: ${rounded(delays.max / 1e6)} ms`);
  console.log(`Memory, with the TypeScript loader: ${busy} at once, ${idle} when idle (target 350)`);

  const dex = models.some(({ name }) => name === 'dex_trades');
  const [column] = (await columns.of(deepest)).columns;
  traced = dex ? ['dex_trades', '--column', 'amount_usd'] : [deepest.name, '--column', column.name];

  const times = { 'Edit to columns': [], 'Then following a column': [] };
  for (let edit = 0; edit < EDITS; edit++) {
    const { file, id } = models[Math.floor((edit * models.length) / EDITS)];
    project.files.setBuffer(file, `${project.files.read(file)}\n-- ${edit}`);
    let name = '';
    times['Edit to columns'].push(
      await milliseconds(async () => (name = (await columns.of(project.node(id))).columns[0]?.name ?? '')),
    );
    await project.index();
    times['Then following a column'].push(
      await milliseconds(() => new Tracer(columns.graph(), true).trace({ node: id, column: name })),
    );
  }
  for (const [title, all] of Object.entries(times))
    console.log(
      `${title}: median ${rounded(percentile(all, 50))} ms, p95 ${rounded(percentile(all, 95))} ms (target 30)`,
    );
  return 0;
}
