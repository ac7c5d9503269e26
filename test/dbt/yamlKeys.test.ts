// Ignored keys and deprecations, against what `dbt parse` reports and makes of the same files.
import { expect, test } from 'vitest';
import { Checker } from '../../server/checks';
import { withDeprecationsFixed } from '../../server/checks/deprecations';
import { dbtPath, readArtifact, runDbt } from '../support';
import { type Fixture, openFixture } from '../support/workspace';

const TARGETS = {
  bigquery: 'method: oauth-secrets, token: unused, project: lake, dataset: dev',
  duckdb: 'path: ":memory:"',
};

/** Each line that ends in `# ignored` must get a warning, and no other. */
const FILES = `//- dbt_project.yml
name: shop
profile: shop
source-paths: [models] # renamed
target-path: target
log-path: other_logs
flags:
  warn_error_options: { exclude: [], include: [] }
models:
  shop:
    materialized: table # kept
    +persist_docs: { relation: true }
    +owner_team: finance
    +materialised: view # ignored
    marts:
      tags: [daily]
//- macros/m.sql
{% macro masks() %}{% for column in model.columns.values() %}{{ column.masking }}{% endfor %}{% endmacro %}
{% macro label() %}{{ config.get('aliass') }}{% endmacro %}
{% test between(model, column_name, least=0, most=0, note='') %}select 1{% endtest %}
//- models/marts/orders.sql
{{ config(aliass='x', team='a', pre_hook='select 1', docs={'show': true}) }}
select 1 as id
//- models/cargo_v1.sql
select 1 as id
//- models/pairs.sql
select {{ modules.itertools.product([1], [2]) | list | length }} as id
//- seeds/codes.csv
id
1
//- models/schema.yml
version: 2
shared: &range
  between:
    least: 1 # from one
    most: 9
model: [] # ignored
groups: [{ name: finance, owner: { name: Ann } }]
models:
  - meta: { tier: 1 } # first
    name: orders
    description: One.
    description: Two.
    # Who may read it.
    access: public
    group: finance
    colums: [{ name: id, data_tests: [unique] }] # ignored
    data_test: [unique] # ignored
    tags: [nightly] # ignored
    config:
      # Built last.
      alias: all_orders
      uniqe_key: id # ignored
      team: a
    columns:
      - name: id
        masking: hash
        tags: [key]
        meta:
          pii: no

          note: |
            Two
              lines
        test: [unique] # ignored
        data_tests:
          - *range
          - not_null: { where: id > 0 }
          - unique:
              severity: warn # for now
          - relationships: { to: "ref('codes')", name: known, field: id }
          - accepted_values:
              # The usual ones.
              values:
              - 1 # one
              - 2
              config: { severity: warn }
              where: id < 5
              quote: false
          - test_name: between
            least: 2
            note: >
              A long
              note.
          - between: { arguments: { least: 3 } }
  - name: cargo
    docs: { show: false }
    versions:
      - v: 1
        columns:
          - include: all
          - name: id
            tests: [*range]
seeds:
  - { name: codes, meta: { a: 1 }, config: { alias: code } }
exposures:
  - name: Weekly report
    type: dashboard
    owner: { name: Ann }
    tags: [weekly]
    meta: { a: 1 }
sources:
  - name: raw
    loaded_at_field: loaded
    meta: { a: 1 }
    freshness:
      warn_after: { count: 1, period: day }
    tables:
      - name: payments
        identifer: pay # ignored
        tags: [money]
        loaded_at_field: paid
        freshness: { error_after: { count: 2, period: day } }
        data_tests:
          - between: { column_name: id, most: 4 }
      - name: refunds
        freshness: null
`;
const YAML = ['dbt_project.yml', 'models/schema.yml'];

function open(type: keyof typeof TARGETS, files = FILES): Promise<Fixture> {
  const profile = `shop: { target: dev, outputs: { dev: { type: ${type}, ${TARGETS[type]} } } }`;
  return openFixture(`//- profiles.yml\n${profile}\n${files}`, { settings: { dbtPath: dbtPath() } });
}

async function check({ session }: Fixture, code: string) {
  const checker = new Checker(session.analysis, { onError: (error) => expect.unreachable(String(error)) });
  const findings = await checker.all(new AbortController().signal);
  return { checker, findings: findings.filter((finding) => finding.code === code) };
}

