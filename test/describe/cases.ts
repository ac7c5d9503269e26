import { expect, onTestFinished } from 'vitest';
import { uncheckedNodes, warehouseFindings } from '../../server/checks/rules/warehouse';
import { openSession } from '../columns/session';
import { readArtifact, runDbt, temporaryFolder } from '../support';
import { builtColumns, tableNodes, withoutQuotes } from './compare';

const INCREMENTAL = "{{ config(materialized='incremental') }}";

/** Each `«»` marks where the warehouse's error must be shown. dbt says which models fail. */
const SHARED = {
  'seeds/raw.csv': `id,Name,amount,whole,day,at,iso,ok,nothing,money,almost
1,a,1.5,2.0,2024-01-01,2024-01-01 10:00:00,2024-01-01T10:00:00,true,,7,2024-02-30
2,null,,3.00,,2024-01-02 10:00:00,,FALSE,,8,2024-01-01
`,
  'models/staged.sql': `select id, cast(amount as decimal(10, 2)) as amount, day, 'é😀' as "odd name", ok
    from {{ source('landed', 'raw') }} raw`,
  'models/passing.sql': `{{ config(materialized='ephemeral') }} select *, id + 1 as next_id from {{ ref('staged') }}`,
  'models/named_alike.sql': `with staged as (select 1 as other)
    select passing.next_id, staged.other from {{ ref('passing') }} passing cross join staged
    where exists (select 1 from {{ ref('staged') }} where staged.id = 1)`,
  'models/summed.sql': `{{ config(materialized='table') }}
    select staged.day, sum(amount) as total, avg(id) as mean, max(1 / coalesce(id, 0)) as share
    from {{ ref('staged') }} group by 1`,
  'models/listed.sql': `select {% for each in adapter.get_columns_in_relation(ref('summed')) %}
    {{ each.name }} as {{ each.name }}_copy, {% endfor %} 1 as one from {{ ref('summed') }}`,
  'models/bad_function.sql': `select '😀' as face,\r\n  «no_such_function»(id) as x from {{ ref('staged') }}`,
  'models/bad_macro.sql': `select {{ twice('«missing»') }} as x from {{ ref('passing') }}`,
  'models/bad_syntax.sql': `select id from {{ ref('staged') }} wher «id» = 1`,
  'models/bad_grouping.sql': `select «id», count(*) as n from {{ ref('staged') }} where false group by day`,
  'models/after_bad.sql': `select x from {{ ref('bad_function') }}`,
  'models/growing.sql': `${INCREMENTAL} select id, day from {{ ref('staged') }}
    {% if is_incremental() %} where day > (select max(day) from {{ this }}) {% endif %}`,
  'models/bad_later.sql': `${INCREMENTAL} select id, day from {{ ref('staged') }}
    {% if is_incremental() %} where «dya» > (select max(day) from {{ this }}) {% endif %}`,
  'models/kept.sql': `select id, cast('a' as varchar(3)) as code from {{ ref('staged') }}`,
  'models/bad_contract.sql': `select day as id from {{ ref('staged') }}`,
  'models/bad_names.sql': `«select» id as other from {{ ref('staged') }}`,
  'models/properties.yml': `sources: [{ name: landed, schema: '{{ target.schema }}', tables: [{ name: raw }] }]
models:
  - name: kept
    config: { materialized: table, contract: { enforced: true } }
    columns: [{ name: code, data_type: string }, { name: id, data_type: int }]
  - name: bad_names
    config: { contract: { enforced: true } }
    columns: [{ name: id, data_type: int }]
  - name: bad_contract
    config: { contract: { enforced: true } }
    columns: [{ name: id, «data_type»: int }]
`,
  'macros/twice.sql': '{% macro twice(x) %}2 * {{ x }}{% endmacro %}',
};

/**
 * Describes a project of which nothing is built, then builds it twice with dbt. The errors must be on
 * the models that dbt fails on, and the types those of its tables.
 * @param unchecked The names of the models that the warehouse cannot check.
 */
export async function expectVerdictsOfDbt(
  target: Record<string, unknown>,
  more: Record<string, string>,
  unchecked: readonly string[] = [],
): Promise<void> {
  const marked = { ...SHARED, ...more };
  const root = temporaryFolder({
    ...Object.fromEntries(Object.entries(marked).map(([file, text]) => [file, text.replace(/[«»]/g, '')])),
    'dbt_project.yml': 'name: shop\nprofile: shop\n',
    'profiles.yml': JSON.stringify({ shop: { target: 'dev', outputs: { dev: { ...target, threads: 2 } } } }),
  });
  const session = openSession(root);
  onTestFinished(() => session.close());
  const { analysis, project } = session;
  await analysis.describer.describe(project.nodes());
  const findings = warehouseFindings(analysis, project.nodes());
  const failing = project.nodes().filter((node) => warehouseFindings(analysis, [node]).length > 0);
  const skipped = uncheckedNodes(analysis, project.nodes()).flatMap(({ nodes }) =>
    nodes.map(({ name }) => name),
  );
  const tables = tableNodes(session).filter((node) => analysis.describer.knownTable(node));
  const described = tables.map((node) => [node.name, analysis.describer.knownTable(node)?.columns] as const);

  await session.warehouse().release();
  const failed = new Set<string>();
  const runs = [
    ['seed'],
    ['build', '--exclude', 'resource_type:seed'],
    ['run', '-s', 'config.materialized:incremental'],
  ];
  for (const args of runs) {
    await runDbt(root, args, { mayFail: true });
    const { results } = readArtifact<{ results: { unique_id: string; status: string }[] }>(
      root,
      'run_results',
    );
    for (const { unique_id: id, status } of results) if (status === 'error') failed.add(id);
  }
  expect
    .soft(failing.map(({ id }) => id).sort(), JSON.stringify(findings, null, 1))
    .toEqual([...failed].sort());
  expect.soft(skipped.sort()).toEqual(['after_bad', ...unchecked].sort());
  expect.soft(findings.map(({ severity }) => severity)).not.toContain('warning');
  const starts = findings
    .map(({ place }) => project.locate(place))
    .map(({ file, start }) => [file.slice(session.root.length + 1).replaceAll('\\', '/'), start]);
  const marks = Object.entries(marked).filter(([, text]) => text.includes('«'));
  expect
    .soft(Object.fromEntries(starts))
    .toMatchObject(Object.fromEntries(marks.map(([file, text]) => [file, text.indexOf('«')])));

  analysis.warehouseCache.clear();
  const built = await Promise.all(
    tables.map(async (node) => [node.name, await builtColumns(session, node)] as const),
  );
  const existing = built.filter(([, columns]) => columns.length > 0);
  expect(existing.length).toBeGreaterThan(7);
  const byName = (entries: typeof described) =>
    Object.fromEntries(
      entries.map(([name, columns]) => [
        name,
        columns?.map((each) => `${each.name} ${withoutQuotes(each.type)}`),
      ]),
    );
  expect(byName(described)).toMatchObject(byName(existing));
}

export const SNAPSHOT = {
  'snapshots/history.sql': `{% snapshot history %}
    {{ config(unique_key='id', strategy='check', check_cols='all', hard_deletes='new_record') }}
    select id, day from {{ ref('staged') }} {% endsnapshot %}`,
};
