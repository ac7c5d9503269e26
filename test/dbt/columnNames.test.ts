import { beforeAll, test } from 'vitest';
import { expectColumns, PLAIN_TABLES } from '../columns/names';
import { pythonPath, runOrThrow } from '../support';

const CASES = [
  ['exact', 'select * exclude (u.id) from t join u on t.id = u.id'],
  ['exact', 'select * exclude (T.id, "u"."c") from t, u'],
  ['exact', 'select t.* exclude (t.id) from t'],
  ['exact', 'select * exclude (u.id) from t join u using (id)'],
  ['exact', 'select * exclude (t.id) from t join u using (id)'],
  ['exact', 'select * from (with c as (select a, b from t) select * exclude (y.a) from c x, c y)'],
  ['exact', 'select * replace (a + 1 as id) from t, u'],
  ['exact', String.raw`select min(columns('a|b')) as "lo_\0" from t`],
  ['exact', String.raw`select columns('i(.)') + 1 as "x\1" from t`],
  ['exact', 'select min(columns(*)) from t'],
  ['exact', 'select columns(* exclude (a)) from t'],
  ['exact', 'select columns(u.*) from t, u'],
  ['exact', "select columns(['b', 'A']) from t"],
  ['exact', "select columns('A|b') as x, columns('a|b') as y from t"],
  ['exact', "select coalesce(*columns(['a', 'b'])) as x, coalesce(unpack(columns(*))) as y from t"],
  ['exact', "select unnest([{'p': a, 'r': b}]) as z from t"],
  ['exact', "select unnest({'p': a, 'r': b}) as z from t"],
  ['exact', "select unnest(string_split('a,b', ',')) as z from t"],
  ['exact', 'select * from t unpivot (v for n in (columns(* exclude (id))))'],
  ['exact', "select * from t unpivot (v for n in (columns('a|b')))"],
  ['exact', 'select * from t unpivot (v for n in (* exclude (id)))'],
  ['exact', 'select * from t unpivot ((v, w) for n in ((a, b)))'],
  ['exact', 'select * from unnest([1, 2]) with ordinality x(y)'],
  ['partial', "select unnest([{'p': a, 'r': b}], recursive := true) as z from t"],
  ['partial', "select unnest([{'p': a, 'r': b}], max_depth := 2) as z from t"],
  ['partial', 'select unnest(s) as z from nested'],
  ['partial', 'select unlist(s) as z from nested'],
  ['partial', 'select unnest(l) as z from nested'],
  ['partial', 'select s.* exclude (p) from nested'],
  ['partial', "select columns(lambda c: c like 'a%') from t"],
  ['partial', "select * from t unpivot (v for n in (columns(lambda c: c like 'a%')))"],
  ['partial', "select * like 'i%' from t"],
  ['partial', "select t.* like 'i%' as x from t"],
  ['partial', 'select * rename (u.id as k) from t, u'],
  ['partial', 'select * from t pivot (sum(a) for b in (1, 2) group by id)'],
  ['partial', 'select * from (pivot t on a using sum(b))'],
];

let real: string[][];

beforeAll(async () => {
  const tables = `with ${PLAIN_TABLES}, nested as (select {'p': 1, 'r': 2} as s, [1] as l)`;
  const queries = CASES.map(([, sql]) => `${tables} select * from (${sql})`);
  const script = 'import duckdb, json, sys; print(json.dumps([duckdb.sql(q).columns for q in sys.argv[1:]]))';
  real = JSON.parse((await runOrThrow(pythonPath(), ['-c', script, ...queries])).stdout);
});

test.each(CASES.map((each, index) => [...each, index] as const))(
  "the %s columns of %s are DuckDB's",
  (kind, sql, index) => expectColumns('duckdb', [kind, sql], real[index]),
);
