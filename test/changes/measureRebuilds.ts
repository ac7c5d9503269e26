// Usage: npm run conformance:rebuild -- [PROJECT_DIR] [--count N] [--seed TEXT] [--trino]
// With no folder it uses test/changes/project.ts. A project must build from its own seeds. See docs/changes.md.
import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { install } from '../../scripts/toolchain/install';
import { provideTrino } from '../../scripts/toolchain/trino';
import { temporaryFolder, trinoUrl } from '../support';
import { trinoTarget } from '../support/warehouse';
import { provideWarmDbt } from '../support/warm';
import { FILES } from './project';
import { rebuildAtRandom } from './randomRebuilds';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: 'string', default: '100' },
    seed: { type: 'string', default: '1' },
    trino: { type: 'boolean' },
  },
});
await install('dbt');
const stops = [await provideWarmDbt(), ...(values.trino ? [await provideTrino()] : [])];
const root = temporaryFolder(positionals[0] ? {} : FILES);
if (positionals[0]) cpSync(resolve(process.env.INIT_CWD ?? '', positionals[0]), root, { recursive: true });
const target = values.trino
  ? { type: 'trino', ...trinoTarget(trinoUrl(), { database: 'memory' }) }
  : { type: 'duckdb', path: join(root, 'edits.duckdb') };
const report = await rebuildAtRandom(root, target, values.seed, Number(values.count)).finally(() =>
  Promise.all(stops.map((stop) => stop())),
);
console.log(report);
process.exit(report.faults.length > 0 ? 1 : 0);
