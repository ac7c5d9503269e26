import { describe, expect, test } from 'vitest';
import { author } from '../../../test/support/authoring';
import { openFixture } from '../../../test/support/workspace';
import { descriptionToEdit, editFor, inheritances, stagingPath, testChoices } from '.';

const SOURCES = `
//- models/raw/sources.yml
sources:
  - name: raw
    tables:
      - name: orders
        columns:
          - { name: id, description: The key. }
          - { name: Order Date, description: "{{ doc('day') }}" }
          - { name: order }
          - { name: cents, description: In cents. }
      - name: LineItems
//- models/docs.md
{% docs day %}The day.{% enddocs %}
`;
const NOT_NULL = { kind: 'other', name: 'not_null', arguments: {} } as const;

describe('a staging model', () => {
  test('selects each column, quoted and renamed where it must be', async () => {
    const fixture = await openFixture(SOURCES);
    const path = stagingPath(fixture.session.project, fixture.node('raw.orders'));
    expect(await author(fixture, 'raw.orders', { kind: 'generateStaging', path })).toEqual([
      'models/raw/stg_raw__orders.sql',
      `select\n    id,\n    "Order Date" as order_date,\n    "order",\n    cents\nfrom {{ source('raw', 'orders') }}\n`,
    ]);
  });

  test('is named and placed like the others', async () => {
    const { session, node } = await openFixture(
      `${SOURCES}//- models/base/base_orders.sql\nselect * from {{ source('raw', 'orders') }}`,
    );
    expect(stagingPath(session.project, node('raw.LineItems'))).toBe('models/base/base_line_items.sql');
  });

  test('selects everything when no column is known, and says so', async () => {
    const { session, node } = await openFixture(SOURCES);
    expect(
      await editFor(session.analysis, node('raw.LineItems'), { kind: 'generateStaging', path: 'models/x' }),
    ).toMatchObject({
      changes: [{ text: "select *\nfrom {{ source('raw', 'LineItems') }}\n" }],
      incompleteReason: expect.stringContaining('warehouse'),
    });
  });

  test.each([
    ['../out.sql', 'only in models'],
    ['models/taken.sql', 'already exists'],
    ['models/other/taken.sql', 'is taken by'],
    ["models/a'b.sql", 'only letters'],
  ])('is refused at %s', async (path, message) => {
    const fixture = await openFixture(`${SOURCES}//- models/taken.sql\nselect 1`);
    await expect(author(fixture, 'raw.orders', { kind: 'generateStaging', path })).rejects.toThrow(message);
  });
});

describe("a model's YAML", () => {
  const MODEL =
    '//- models/a/new.sql\nselect id, cast(1 as varchar) as "my name" from t\n//- models/a/old.sql\nselect 1\n';

  test('starts a file', async () => {
    const [file, text] = await author(await openFixture(MODEL), 'new', { kind: 'generateYaml' });
    expect(file).toBe('models/a/_models.yml');
    expect(text.toLowerCase()).toBe(
      'version: 2\nmodels:\n  - name: new\n    columns:\n      - name: id\n      - name: my name\n        quote: true\n        data_type: varchar\n',
    );
  });

  test.each([
    ['schema.yaml', 'schema.yaml'],
    ['_old.yml', '_new.yml'],
  ])('beside %s goes to %s', async (neighbour, expected) => {
    const fixture = await openFixture(`${MODEL}//- models/a/${neighbour}\nmodels: [{ name: old }]\n`);
    expect((await author(fixture, 'new', { kind: 'generateYaml' }))[0]).toBe(`models/a/${expected}`);
  });

  test('gains only the columns that it lacks, once', async () => {
    const before = 'models:\n- name: new\n  columns:\n  - name: MY NAME # mine\n';
    const fixture = await openFixture(`${MODEL}//- models/x.yml\n${before}`);
    expect((await author(fixture, 'new', { kind: 'generateYaml' }))[1]).toBe(`${before}  - name: id\n`);
    expect(
      await editFor(fixture.session.analysis, fixture.node('new'), { kind: 'generateYaml' }),
    ).toBeUndefined();
  });

  test('is not written a second time while the first is broken', async () => {
    const fixture = await openFixture(`${MODEL}//- models/x.yml\nmodels:\n  - name: new\n   columns: [`);
    await expect(author(fixture, 'new', { kind: 'generateYaml' })).rejects.toThrow(
      /Fix the YAML of models.x.yml/,
    );
  });

  test('is left alone in a package', async () => {
    const fixture = await openFixture(
      '//- dbt_packages/p/dbt_project.yml\nname: p\n//- dbt_packages/p/models/theirs.sql\nselect 1 as a',
    );
    await expect(author(fixture, 'theirs', { kind: 'generateYaml' })).rejects.toThrow(
      'belongs to the package p',
    );
  });
});

