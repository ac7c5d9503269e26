import { expect, test } from 'vitest';
import { adapterOf } from '../adapters';
import { mayWrite, unknownStatement } from './writes';

test.each([
  ['trino', 'select 1'],
  ['trino', "-- the shop's zone\nSET TIME ZONE 'Asia/Tokyo'"],
  ['trino', "set session query_max_run_time = '10m'"],
  ['trino', 'use tpch.tiny'],
  ['duckdb', "set TimeZone = 'UTC'"],
  ['duckdb', 'create or replace temp macro twice(x) as x * 2'],
  ['bigquery', 'create temporary function twice(x int64) as (x * 2)'],
  ['bigquery', 'declare since date default (select max(day) from t)'],
  ['snowflake', "alter session set timezone = 'UTC'"],
])('%s: %j changes nothing that lasts', (adapter, statement) => {
  expect(mayWrite(statement, adapterOf(adapter).dialect)).toBe(false);
});

test.each([
  ['trino', 'delete from t'],
  ['trino', 'create table t as select 1 a'],
  ['trino', 'create function memory.default.f() returns int return 1'],
  ['postgres', 'set transaction read write'],
  ['postgres', 'set "default_transaction_read_only" = off'],
  ['postgres', 'set search_path = a; drop table t'],
  ['postgres', 'reset all'],
  ['postgres', 'set standard_conforming_strings = off'],
  ['databricks', 'set tag on table t owner = sales'],
  ['spark', 'set spark.sql.parser.escapedStringLiterals = true'],
  ['clickhouse', 'set readonly = 0'],
  ['mysql', 'reset master'],
  ['duckdb', "set variable n = nextval('s')"],
  ['duckdb', "set profiling_output = 'out.json'"],
  ['duckdb', "set log_query_path = 'out.log'"],
  ['mysql', 'set global max_connections = 1'],
  ['sqlserver', 'set nocount on delete t'],
  ['sqlserver', 'use shop drop table t'],
])('%s: %j may write', (adapter, statement) => {
  expect(mayWrite(statement, adapterOf(adapter).dialect)).toBe(true);
});

test.each([
  [
    '-- a\n(selct 1)',
    true,
    { offset: 6, message: 'No SQL statement begins with "selct". Did you mean "select"?' },
  ],
  ['customer_id, name from t', true, { offset: 0, message: 'No SQL statement begins with "customer_id".' }],
  ['SELCT 1', false, { offset: 0, message: 'No SQL statement begins with "SELCT". Did you mean "select"?' }],
  ['sp_who', false, undefined],
  ['VACUUM t', true, undefined],
  ['outer_block: begin select 1; end', true, undefined],
])('whether %j is no statement, with a known grammar: %s', (statement, isGrammarKnown, expected) => {
  expect(unknownStatement(statement, adapterOf('bigquery').dialect, isGrammarKnown)).toEqual(expected);
  expect(mayWrite(statement, adapterOf('bigquery').dialect)).toBe(true);
});
