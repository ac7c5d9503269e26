// Usage: npm run conformance:columns -- PROJECT_DIR [--profiles-dir DIR] [--target NAME] [--ask] [--details]
// --unaided tells sqlglot nothing of the tables whose columns are unknown.
import { createHash } from 'node:crypto';
import { parseArgs } from 'node:util';
import { callCommand } from '../../server/cli/call';
import type { Call } from '../../server/cli/command';
import { type ResolvedNode, resolveNode } from '../../server/analysis/columns/resolve';
import type { ColumnGraph } from '../../server/analysis/columns/graph';
import { columnProblems } from '../../server/checks/columns/problems';
import { Tracer } from '../../server/analysis/columns/trace';
import { dbtPath } from '../support';
import { askSqlglot, compareEdges, type Opinion } from './sqlglot';

const SAMPLE_SIZE = 200;
const MISSPELLINGS_PER_MODEL = 5;

interface Figure {
  name: string;
  count: number;
  of: number;
  /** The least share that passes. */
  target: number;
  details: string[];
}

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'profiles-dir': { type: 'string' },
    target: { type: 'string' },
    ask: { type: 'boolean' },
    details: { type: 'boolean' },
    unaided: { type: 'boolean' },
  },
});
if (positionals.length !== 1) throw new Error('Name one project folder.');
const common = { ...flags, 'project-dir': positionals[0], dbt: dbtPath(), offline: !flags.ask };
process.exitCode = await callCommand({ usage: '', run: measure }, common, []);

async function measure({ session, print }: Call): Promise<number> {
  const nodes = session.project
    .nodes()
    .filter((node) => node.resourceType === 'model' && node.language === 'sql');
  if (flags.ask) {
    for (const node of nodes) await session.analysis.compiler.compileAsking(node);
    await session.analysis.columns.readCatalog(nodes);
  }
  const graph = session.analysis.columns.graph();
  const models: ResolvedNode[] = [];
  for (const node of nodes) models.push(await graph.resolve(node));
  const sample = shuffled(
    models.filter((model) => model.parsed),
    (model) => model.node.id,
  ).slice(0, SAMPLE_SIZE);
  const opinions = await askSqlglot(sample, !flags.unaided);
  const figures = [
    parsing(models),
    await tracing(graph, models),
    agreement(sample, opinions),
    await misspellings(graph, sample, opinions),
  ];
  for (const { name, count, of, details } of figures) {
    print(`${name}: ${count} of ${of}${of > 0 ? ` (${((100 * count) / of).toFixed(1)}%)` : ''}`);
    if (flags.details) for (const line of details) print(`  ${line}`);
  }
  const reported = (await columnProblems(session.analysis, nodes)).filter(
    ({ code }) => code === 'unknown-column',
  );
  print(`Unknown-column diagnostics, to be checked one by one: ${reported.length}`);
  for (const { place, message } of reported) print(`  ${place.file}: ${message}`);
  return figures.every(({ count, of, target }) => of > 0 && count >= of * target) ? 0 : 1;
}

function parsing(models: readonly ResolvedNode[]): Figure {
  const unread = models.filter(({ query }) => query?.parseError !== undefined);
  const details = unread.map(({ node, query }) => `${node.name}: ${query?.parseError}`);
  return {
    name: 'Models parsed in full',
    count: models.length - unread.length,
    of: models.length,
    target: 0.98,
    details,
  };
}

/** A column is traced when nothing on any path to its origins is unknown. */
async function tracing(graph: ColumnGraph, models: readonly ResolvedNode[]): Promise<Figure> {
  const figure: Figure = { name: '', count: 0, of: 0, target: 0.9, details: [] };
  let behindStar = 0;
  for (const { node, query } of models) {
    for (const { name, value } of query?.built.columns ?? []) {
      const { unknowns } = await new Tracer(graph).origins(value, node.id);
      const cause = unknowns.find(({ code }) => code !== 'star');
      if (unknowns.length > 0 && !cause) behindStar++;
      else figure.of++;
      if (unknowns.length === 0) figure.count++;
      if (cause) figure.details.push(`${node.name}.${name}: at ${cause.node}: ${cause.reason}`);
    }
  }
  return { ...figure, name: `Columns traced (leaving out ${behindStar} behind a * over unknown columns)` };
}

function agreement(sample: readonly ResolvedNode[], opinions: readonly Opinion[]): Figure {
  const failures = opinions.flatMap(({ error }, index) =>
    error ? `sqlglot fails on ${sample[index]?.node.name}: ${error}` : [],
  );
  const compared = sample.flatMap((model, index) =>
    opinions[index]?.edges ? [compareEdges(model, opinions[index])] : [],
  );
  const count = compared.reduce((sum, { agreed }) => sum + agreed, 0);
  const disagreements = compared.flatMap((each) => each.disagreements);
  const name = `Edges that agree with sqlglot (in the ${compared.length} of ${sample.length} sampled models that it reads)`;
  return {
    name,
    count,
    of: count + disagreements.length,
    target: 0.97,
    details: [...failures, ...disagreements],
  };
}

/** sqlglot chooses the names, so that one which we overlook counts against us. */
async function misspellings(
  graph: ColumnGraph,
  sample: readonly ResolvedNode[],
  opinions: readonly Opinion[],
): Promise<Figure> {
  const figure: Figure = { name: 'Planted misspellings caught', count: 0, of: 0, target: 0.95, details: [] };
  for (const [index, model] of sample.entries()) {
    const tables = await Promise.all(graph.project.parents(model.node).map((parent) => graph.table(parent)));
    const isCertain = model.query?.parseError === undefined && !model.compiled?.asksWarehouse;
    if (!tables.every(({ complete }) => complete) || !isCertain) continue;
    const characters = Array.from(model.compiled?.sql ?? '');
    const names = shuffled(opinions[index]?.names ?? [], (name) => `${model.node.id}${name[0]}`);
    for (const [start, end] of names.slice(0, MISSPELLINGS_PER_MODEL)) {
      const before = characters.slice(0, start + 1).join('');
      const sql = `${before}q${characters.slice(start + 1).join('')}`;
      const misspelt = await resolveNode({ ...model, compiled: { ...model.compiled!, sql } }, tables);
      const wrong = misspelt.query?.missing ?? [];
      figure.of++;
      if (wrong.some(({ range }) => range.start < before.length && before.length < range.end)) figure.count++;
      else figure.details.push(`${model.node.name}: ${characters.slice(start, end).join('')} at ${start}`);
    }
  }
  return figure;
}

/** In an order that is arbitrary, and the same on every run. */
function shuffled<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const hashed = items.map((item) => ({
    item,
    hash: createHash('sha256').update(keyOf(item)).digest('hex'),
  }));
  return hashed.sort((a, b) => a.hash.localeCompare(b.hash)).map(({ item }) => item);
}
