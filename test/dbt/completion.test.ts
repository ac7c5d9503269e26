// Completion and hover from the schemas of the installed dbt, and from DuckDB's list of functions.
import { expect, test } from 'vitest';
import { completionsAt } from '../../server/ide/completion';
import { columnNamesAt } from '../../server/ide/completion/columnNames';
import { hoverAt } from '../../server/ide/hover';
import { dbtPath } from '../support';
import { expectFunctions } from '../support/functions';
import { openForTyping } from '../support/language';

const YAML = 'models/a.yml';
const MODEL = 'models:\n  - name: a\n';
const COLUMN = `${MODEL}    columns:\n      - name: id\n`;
const UNIT_TEST = `${MODEL}unit_tests:\n  - name: t\n    model: a\n`;
const GIVEN = `${UNIT_TEST}    expect: { rows: [] }\n    given:\n      - input: ref('codes')\n`;

const open = () =>
  openForTyping(
    `//- models/a.sql
select *, 1 as total from {{ ref('codes') }}
//- seeds/codes.csv
id,Paid: At
//- models/b.yml
unit_tests:
  - { name: u, model: a, given: [{ input: "ref('codes')", format: csv, fixture: f }], expect: { rows: [] } }
//- tests/fixtures/f.csv
id
//- ${YAML}
`,
    { settings: { dbtPath: dbtPath() } },
  );

test('keys and values', async () => {
  const { ask, session } = await open();
  const labels = (text: string, file = YAML) =>
    ask(file, text, (cursor) =>
      (completionsAt(session.project, cursor)?.choices ?? []).map(({ label }) => label),
    );
  const has = async (text: string, wanted: string, unwanted: string, file = YAML) => {
    const found = await labels(text, file);
    expect(found, text).toEqual(expect.arrayContaining(wanted.split(' ')));
    expect(
      found.filter((label) => unwanted.split(' ').includes(label)),
      text,
    ).toEqual([]);
  };
  await has('version: 2\nmo$0', 'models sources unit_tests', 'version tests');
  await has(
    `${MODEL}    co$0\n    description: x`,
    'columns config constraints',
    'name description semantic_model',
  );
  await has('models:\n  - $0', 'name', 'a');
  await has(`${COLUMN}        $0`, 'data_type data_tests config', 'name tests');
  await has(`${COLUMN}        constraints:\n          - type: $0`, 'not_null primary_key', 'type');
  await has(
    `${COLUMN}        data_tests:\n          - unique:\n              $0`,
    'config name',
    'column_name',
  );
  await has(`${COLUMN}        data_tests:\n          - $0`, 'unique', 'config name');
  await has(`${MODEL}    config:\n      contract:\n        $0`, 'enforced alias_types', 'checksum');
  await has(`${MODEL}    config:\n      contract: { enforced: $0 }`, 'true false', 'enforced');
  await has(`${MODEL}    config:\n      $0`, 'materialized on_table_exists', 'snowflake_warehouse');
  await has(`${MODEL}    versions:\n      - v: 1\n        columns:\n          - $0`, 'name data_type', 'v');
  await has('exposures:\n  - name: e\n    type: $0', 'dashboard ml', 'name');
  await has('metrics:\n  - name: m\n    $0', 'type type_params', 'agg');
  await has('name: shop\nprofile: shop\nmodel-$0', 'model-paths vars', 'name', 'dbt_project.yml');
  await has(
    'name: shop\nprofile: shop\nmodels:\n  +docs:\n    $0',
    'show node_color',
    '+docs',
    'dbt_project.yml',
  );
  expect(await labels(`${MODEL}    description: |\n      co$0`)).toEqual([]);
  expect(await labels(`${MODEL}    description: Some co$0`)).toEqual([]);
});

