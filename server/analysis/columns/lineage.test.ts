import { describe, expect, test, vi } from 'vitest';
import { type Fixture, openFixture } from '../../../test/support/workspace';
import { copyChain } from './service';

const PROJECT = `
  //- seeds/payments.csv
  id,amount,status,note
  1,5,paid,x
  //- models/paid.sql
  {{ config(materialized='ephemeral') }}
  select id, amount * 100 as cents from {{ ref('payments') }} where status = 'paid'
  //- models/report.sql
  select * from {{ ref('paid') }}
  //- models/tally.sql
  select count(*) as n from {{ ref('report') }}`;

const short = (id: string) => id.split('.').at(-1);
const listed = (columns) => columns.map(({ node, column, kind }) => `${short(node)}.${column} ${kind}`);
const trace = (fixture: Fixture, node: string, column: string) =>
  fixture.session.analysis.columns.trace(fixture.node(node), column);

async function namesOf(fixture: Fixture, node: string) {
  const { columns, complete } = await fixture.session.analysis.columns.of(fixture.node(node));
  return columns.map(({ name }) => name).join(' ') + (complete ? '' : ' ...');
}

describe('lineage', () => {
  test('goes through more models than are kept in full, also after an edit', async () => {
    const chain = Array.from(
      { length: 60 },
      (_, index) => `//- models/m${index + 1}.sql\nselect * from {{ ref('m${index}') }}`,
    );
    const fixture = await openFixture(['//- models/m0.sql\nselect 1 as id', ...chain].join('\n'));
    expect((await trace(fixture, 'm60', 'id')).upstream).toHaveLength(60);
    expect((await trace(fixture, 'm0', 'id')).downstream).toHaveLength(60);
    fixture.edit('models/m0.sql', 'select 1 as key');
    expect(await namesOf(fixture, 'm60')).toBe('key');
  });

  test('goes upstream through an ephemeral model, with each expression', async () => {
    const { upstream, edges } = await trace(await openFixture(PROJECT), 'report', 'CENTS');
    expect(listed(upstream)).toEqual([
      'paid.cents copy',
      'payments.amount derived',
      'payments.status filter',
    ]);
    expect(edges.flatMap((edge) => edge.expression ?? [])).toEqual(['amount * 100', "status = 'paid'"]);
  });

  test('a filter reaches every column downstream, even a count that reads none', async () => {
    const fixture = await openFixture(PROJECT);
    expect(listed((await trace(fixture, 'payments', 'status')).downstream)).toEqual(
      ['paid.id', 'paid.cents', 'report.id', 'report.cents', 'tally.n'].map((name) => `${name} filter`),
    );
    expect(listed((await trace(fixture, 'tally', 'n')).upstream)).toEqual(['payments.status filter']);
    expect((await trace(fixture, 'payments', 'note')).downstream).toEqual([]);
  });

  test('follows an edit', async () => {
    const fixture = await openFixture(PROJECT);
    expect(await namesOf(fixture, 'report')).toBe('id cents');
    fixture.edit('models/paid.sql', "select note from {{ ref('payments') }}");
    expect(await namesOf(fixture, 'report')).toBe('note');
    const graph = fixture.session.analysis.columns.graph();
    expect(await copyChain(graph, { node: 'model.shop.report', column: 'note' })).toEqual([
      { node: 'model.shop.paid', column: 'note' },
      { node: 'seed.shop.payments', column: 'note' },
    ]);
  });

  test('an edit that keeps the columns leaves the children as they were worked out', async () => {
    const fixture = await openFixture(PROJECT);
    const lineage = async (name) => fixture.session.analysis.columns.graph().lineage(fixture.node(name));
    const before = await lineage('tally');
    fixture.edit('models/report.sql', "select id, cents from {{ ref('paid') }} where id > 1");
    expect((await lineage('tally')).query).toBe(before.query);
  });

  test('reads no SQL above a parent that names its columns', async () => {
    const fixture = await openFixture(`
      //- models/top.sql
      select 1 as id
      //- models/starred.sql
      select * from {{ ref('top') }}
      //- models/named.sql
      with c as (select id + 1 as next from {{ ref('starred') }}) select * from c
      //- models/leaf.sql
      select * from {{ ref('named') }}`);
    const { analysis } = fixture.session;
    const compile = vi.spyOn(analysis.compiler, 'compile');
    const { columns } = await analysis.columns.graph().lineage(fixture.node('leaf'));
    expect(columns.map(({ name }) => name)).toEqual(['next']);
    expect(compile.mock.calls.map(([node]) => node.name)).toEqual(['leaf', 'named']);
  });

  test('a type reaches a copy through parents that name their columns, and follows an edit', async () => {
    const fixture = await openFixture(`
      //- models/a.sql
      select cast(1 as integer) as id
      //- models/b.sql
      select id from {{ ref('a') }}
      //- models/c.sql
      select id from {{ ref('b') }}`);
    const type = async () => (await fixture.session.analysis.columns.of(fixture.node('c'))).columns[0].type;
    expect(await type()).toMatch(/^int/);
    fixture.edit('models/a.sql', 'select cast(1 as double) as id');
    expect(await type()).toBe('double');
  });

  test('a request that still holds a node from before an edit leaves no old answer behind', async () => {
    const fixture = await openFixture(PROJECT);
    const before = fixture.node('report');
    fixture.edit('models/report.sql', 'select 1 as other');
    await fixture.session.analysis.columns.of(before);
    expect(await namesOf(fixture, 'report')).toBe('other');
  });

  test('follows the branch chosen for an incremental model', async () => {
    const fixture = await openFixture(`//- models/m.sql
      {{ config(materialized='incremental') }} select 1 as {{ 'later' if is_incremental() else 'first' }}`);
    for (const [branch, name] of [
      ['full', 'first'],
      ['incremental', 'later'],
    ] as const) {
      fixture.session.analysis.chooseBranch('model.shop.m', branch);
      expect(await namesOf(fixture, 'm')).toBe(name);
    }
  });

  test('passes a * over a source of unknown columns both ways, and says where it stops', async () => {
    const fixture = await openFixture(`
      //- models/sources.yml
      sources: [{ name: raw, tables: [{ name: a, columns: [{ name: id }] }, { name: b }] }]
      //- models/all_a.sql
      select * from {{ source('raw', 'a') }}
      //- models/picked.sql
      select id, extra from {{ ref('all_a') }}
      //- models/unsure.sql
      select extra from {{ ref('all_a') }}, {{ source('raw', 'b') }}`);
    expect(await namesOf(fixture, 'all_a')).toBe('id ...');
    expect(listed((await trace(fixture, 'picked', 'extra')).upstream)).toEqual([
      'all_a.extra copy',
      'a.extra copy',
    ]);
    const { downstream, unknowns } = await trace(fixture, 'source.shop.raw.a', 'extra');
    expect(listed(downstream)).toEqual(['all_a.extra copy', 'picked.extra copy']);
    expect(unknowns).toEqual([
      {
        node: 'model.shop.unsure',
        code: 'ambiguous',
        reason: '"extra" may be in all_a or raw.b, whose columns are not known.',
      },
    ]);
  });

  test('finds the tables of a project that overrides ref', async () => {
    const fixture = await openFixture(`${PROJECT}
  //- macros/ref.sql
  {% macro ref(name) %}{{ return(builtins.ref(name).include(database=false)) }}{% endmacro %}`);
    expect(await namesOf(fixture, 'report')).toBe('id cents');
  });

  test('a model that does not compile, and a circle, leave the rest alone', async () => {
    const fixture = await openFixture(`
      //- models/broken.sql
      select {{ 1 +
      //- models/reader.sql
      select x, 1 as one from {{ ref('broken') }}
      //- models/a.sql
      select x from {{ ref('b') }}
      //- models/b.sql
      select x from {{ ref('a') }}`);
    expect(await namesOf(fixture, 'reader')).toBe('x one');
    expect((await trace(fixture, 'reader', 'x')).unknowns[0].reason).toMatch(/^It does not compile/);
    expect(listed((await trace(fixture, 'a', 'x')).upstream)).toEqual(['b.x copy']);
  });
});

