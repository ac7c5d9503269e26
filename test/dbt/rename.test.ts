import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { subjectAt } from '../../server/ide/rename';
import { type SymbolKind, symbolsOf } from '../../server/analysis/symbols';
import { renameAtRandom } from '../rename/randomRenames';
import { dbtPath, readArtifact, repository, runDbt, writeFiles } from '../support';
import { applyRenaming } from '../support/renaming';
import { type Fixture, openFixture } from '../support/workspace';

/** Every new name is the old one and this, so two manifests are equal once it is taken out. */
const MARK = '_zz';

const env = { HARBOUR_NAME: 'north' };

const FILES = {
  'profiles.yml': 'harbour: { target: dev, outputs: { dev: { type: duckdb, path: harbour.duckdb } } }',
  'selectors.yml': 'selectors: [{ name: few, definition: { union: [cargo, "source:registry.flags"] } }]',
  'macros/knots.sql': `{% macro knots(x) %}{{ return(adapter.dispatch('knots')(x)) }}{% endmacro %}\r
{% macro default__knots(x) %}{{ x }}{% endmacro %}\r
{% macro duckdb__knots(x) %}{{ x }} + (select 1 from {{ ref('ports') }}){% endmacro %}`,
  'models/speed.sql': `{{ config(post_hook="select {{ harbour.knots(2) }} from {{ ref('cargo', v=1) }}") }}\r
select '🚢', {{ knots(1) }} from {{ source('registry', 'flags') }}`,
};

async function graphOf(root: string): Promise<string[]> {
  const listing = [
    'ls',
    '--selector',
    'few',
    '--indirect-selection',
    'empty',
    '--quiet',
    '--vars',
    'given: 1',
  ];
  const { stdout } = await runDbt(root, ['--no-partial-parse', ...listing], { env });
  const manifest = readArtifact<Record<string, object>>(root, 'manifest');
  const sections = 'nodes sources exposures metrics semantic_models unit_tests functions'.split(' ');
  const nodes = sections.flatMap((section) => Object.values(manifest[section]));
  const lines = nodes.map((node) =>
    JSON.stringify([
      // The id of a generic test holds a hash of its arguments, and so may its alias.
      node.test_metadata ? [node.test_metadata.name, node.column_name] : [node.unique_id, node.config],
      node.depends_on?.nodes?.toSorted(),
      node.depends_on?.macros?.toSorted(),
      node.description,
      node.resource_type === 'source' && node.relation_name.replaceAll(MARK, '_moved'),
    ]),
  );
  return [...lines, ...stdout.trim().split('\n')].map((line) => line.replaceAll(MARK, '')).sort();
}

async function renameEach(fixture: Fixture, kind: SymbolKind, names: string): Promise<void> {
  const { project } = fixture.session;
  const symbols = symbolsOf(project);
  for (const name of names.split(' ')) {
    const { span } = symbols
      .files(['root'])
      .flatMap((file) => symbols.occurrencesIn(file))
      .find((each) => each.kind === kind && each.name === name)!;
    const subject = subjectAt(project, span.file, span.start);
    const renaming = await subject.rename(name + MARK, new AbortController().signal);
    expect(renaming.edits.length, name).toBeGreaterThan(1);
    applyRenaming(fixture, renaming);
  }
}

test('dbt parses the same graph after each kind of rename', async () => {
  const fixture = await openFixture('', { settings: { dbtPath: dbtPath() }, trusted: true, env });
  const { root } = fixture;
  for (const folder of ['base', 'recent', 'python'])
    cpSync(join(repository, 'test/conformance/projects', folder), root, { recursive: true });
  writeFiles(root, FILES);
  fixture.workspace.changedOnDisk([root]);
  const before = await graphOf(root);
  expect(before.length).toBeGreaterThan(50);

  await renameEach(fixture, 'model', 'cargo manifest events ports ship_history layered');
  expect(await graphOf(root)).toEqual(before);
  await renameEach(fixture, 'macro', 'knots sets_config wrap');
  await renameEach(fixture, 'test', 'starts_with');
  await renameEach(fixture, 'doc', 'ship');
  expect(await graphOf(root)).toEqual(before);
  await renameEach(fixture, 'table', 'owners flags');
  await renameEach(fixture, 'source', 'registry');
  expect(await graphOf(root)).toEqual(before);
}, 300_000);

// `npm run conformance:rename` does the same with more renames, on any project.
test('dbt builds the same data after random columns are renamed', async () => {
  const report = await renameAtRandom(join(repository, 'examples/shop'), {
    seed: 'suite',
    count: 8,
    perBuild: 8,
  });
  expect(report).toMatchObject({ built: 8, faults: [] });
  expect(report.columns).toBeGreaterThanOrEqual(8);
}, 300_000);
