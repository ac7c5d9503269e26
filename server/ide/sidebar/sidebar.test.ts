import { expect, test } from 'vitest';
import { openFixture } from '../../../test/support/workspace';
import { docsOf, nodeAt, placeToOpen, relativesOn, testsOn } from '.';

const PROJECT = `
  //- models/sources.yml
  sources:
    - name: raw
      tables:
        - name: orders # 🦆
          columns: [{ name: id }]
        - name: people
  //- models/stg.sql
  select id, 'x' as status, cast(1 as integer) as units from {{ source('raw', 'orders') }}
  //- models/mart.sql
  {{ config(materialized='table') }} select id from {{ ref('stg') }}
  //- models/docs.md
  {% docs status %}Where it is.{% enddocs %}
  //- tests/no_gaps.sql
  select 1 from {{ ref('stg') }}
  //- models/schema.yml
  models:
    - name: stg
      description: Staged.
      columns:
        - name: ID
          tests: [unique]
        - name: status
          description: "{{ doc('status') }}"
          tests:
            - accepted_values: { values: [a, b] }
        - name: gone
    - name: mart
      columns:
        - name: id
          tests:
            - relationships: { to: "ref('stg')", field: id }
  unit_tests:
    - name: adds_up
      model: mart
      given: []
      expect: { rows: [] }
`;

test('docs join the columns of the SQL with those of the YAML', async () => {
  const fixture = await openFixture(PROJECT);
  expect(await docsOf(fixture.session.analysis, fixture.node('stg'))).toMatchObject({
    name: 'stg',
    variety: 'view',
    description: 'Staged.',
    isEditable: true,
    doubt: undefined,
    columns: [
      { name: 'id', description: '', tests: ['unique'], isMissing: false },
      { name: 'status', description: 'Where it is.', tests: ['accepted_values'] },
      { name: 'units', type: expect.stringMatching(/^int/i), tests: [] },
      { name: 'gone', isMissing: true },
    ],
  });
  expect((await docsOf(fixture.session.analysis, fixture.node('raw.orders'))).doubt).toContain('warehouse');
});

test('docs follow an unsaved, half-typed model', async () => {
  const fixture = await openFixture(PROJECT);
  fixture.edit('models/stg.sql', 'select id, {{ ref(');
  const { columns, doubt } = await docsOf(fixture.session.analysis, fixture.node('stg'));
  expect(doubt).toContain('does not compile');
  expect(columns.map(({ name, isMissing }) => [name, isMissing])).toEqual([
    ['ID', false],
    ['status', false],
    ['gone', false],
  ]);
});

test('relatives leave out tests, and say whether they go on', async () => {
  const { session, node } = await openFixture(PROJECT);
  expect(relativesOn(session.project, node('mart'), 'parents')).toMatchObject([
    { name: 'stg', hasMore: true },
  ]);
  expect(relativesOn(session.project, node('stg'), 'parents')).toMatchObject([
    { name: 'raw.orders', variety: 'source', hasMore: false },
  ]);
  expect(relativesOn(session.project, node('stg'), 'children')).toMatchObject([
    { name: 'mart', variety: 'table', hasMore: false },
  ]);
});

test("tests are the node's own", async () => {
  const { session, node } = await openFixture(PROJECT);
  expect(testsOn(session.project, node('stg'))).toMatchObject([
    { label: 'unique', column: 'ID', isRemovable: true },
    { label: 'accepted_values', summary: 'values: a, b' },
    { label: 'no_gaps', kind: 'singular', isRemovable: false },
  ]);
  expect(testsOn(session.project, node('mart'))).toMatchObject([
    { label: 'relationships' },
    { label: 'adds_up', kind: 'unit' },
  ]);
});

test('a column opens at its YAML, or else at its SQL', async () => {
  const { session, node, textOf, path } = await openFixture(PROJECT);
  const [documented, made] = [
    await placeToOpen(session.analysis, node('stg'), 'id'),
    await placeToOpen(session.analysis, node('stg'), 'units'),
  ];
  expect([documented.file, textOf(documented)]).toEqual([path('models/schema.yml'), 'ID']);
  expect([made.file, textOf(made)]).toEqual([path('models/stg.sql'), 'units']);
});

test.each([
  ['schema', 'models:', undefined],
  ['schema', '- name: stg', 'model.shop.stg'],
  ['schema', 'name: gone', 'model.shop.stg'],
  ['schema', 'relationships', 'model.shop.mart'],
  ['schema', 'given', 'model.shop.mart'],
  ['sources', 'columns', 'source.shop.raw.orders'],
  ['sources', '- name: people', 'source.shop.raw.people'],
])('in %s.yml with CRLF, "%s" belongs to %s', async (name, text, id) => {
  const { session, path } = await openFixture(PROJECT.replaceAll('\n', '\r\n'));
  const file = path(`models/${name}.yml`);
  expect(nodeAt(session.project, file, session.project.files.read(file)!.indexOf(text))?.id).toBe(id);
});
