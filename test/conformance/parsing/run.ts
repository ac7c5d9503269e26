// Usage: npm run conformance:parse -- PROJECT_DIR [--seed TEXT] [--count N] [--profiles-dir DIR] [--target NAME]
//                                                 [--vars YAML] [--dbt PATH]
// Mutates the YAML and the configs of a project that dbt accepts, and compares Headwater's errors with `dbt parse`.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { install } from '../../../scripts/toolchain/install';
import { dbtPath } from '../../../scripts/toolchain/paths';
import { openProject } from '../../../server/compile';
import { Files } from '../../../server/project';
import { copyOf } from '../checking';
import { Comparison, type Outcome } from './comparison';
import { mutationsOf } from './mutations';

const text = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: text, count: text, 'profiles-dir': text, target: text, vars: text, dbt: text },
});
if (positionals.length !== 1) {
  console.error('Usage: npm run conformance:parse -- PROJECT_DIR [OPTIONS]. See docs/compatibility.md.');
  process.exit(2);
}

const { seed = '1', count = '100', target, vars } = values;
const absolute = (path?: string) => path && resolve(process.env.INIT_CWD ?? '', path);
const [original = '', profilesDir = original, dbt = dbtPath()] = [
  positionals[0],
  values['profiles-dir'],
  values.dbt,
].map(absolute);
if (!values.dbt) await install('dbt');
const root = copyOf(openProject(original, new Files(), { env: process.env, profilesDir, target, vars }));
const comparison = new Comparison({ root, profilesDir, dbt, target, vars });

const before = await comparison.compare({});
if (before.outcome !== 'both accept') {
  console.error('As it is, the project must pass both:', before);
  process.exit(2);
}
const totals: Record<Outcome, number> = {
  'both accept': 0,
  'both refuse': 0,
  later: 0,
  missed: 0,
  'false error': 0,
};
const mutations = mutationsOf(comparison.session.project, seed);
for (let index = 0; index < Number(count); index++) {
  const mutation = mutations.next().value!;
  const { outcome, refusal, errors } = await comparison.compare({ [mutation.file]: mutation.text });
  totals[outcome]++;
  if (outcome.startsWith('both')) continue;
  console.log(`${outcome}: ${mutation.description}`);
  if (refusal) console.log(`  dbt: ${refusal.replace(/\s+/g, ' ').slice(0, 300)}`);
  if (errors[0]) console.log(`  Headwater: ${errors[0].file} ${errors[0].code} ${errors[0].message}`);
}
const leftOver = await comparison.errors({});
await comparison.close();
console.log(`Seed ${seed}:`, totals, `${leftOver.length} errors once every change is undone.`);
process.exit(totals['false error'] + leftOver.length > 0 || totals.missed > Number(count) * 0.02 ? 1 : 0);
