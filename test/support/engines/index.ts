import { afterAll, beforeAll } from 'vitest';
import type { Engine } from './targets';

export { startAthena } from './athena';
export { startDatabricks } from './databricks';
export { projectOn, schemaOf } from './project';
export { startRedshift } from './redshift';
export { sparkEnv, startBigQuery, startClickHouse, startSnowflake, startSpark } from './servers';
export { type AdapterType, type Engine, targetOf } from './targets';

/** Gives the tests of the current file or `describe` an engine, with a schema of their own. Its fields are there once they start. */
export function useEngine<T extends Engine>(start: () => Promise<T>): T {
  const engine = {} as T;
  beforeAll(async () => void Object.assign(engine, await start()));
  afterAll(() => engine.stop?.());
  return engine;
}
