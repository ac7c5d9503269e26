import type { SpawnOptionsWithoutStdio } from 'node:child_process';
import type { WarehouseOptions } from '../types';
import { BOOTSTRAP } from './python';

export interface Launch {
  args: string[];
  spawnOptions: SpawnOptionsWithoutStdio;
  /** What installation.py builds the adapter from. */
  setup: object;
}

/** How to start dbt's Python so that it loads the project's adapter. */
export function launchOf(options: WarehouseOptions): Launch {
  const { profile, projectRoot, profilesDir, vars, project, catalogs } = options;
  const env = { ...options.env, DO_NOT_TRACK: '1', DBT_SEND_ANONYMOUS_USAGE_STATS: 'false' };
  return {
    args: ['-c', BOOTSTRAP],
    spawnOptions: { cwd: projectRoot, env, windowsHide: true },
    setup: { profile, projectRoot, profilesDir, vars, project, catalogs },
  };
}
