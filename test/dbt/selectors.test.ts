import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { selectionArguments } from '../../server/runs/build/job';
import { type DbtName, dbtPath, warmPythonPath, runOrThrow } from '../support';
import { openFixture } from '../support/workspace';

const PROJECT = `
  //- dbt_project.yml
  { name: shop, profile: shop, version: 1.0.0, config-version: 2 }
  //- packages.yml
  packages: [{ local: dbt_packages/extra }]
  //- models/base.sql
  select * from {{ source('raw', 'events') }}
  //- models/orders.sql
  select * from {{ ref('base') }}
  //- models/orders/lines.sql
  select * from {{ ref('sales') }}
  //- models/north region/sales.sql
  select 1
  //- models/a,b [1]/$(x);&'売上+.sql
  select * from {{ ref('orders') }}
  //- models/-dash.sql
  select 1
  //- models/extra/twin.sql
  select 1
  //- models/schema.yml
  version: 2
  sources: [{ name: raw, tables: [{ name: events }, { name: events_old }] }]
  models: [{ name: orders, columns: [{ name: id, tests: [unique] }] }]
  //- dbt_packages/extra/dbt_project.yml
  { name: extra, version: 1.0.0, config-version: 2 }
  //- dbt_packages/extra/models/south region/stock.sql
  select * from {{ ref('base') }}
  //- dbt_packages/extra/models/twin/inner.sql
  select 1
`;

// dbt 1.4 has no versions, and refuses two models of one name.
const NEWER = `
  //- dbt_packages/extra/models/orders.sql
  {{ config(alias='extra_orders') }} select 1
  //- models/people_v1.sql
  select 1
  //- models/people_v2.sql
  select 2
  //- models/people.yml
  models: [{ name: people, latest_version: 2, versions: [{ v: 1 }, { v: 2 }] }]
`;

const ODD = "model.shop.$(x);&'売上+";
const TEST = 'test.shop.unique_orders_id';
type Case = [nodeId: string, selected: string[], direction?: { upstream?: boolean; downstream?: boolean }];
const alone = (nodeId: string): Case => [nodeId, [nodeId]];

const CASES: Case[] = [
  ...['model.shop.sales', ODD, 'model.shop.-dash', 'model.shop.twin', 'model.extra.stock'].map(alone),
  ['model.shop.orders', ['model.shop.orders', TEST]],
  [
    'model.shop.orders',
    ['model.shop.base', 'model.shop.orders', 'source.shop.raw.events', TEST],
    { upstream: true },
  ],
  ['model.shop.orders', [ODD, 'model.shop.orders', TEST], { downstream: true }],
  [
    'model.extra.stock',
    ['model.extra.stock', 'model.shop.base', 'source.shop.raw.events'],
    { upstream: true },
  ],
  alone('source.shop.raw.events'),
  alone(TEST),
];

test.each<[DbtName, string, Case[]]>([
  [
    'dbt',
    PROJECT + NEWER,
    [...CASES, ...['model.extra.orders', 'model.shop.people.v1', 'model.shop.people.v2'].map(alone)],
  ],
  ['dbt14', PROJECT, CASES],
])('%s selects exactly the nodes meant', async (dbt, files, cases) => {
  const { session, root } = await openFixture(files, { settings: { dbtPath: dbtPath(dbt) } });
  const withoutHash = (id: string) => id.replace(/^(test\..*)\.\w+$/, '$1');
  const selections = [];
  for (const [nodeId, , direction] of cases) {
    const node = session.project.nodes().find(({ id }) => withoutHash(id) === nodeId)!;
    selections.push((await selectionArguments(session, [node], undefined, direction)).slice(1));
  }

  const script = fileURLToPath(new URL('./list_selections.py', import.meta.url));
  const env = { ...process.env, DO_NOT_TRACK: '1', DBT_PROFILES_DIR: root };
  const { stdout } = await runOrThrow(warmPythonPath(dbt), [script, JSON.stringify(selections)], {
    cwd: root,
    env,
  });
  const selected = (JSON.parse(stdout.trim().split('\n').at(-1)!) as string[][]).map((ids) =>
    ids.map(withoutHash),
  );
  expect(selected).toEqual(cases.map(([, expected]) => expected));
});
