import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dbtPath as plainDbtPath, type DbtName, pythonPath } from '../../../scripts/toolchain/paths';
import { startService } from '../../../scripts/toolchain/processes';
import { temporaryFolder } from '../../../scripts/toolchain/temporary';
import { NO_NETWORK, OFFLINE_TARGETS } from '../engines/targets';

type WarmName = keyof typeof TARGETS;

const SERVER = { host: '127.0.0.1', port: 1, user: 'a', password: 'a', schema: 'a' };
/** The adapters that each dbt loads in advance. Parsing a project connects to none of them. */
const TARGETS = {
  dbt: { duckdb: {}, trino: { ...SERVER, database: 'a' }, postgres: { ...SERVER, database: 'a' } },
  warehouses: OFFLINE_TARGETS,
};

/**
 * The pinned dbt, forked from a process that has loaded it already, which takes a third of the time.
 * It is the plain command where none was started. A test of signals or processes needs `plainDbtPath`.
 */
export function dbtPath(name: DbtName = 'dbt'): string {
  return process.env[variableOf(name)] || plainDbtPath(name);
}

export async function provideWarmDbt(name: WarmName = 'dbt'): Promise<() => Promise<void>> {
  // Windows cannot fork, and macOS's libraries do not survive it.
  if (process.env[variableOf(name)] || process.platform !== 'linux') return async () => {};
  const outputs = Object.entries(TARGETS[name]).map(([type, target]) => [type, { type, ...target }]);
  const folder = temporaryFolder({
    dbt: `#!${pythonPath(name)}\n${readFileSync(join(import.meta.dirname, 'launcher.py'), 'utf8')}`,
    'dbt_project.yml': 'name: warm\nprofile: warm\n',
    'profiles.yml': JSON.stringify({ warm: { outputs: Object.fromEntries(outputs) } }),
  });
  chmodSync(join(folder, 'dbt'), 0o755);
  const args = ['-u', join(import.meta.dirname, 'server.py'), folder, ...Object.keys(TARGETS[name])];
  const server = startService(pythonPath(name), args, { env: { ...process.env, ...NO_NETWORK } });
  await server.until(() => server.output().includes('listening') || undefined);
  process.env[variableOf(name)] = join(folder, 'dbt');
  return () => server.stop();
}

function variableOf(name: DbtName): string {
  return `HEADWATER_WARM_${name.toUpperCase()}`;
}
