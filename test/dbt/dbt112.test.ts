import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CacheFolder } from '../../server/base/cache/folder';
import { Files } from '../../server/base/files';
import { openProject } from '../../server/compile/parseRenderer';
import { IN_PLACE } from '../../server/compile/scheduler';
import { dbtPath, temporaryFolder } from '../support';
import { build, failurePlaces } from '../support/builds';
import { planAll } from '../support/plans';
import { openFixture } from '../support/workspace';

const FILES = `
  //- dbt_project.yml
  name: shop
  profile: shop
  flags: { allow_jinja_file_extensions: true, latest_version_pointer_enabled_by_default: true }
  //- profiles.yml
  shop:
    target: dev
    outputs:
      dev: { type: duckdb, path: dev.duckdb }
      other: { type: duckdb, path: other.duckdb }
  //- .env
  DBT_ENGINE_TARGET=other
  DBT_ENGINE_QUIET=true
  //- vars.yml
  vars: { factor: 7, parent: good }
  //- models/good_v1.sql.j2
  select {{ var('factor') }} as factor
  //- models/bad.sql.jinja
  select missing_column
  from {{ ref(var('parent')) }}
  //- models/schema.yml
  models: [{ name: good, versions: [{ v: 1 }] }]`;

const open = (trusted: boolean) => openFixture(FILES, { trusted, settings: { dbtPath: dbtPath('dbt112') } });

test('dbt 1.12 builds on the target of DBT_ENGINE_TARGET, and its failures are placed', async () => {
  const fixture = await open(true);
  const plans = await planAll(fixture.session, 'first-run');
  expect(plans.good).toMatchObject({
    problem: undefined,
    notes: [expect.stringContaining('latest version')],
  });

  const result = await build(fixture, 'build');
  expect(result).toMatchObject({ errors: [], summary: expect.stringMatching(/^PASS=1 WARN=0 ERROR=1/) });
  expect(failurePlaces(fixture)).toEqual(['models/bad.sql.jinja: missing_column']);
  expect(existsSync(fixture.path('dev.duckdb'))).toBe(false);
  expect((await fixture.session.warehouse().query('select factor from good')).rows).toEqual([[7]]);
});

test('the disk cache is outdated by a change to vars.yml or to a file with a Jinja suffix', async () => {
  const { root, session, write } = await open(false);
  const folder = new CacheFolder(temporaryFolder(), 'test');
  const codes = async () => {
    const project = openProject(root, new Files(), session.project.options(), IN_PLACE, folder);
    await project.outline();
    const found = project.problems().map(({ code }) => code);
    await project.cache.save(new AbortController().signal);
    return found;
  };
  expect(await codes()).toEqual([]);
  write('vars.yml', 'vars: { factor: 7, parent: later }');
  expect(await codes()).toEqual(['unknown-ref']);
  write('models/later.sql.j2', 'select 1');
  expect(await codes()).toEqual([]);
});
