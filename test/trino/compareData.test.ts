import { expect, test } from 'vitest';
import { queryTrino, trinoUrl, uniqueName } from '../support';
import { compareWithMain, expectCountsOfBuiltTables } from '../support/dataComparison';
import { trinoTarget } from '../support/warehouse';

test('Compare Data on Trino counts what the built tables show, gives its cost first, and can be cancelled', async () => {
  const target = () => ({
    type: 'trino',
    ...trinoTarget(trinoUrl(), { database: 'memory', schema: uniqueName('compared') }),
  });
  const fixture = await expectCountsOfBuiltTables({
    dev: target(),
    built: target(),
    values: {
      list: 'array[null, n]',
      lookup: `map(array['a'], array[n])`,
      pair: `cast(row(n, timestamp '2024-06-01 00:00:00 UTC') as row(a integer, t timestamp with time zone))`,
      doc: 'cast(array[n] as json)',
      bytes: 'to_utf8(cast(n as varchar))',
      wait: `n * interval '1' day`,
      single: 'cast(n / 10.0 as real)',
      is_odd: 'n % 2 = 1',
    },
  });

  fixture.write('models/large.sql', 'select orderkey, comment from tpch.tiny.orders');
  const { plan, diff } = await compareWithMain(fixture, 'large', { confirm: () => false });
  expect([plan.cost?.rows, diff]).toEqual([15_000, undefined]);

  fixture.edit('models/large.sql', 'select max(comment) as last from tpch.sf1000.lineitem');
  const abort = new AbortController();
  let id: string | undefined;
  const running = compareWithMain(fixture, 'large', {
    signal: abort.signal,
    onProgress({ state, queryId }) {
      id = queryId;
      if (state === 'RUNNING') abort.abort();
    },
  });
  await expect(running).rejects.toThrow('cancelled');
  await expect
    .poll(() => queryTrino(`select state from system.runtime.queries where query_id = '${id}'`))
    .toEqual([['FAILED']]);
}, 180_000);