describe('descriptions', () => {
  test('come back as typed, and keep doc()', async () => {
    const fixture = await openFixture(SOURCES);
    const { project } = fixture.session;
    const text = "{{ 1/0 }} {% if {#{{{ doc('day') }} {{ doc('day') }}";
    await author(fixture, 'raw.orders', { kind: 'describe', text });
    expect(project.description(fixture.node('raw.orders'))).toBe(
      "{{ 1/0 }} {% if {#{{{ doc('day') }} The day.",
    );
    expect(descriptionToEdit(project, fixture.node('raw.orders'))).toEqual({ text });
  });

  test('a docs block, paragraphs and other Jinja are edited where they are written', async () => {
    const { session, node, textOf } =
      await openFixture(`${SOURCES}//- models/m.sql\nselect 1\n//- models/m.yml
models: [{ name: m, description: "a\\nb", columns: [{ name: c, description: "{{ var('x', 1) }}" }] }]`);
    const found = [
      [node('raw.orders'), 'Order Date'],
      [node('m'), undefined],
      [node('m'), 'c'],
    ] as const;
    const places = found.map(([of, column]) => descriptionToEdit(session.project, of, column));
    expect(places.map((place) => 'span' in place && textOf(place.span))).toEqual([
      'day',
      'description',
      'description',
    ]);
  });

  test('are inherited along copies only, from the nearest that has one', async () => {
    const fixture = await openFixture(`${SOURCES}//- models/stg.sql
select id, "Order Date" as day, cents from {{ source('raw', 'orders') }}
//- models/mart.sql
select id as key, day, cents / 100 as dollars, cents from {{ ref('stg') }}
//- models/schema.yml
models:
  - name: stg
    columns: [{ name: id, description: Nearer. }]
  - name: mart
    columns:
      - name: cents
        description: Its own.
      - name: key
        description: ""
`);
    expect(await inheritances(fixture.session.analysis, fixture.node('mart'))).toMatchObject([
      { column: 'key', from: 'stg.id', description: 'Nearer.' },
      { column: 'day', from: 'raw.orders.Order Date', description: 'The day.' },
    ]);
    const [, text] = await author(fixture, 'mart', { kind: 'inherit', columns: ['key', 'day', 'cents'] });
    expect(text).toContain(
      `Its own.\n      - name: key\n        description: "Nearer."\n      - name: day\n        description: "{{ doc('day') }}"\n`,
    );
  });
});

describe('tests', () => {
  const MODEL = `//- models/m.sql
select 1 as id
//- models/m.yml
models:
  - name: m
    columns:
      - name: id
        tests: [unique]
//- tests/generic/own.sql
{% test at_least(model, column_name, least, strict=false) %}select 1{% endtest %}
{% test has_rows(model) %}select 1{% endtest %}
`;

  test('the choices fit a column or the table, without those it has', async () => {
    const { session, node } = await openFixture(MODEL);
    const choices = (column?: string) =>
      testChoices(session.project, node('m'), column).map((it) =>
        [it.name, ...it.requiredArguments].join(' '),
      );
    expect(choices('id')).toEqual([
      'not_null',
      'accepted_values values',
      'relationships to field',
      'at_least least',
    ]);
    expect(choices()).toEqual(['has_rows']);
  });

  test('are added under the key in use, never twice, and removed', async () => {
    const fixture = await openFixture(MODEL);
    const add = () => author(fixture, 'm', { kind: 'addTest', column: 'id', test: NOT_NULL });
    expect((await add())[1]).toContain('  tests: [unique, not_null]\n');
    await expect(add()).rejects.toThrow('already has');
    const testId = fixture.node('unique_m_id').id;
    expect((await author(fixture, 'm', { kind: 'removeTest', testId }))[1]).toContain(
      '  tests: [not_null]\n',
    );
  });

  test("a version's test joins the model's, which it would otherwise hide", async () => {
    const fixture = await openFixture(`${MODEL}//- models/v_v1.sql\nselect 1 as id\n//- models/v.yml
models:
  - name: v
    data_tests: [has_rows]
    versions: [{ v: 1 }]
`);
    const test = { kind: 'other', name: 'unique', arguments: { column_name: 'id' } } as const;
    expect((await author(fixture, 'v', { kind: 'addTest', test }))[1]).toContain(
      'data_tests: [has_rows, { unique:',
    );
  });
});
