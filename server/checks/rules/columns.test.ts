import { describe, expect, test, vi } from 'vitest';
import { MISTAKES } from '../../../test/support/sqlCases';
import { type Fixture, openFixture } from '../../../test/support/workspace';
import { CheckWatcher } from '../../workspace/checkWatcher';
import { columnProblems } from '../columns/problems';
import { FAULT_CODES } from '../columns/queryFindings';
import type { Finding } from '../types';

const profile = (type: string) => `
//- profiles.yml
shop: { target: dev, outputs: { dev: { type: ${type}, host: 127.0.0.1, port: 1, user: me, dbname: lake, schema: dev } } }
`;
const ORDERS = `
//- models/orders.sql
select 1 as id, 2 as amount, current_date as ordered_at
`;

const show = (fixture: Fixture, { severity, code, place }: Finding) =>
  `${severity} ${code} ${fixture.textOf(fixture.session.project.locate(place))}`;

async function problems(fixture: Fixture, name?: string) {
  const findings = await columnProblems(fixture.session.analysis, name ? [fixture.node(name)] : undefined);
  return findings.map((finding) => show(fixture, finding));
}

test('each mistake is marked where it is written', async () => {
  const models = MISTAKES.map(([, sql], index) => {
    const plain = sql.replaceAll(/[«»]/g, '');
    const body = plain.replaceAll(
      /(?<=(?:from|join|,) )([tu])\b(?!\.)( (?:one|two|x)\b)?/g,
      (_, name, alias) => `{{ ref('${name}') }}${alias ?? ` ${name}`}`,
    );
    return `//- models/m${index}.sql\n{# 🧾 #}\r\n${body}\n`;
  });
  const parents =
    '//- models/t.sql\nselect 1 as id, 2 as a, 3 as b\n//- models/u.sql\nselect 1 as id, 4 as c\n';
  const fixture = await openFixture(profile('postgres') + parents + models.join(''));
  for (const [index, [kind, sql]] of MISTAKES.entries())
    expect
      .soft(await problems(fixture, `m${index}`), sql)
      .toEqual([`error ${FAULT_CODES[kind]} ${/«(.*)»/.exec(sql)![1]}`]);
});

test('a mistake that a macro writes is marked at its call, with no fix', async () => {
  const fixture = await openFixture(`${ORDERS}
//- macros/total.sql
{% macro total(column) %}sum({{ column }}){% endmacro %}
//- models/large.sql
select id from {{ ref('orders') }} where {{ total('amount') }} > 1 group by id`);
  const [finding] = await columnProblems(fixture.session.analysis);
  expect(show(fixture, finding)).toBe("error misplaced-aggregate {{ total('amount') }}");
  expect(finding.fixes).toEqual([]);
});

test('what a warehouse may let pass is no error', async () => {
  const fixture = await openFixture(`${profile('duckdb')}${ORDERS}
//- models/unread.sql
with old as (select amont from {{ ref('orders') }}), older as (select * from old) select 1 as a, 2 as a
//- models/near.sql
with paid as (select 1 as a) select * from paid, paids
//- analyses/notes.sql
selec nothing
//- models/raw.sql
{{ config(materialized='script') }} anything at all;`);
  expect((await problems(fixture)).sort()).toEqual([
    'warning unknown-column amont',
    'warning unknown-table paids',
  ]);
});

test("on Postgres, a table's key may determine its other columns, and a view has no key", async () => {
  const fixture = await openFixture(`${profile('postgres')}${ORDERS}
//- models/keyed.sql
select id, amount from {{ ref('orders') }} group by id`);
  expect(await problems(fixture)).toEqual(['error ungrouped-column amount']);
  fixture.edit('models/orders.sql', "{{ config(materialized='table') }} select 1 as id, 2 as amount");
  expect(await problems(fixture)).toEqual([]);
});

