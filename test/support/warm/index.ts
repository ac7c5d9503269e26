import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  dbtPath as plainDbtPath,
  type DbtName,
  pythonPath,
  toolFolder,
} from '../../../scripts/toolchain/paths';
import { startService } from '../../../scripts/toolchain/processes';
import { temporaryFolder, writeFiles } from '../../../scripts/toolchain/temporary';
import { NO_NETWORK, OFFLINE_TARGETS } from '../engines/targets';

type WarmName = keyof typeof TARGETS;

const SERVER = { host: '127.0.0.1', port: 1, user: 'a', password: 'a', schema: 'a' };
/** The adapters that each dbt loads in advance. Parsing a project connects to none of them. */
const TARGETS = {
  dbt: { trino: { ...SERVER, database: 'a' }, duckdb: {}, postgres: { ...SERVER, database: 'a' } },
  warehouses: OFFLINE_TARGETS,
};

/** dbt generates code for each kind of node when it first meets one. */
const PROJECT = {
  'dbt_project.yml': 'name: warm\nprofile: warm\non-run-start: select 1\n',
  'seeds/a.csv': 'id\n1\n',
  'models/b.sql': "select id from {{ ref('a') }}, {{ source('c', 'c') }}",
  'tests/d.sql': "select id from {{ ref('b') }}",
  'snapshots/e.sql': `{% snapshot e %}{{ config(strategy='check', unique_key='id', check_cols='all') }}
    select 1 as id{% endsnapshot %}`,
  'models/schema.yml': `models: [{ name: b, columns: [{ name: id, data_tests: [unique] }] }]
seeds: [{ name: a }]
sources: [{ name: c, tables: [{ name: c }] }]`,
};

/**
 * The pinned dbt, forked from a process that has loaded it already, which takes a fraction of the time.
 * Headwater takes `warmPythonPath` for its Python, so the adapter's helper is forked too.
 * It is the plain command where none was started. A test of signals or processes needs `plainDbtPath`.
 */
export function dbtPath(name: DbtName = 'dbt'): string {
  return process.env[variableOf(name)] || plainDbtPath(name);
}

/** The Python of `dbtPath`, for a script that imports dbt. */
export function warmPythonPath(name: DbtName = 'dbt'): string {
  const python = join(dirname(dbtPath(name)), 'python');
  return existsSync(python) ? python : pythonPath(name);
}

export async function provideWarmDbt(name: WarmName = 'dbt'): Promise<() => Promise<void>> {
  // Windows cannot fork, and macOS's libraries do not survive it.
  if (process.env[variableOf(name)] || process.platform !== 'linux') return async () => {};
  const outputs = Object.entries(TARGETS[name]).map(([type, target]) => [type, { type, ...target }]);
  const folder = temporaryFolder({
    ...PROJECT,
    'profiles.yml': JSON.stringify({ warm: { outputs: Object.fromEntries(outputs) } }),
  });
  // Laid out as a Python environment, which is how Headwater finds dbt's packages.
  const programs = {
    'bin/python': `#!${pythonPath(name)} -IS\n${readFileSync(join(import.meta.dirname, 'launcher.py'), 'utf8')}`,
    'bin/dbt': `#!${join(folder, 'bin/python')}\nfrom dbt.cli.main import cli\ncli()\n`,
  };
  writeFiles(folder, programs);
  for (const program of Object.keys(programs)) chmodSync(join(folder, program), 0o755);
  symlinkSync(join(toolFolder(name), 'lib'), join(folder, 'lib'));
  const args = ['-u', join(import.meta.dirname, 'server.py'), folder, ...Object.keys(TARGETS[name])];
  // Some drivers settle on a folder for their tokens as they are imported, before a test can give them a home.
  const env = { ...process.env, ...NO_NETWORK, HOME: temporaryFolder() };
  const server = startService(pythonPath(name), args, { env });
  await server.until(() => server.output().includes('listening') || undefined);
  process.env[variableOf(name)] = join(folder, 'bin/dbt');
  return () => server.stop();
}

function variableOf(name: DbtName): string {
  return `HEADWATER_WARM_${name.toUpperCase()}`;
}