describe("a node's columns", () => {
  test('come from a seed with its own delimiter, a byte order mark and CRLF', async () => {
    const fixture = await openFixture(`
      //- seeds/s.yml
      seeds: [{ name: s, config: { delimiter: ';', column_types: { 売上: bigint } } }]`);
    fixture.write('seeds/s.csv', '\uFEFFid;"a;b";売上\r\n1;2;3\r\n');
    const { columns } = await fixture.session.analysis.columns.of(fixture.node('s'));
    expect(columns.map(({ name, type }) => [name, type])).toEqual([
      ['id', undefined],
      ['a;b', undefined],
      ['売上', 'bigint'],
    ]);
  });

  test('include those that a snapshot adds', async () => {
    const fixture = await openFixture(`
      //- snapshots/s.sql
      {% snapshot s %}
      {{ config(strategy='timestamp', unique_key='id', updated_at='t', snapshot_meta_column_names={'dbt_valid_to': 'ended'}) }}
      select 1 as id, now() as t
      {% endsnapshot %}`);
    expect(await namesOf(fixture, 's')).toBe('id t dbt_scd_id dbt_updated_at dbt_valid_from ended');
  });

  test.each([
    ["{{ config(post_hook='alter table {{ this }} add column b int') }} select 1 as a", 'a ...'],
    ["{{ config(materialized='own') }} select 1 as a", 'a ...'],
    ["select 1 as a {% if execute and run_query('select 1') %}, 2 as b{% endif %}", 'a ...'],
    [
      "{{ config(materialized='incremental') }} select 1 as a {% if is_incremental() %} where true {% endif %}",
      'a',
    ],
  ])('of %s are %s', async (sql, expected) => {
    expect(await namesOf(await openFixture(`//- models/m.sql\n${sql}`), 'm')).toBe(expected);
  });
});

