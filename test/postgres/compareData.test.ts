import { test } from 'vitest';
import { postgresPort, uniqueName } from '../support';
import { expectCountsOfBuiltTables } from '../support/dataComparison';

test('Compare Data counts what the built tables show on Postgres', async () => {
  const login = { host: '127.0.0.1', port: postgresPort(), user: 'postgres', password: 'postgres' };
  const target = () => ({ type: 'postgres', ...login, dbname: 'postgres', schema: uniqueName('compared') });
  await expectCountsOfBuiltTables({
    dev: target(),
    built: target(),
    values: {
      list: 'array[null, n]',
      doc: `('{"b": 1, "a": ' || n || '}')::json`,
      bytes: `decode('0' || n, 'hex')`,
      wait: `n * interval '1 day'`,
      spot: 'point(n, 1)',
      moment: `timestamptz '2024-06-01 00:00Z' + n * interval '1 microsecond'`,
      single: '(n / 10.0)::real',
      is_odd: 'n % 2 = 1',
    },
  });
});
