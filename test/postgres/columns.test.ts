import { test } from 'vitest';
import { expectColumns, PLAIN_TABLES } from '../columns/names';
import { postgresPort, queryPostgres } from '../support';
import { expectFunctions } from '../support/functions';

test.each([
  ['exact', 'select * from unnest(array[1]) with ordinality x(y)'],
  ['exact', 'select * from unnest(array[1]) with ordinality x(y, n)'],
  ['exact', 'select * from t full join u using (id)'],
  ['exact', 'select t.row_to_json, t.to_jsonb, t.pg_typeof, t.num_nulls, t.concat from t'],
  ['exact', 'select t.count, t.json_agg, t.array_agg from t'],
  ['partial', 'select * from unnest(array[1], array[2]) x(y)'],
  ['partial', 'select x.* from unnest(array(select n from pg_namespace n)) x(y)'],
  ['partial', `select (jsonb_each('{"k": 1}')).*`],
  ['partial', `select * from jsonb_each('{"k": 1}') j(k)`],
])("the %s columns of %s are Postgres's", async (kind, sql) => {
  const row = `select row_to_json(q) from (${sql}) q limit 1`;
  const names = await queryPostgres(`with ${PLAIN_TABLES} select json_object_keys((${row}))`);
  await expectColumns('postgres', [kind, sql], names.flat());
});

test("completion and signature help have Postgres's functions", () => {
  const login = { user: 'postgres', password: 'postgres', dbname: 'postgres', schema: 'public' };
  const target = { type: 'postgres', host: '127.0.0.1', port: postgresPort(), ...login };
  return expectFunctions(target, 'lpad(text, integer, text) → text');
});
