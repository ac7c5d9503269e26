import { describe, expect, test } from 'vitest';
import { adapterOf } from '../adapters';
import { isRead, splitStatements } from './statements';

describe('splitStatements', () => {
  test.each([
    ['trino', 'select 1; -- done\n;', ['select 1']],
    ['trino', `select ';', "a;b" /* ; */; select '\\'`, [`select ';', "a;b" /* ; */`, `select '\\'`]],
    ['trino', '\ufeff-- a\r\nselect 1;\r\nselect 2\r\n', ['-- a\r\nselect 1', 'select 2']],
    ['trino', '/* /* */ select 1; select 2', ['/* /* */ select 1', 'select 2']],
    ['postgres', '/* /* */ ; */ select 1', ['/* /* */ ; */ select 1']],
    ['postgres', 'do $x$ a; $$; $x$; select a$b$, $1', ['do $x$ a; $$; $x$', 'select a$b$, $1']],
    ['postgres', `select E'\\';'; select '\\'`, [`select E'\\';'`, `select '\\'`]],
    ['postgres', 'begin; select 1; end', ['begin', 'select 1', 'end']],
    ['snowflake', `select '\\';' // ;\n; select $$;$$`, [`select '\\';' // ;`, 'select $$;$$']],
    ['bigquery', `select '''a';''', \`;\` # ;\n; x`, [`select '''a';''', \`;\` # ;`, 'x']],
    ['bigquery', 'begin if a then b; end if; end; c', ['begin if a then b; end if; end', 'c']],
    ['spark', `select r'\\'; select "\\";"`, [`select r'\\'`, `select "\\";"`]],
    ['sqlserver', 'select [a]];]; select 2', ['select [a]];]', 'select 2']],
    ['oracle', `select q'[';]' from dual; x`, [`select q'[';]' from dual`, 'x']],
    ['trino', `select 'open; x`, [`select 'open; x`]],
    ['trino', '-- nothing', []],
  ])('%s: %j', (adapter, sql, expected) => {
    const statements = splitStatements(sql, adapterOf(adapter).dialect);
    expect(statements.map((each) => each.text)).toEqual(expected);
    expect(statements.map((each) => sql.slice(each.start, each.end))).toEqual(expected);
  });
});

describe('isRead', () => {
  test.each([
    ['trino', '-- drop table t\n(select 1) union (select 2);\n-- end'],
    ['trino', `select update, delete, replace(a, 'insert into', ';'), "into" from t`],
    ['trino', 'with update as (select 1), b(x) as (values 1) select count(update) from update'],
    ['trino', 'select cast(a as timestamp(3) with time zone) as update from t'],
    ['trino', 'select * from unnest(a) with ordinality t(x, n) order by update'],
    ['trino', 'show create table t'],
    ['trino', 'describe t'],
    ['trino', 'explain (type io, format json) select 1'],
    ['trino', 'explain analyze with a as (select 1) select * from a'],
    ['trino', 'select query from system.runtime.queries'],
    ['postgres', 'select $$; drop table t$$, substring(a from 1 for 2)'],
    ['postgres', `select E'a', $$売\u3000上$$, (job).query from t`],
    ['duckdb', 'with a as (from t) from a select update'],
    ['bigquery', 'select * replace (1 as a) from `p.d.t` # ; delete'],
    ['bigquery', 'from t |> set a = 1 |> drop b'],
    ['snowflake', `select comment from identifier('t') join u using (id)`],
    ['unheard_of', 'select a from t'],
  ])('%s reads: %j', (adapter, sql) => {
    expect(isRead(sql, adapterOf(adapter).dialect)).toBe(true);
  });

  test.each([
    ['trino', ''],
    ['trino', 'select 1; select 2'],
    ['trino', 'call system.sync()'],
    ['trino', 'set session a = 1'],
    ['trino', 'explain analyze delete from t'],
    ['trino', `select * from table(pg.system."query"(query => 'delete from t'))`],
    ['trino', `select 'open`],
    ['postgres', 'select 1into t'],
    ['postgres', 'with a as (delete from t returning *) select * from a'],
    ['postgres', 'with a as materialized (update t set x = 1 returning *) select 1'],
    ['postgres', 'with a as (with b as (select 1) update t set x = 1 returning *) select 1'],
    ['postgres', 'with recursive a as (select 1) search depth first by x set o delete from t'],
    ['postgres', 'explain (analyze) with time as (select 1) delete from t'],
    ['postgres', 'select * from t for /* */ update'],
    ['postgres', 'select * from t for no key update'],
    ['postgres', `select pg_catalog.NEXTVAL ('s')`],
    ['postgres', `select U&"\\006Eextval"('s')`],
    ['postgres', `select dblink_exec('drop table t')`],
    ['postgres', 'select pg_terminate_backend(1)'],
    ['postgres', `select '\\'; drop table t; --'`],
    ['postgres', 'select 1 --\r; drop table t'],
    ['postgres', 'select (7).lo_export'],
    ['postgres', `select E''\n'\\'' ; drop table t; --'`],
    ['postgres', 'select 1 as a\u3000$$; drop table t; --$$'],
    ['trino', `select * from table(system.unload(input => table(t), location => 'a'))`],
    ['duckdb', `with a as (copy (select 1) to 'a.csv') from a`],
    ['duckdb', 'from checkpoint\u200b()'],
    ['duckdb', `from enable_profiling(save_location = 'a.txt')`],
    ['duckdb', 'pragma version'],
    ['duckdb', `copy (select 1) to 'a.csv'`],
    ['duckdb', `attach 'a.db'`],
    ['duckdb', `from postgres_execute('db', 'drop table t')`],
    ['snowflake', 'select s.nextval'],
    ['snowflake', 'select 1 ->> drop table t'],
    ['snowflake', 'with p as procedure() returns int language sql as $$ x $$ call p()'],
    ['snowflake', 'show tables ->> undrop table t'],
    ['snowflake', 'select * from table(getnextval(s))'],
    ['snowflake', `select identifier('system$abort_session')(1)`],
    ['bigquery', 'from t |> insert into u'],
    ['redshift', `select change_query_priority(1, 'low')`],
    ['clickhouse', 'select 1 parallel with drop table t'],
    ['clickhouse', `select generateSerialID('orders')`],
    ['athena', `unload (select 1) to 's3://a/b' with (format = 'json')`],
    ['spark', `select transform(a) using 'cat' from t`],
    ['spark', 'from t insert overwrite table u select *'],
    ['mysql', 'select 1 /*! into outfile "a" */'],
    ['sqlserver', 'select 1 drop table t'],
    ['unheard_of', `select '\\''; drop table t; --'`],
  ])('%s does not clearly read: %j', (adapter, sql) => {
    expect(isRead(sql, adapterOf(adapter).dialect)).toBe(false);
  });
});