test('the columns that a model gives: each once, named, and as its contract says', async () => {
  const fixture = await openFixture(`${ORDERS}
//- models/twice.sql
select *, amount * 2 as AMOUNT from {{ ref('orders') }}
//- models/inlined.sql
{{ config(materialized='ephemeral') }} select id, id, count(*) from {{ ref('orders') }} group by 1
//- models/unnamed.sql
select id, count(*) from {{ ref('orders') }} group by 1
//- models/promised.sql
select id, amount from {{ ref('orders') }}
//- models/schema.yml
models:
  - name: promised
    config: { contract: { enforced: true } }
    columns: [{ name: ID, data_type: int }, { name: total, data_type: int }]`);
  expect(await problems(fixture, 'twice')).toEqual(['error duplicate-column AMOUNT']);
  expect(await problems(fixture, 'inlined')).toEqual([]);
  expect(await problems(fixture, 'unnamed')).toEqual(['error unnamed-column count(*)']);
  expect(await problems(fixture, 'promised')).toEqual([
    'error contract-mismatch amount',
    'error contract-mismatch select',
    'warning missing-documented-column total',
  ]);
});

test('the columns that configs, unit tests and semantic models name', async () => {
  const fixture = await openFixture(`${profile('postgres')}${ORDERS}
//- models/latest.sql
{{ config(materialized='incremental', event_time='orderd_at', unique_key=[
    'id', 'amont']) }}
select * from {{ ref('orders') }}
//- snapshots/history.sql
{% snapshot history %}
{{ config(strategy='timestamp', unique_key="id || '-' || kind", updated_at='ordered_at', target_schema='s') }}
select * from {{ ref('orders') }}
{% endsnapshot %}
//- models/schema.yml
unit_tests:
  - name: sums
    model: latest
    given:
      - input: ref('orders')
        rows:
        - { ID: 1, amuont: 2 }
    expect:
      format: csv
      rows: |
        id,totl
        1,2
semantic_models:
  - name: sales
    model: ref('orders')
    entities: [{ name: sale, type: primary, expr: id }]
    dimensions:
      - name: day
        type: time
    measures:
      - { name: count, agg: sum, expr: 1 }
      - name: revenue
        agg: sum
        expr: case when amt > 0 then amount end`);
  expect((await problems(fixture)).sort()).toEqual([
    'error unknown-column amont',
    'error unknown-column amuont',
    'error unknown-column kind',
    'error unknown-column totl',
    'warning unknown-column amt',
    'warning unknown-column day',
    'warning unknown-column orderd_at',
  ]);
});

describe('in the editor', () => {
  test("a closed child stays marked after its parent's file is closed, until the parent is mended", async () => {
    const fixture = await openFixture(
      `${ORDERS}\n//- models/child.sql\nselect amount from {{ ref('orders') }}`,
    );
    let open = [fixture.path('models/orders.sql')];
    const shown = new Map<string, string[]>();
    const faults: unknown[] = [];
    const watcher = new CheckWatcher(fixture.session, {
      openFiles: () => open,
      report: (file, findings) =>
        shown.set(
          file,
          findings.map((finding) => show(fixture, finding)),
        ),
      index: (signal) => fixture.session.project.index({ signal }),
      onError: (error) => faults.push(error),
    });
    const child = fixture.path('models/child.sql');
    const becomes = (file: string, expected: string[]) =>
      vi.waitFor(() => expect(shown.get(file) ?? []).toEqual(expected), 20_000);

    fixture.edit('models/orders.sql', 'selec 1 as id');
    await becomes(open[0], ['error sql-syntax selec']);
    fixture.edit('models/orders.sql', 'select 1 as id');
    await becomes(child, ['error unknown-column amount']);
    fixture.write('models/orders.sql', 'select 1 as id');
    open = [];
    fixture.workspace.setBuffer(fixture.path('models/orders.sql'), undefined);
    await becomes(fixture.path('models/orders.sql'), []);
    expect(watcher.findingsIn(child)).toHaveLength(1);

    fixture.write('models/orders.sql', 'select 1 as amount');
    await becomes(child, []);
    fixture.write('models/orders.sql', 'select 1 as id');
    await becomes(child, ['error unknown-column amount']);
    fixture.write('models/child.sql', undefined);
    await becomes(child, []);
    expect(faults).toEqual([]);
  });
});
