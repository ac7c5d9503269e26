import { expect } from 'vitest';
import type { Json } from '../../server/project';
import { compareData, type CompareOptions, revisionSides, targetSides } from '../../server/runs/compare';
import { changesOf } from '../../server/workspace/changes';
import { dbtPath, runDbt } from '.';
import { commitAll } from './git';
import { countsOf } from './rowCounts';
import { type Fixture, openFixture } from './workspace';

export interface Warehouse {
  /** The target that has the base's tables, and the one where the head is built. */
  dev: Record<string, Json>;
  built: Record<string, Json>;
  /** Expressions over `n`, one for each of the warehouse's own types. A different `n` gives a different value. */
  values: Record<string, string>;
}

const ITEMS = `id,name,amount,day,paid
1,plain,10.5,2024-06-01,true
2,"it's, ""quoted"" \\ 日本語",20,2024-06-02,false
3,,30,,
4,null,40,2024-06-04,true
5,kept,50,2024-06-05,true
6,gone,60,2024-06-06,false
`;

function filesOf({ values }: Warehouse, isHead: boolean): Record<string, string> {
  const either = (base: string, head: string) => (isHead ? head : base);
  const typed = Object.entries(values).map(
    ([name, value]) => `case when n is not null then ${value} end as ${name}`,
  );
  const union = (rows: string[]) => rows.map((row) => `select ${row}`).join(' union all ');
  return {
    'seeds/items.csv': isHead ? ITEMS.replace('6,gone', '7,new').replace('3,,30', '3,named,30') : ITEMS,
    'macros/scaled.sql': `{% macro scaled(x) %}case when id = 2 then ${either('{{ x }}', 'null')} else {{ x }} end{% endmacro %}`,
    'models/staged.sql': `{{ config(materialized='view') }}
      select id, name, {{ scaled('amount') }} as amount, day, paid${either('', ', id * 2 as twice')} from {{ ref('items') }} -- the end`,
    'models/passing.sql': `{{ config(materialized='ephemeral') }} select * from {{ ref('staged') }}`,
    // Its template reads the columns and the rows of a parent that is inlined.
    'models/orders.sql': `{{ config(materialized='incremental') }}
      {% set names = adapter.get_columns_in_relation(ref('staged')) | map(attribute='name') %}
      {% set last = run_query('select max(id) from ' ~ ref('staged'))[0][0] if execute %}
      with own as (select {{ names | join(', ') }} from {{ ref('passing') }})
      select own.*, own.id = {{ last }} as is_last from own join {{ ref('staged') }} using (name)
      {% if is_incremental() %} where false {% endif %}`,
    'models/typed.sql': `select id, cast(id as ${either('integer', 'decimal(9, 2)')}) as retyped, ${typed.join(', ')}
      from (${union(['1 as id, 1 as n', '2, null', `3, ${either('2', '3')}`, `4, ${either('null', '0')}`, `5, ${either('1', 'null')}`])}) as numbers`,
    'models/repeated.sql': union([
      "1 as k, 'a' as v",
      ...either(
        "1, 'a'; 2, 'b'; 2, 'c'; 3, 'd'; 3, 'e'; null, 'f'; 4, null",
        "2, 'b'; 2, 'x'; 3, 'y'; 3, 'z'; null, 'g'; 4, null; 4, null",
      ).split('; '),
    ]),
    'models/floats.sql': `{% set t = 'double precision' %} select k, tag, cast(a as {{ t }}) + cast(b as {{ t }}) as x from (${union(
      [
        `1 as k, 'a' as tag, ${either("'0.1' as a, '0.2' as b", "'0.3' as a, '0' as b")}`,
        `2, 'a', '1000000', '${either('0', '0.001')}'`,
        "3, 'b', 'NaN', '0'",
        `4, '${either('b', 'c')}', 'NaN', '0'`,
        `5, 'd', '${either('', '-')}Infinity', '0'`,
      ],
    )}) as sums`,
    'models/properties.yml': `models:
      - { name: typed, columns: [{ name: id, constraints: [{ type: primary_key }] }] }
      - { name: orders, columns: [{ name: name, tests: [unique] }, { name: id, tests: [unique, not_null] }] }`,
  };
}

export async function compareWithMain({ session }: Fixture, name: string, options: CompareOptions = {}) {
  const comparison = await changesOf(session).compare({ mayAsk: true });
  const nodeId = `${name === 'items' ? 'seed' : 'model'}.shop.${name}`;
  const { plan, diff } = await compareData(
    session,
    await revisionSides(session, comparison, nodeId),
    options,
  );
  return { plan, diff: diff! };
}

/**
 * Has dbt build a base and an edited head. The comparison of their SQL, and that of their tables, must both count
 * what the built rows show. The fixture is left with the head's files, and the base's tables on its target.
 */
export async function expectCountsOfBuiltTables(warehouse: Warehouse): Promise<Fixture> {
  const { dev, built } = warehouse;
  const base = {
    'dbt_project.yml': '{ name: shop, profile: shop, models: { +materialized: table } }',
    'profiles.yml': JSON.stringify({ shop: { target: 'dev', outputs: { dev, built } } }),
    '.gitignore': 'target\nlogs\n*.duckdb',
    ...filesOf(warehouse, false),
  };
  const text = Object.entries(base).map(([file, content]) => `//- ${file}\n${content.trimEnd()}\n`);
  const fixture = await openFixture(text.join(''), { trusted: true, settings: { dbtPath: dbtPath() } });
  const { root, session } = fixture;
  const build = ['build', '--exclude', 'resource_type:test'];
  await commitAll(root);
  await runDbt(root, build);
  for (const [file, content] of Object.entries(filesOf(warehouse, true)))
    fixture.write(file, `${content.trimEnd()}\n`);
  await runDbt(root, [...build, '--target', 'built', '--target-path', 'target/built']);

  const cases: [name: string, key: string[], isChosen?: boolean][] = [
    ['items', ['id'], true],
    ['orders', ['id']],
    ['typed', ['id']],
    ['typed', [], true],
    ['repeated', ['k'], true],
    ['floats', ['k'], true],
    ['floats', []],
  ];
  const targets = await targetSides(session, 'built', fixture.node('typed').id);
  const reader = session.warehouseWith(targets.credentials ?? session.project.profile().credentials);
  const expectations = [];
  for (const [name, key] of cases) {
    const rowsIn = ({ relation }: { relation: string }) =>
      reader.query(`select * from ${relation.replace('typed', name)}`, { readOnly: true });
    expectations.push(countsOf(await rowsIn(targets.head!), await rowsIn(targets.base!), key));
  }
  await reader.close();
  for (const [index, [name, key, isChosen]] of cases.entries()) {
    const { plan, diff } = await compareWithMain(fixture, name, { key: isChosen ? key : undefined });
    const columns = Object.fromEntries(diff.columns.map((count, at) => [plan.columns[at]!.name, count]));
    expect({ key: plan.key, rows: diff.rows, columns }, name).toEqual({ key, ...expectations[index] });
    expect(diff.samples.length, name).toBeGreaterThan(0);
    expect(diff.withinTolerance, name).toBe(Number(name === 'floats'));
    expect(diff.duplicateKeys, name).toEqual(
      name === 'repeated' ? { base: 6, head: 6 } : { base: 0, head: 0 },
    );
  }

  // Here the head's table is the base, so the roles are swapped.
  const { diff } = await compareData(session, await targetSides(session, 'built', fixture.node('orders').id));
  const { base: before, head, added, removed, changed } = expectations[1]!.rows;
  expect(diff?.rows).toEqual({ base: head, head: before, added: removed, removed: added, changed });
  return fixture;
}
