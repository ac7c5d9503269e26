import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { copyProject, dbtPath, plainDbtPath, repository, temporaryFolder, type DbtName } from '../support';
import { differences } from './compare';
import { entriesOfDbt, entriesOfHeadwater } from './manifests';

const PROJECTS = 'test/conformance/projects';

/** The table that the `warehouse` models ask about. */
export function logbookSql(schema: string): string[] {
  const columns = 'id bigint, note varchar(12), price decimal(8, 2), seen date';
  return [`create schema ${schema}`, `create table ${schema}.logbook (${columns})`];
}

/** A copy of projects/base with other folders of projects/ laid over it, and a profile for `target`. */
export function fixtureProject(overlays: string[], target: Record<string, unknown>): string {
  const profiles = { harbour: { target: 'dev', outputs: { dev: { threads: 2, ...target } } } };
  const root = copyProject(`${PROJECTS}/base`, { 'profiles.yml': JSON.stringify(profiles) });
  for (const overlay of overlays) cpSync(join(repository, PROJECTS, overlay), root, { recursive: true });
  return root;
}

/** Every node has dbt's id, compiled code, relation name, dependencies and config. */
export async function expectSameAsDbt(
  root: string,
  options: { dbt?: DbtName; offline?: boolean; env?: Record<string, string> } = {},
) {
  const isWarm = options.dbt === 'warehouses';
  const subject = {
    root,
    dbt: isWarm ? dbtPath(options.dbt) : plainDbtPath(options.dbt),
    offline: options.offline,
    vars: '{given: [1, no]}',
    // A warm dbt has read its metadata variables already.
    env: { HARBOUR_NAME: '港', ...(!isWarm && { DBT_ENV_CUSTOM_ENV_RUN: '7' }), ...options.env },
  };
  const expected = await entriesOfDbt(subject, temporaryFolder());
  const { entries, errors } = await entriesOfHeadwater(subject);
  const found = differences(expected, entries);
  const side = (which: 'dbt' | 'headwater') =>
    Object.fromEntries(found.map((it) => [`${it.id} ${it.field}`, linesOf(it[which])]));
  expect(Object.keys(expected).length).toBeGreaterThan(40);
  expect({ errors, ...side('headwater') }).toEqual({ errors: [], ...side('dbt') });
}

function linesOf(value: unknown): unknown {
  return typeof value === 'string' ? value.split('\n') : value;
}
