import { expect, test } from 'vitest';
import { adapterOf } from '../../adapters';
import { effectOf, isDestructive } from './effects';

test.each([
  ['with old as (select 1 as id) delete from a.t where id in (select id from old)', 'delete', 'a.t'],
  ['with gone as (delete from a.t returning *) insert into a.u select * from gone', 'delete', 'a.t'],
  ['explain analyze delete from t', 'delete', 't'],
  ['create or replace table a.t as select 1 as id', 'replace', 'a.t'],
  ['insert overwrite table t select 1', 'insert', 't'],
  ['merge into t using u on t.id = u.id when matched then delete', 'merge', 't'],
  ['alter table only t drop name', 'alter', 't'],
  ['alter table t drop if exists partition (day = 1)', 'alter', 't'],
  ['truncate t, u', 'truncate', 't u'],
])('%s loses data', (sql, verb, targets) => {
  const effect = effectOf(sql, adapterOf('postgres').dialect);
  expect(isDestructive(effect)).toBe(true);
  expect([effect.verb, effect.targets.map((name) => name.join('.')).join(' ')]).toEqual([verb, targets]);
});

test.each([
  ['with new as (select 1) insert into t select * from new', 'insert'],
  ['with a as (select 1 as x) select max(x) delete from a', 'other'],
  ['with a as (select 1 as x) select max(x) update from a', 'other'],
  ['explain delete from t', 'other'],
  ['create or replace view v as select 1', 'replace'],
  ['create or replace temp table t as select 1', 'replace'],
  ['alter table t drop constraint c', 'alter'],
  ['alter table t alter column c drop not null', 'alter'],
])('%s loses none', (sql, verb) => {
  const effect = effectOf(sql, adapterOf('postgres').dialect);
  expect([effect.verb, isDestructive(effect)]).toEqual([verb, false]);
});
