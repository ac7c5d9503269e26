import { expect, test } from 'vitest';
import { type FixtureOptions, openFixture } from '../../../test/support/workspace';
import { checkManifest, deferChoice, deferOptions } from '.';

const MANIFEST = JSON.stringify({
  metadata: { dbt_schema_version: 'https://schemas.getdbt.com/dbt/manifest/v12.json' },
  nodes: {
    'model.shop.parent': { resource_type: 'model', database: 'lake', schema: 'prod', alias: 'parent' },
  },
});

function open(options: FixtureOptions = {}) {
  const files = `
    //- models/parent.sql
    select 1
    //- models/child.sql
    select * from {{ ref('parent') }}
    //- state/manifest.json
    ${MANIFEST}`;
  return openFixture(files, options);
}

test.each([
  [['--state=state'], {}, undefined],
  [['--defer', '--state', 'state'], {}, 'state'],
  [['--defer', '--state=other', '--defer-state=state'], {}, 'state'],
  [[], { DBT_DEFER: 'True', DBT_STATE: 'state' }, 'state'],
  [['--no-defer'], { DBT_DEFER: 'true', DBT_STATE: 'state' }, undefined],
])('the arguments %j with the environment %j defer to %s', async (extraArguments, env, folder) => {
  const fixture = await open({ settings: { extraArguments }, env });
  expect(deferChoice(fixture.session.analysis)?.folder).toBe(folder && fixture.path(folder));
});

test('a manifest that goes bad is an error, and never a quiet return to this target', async () => {
  const fixture = await open({ settings: { extraArguments: ['--defer', '--state=state'] } });
  const { session } = fixture;
  const compile = () =>
    session.analysis.compiler.compile(fixture.node('child'), deferOptions(session.analysis));
  expect(compile().sql).toContain('"lake"."prod"."parent"');
  for (const [text, message] of [
    [MANIFEST.slice(0, 50), 'is not valid JSON'],
    ['{"nodes": {}}', 'is not a manifest written by dbt'],
    [undefined, 'there is no manifest.json in'],
  ]) {
    fixture.write('state/manifest.json', text);
    expect(compile().problem).toMatchObject({
      code: 'defer-state',
      message: expect.stringContaining(message!),
    });
  }
});

test("dbt's own output, and another project's manifest, are refused", async () => {
  const fixture = await open();
  fixture.write('target/manifest.json', MANIFEST);
  fixture.write('other/manifest.json', MANIFEST.replace('model.shop', 'model.other'));
  const check = (file: string) => () => checkManifest(fixture.session.analysis, fixture.path(file));
  expect(check('state/manifest.json')).not.toThrow();
  expect(check('target/manifest.json')).toThrow('dbt overwrites the manifest');
  expect(check('other/manifest.json')).toThrow('has none of the models of shop');
});

test('production is not favored for a parent that the same command selects', async () => {
  const fixture = await open({ settings: { extraArguments: ['--defer', '--state=state', '--favor-state'] } });
  const { session } = fixture;
  const compile = (selected: string[]) =>
    session.analysis.compiler.compile(
      fixture.node('child'),
      deferOptions(session.analysis, selected.map(fixture.node)),
    );
  expect(compile(['child']).unanswered).toEqual([]);
  expect(compile(['child', 'parent']).unanswered).toEqual(['Does "lake"."dev"."parent" exist?']);
});
