import { join } from 'node:path';
import { type DbtName, pythonPath, repository } from '../../scripts/toolchain/paths';
import { runOrThrow } from '../../scripts/toolchain/processes';
import { temporaryFolder } from '../../scripts/toolchain/temporary';
import { adapterOf } from '../../server/adapters';
import { analyse, type FaultKind, parseSql, type TableLookup } from '../../server/sql';

/** Put before a case, these make its tables, so that an engine needs none. */
const TABLES = { t: 'select 1 as id, 2 as a, 3 as b', u: 'select 1 as id, 4 as c' };

/** The case as an engine gets it. `«` and `»` mark where its fault is shown. */
function forEngine(sql: string): string {
  const plain = sql.replaceAll(/[«»]/g, '');
  const ctes = Object.entries(TABLES).map(([name, query]) => `${name} as (${query})`);
  return `with ${ctes.join(', ')} select * from (\n${plain}\n) checked`;
}

const lookup: TableLookup = (parts) => {
  const id = parts.join('.').toLowerCase();
  const names = TABLES[id]?.match(/(?<=as )\w+/g);
  return (
    names && { id, label: id, columns: names.map((name) => ({ name })), complete: true, isKeyless: true }
  );
};

/** What Headwater says of a case, as the kinds of its faults. */
export async function faultsIn(sql: string, adapter: string): Promise<string[]> {
  const { dialect } = adapterOf(adapter);
  const parsed = await parseSql(sql.replaceAll(/[«»]/g, ''), dialect);
  const { faults, references, parseError } = analyse(parsed, dialect, lookup);
  const isMissing =
    !parseError && dialect.checksNames && references.some(({ status }) => status === 'missing');
  return [...faults.map(({ kind }) => kind), ...(isMissing ? ['missing-column'] : [])];
}

/** Queries that at least one warehouse refuses. Headwater may report one only where the engine does refuse it. */
export const MISTAKES: [FaultKind | 'missing-column', string][] = [
  ['syntax', '«selec» id from t'],
  ['syntax', 'select a «form» t where b > 0'],
  ['syntax', 'select a,«,» b from t'],
  ['syntax', 'select a b «id» from t'],
  ['syntax', 'select a from t where b > 0 and «order» by a'],
  ['syntax', 'select case when a > 0 then 1 «from» t'],
  ['syntax', 'select coalesce«(»a, 0 from t'],
  ['syntax', 'with x as (select a from t) «y» as (select a from x) select a from y'],
  ['syntax', 'select a from t where a between 1 «group» by a'],
  ['syntax', "select a from t where 'x' in ('x' «'y'»)"],
  ['trailing-comma', 'select a, b«,» from t'],
  ['trailing-comma', 'with x as (select a from t)«,» select a from x'],
  ['join-condition', 'select a from t «join» u where c > 0'],
  ['join-condition', 'select a from t, u «on» t.id = u.id'],
  ['star-without-table', 'select «*»'],
  ['missing-over', 'select «row_number»() as n from t'],
  ['misplaced-aggregate', 'select a from t where «count»(*) > 1 group by a'],
  ['misplaced-aggregate', 'select a from t join u on «max»(b) = c'],
  ['nested-aggregate', 'select max(«sum»(a)) as m from t'],
  ['misplaced-window', 'select a from t where «rank»() over (order by b) = 1'],
  ['unknown-table', 'with orders as (select a from t) select * from «ordrs»'],
  ['ambiguous-column', 'select «id» from t join u on t.id = u.id'],
  ['ambiguous-column', 'select 1 as x from t one, t two where «a» > 0'],
  ['ambiguous-in-subquery', 'select «id» from (select * from t join u on t.id = u.id) both_ids'],
  ['ungrouped-column', 'select a, «b», count(*) as n from t group by a'],
  ['ungrouped-column', 'select a, «b» + 1 as x, count(*) as n from t group by 1'],
  ['ungrouped-column', 'select «a», sum(b) as s from t'],
  ['ungrouped-column', 'select «a» from t group by a + 1'],
  ['ungrouped-column', 'select a from t group by a having «b» > 1'],
  ['ungrouped-column', 'select a, sum(«b») over () as s from t group by a'],
  ['ungrouped-column', 'select one.«a» from t one, t two group by two.a'],
  ['unknown-position', 'select a, count(*) as n from t group by 1, «3»'],
  ['unknown-position', 'select a from t order by «2»'],
  ['union-width', 'select a, b from t «union» all select c from u'],
  ['missing-column', 'select a from t where a = (select max(c) from u) union all select «nope» from u'],
  ['union-width', 'select id, a from t union all select * from u «union» all select * from t'],
  ['duplicate-cte', 'with x as (select a from t), «x» as (select c from u) select * from x'],
  ['duplicate-alias', 'select 1 as one from t x, u «x»'],
  ['unknown-qualifier', 'select «x».a from t'],
  ['wrong-case', 'select «amount» from (select a as "Amount" from t) x'],
];

