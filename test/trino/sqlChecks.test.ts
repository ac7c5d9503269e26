import { expect, test } from 'vitest';
import { queryTrino } from '../support';
import { compareWithEngine, oneByOne } from '../support/sqlCases';

test('Trino refuses each query that Headwater does', async () => {
  const { falseErrors, missed, taken } = await compareWithEngine(
    'trino',
    oneByOne((sql) => queryTrino(`explain (type validate) ${sql}`)),
  );
  expect([falseErrors, missed]).toEqual([[], []]);
  expect(taken).toBeGreaterThan(15);
});
