// Usage: npm run bench [-- [PROJECT_DIR] [--only NAME]… [--dbt PATH]]
// Each *.bench.ts here is a script. It runs alone in a new process, with the same arguments as this one.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { install } from '../../scripts/toolchain/install';
import { provideTrino } from '../../scripts/toolchain/trino';
import { builtCli, repository, run } from '../support';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string', multiple: true }, dbt: { type: 'string' } },
});
const [project, ...rest] = positionals;
const args = project ? [resolve(process.env.INIT_CWD ?? '', project), ...rest] : [];
const folder = join(repository, 'test/bench');

process.env.DO_NOT_TRACK = '1';
// `dbtPath()` gives this in place of the pinned dbt.
if (values.dbt) process.env.HEADWATER_WARM_DBT = resolve(process.env.INIT_CWD ?? '', values.dbt);
const [stopTrino] = await Promise.all([provideTrino(), install('dbt'), builtCli()]);
console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}`);
for (const name of readdirSync(folder).filter((it) => it.endsWith('.bench.ts'))) {
  if (values.only?.includes(name.replace('.bench.ts', '')) === false) continue;
  console.log(`\n## ${name}`);
  const command = [join(repository, 'scripts/run.js'), join(folder, name), ...args];
  const { code } = await run(process.execPath, command, { stdio: 'inherit' });
  if (code !== 0) process.exitCode = 1;
}
await stopTrino();
