import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { openFixture, type Fixture } from '../../../test/support/workspace';

// test/conformance compares these with dbt. Here the project changes between two looks.

function sqlOf({ session, node }: Fixture, name: string) {
  const { sql, problem } = session.analysis.compiler.compile(node(name));
  return sql ?? problem?.message;
}

test("a seed's checksum in the graph follows an edit to the seed", async () => {
  const fixture = await openFixture(`
    //- seeds/codes.csv
    code
    //- models/first.sql
    {{ graph.nodes['seed.shop.codes'].checksum.checksum if execute }}
    //- models/second.sql
    {{ graph.nodes['seed.shop.codes'].checksum.checksum if execute }}`);
  const both = () => [sqlOf(fixture, 'first'), sqlOf(fixture, 'second')];
  const hashed = (text: string) => Array(2).fill(createHash('sha256').update(text).digest('hex'));
  expect(both()).toEqual(hashed('code'));
  fixture.write('seeds/codes.csv', 'code\r\n1\r\n');
  expect(both()).toEqual(hashed('code\r\n1'));
  fixture.write('seeds/codes.csv', 'code\n'.repeat(300_000));
  expect(both()[0]).toMatch(/^seeds.codes\.csv$/);
});

test('a preview selects its model and the tests of it, also for an ephemeral parent', async () => {
  const fixture = await openFixture(`
    //- models/parent.sql
    {{ config(materialized='ephemeral') }}select '{{ selected_resources | join(' ') }}'
    //- models/orders.sql
    select * from {{ ref('parent') }}
    //- tests/check.sql
    select 1`);
  expect(sqlOf(fixture, 'orders')).toContain("'model.shop.orders'");
  fixture.edit('tests/check.sql', "select * from {{ ref('orders') }}");
  expect(sqlOf(fixture, 'orders')).toContain("'model.shop.orders test.shop.check'");
});

test('depends_on.macros follows an unsaved edit', async () => {
  const fixture = await openFixture(`
    //- macros/all.sql
    {% macro inner() %}1{% endmacro %}{% macro outer() %}{{ inner() }}{% endmacro %}
    //- models/orders.sql
    select {{ outer() }}
    //- models/report.sql
    {{ graph.nodes['model.shop.orders'].depends_on.macros if execute }}`);
  expect(sqlOf(fixture, 'report')).toBe("['macro.shop.outer']");
  fixture.edit('models/orders.sql', 'select {{ inner() }}');
  expect(sqlOf(fixture, 'report')).toBe("['macro.shop.inner']");
});

test("a package's entry describes the root's seed only while the package's own is disabled", async () => {
  const fixture = await openFixture(`
    //- seeds/codes.csv
    code
    //- dbt_packages/lib/dbt_project.yml
    name: lib
    //- dbt_packages/lib/seeds/codes.csv
    code
    //- dbt_packages/lib/seeds/properties.yml
    seeds: [{ name: codes, config: { alias: from_package } }]`);
  const alias = () => fixture.session.project.node('seed.shop.codes')?.alias;
  expect(alias()).toBe('codes');
  fixture.write('dbt_packages/lib/dbt_project.yml', 'name: lib\nseeds: { lib: { +enabled: false } }');
  expect(alias()).toBe('from_package');
  fixture.edit('dbt_packages/lib/seeds/properties.yml', 'seeds: [{ name: codes, config: { alias: other } }]');
  expect(alias()).toBe('other');
});

test('the arguments of a preview select its model, also for an ephemeral parent that two share', async () => {
  const fixture = await openFixture(`
    //- models/parent.sql
    {{ config(materialized='ephemeral') }}select {{ invocation_args_dict.select }}
    //- models/first.sql
    select * from {{ ref('parent') }}
    //- models/second.sql
    select * from {{ ref('parent') }}`);
  expect(sqlOf(fixture, 'first')).toContain("select ('first',)");
  expect(sqlOf(fixture, 'second')).toContain("select ('second',)");
});

test('the id of a query is refused where dbt would have one', async () => {
  const fixture = await openFixture(`
    //- models/orders.sql
    select {{ adapter.execute('select 1')[0].query_id if execute }}`);
  expect(sqlOf(fixture, 'orders')).toContain('does not support the query_id');
  fixture.write('profiles.yml', 'shop: { target: dev, outputs: { dev: { type: duckdb } } }');
  expect(sqlOf(fixture, 'orders')).toBe('select None');
});
