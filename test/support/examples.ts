import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DbtName } from '../../scripts/toolchain/paths';
import { temporaryFolder } from '../../scripts/toolchain/temporary';
import { runTrinoScript, trinoUrl } from '../../scripts/toolchain/trino';
import { runDbt } from './dbt';
import { oncePerRun } from './once';
import { copyProject, uniqueName } from './projects';

export interface TreasureData {
  /** The repository, which is the folder to open. */
  folder: string;
  /** The dbt project inside it. */
  root: string;
  /** What stands for `dataset` in this copy's schemas, as in `test_${dataset}_z`. */
  dataset: string;
}

/** A copy of examples/shop that real dbt has built. It is built once for the run, unless `files` change it. */
export async function builtShop(files?: Record<string, string>): Promise<string> {
  if (files) return buildShop(files);
  const copy = join(temporaryFolder(), 'shop');
  // The files keep their times, which tell an edit from what dbt has built.
  cpSync(await oncePerRun('shop', buildShop), copy, { recursive: true, preserveTimestamps: true });
  return copy;
}

async function buildShop(files: Record<string, string> = {}): Promise<string> {
  const root = copyProject('examples/shop', files);
  await runDbt(root, ['build', '--exclude', 'resource_type:test', 'resource_type:unit_test']);
  return root;
}

/**
 * A copy of examples/treasure-data on this run's Trino, with schemas of its own and production filled.
 * With `dbt: 'dbt14'` it has two settings from dbt 1.4 that fail today: a quoted database and no `on_table_exists`.
 */
export async function treasureData(options: { dbt?: DbtName; dataset?: string } = {}): Promise<TreasureData> {
  const { dataset = uniqueName('dataset') } = options;
  const folder = copyProject('examples/treasure-data');
  const root = join(folder, 'dbt');
  const [project, profiles] = [join(root, 'dbt_project.yml'), join(root, 'profiles.yml')];
  const production = join(folder, 'production.sql');

  const { hostname, port } = new URL(trinoUrl());
  replaceIn(profiles, /127\.0\.0\.1/, hostname);
  replaceIn(profiles, /8080/, port);
  for (const file of [project, profiles, production]) replaceIn(file, /dataset(?=_[az]\b(?!:))/g, dataset);
  if (options.dbt === 'dbt14') {
    replaceIn(project, /.*\n.*on_table_exists.*\n/, '');
    replaceIn(profiles, /td-presto/, `'"td-presto"'`);
  }
  await runTrinoScript(production);
  return { folder, root, dataset };
}

function replaceIn(file: string, pattern: RegExp, replacement: string): void {
  writeFileSync(file, readFileSync(file, 'utf8').replace(pattern, replacement));
}
