import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check } from '../conformance/checking';
import { measure } from '../conformance/sql/measure';
import { score } from '../conformance/sql/score';
import { copyProject, dbtPath, readArtifact, runDbt, temporaryFolder } from '../support';
import { compareWithEngine, embeddedEngine } from '../support/sqlCases';

test('DuckDB refuses each query that Headwater does', async () => {
  const { falseErrors, missed, taken } = await compareWithEngine('duckdb', embeddedEngine('dbt', 'duckdb'));
  expect([falseErrors, missed]).toEqual([[], []]);
  expect(taken).toBeGreaterThan(20);
});

const incremental = (config: string, filter: string) => `{{ config(materialized='incremental'${config}) }}
select * from {{ ref('orders') }}
{% if is_incremental() %} where ${filter} {% endif %}`;

const FILES = {
  'dbt_project.yml': 'name: shop\nprofile: shop\n',
  'profiles.yml': 'shop: { target: dev, outputs: { dev: { type: duckdb, path: shop.duckdb } } }',
  'macros/own.sql': `{% macro get_incremental_own_sql(arguments) %}{{ get_incremental_append_sql(arguments) }}{% endmacro %}
{% test above(model, column_name, other) %}select * from {{ model }} where {{ column_name }} <= {{ other }}{% endtest %}`,
  'models/orders.sql': 'select 1 as id, 2 as amount, current_date as ordered_at',
  'models/semicolon.sql': "select ';' as mark\n; -- the end",
  'models/commented.sql': "select ';' as mark -- the end;",
  'models/later.sql': incremental('', 'ordered_at > (select max(ordered_at) from {{ this }})'),
  'models/later_filter.sql': incremental('', 'orderd_at > current_date'),
  'models/later_this.sql': incremental('', 'id > (select max(t.key) from {{ this }} t)'),
  'models/later_syntax.sql': incremental('', 'id > 0 and'),
  'models/key.sql': incremental(", unique_key='order_id'", 'true'),
  'models/strategy.sql': incremental(", incremental_strategy='apend'", 'true'),
  'models/unsupported.sql': incremental(", incremental_strategy='insert_overwrite'", 'true'),
  'models/own_strategy.sql': incremental(", incremental_strategy='own'", 'true'),
  'models/schema.yml': `models:
  - name: orders
    columns:
      - name: id
        data_tests:
          - unique
          - not_null: { name: filtered, config: { where: "amount > 0" } }
          - not_null: { name: bad_filter, config: { where: "amont > 0" } }
          - relationships: { name: related, arguments: { to: "ref('later')", field: id } }
          - relationships: { name: bad_field, arguments: { to: "ref('later')", field: order_id } }
          - above: { name: bad_argument, arguments: { other: total - 1 } }
      - name: gone
        data_tests:
          - not_null: { name: bad_column }`,
};

test('with nothing built, the errors are the nodes on which the first or the second build fails', async () => {
  const root = temporaryFolder(FILES);
  const errors = (await check({ root, offline: true })).filter(({ severity }) => severity === 'error');
  const marked = errors.map(({ file, line, code }) => {
    const name = file.endsWith('.yml')
      ? /name: (\w+)/.exec(FILES[file].split('\n')[line - 1])![1]
      : /(\w+)\.sql/.exec(file)![1];
    return [name, file.endsWith('.yml') ? code : `${line} ${code}`];
  });
  expect(Object.fromEntries(marked)).toEqual({
    semicolon: '2 trailing-semicolon',
    later_filter: '3 unknown-column',
    later_this: '3 unknown-column',
    later_syntax: '3 sql-syntax',
    key: '1 unknown-column',
    strategy: '1 unknown-strategy',
    unsupported: '1 unknown-strategy',
    bad_filter: 'unknown-column',
    bad_field: 'unknown-column',
    bad_argument: 'unknown-column',
    bad_column: 'unknown-column',
  });
  const failed = new Set<string>();
  for (const command of ['run', 'run', 'test']) {
    await runDbt(root, [command], { mayFail: true });
    for (const { unique_id: id, status } of readArtifact<{ results: Record<string, string>[] }>(
      root,
      'run_results',
    ).results)
      if (status === 'error') failed.add(id.split('.')[2]);
  }
  expect([...failed].sort()).toEqual(marked.map(([name]) => name).sort());
});

test('on mutants of the example, the offline check catches most, and gives no false error', async () => {
  const root = copyProject(join('examples', 'shop'));
  const options = { root, profilesDir: root, dbt: dbtPath(), seed: '1', count: 40, offline: true };
  const { needNoTypes, missedOffline, falseOffline } = score(await measure(options));
  expect(falseOffline).toEqual([]);
  expect(needNoTypes.length).toBeGreaterThan(20);
  expect(missedOffline.length / needNoTypes.length).toBeLessThan(0.2);
});
