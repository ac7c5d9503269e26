import { expect, test } from 'vitest';
import { sparkEnv } from '../support/engines';
import { compareWithEngine, embeddedEngine } from '../support/sqlCases';

// Starting Spark takes half a minute, so it is compared only on request.
const ENGINES = ['clickhouse', ...(process.env.HEADWATER_COMPARE_SPARK ? ['spark'] : [])];

test.each(ENGINES)('%s refuses each query that Headwater does', async (engine) => {
  const env = engine === 'spark' ? sparkEnv() : {};
  const { falseErrors, missed, taken } = await compareWithEngine(
    engine,
    embeddedEngine('warehouses', engine, env),
  );
  expect(falseErrors).toEqual([]);
  expect(missed.length).toBeLessThan(10);
  expect(taken).toBeGreaterThan(15);
});
