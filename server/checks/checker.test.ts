import { describe, expect, test } from 'vitest';
import { type Fixture, openFixture } from '../../test/support/workspace';
import { type Check, Checker, type Finding } from '.';

const signal = new AbortController().signal;

function checkerOf({ session }: Fixture, checks?: Check[]) {
  const onError = (error: unknown) => {
    throw error;
  };
  return new Checker(session.analysis, { onError }, checks);
}

function summary(fixture: Fixture, { place, severity, code }: Finding) {
  const span = fixture.session.project.locate(place);
  const file = span.file.slice(fixture.root.length + 1).replaceAll('\\', '/');
  return `${file} ${severity} ${code} ${fixture.textOf(span)}`.trim();
}

async function check(text: string, ...expected: string[]) {
  const fixture = await openFixture(text);
  const findings = await checkerOf(fixture).all(signal);
  expect(findings.map((finding) => summary(fixture, finding)).sort()).toEqual(expected.sort());
  return findings;
}

/** Applies the first fix of the one finding, after which there must be none. */
async function checkFix(text: string, expected: string, fixed: string) {
  for (const variant of [text, text.replaceAll('\n', '\r\n')]) {
    const fixture = await openFixture(variant);
    const checker = checkerOf(fixture);
    const findings = await checker.all(signal);
    expect(findings.map((finding) => summary(fixture, finding))).toEqual([expected]);
    const [fix] = await checker.fixes(findings[0]!);
    const { file, start, end, text: replacement } = fix!.edits![0]!;
    const before = fixture.workspace.files.read(file)!;
    const after = before.slice(0, start) + replacement + before.slice(end);
    expect(after).toContain(variant === text ? fixed : fixed.replaceAll('\n', '\r\n'));
    fixture.workspace.setBuffer(file, after);
    expect(await checker.all(signal)).toEqual([]);
  }
}

const BASE = `
//- models/orders.sql
select 1 as id
//- models/sources.yml
sources: [{ name: raw, tables: [{ name: payments }] }]
//- macros/cents.sql
{% macro cents(x) %}{{ x }} / 100{% endmacro %}
`;
const PROJECT = '//- dbt_project.yml\nname: shop\nprofile: shop\n';
const PACKAGE = `
//- dbt_packages/utils/dbt_project.yml
name: utils
//- dbt_packages/utils/macros/star.sql
{% macro star() %}*{% endmacro %}
{% test positive(model, column_name) %}select 1{% endtest %}
`;
const model = (sql: string) => `${BASE}//- models/m.sql\n-- 注文 🧾\n${sql}\n`;

describe('did you mean', () => {
  test.each([
    ["{{ ref('ordres') }}", 'error unknown-ref ordres', "ref('orders')"],
    ["{{ ref('shop', 'Orders') }}", 'error unknown-ref Orders', "ref('shop', 'orders')"],
    ["{{ source('raw', 'payment') }}", 'error unknown-source payment', "source('raw', 'payments')"],
    ["{{ source('rwa', 'payments') }}", 'error unknown-source payments', "source('raw', 'payments')"],
    ["{{ shop.cetns('🧾') }}", 'error unknown-macro cetns', "shop.cents('🧾')"],
    ["{% if false %}{{ ref('ordes') }}{% endif %}", 'warning unknown-ref ordes', "ref('orders')"],
    [`{{ config(post_hook="select {{ ref('order') }}") }}`, 'error unknown-ref order', "ref('orders')"],
  ])('%s', (sql, expected, fixed) => checkFix(model(sql), `models/m.sql ${expected}`, fixed));

  test('a var', () =>
    checkFix(
      `${model("{{ var('strat_date') }}")}${PROJECT}vars: { start_date: x }\n`,
      'models/m.sql error unknown-var strat_date',
      "var('start_date')",
    ));

  test("a package's macro without its package, and a misspelt package", async () => {
    await checkFix(
      model('{{ star() }}') + PACKAGE,
      'models/m.sql warning unknown-macro star',
      'utils.star()',
    );
    await checkFix(
      model('{{ utlis.star() }}') + PACKAGE,
      'models/m.sql error unknown-macro star',
      'utils.star()',
    );
  });

  test('in YAML: an entry, a generic test, an exposure, a unit test and a docs block', async () => {
    const yaml = (text: string) => `${BASE}${PACKAGE}//- models/y.yml\n# 🧾\n${text}\n`;
    await checkFix(
      yaml('models:\n  - name: ordrs\n    columns: [{ name: id, tests: [utils.positive] }]'),
      'models/y.yml warning unmatched-properties ordrs',
      'name: orders\n',
    );
    await checkFix(
      yaml('models:\n  - name: orders\n    columns: [{ name: id, tests: [utils.positiv] }]'),
      'models/y.yml error unknown-macro positiv',
      '[utils.positive]',
    );
    await checkFix(
      yaml("exposures:\n  - name: board\n    depends_on:\n      - ref('oders')"),
      'models/y.yml error unknown-ref oders',
      "- ref('orders')",
    );
    await checkFix(
      yaml('unit_tests:\n  - name: u\n    model: oders'),
      'models/y.yml error unknown-ref oders',
      'model: orders',
    );
    await checkFix(
      `${yaml(`models:\n  - name: orders\n    description: '{{ doc("ordr") }}'`)}//- models/d.md\n{% docs order %}x{% enddocs %}`,
      'models/y.yml error unknown-doc ordr',
      'doc("order")',
    );
  });

  test('a path of dbt_project.yml, and a mapping that lacks its plus', async () => {
    const project = (text: string) => `${BASE}${PROJECT}models:\n  shop:\n    ${text}\n`;
    await checkFix(
      project('ordrs: { +tags: a }'),
      'dbt_project.yml warning unused-config-path ordrs',
      'orders:',
    );
    await checkFix(
      project('meta: { owner: a }'),
      'dbt_project.yml warning unused-config-path meta',
      '+meta:',
    );
  });
});

