// How the cost of compiling grows with the length of a chain of ephemeral models.
import { Analysis } from '../../server/analysis';
import { Files } from '../../server/project';
import { temporaryFolder } from '../support';
import { rounded } from './support/measure';

if (!process.argv[2]) {
  measure(100);
  console.table({
    '100 models': measure(100),
    '1,000 models': measure(1000),
    '10,000 models': measure(10_000),
  });
}

/** In milliseconds of CPU time. Each model's SQL holds all those before it, so the whole chain's is quadratic. */
function measure(length: number): Record<string, number> {
  const { project, compiler } = new Analysis(generate(length), {
    files: new Files(),
    options: { env: {} },
    deferSettings: () => ({ extraArguments: [] }),
    warehouse: () => undefined,
  });
  const nodes = project.nodes();
  const compile = (names: typeof nodes) => {
    const before = process.cpuUsage();
    const characters = names.reduce((sum, node) => sum + compiler.compileInPassing(node).sql!.length, 0);
    return { ms: rounded(process.cpuUsage(before).user / 1000), MB: rounded(characters / 1e6) };
  };
  const last = compile(project.nodesNamed(`m${length - 1}`));
  const all = length <= 1000 ? compile(nodes) : undefined;
  return { 'last, ms': last.ms, 'last, MB': last.MB, ...(all && { 'all, ms': all.ms, 'all, MB': all.MB }) };
}

function generate(length: number): string {
  const models = Array.from({ length }, (_, index) => [
    `models/m${index}.sql`,
    index === 0 ? 'select 1 as n' : `select n + 1 as n from {{ ref('m${index - 1}') }}`,
  ]);
  return temporaryFolder({
    'dbt_project.yml': 'name: chain\nprofile: chain\nmodels:\n  +materialized: ephemeral\n',
    'profiles.yml': 'chain: { target: dev, outputs: { dev: { type: duckdb } } }',
    ...Object.fromEntries(models),
  });
}
