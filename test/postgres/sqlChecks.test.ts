import { expect, test } from 'vitest';
import { queryPostgres } from '../support';
import { compareWithEngine, oneByOne } from '../support/sqlCases';

test('Postgres refuses each query that Headwater does', async () => {
  const { falseErrors, missed, taken } = await compareWithEngine('postgres', oneByOne(queryPostgres));
  expect([falseErrors, missed]).toEqual([[], []]);
  expect(taken).toBeGreaterThan(15);
});