describe('a ref that dbt cannot see', () => {
  test('under execute', () =>
    checkFix(
      model("{% if execute %}{{ ref('orders') }}{% endif %}"),
      "models/m.sql error hidden-ref ref('orders')",
      "-- depends_on: {{ ref('orders') }}\n-- 注文",
    ));

  test('in the branch that only the next build takes', () =>
    checkFix(
      model(
        "{{ config(materialized='incremental') }}{% if is_incremental() %}{{ ref('orders') }}{% endif %}",
      ),
      "models/m.sql error hidden-ref ref('orders')",
      "-- depends_on: {{ ref('orders') }}\n",
    ));

  test('each of several', () =>
    check(
      `${model("{% if execute %}{{ ref('orders') }} {{ ref('b') }}{% endif %}")}//- models/b.sql\nselect 1`,
      "models/m.sql error hidden-ref ref('orders')",
      "models/m.sql error hidden-ref ref('b')",
    ));

  test('the added comment does not swallow the first line', async () => {
    const fixture = await openFixture(
      `${BASE}//- models/m.sql\n{%- set a = 1 -%}\nselect {% if execute %}{{ ref('orders') }}{% endif %}`,
    );
    const [finding] = await checkerOf(fixture).all(signal);
    const file = fixture.path('models/m.sql');
    fixture.workspace.setBuffer(
      file,
      finding!.fixes![0]!.edits![0]!.text + fixture.workspace.files.read(file),
    );
    expect(fixture.session.analysis.compiler.compile(fixture.node('m')).sql).toMatch(/^select /m);
  });
});