test('hover', async () => {
  const { ask, session } = await open();
  const hover = (text: string) =>
    ask(YAML, text, (cursor) => hoverAt(session.analysis, cursor, () => ({ uri: '', line: 0 }))?.markdown);
  expect(await hover(`${COLUMN}        data_$0type: int`)).toMatch(
    /^\*\*data\\_type\*\* · string\n\nThe type in/,
  );
  expect(await hover(`${COLUMN}        constraints: [{ type: not_$0null }]`)).toMatch(
    /required\n\nChoices: `not_null`, `unique`/,
  );
  expect(await hover(`${MODEL}    config: { on_schema_change: fa$0il }`)).toContain('Choices: `ignore`');
  expect(await hover(`${MODEL}    config: { meta: { na$0me: x } }`)).toBeUndefined();
});

test('column names, also while the half-typed key breaks the file', async () => {
  const { ask, session } = await open();
  const [OWN, CODES] = ['id|"Paid: At"|total', 'id|"Paid: At"'];
  const cases = [
    [YAML, `${MODEL}    columns: [{ name: t$0`, OWN],
    [YAML, `${GIVEN}        rows:\n          - id: 1\n            P$0\n          - id: 2`, '"Paid: At": '],
    [
      YAML,
      `${UNIT_TEST}    given: []\n    expect:\n      rows:\n        - id: 1\n          t$0\n        - id: 2`,
      '"Paid: At": |total: ',
    ],
    [YAML, `${GIVEN}        rows:\n          - {$0}`, 'id: |"Paid: At": '],
    [YAML, `${GIVEN}        rows:\n          - $0`, 'id: |"Paid: At": '],
    [YAML, `${GIVEN}        format: csv\n        rows: |\n          id,$0\n          1,2`, 'Paid: At'],
    [YAML, `${GIVEN}        format: csv\n        rows: |\n          id\n          1,$0`, ''],
    [YAML, `${COLUMN}      - name: $0`, '"Paid: At"|total'],
    [
      YAML,
      `${COLUMN}        data_tests:\n          - relationships:\n              arguments:\n                to: ref('codes')\n                field: $0`,
      CODES,
    ],
    [YAML, `${MODEL}    data_tests:\n      - unique: { column_name: t$0 }`, OWN],
    [YAML, `${MODEL}    data_tests:\n      - unique: { config: { where: "1 < t$0" } }`, 'id|Paid: At|total'],
    [YAML, `${MODEL}    config:\n      unique_key: [id, $0]`, '"Paid: At"|total'],
    [YAML, `${MODEL}    config:\n      partition_by:\n        field: $0`, OWN],
    [YAML, `${MODEL}    config:\n      alias: $0`, ''],
    [
      YAML,
      `${MODEL}    constraints:\n      - { type: foreign_key, to: "ref('codes')", to_columns: [$0] }`,
      CODES,
    ],
    [YAML, 'seeds:\n  - name: codes\n    config:\n      column_types:\n        $0', 'id: |"Paid: At": '],
    [
      YAML,
      "semantic_models:\n  - name: s\n    model: ref('a')\n    measures:\n      - { name: m, expr: $0 }",
      OWN,
    ],
    ['tests/fixtures/f.csv', 'id,$0', 'Paid: At'],
    ['models/a.sql', "{{ config(unique_key=['x', '$0']) }} select 1 as x, 2 as y", 'y'],
    ['models/a.sql', "{{ config(partition_by={'field': 'x', 'data_type': '$0'}) }} select 1 as x", ''],
  ];
  const names = async (cursor) =>
    ((await columnNamesAt(session.analysis, cursor))?.choices ?? []).map(({ text }) => text).join('|');
  const actual = [];
  for (const [file, text] of cases) {
    if (file !== YAML) await ask(YAML, '$0', () => undefined);
    session.project.files.setBuffer(`${session.root}/tests/fixtures/f.csv`, 'id,');
    const cursor = { file: `${session.root}/${file}`, offset: 3 };
    actual.push([file, text, await (file.endsWith('.csv') ? names(cursor) : ask(file, text, names))]);
  }
  expect(actual).toEqual(cases);
});

test("completion and signature help have DuckDB's functions", () =>
  expectFunctions(
    { type: 'duckdb', path: ':memory:' },
    'lpad(string VARCHAR, count INTEGER, character VARCHAR) → VARCHAR',
  ));