describe('a template that asks for the columns of its parents', () => {
  const fixtureWith = (template: string) =>
    openFixture(`
      //- seeds/old.csv
      id,amount
      //- models/new.sql
      select id, cast(amount as double) as total from {{ ref('old') }}
      //- macros/columns.sql
      {% macro columns_of(name) %}
        {{ return(adapter.get_columns_in_relation(ref(name)) if execute else [ref(name)][:0]) }}
      {% endmacro %}
      {% macro get_columns_in_relation(relation) %}
        {% do adapter.execute('describe ' ~ relation, fetch=true) %}{{ return([]) }}
      {% endmacro %}
      //- models/asking.sql
      ${template}`);

  test('is told those that are inferred, and follows an edit of the parent', async () => {
    const fixture = await fixtureWith(
      "select {{ columns_of('new') | map(attribute='quoted') | join(', ') }} from {{ ref('new') }}",
    );
    expect(await namesOf(fixture, 'asking')).toBe('id total');
    expect(listed((await trace(fixture, 'asking', 'total')).upstream)).toEqual([
      'new.total copy',
      'old.amount derived',
    ]);
    fixture.edit('models/new.sql', 'select 1 as other');
    expect(await namesOf(fixture, 'asking')).toBe('other');
  });

  test('may write a type that is not known into a cast', async () => {
    const fixture = await fixtureWith(`select 1 as one {% for each in columns_of('new') %}
      , cast({{ each.name }} as {{ each.data_type }}) as {{ each.name }} {% endfor %} from {{ ref('new') }}`);
    const { columns, complete } = await fixture.session.analysis.columns.of(fixture.node('asking'));
    expect([complete, ...columns.map(({ type }) => type)]).toEqual([true, undefined, undefined, 'double']);
  });

  test('has uncertain columns if it chooses them by such a type', async () => {
    const fixture = await fixtureWith(`select 1 as one {% for each in columns_of('new') if each.is_float() %}
      , {{ each.name }} {% endfor %} from {{ ref('new') }}`);
    expect(await namesOf(fixture, 'asking')).toBe('one total ...');
  });
});
