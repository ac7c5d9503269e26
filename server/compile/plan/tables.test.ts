import { expect, test } from 'vitest';
import { openFixture } from '../../../test/support/workspace';
import { effectOf } from './effects';
import { Tables } from './tables';
import type { Step } from './types';

const SERVER = "host: db, port: 1, account: a, user: me, password: '', database: lake, schema: dev";

test.each([
  ['duckdb', '', 't s.t'],
  ['duckdb', 'use prod', 'prod.t s.t'],
  ['duckdb', "set schema = 'prod'", 'prod.t s.t'],
  ['postgres', 'set search_path to prod', 'prod.t s.t'],
  ['postgres', 'set session search_path = "Prod"', 'Prod.t s.t'],
  ['postgres', 'set search_path to prod; set search_path to a, b', 't s.t'],
  ['postgres', 'set search_path to prod; set search_path to default', 't s.t'],
  ['postgres', 'set search_path to prod; reset search_path', 't s.t'],
  ['snowflake', 'use database raw; use schema prod; use warehouse big', 'raw.prod.t raw.s.t'],
  ['trino', 'use memory.other; use prod', 'memory.prod.t memory.s.t'],
])('on %s, after "%s", the tables t and s.t are %s', async (type, script, expected) => {
  const { session } = await openFixture(
    `//- profiles.yml\nshop: { target: dev, outputs: { dev: { type: ${type}, ${type === 'duckdb' ? '' : SERVER} } } }`,
  );
  const { configuration } = session.project;
  const { dialect } = configuration.adapter;
  expect(configuration.fatalProblem).toBeUndefined();
  const tables = new Tables(configuration);
  for (const sql of script.split(';')) tables.apply({ sql, effect: effectOf(sql, dialect) } as Step);
  const names = tables.qualify(effectOf('drop table t, s.t', dialect));
  expect(names.map((name) => name.join('.')).join(' ')).toBe(expected);
});