describe('faults', () => {
  test('a sound project has none, whatever its guarded branches name', () =>
    check(
      model(`{% if var('extra', false) %}{{ ref('optional_model') }} {{ var('extra_columns') }}{% endif %}
        {% set xs = [] %}{% do xs.append(1) %}{{ cents(1) }} {{ ref('orders') }}`),
    ));

  test('a disabled model, a cycle and a duplicate', () =>
    check(
      `${model("{{ ref('off') }}")}//- models/off.sql\n{{ config(enabled=false) }} {{ ref('gone') }}
//- models/a.sql\n{{ ref('b') }}\n//- models/b.sql\n{{ ref('a') }}\n//- models/x/orders.sql\nselect 2`,
      "models/m.sql error disabled-ref ref('off')",
      "models/a.sql error ref-cycle ref('b')",
      "models/b.sql error ref-cycle ref('a')",
      'models/orders.sql error duplicate-name',
      'models/x/orders.sql error duplicate-name',
    ));

  test('entries that are there twice, under the wrong key, or for a version with no file', () =>
    check(
      `${BASE}//- seeds/s.csv\na\n//- models/v_v1.sql\nselect 1\n//- models/a.yml
models: [{ name: orders }, { name: s }, { name: v, versions: [{ v: 1 }, { v: 2 }] }]
macros: [{ name: gone }]\n//- models/b.yml\nmodels: [{ name: orders }]`,
      'models/a.yml error duplicate-properties orders',
      'models/b.yml error duplicate-properties orders',
      'models/a.yml warning unmatched-properties s',
      'models/a.yml warning unmatched-properties v',
      'models/a.yml warning unmatched-properties gone',
    ));

  test('packages that are not installed offer dbt deps, also where they are used', async () => {
    const findings = await check(
      `${model('{{ utils.star() }}')}//- packages.yml\npackages: [{ package: a/utils }]`,
      'packages.yml error packages-not-installed packages',
      'models/m.sql error unknown-macro star',
    );
    expect(findings.map(({ fixes }) => fixes?.[0]?.title)).toEqual(['Run dbt deps', 'Run dbt deps']);
  });

  test("a hub package is missed even where others' dependencies make up the count", () =>
    check(
      `${BASE}//- packages.yml\npackages: [{ package: a/utils }, { package: b/dates }]
//- dbt_packages/utils/dbt_project.yml\nname: utils\n//- dbt_packages/needed/dbt_project.yml\nname: needed`,
      'packages.yml error packages-not-installed package',
    ));

  test('a fault in a macro is reported there once, and in a model only while that is open', async () => {
    const users = ['a', 'b'].map((name) => `//- models/${name}.sql\n{{ wrap() }}\n`).join('');
    const fixture = await openFixture(
      `${BASE}${users}//- macros/w.sql\n{% macro wrap() %}{{ shop.cent(1) }}{% endmacro %}`,
    );
    const checker = checkerOf(fixture);
    const summaries = (findings: Finding[]) => findings.map((finding) => summary(fixture, finding));
    expect(summaries(await checker.all(signal))).toEqual(['macros/w.sql error unknown-macro cent']);
    expect(summaries(await checker.file(fixture.path('models/a.sql'), signal))).toEqual([
      'models/a.sql error unknown-macro wrap()',
    ]);
    fixture.edit('macros/w.sql', '{% macro wrap() %}{{ 1 + }}{% endmacro %}');
    expect(summaries(await checker.all(signal))).toEqual(['macros/w.sql error jinja-syntax }}']);
  });
});

describe('the runner', () => {
  test('checks again only the nodes that an edit reaches', async () => {
    const fixture = await openFixture(model('{{ cents(1) }}'));
    const seen: string[] = [];
    const checker = checkerOf(fixture, [
      { codes: [], ofNode: (_session, node) => (seen.push(node.name), []) },
    ]);
    await checker.all(signal);
    expect(seen.splice(0).sort()).toEqual(['m', 'orders', 'payments']);
    fixture.edit('macros/cents.sql', '{% macro cents(x) %}{{ x }} / 10{% endmacro %}');
    await checker.all(signal);
    expect(seen).toEqual(['m']);
  });

  test('stops when cancelled, and outlives a check that throws', async () => {
    const fixture = await openFixture(model("{{ ref('gone') }}"));
    const abort = new AbortController();
    const cancelling = checkerOf(fixture, [{ codes: [], ofNode: () => (abort.abort(), []) }]);
    await expect(cancelling.all(abort.signal)).rejects.toThrow('aborted');
    const errors: unknown[] = [];
    const broken: Check = { codes: [], ofProject: () => Promise.reject(new Error('broken')) };
    const checker = new Checker(fixture.session.analysis, { onError: (error) => errors.push(error) }, [
      broken,
    ]);
    expect((await checker.all(signal)).map(({ code }) => code)).toEqual(['unknown-ref']);
    expect(errors).toEqual([new Error('broken')]);
  });
});

test("with no dbt, all that needs dbt's macros gives one warning, and real faults remain", async () => {
  await check(
    `${model('select {{ dbt.type_string() }}')}//- models/n.sql\nselect * from {{ ref('nowhere') }}
//- models/y.yml\nmodels: [{ name: orders, columns: [{ name: id, data_tests: [unique, not_null] }] }]`,
    'dbt_project.yml warning missing-dbt name',
    'models/n.sql error unknown-ref nowhere',
  );
});