const read = (fixture: Fixture, file: string) => fixture.workspace.files.read(fixture.path(file));

async function ourEvents(fixture: Fixture): Promise<string[]> {
  const { findings } = await check(fixture, 'deprecated');
  return findings.map(({ message }) => /\((\w+)\)$/.exec(message)[1]).sort();
}

async function parse({ root }: Fixture) {
  const { stdout } = await runDbt(root, [
    'parse',
    '--show-all-deprecations',
    '--no-partial-parse',
    '--log-format',
    'json',
  ]);
  const names = [...stdout.matchAll(/"name": "(\w+Deprecation)"/g)].map(([, name]) => name);
  const { nodes, sources, exposures, disabled } = readArtifact<Record<string, object>>(root, 'manifest');
  // `unrendered_config` records how a setting was written. The others are the keys that are marked as ignored.
  const leftOut = ['created_at', 'unrendered_config', 'materialised', 'uniqe_key', 'test'];
  const manifest = JSON.stringify({ nodes, sources, exposures, disabled }, (key, value) =>
    leftOut.includes(key) ? undefined : value,
  );
  return { events: names.sort(), manifest: JSON.parse(manifest) };
}

/** dbt reports a test under an anchor once for each alias, and both old names of the warning options at once. */
const kinds = (events: string[]) =>
  events.filter((name, index) => !/^WEO|^Modules/.test(name) || events[index - 1] !== name);

test.each(['bigquery', 'duckdb'] as const)(
  "on %s, the deprecations are dbt's, and fixing all keeps the manifest",
  async (type) => {
    const fixture = await open(type);
    const before = await parse(fixture);
    const repeated = 'MissingArgumentsPropertyInGenericTestDeprecation';
    expect(kinds([...(await ourEvents(fixture)), repeated].sort())).toEqual(kinds(before.events));

    const { findings } = await check(fixture, 'ignored-key');
    const lineOf = ({ place }) =>
      read(fixture, place.file.slice(fixture.root.length)).slice(place.start).split('\n')[0];
    expect(findings.map(lineOf).sort()).toEqual(
      [...FILES.matchAll(/\w.* # ignored/g)].map(([line]) => line).sort(),
    );

    for (const file of YAML) {
      const fixed = withDeprecationsFixed(fixture.session.project, fixture.path(file));
      expect(fixed.match(/#.*/g).sort()).toEqual(read(fixture, file).match(/#.*/g).sort());
      fixture.write(file, fixed.replaceAll(/.* # ignored\n/g, ''));
    }
    const after = await parse(fixture);
    expect(after.manifest).toEqual(before.manifest);
    expect(kinds(await ourEvents(fixture))).toEqual(kinds(after.events));
    expect(after.events.filter((name) => /^Missing|^WEO|^ConfigSource/.test(name))).toEqual([]);
  },
);

test('each fix changes its own key, in an unsaved file with CRLF', async () => {
  const fixture = await open('bigquery', '//- models/a.sql\nselect 1\n//- models/a.yml\n');
  const fixed = async (code: string, body: string) => {
    const text = `# 𠮷\nmodels:\n    - name: a\n${body}`.replaceAll('\n', '\r\n');
    fixture.edit('models/a.yml', text);
    const { checker, findings } = await check(fixture, code);
    const [
      {
        edits: [{ start, end, text: added }],
      },
    ] = await checker.fixes(findings[0]);
    return (text.slice(0, start) + added + text.slice(end)).split('\r\n').slice(3).join('\n');
  };
  expect(await fixed('ignored-key', '      colums: []\n')).toBe('      columns: []\n');
  expect(await fixed('ignored-key', '      tags: [a] # b\n')).toBe('      config:\n        tags: [a] # b\n');
  expect(await fixed('deprecated', '      team: a\n      config:\n          alias: b\n')).toBe(
    '      config:\n          alias: b\n          meta:\n              team: a\n',
  );
});

test('a project may silence deprecations, as in dbt', async () => {
  const flags = 'flags:\n  warn_error_options: { silence: [Deprecations] }\nlog-path: x\n';
  expect(
    await ourEvents(await open('duckdb', `//- dbt_project.yml\nname: shop\nprofile: shop\n${flags}`)),
  ).toEqual([]);
});
