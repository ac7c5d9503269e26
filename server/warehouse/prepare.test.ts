import { expect, test } from 'vitest';
import { adapterOf } from '../adapters';
import { undoStatements } from './prepare';

test.each([
  ['select 1; create or replace table t as select 1; use warehouse big', []],
  ["alter session set timezone = 'a = b', week_start = 1", ['alter session unset timezone, week_start']],
  [
    "alter session set query_tag = 'x'",
    ['alter session unset query_tag', "alter session set query_tag = 'it\\'s'"],
  ],
  ['set n = 1; set n = 2', ['unset n']],
  ['create or replace temporary function f() returns int as $$ 1 $$', undefined],
  ['use secondary roles all', undefined],
  ['begin; insert into t values (1)', undefined],
  ['call p()', undefined],
])("Snowflake's session is put back after %j", (script, undo) => {
  expect(undoStatements(script.split(';'), adapterOf('snowflake'), { query_tag: "it's" })).toEqual(undo);
});
