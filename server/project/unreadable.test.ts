import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { type Fixture, openFixture } from '../../test/support/workspace';
import { Checker } from '../checks';
import { Previews } from '../ide/preview';
import { compileSubject } from '../runs/execute/subjects';

const MODELS = `models:
  - name: orders
    config: { alias: renamed }
    description: Not like alone.
    columns: [{ name: id, constraints: [{ type: foreign_key, to: ref('alone') }] }]
  - name: twin
    config: { alias: other_twin }
  - name: prices
    versions: [{ v: 1 }, { v: 2, defined_in: newest }]
  - name: retired
    config: { enabled: false }
`;
const SOURCES = 'sources:\n  - name: raw\n    tables:\n      - name: payments\n      - name: alone\n';

const open = async (extra = '') => {
  const fixture = await openFixture(`
//- dbt_project.yml
name: shop
profile: shop
model-paths: [sql]
vars: { n: 1 }
models: { shop: { prices: { +tags: [a] } } }
sources: { shop: { raw: { +enabled: true } } }
//- sql/orders.sql
select 1 as id
//- sql/child.sql
select * from {{ ref('orders') }}
//- sql/grandchild.sql
select * from {{ ref('child') }}
//- sql/inlined.sql
{{ config(materialized='ephemeral') }}select * from {{ ref('orders') }}, {{ source('raw', 'payments') }}
//- sql/through.sql
select * from {{ ref('inlined') }}
//- sql/twin.sql
select 1
//- sql/named_twin.sql
{{ config(alias='twin') }}select 1
//- sql/prices_v1.sql
select 1
//- sql/newest.sql
select 2
//- sql/priced.sql
select * from {{ ref('prices') }}
//- sql/retired.sql
select * from {{ ref('gone') }}
//- sql/staged.sql
select * from {{ source('raw', 'payments') }}
//- sql/reflects.sql
select {{ graph.nodes | length if execute }}
//- sql/alone.sql
select {{ var('n') }} from {{ source('web', 'hits') }}
//- sql/web.yml
sources: [{ name: web, tables: [{ name: hits }] }]
${extra}`);
  fixture.write('sql/models.yml', MODELS);
  fixture.write('sql/sources.yml', SOURCES);
  return fixture;
};

const ALL =
  'alone child grandchild inlined named_twin newest orders priced prices_v1 reflects staged through twin';
const ON_MODELS = 'child inlined newest orders priced prices_v1 reflects through twin';
const ON_SOURCES = 'inlined reflects staged through';

/** The models that fail, each of which must blame `file`, and the places of the project's findings. */
async function stateOf({ session, path }: Fixture, file: string) {
  const previews = new Previews(session.analysis, () => {});
  const problemOf = (name: string) => previews.show(path(`sql/${name}.sql`))!.compiled.problem;
  const failing = ALL.split(' ').filter(problemOf);
  expect(failing.filter((name) => problemOf(name)!.place.file !== path(file))).toEqual([]);
  const onError = (error: unknown) => expect.unreachable(String(error));
  const findings = await new Checker(session.analysis, { onError }).all(new AbortController().signal);
  expect(findings).toHaveLength(session.project.problems().length);
  return { failing: failing.join(' '), findings: findings.map(({ place }) => place.file) };
}

const WELL = { failing: '', findings: [] };