/** Queries that look like those mistakes, and that at least one warehouse takes. */
export const LOOKALIKES = [
  'select a, count(*) as n from t group by all',
  'select a + 1 as x, count(*) as n from t group by x',
  'select a + 1 as x, x * 2 as y, count(*) as n from t group by 1',
  'select a + 1 as x from t group by a + 1 order by a + 1',
  'select a, sum(b) as s from t group by a having s > 1',
  'select a, b, sum(sum(id)) over (partition by a) as s from t group by rollup (a, b)',
  'select t.a, (select max(c) from u where u.id = t.a) as m from t group by a',
  'select a from t group by a having exists (select 1 from u where c = max(t.b))',
  'select a, (select max(c) + t.b from u) as m from t',
  'select a from t where b > (select avg(c) from u)',
  'select a, count(*) filter (where b > 0) over (partition by id) as n from t',
  'select id from t join u using (id) group by t.id',
  'select id from t natural join u',
  'select t.id from t join u on t.id = u.id order by id',
  'select t.* from t join u on t.id = u.id order by id',
  'select a from t where exists (select 1 from u where id = a)',
  'select t.a from t left join u join t v on v.id = u.id on t.id = u.id',
  'select a, b from t union all by name select c from u',
  'select * exclude (b) from t union all select * from u',
  'from t select a',
  'select a as "from", b as limit from t',
  'select a and from t',
  "select 'x'\n  'y' as z",
  "select date '2024-01-01' + interval '1' day as d, extract(year from current_date) as y",
  'select a is distinct from b as d, a not between 1 and 2 and b in (1, 2) as e from t',
  '(select a from t order by a limit 1) union all (select c from u) order by 1',
  'select * from ((select a from t) union (select c from u)) x',
  'select a, b from t where a = (select max(c) from u) union all select c, d from u',
  'select a, b from (select * from t) union all select c, d from (select * from u) union all select 1, 2',
  'select x from (values (1), (2)) as v (x)',
  'select a from t order by b desc nulls last offset 1 row fetch first 1 row only',
  'select a from t qualify row_number() over (order by count(*) over ()) = 1',
  'select sum(a) over w as s from t window w as (order by b rows between 1 preceding and current row)',
];

/** The cases that Headwater reports and the engine takes, and the lookalikes that the engine takes. */
export async function compareWithEngine(
  adapter: string,
  takes: Takes,
): Promise<{ falseErrors: string[]; missed: string[]; taken: number }> {
  const cases = [...MISTAKES.map(([, sql]) => sql), ...LOOKALIKES];
  const verdicts = await takes(cases.map(forEngine));
  const reported = await Promise.all(cases.map(async (sql) => (await faultsIn(sql, adapter)).length > 0));
  return {
    falseErrors: cases.filter((_, index) => reported[index] && verdicts[index]),
    missed: cases.filter((_, index) => index < MISTAKES.length && !reported[index] && !verdicts[index]),
    taken: verdicts.slice(MISTAKES.length).filter(Boolean).length,
  };
}

type Takes = (queries: string[]) => Promise<boolean[]>;

export function oneByOne(send: (sql: string) => Promise<unknown>): Takes {
  return async (queries) => {
    const verdicts = [];
    for (const query of queries)
      verdicts.push(
        await send(query).then(
          () => true,
          () => false,
        ),
      );
    return verdicts;
  };
}

/** An engine that runs inside Python. */
export function embeddedEngine(dbt: DbtName, engine: string, env: Record<string, string> = {}): Takes {
  return async (queries) => {
    const args = [join(repository, 'test/support/analyse_queries.py'), engine, JSON.stringify(queries)];
    const { stdout } = await runOrThrow(pythonPath(dbt), args, {
      cwd: temporaryFolder(),
      env: { ...process.env, ...env },
    });
    return JSON.parse(stdout.trim().split('\n').at(-1)!);
  };
}
