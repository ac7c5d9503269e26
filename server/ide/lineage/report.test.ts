import { expect, test } from 'vitest';
import { openFixture } from '../../../test/support/workspace';
import { faultsAbove, reportColumn, reportNode } from './report';

const DIAMOND = `
  //- seeds/raw.csv
  id,cents
  1,250
  //- models/base.sql
  select id, cents from {{ ref('raw') }}
  //- models/small.sql
  select cents / 100 as dollars from {{ ref('base') }} where id < 10
  //- models/large.sql
  select cents from {{ ref('base') }}
  //- models/both.sql
  select dollars, cents from {{ ref('small') }}, {{ ref('large') }}
  //- tests/positive.sql
  select * from {{ ref('both') }} where cents < 0`;

const { signal } = new AbortController();

test('lists each ancestor once, nearest first, and draws a shared branch once', async () => {
  const { session, node } = await openFixture(DIAMOND);
  const { data, tree } = reportNode(session.project, node('both'));
  expect(data).toEqual({
    upstream: ['model.shop.small', 'model.shop.large', 'model.shop.base', 'seed.shop.raw'].map((id) => ({
      node: id,
    })),
    downstream: [],
  });
  expect(tree.split('\n')).toEqual([
    'both (view)',
    '',
    'upstream',
    '├─ small (view)',
    '│  └─ base (view)',
    '│     └─ raw (seed)',
    '└─ large (view)',
    '   └─ base (view) (see above)',
    '',
    'downstream',
    '(none)',
  ]);
});

test('follows a column whatever its case, with the kind of each step', async () => {
  const { session, node } = await openFixture(DIAMOND);
  const { data, tree } = await reportColumn(session.analysis, node('small'), 'DOLLARS', signal);
  expect(data.upstream).toContainEqual({ node: 'seed.shop.raw', column: 'cents', kind: 'derived' });
  expect(data.upstream).toContainEqual({ node: 'model.shop.base', column: 'id', kind: 'filter' });
  expect(data.downstream).toEqual([{ node: 'model.shop.both', column: 'dollars', kind: 'copy' }]);
  expect(tree).toContain('base.cents  [derived: cents / 100]');
});

test("draws a model's filters once, however many of its columns are read", async () => {
  const { session, node } = await openFixture(`
    //- seeds/raw.csv
    a,b,kept
    1,2,3
    //- models/base.sql
    select a, b from {{ ref('raw') }} where kept > 0
    //- models/total.sql
    select a + b as n from {{ ref('base') }}`);
  const { tree } = await reportColumn(session.analysis, node('total'), 'n', signal);
  expect(tree.split('\n').slice(3, -3)).toEqual([
    '├─ base.a  [derived: a + b]',
    '│  ├─ raw.a  [copy]',
    '│  └─ rows of base  [filter]',
    '│     ├─ raw.kept  [filter: kept > 0]',
    '│     └─ rows of raw  [filter]',
    '├─ base.b  [derived: same expression]',
    '│  ├─ raw.b  [copy]',
    '│  └─ rows of base  [filter] (see above)',
    '└─ rows of total  [filter]',
    '   └─ rows of base  [filter] (see above)',
  ]);
});

test('a column that the node does not have is an error that lists those it has', async () => {
  const { session, node } = await openFixture(DIAMOND);
  await expect(reportColumn(session.analysis, node('base'), 'cent', signal)).rejects.toThrow(
    'base has no column "cent". It has: id, cents.',
  );
});

test('names the broken file that cuts the lineage short', async () => {
  const { session, node, edit } = await openFixture(DIAMOND);
  expect(faultsAbove(session.analysis, node('both'))).toEqual([]);
  edit('models/base.sql', `select * from {{ ref('gone') }}`);
  expect(faultsAbove(session.analysis, node('both'))).toEqual([
    expect.stringMatching(/base\.sql: base is incomplete: .*gone/),
  ]);
});