test.each([
  ['an open bracket', 'sql/models.yml', MODELS.replace(' }] }]', ''), ON_MODELS],
  ['a name with no colon', 'sql/models.yml', MODELS.replace('name: orders', 'name orders'), ON_MODELS],
  ['a half-typed name', 'sql/models.yml', `${MODELS}  - name: "`, ON_MODELS],
  ['a list at the top', 'sql/models.yml', MODELS.replace('models:\n ', '# c\n-\n '), ON_MODELS],
  [
    'a misspelt name key',
    'sql/models.yml',
    MODELS.replace('name: orders', 'nme: orders'),
    'child inlined orders reflects through',
  ],
  ['a tab', 'sql/sources.yml', SOURCES.replace('    tables', '\ttables'), ON_SOURCES],
  ["a source's lost name", 'sql/sources.yml', SOURCES.replace('name: raw', '['), ON_SOURCES],
  [
    'a name that does not render',
    'sql/sources.yml',
    SOURCES.replace('raw', `"{{ env_var('NO') }}"`),
    ON_SOURCES,
  ],
  [
    'a schema that does not render',
    'sql/sources.yml',
    `${SOURCES}    schema: "{{ env_var('NO') }}"`,
    'inlined staged through',
  ],
  [
    'an alias that does not render',
    'sql/models.yml',
    MODELS.replace('renamed', `"{{ var('no') }}"`),
    'child inlined orders through',
  ],
  ['an open bracket', 'dbt_project.yml', 'name: shop\nprofile: shop\nvars: { n: 1\nmodel-paths: [sql]', ALL],
])(
  '%s in %s is one error, fails only what may depend on it, and is repaired',
  async (_, file, text, failing) => {
    const fixture = await open();
    const good = fixture.workspace.files.read(fixture.path(file))!;
    expect(await stateOf(fixture, file)).toEqual(WELL);
    for (const change of [fixture.write, fixture.edit]) {
      change(file, text);
      expect(await stateOf(fixture, file)).toEqual({ failing, findings: [fixture.path(file)] });
      change(file, good);
      expect(await stateOf(fixture, file)).toEqual(WELL);
    }
  },
);

test.each(['latin1', 'utf16le'] as const)(
  'a file in %s fails only what it may describe',
  async (encoding) => {
    const fixture = await open();
    const file = fixture.path('sql/sources.yml');
    writeFileSync(
      file,
      Buffer.from(`${encoding === 'utf16le' ? '\ufeff' : ''}${SOURCES}# caf\xe9`, encoding),
    );
    fixture.workspace.files.changedOnDisk(file);
    expect(await stateOf(fixture, 'sql/sources.yml')).toEqual({ failing: ON_SOURCES, findings: [file] });
    fixture.write('sql/sources.yml', SOURCES);
    expect(await stateOf(fixture, 'sql/sources.yml')).toEqual(WELL);
  },
);

test("a package's broken dbt_project.yml is one error", async () => {
  const file = 'dbt_packages/utils/dbt_project.yml';
  const fixture = await open(
    `//- packages.yml\npackages: [{ package: a/utils }]\n//- ${file}\nname: utils\n` +
      `//- dbt_packages/utils/macros/m.sql\n{% macro star() %}*{% endmacro %}\n//- sql/uses.sql\nselect {{ utils.star() }}`,
  );
  fixture.edit(file, 'name: [utils');
  expect(await stateOf(fixture, file)).toEqual({ failing: ALL, findings: [fixture.path(file)] });
  fixture.edit(file, 'name: utils');
  expect(await stateOf(fixture, file)).toEqual(WELL);
});

test('a misspelt name that the broken file cannot hold is still reported', async () => {
  const fixture = await open(`//- sql/typos.sql\n{{ ref('ordres') }} {{ source('web', 'hit') }}`);
  fixture.edit('sql/sources.yml', `${SOURCES}[`);
  const codes = fixture.session.project.problems().map(({ code }) => code);
  expect(codes.sort()).toEqual(['unknown-ref', 'unknown-source', 'yaml-syntax']);
});

test('Execute SQL refuses a model, a selection, inline SQL and a seed, and says where', async () => {
  const fixture = await open('//- seeds/codes.csv\nid\n1');
  fixture.edit('sql/models.yml', `${MODELS}seeds:\n  - name: codes\n    config: [`);
  for (const subject of [
    { kind: 'node', node: fixture.node('child') },
    { kind: 'node', node: fixture.node('codes') },
    { kind: 'file', span: { file: fixture.path('sql/orders.sql'), start: 0, end: 8 } },
    { kind: 'inline', template: "select * from {{ ref('orders') }}" },
  ] as const) {
    await expect(compileSubject(fixture.session, subject, {})).rejects.toMatchObject({
      message: expect.stringContaining('Invalid YAML'),
      span: { file: fixture.path('sql/models.yml') },
    });
  }
});
