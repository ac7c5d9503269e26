import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { columnProblems } from '../../server/checks/columns/problems';
import { validateNode } from '../../server/runs/execute/validate';
import type { ProjectSession } from '../../server/workspace/session';
import { openSession } from '../columns/session';
import { pythonPath, repository, runOrThrow } from '../support';
import { builtShop } from '../support/examples';

/** Beside the example's own models: the constructs in which a wrong rule would hide an edge. */
const MORE_MODELS = {
  'models/constructs.sql': `
    with ranked as (
      select * exclude (price_cents) replace (upper(category) as category),
        rank() over (partition by category order by price_cents) as place
      from {{ ref('products') }}
    ),
    stacked as (
      select product_id as id, {'name': product_name, 'place': place} as details from ranked
      union all
      select 0, {'name': country_name, 'place': 0} from {{ ref('countries') }} where region <> 'Asia'
    )
    select id, details.place, list_transform([1, 2], lambda x: x * id) as multiples, letter
    from stacked, unnest(['a', 'b']) as letters(letter)`,
  'models/busy_products.sql': `
    select distinct * from {{ ref('stg_products') }}
    join (select product_id, count(*) as price from {{ ref('orders') }} group by all) using (product_id)
    where exists (select 1 from {{ ref('countries') }} where length(country_name) = product_id)`,
  'seeds/headers.csv': 'id,jan,jan,,jan_2,feb\n1,2,3,4,5,6\n7,8,9,10,11,12\n',
  'models/renamed.sql': "select jan_2, d, jan_2_2 from {{ ref('headers') }}",
  'models/lows.sql': String.raw`select max(columns('^jan$|feb')) as "hi_\0" from {{ ref('headers') }}`,
  'models/months.sql': `
    select * exclude (l.hi_jan)
    from (select * from {{ ref('headers') }} unpivot (amount for month in (columns('jan|feb')))) m, {{ ref('lows') }} l`,
  'models/product_count.sql': "select count(*) as products from {{ ref('busy_products') }}",
};

let session: ProjectSession;
let built: {
  names: Record<string, string[]>;
  changes: { node: string; column: string; changed: string[] }[];
};

beforeAll(async () => {
  const root = await builtShop(MORE_MODELS);
  const script = join(repository, 'test/columns/change_columns.py');
  const args = [script, join(root, 'shop.duckdb'), join(root, 'target/manifest.json')];
  built = JSON.parse((await runOrThrow(pythonPath(), args)).stdout);
  session = openSession(root);
});

afterAll(() => session?.close());

const columns = (id: string) => session.analysis.columns.of(session.project.node(id));

test('inferred column names equal those of the built tables', async () => {
  const ids = Object.keys(built.names).filter((id) => !id.startsWith('source.'));
  expect(ids.length).toBeGreaterThan(10);
  for (const id of ids) {
    const inferred = await columns(id);
    expect([id, inferred.columns.map(({ name }) => name), inferred.complete]).toEqual([
      id,
      built.names[id],
      true,
    ]);
  }
  expect(await columnProblems(session.analysis)).toEqual([]);
});

test("changing a seed's or a source's column changes no built column that the lineage calls unrelated", async () => {
  for (const { node, column, changed } of built.changes) {
    const { downstream } = await session.analysis.columns.trace(session.project.node(node), column);
    const related = new Set(downstream.map((each) => `${each.node}.${each.column}`));
    expect([node, column, changed.filter((name) => !related.has(name))]).toEqual([node, column, []]);
  }
  expect(built.changes.filter(({ changed }) => changed.length > 0).length).toBeGreaterThan(15);
});

test('a column that is only passed on is related to just what it changes', async () => {
  const { node, changed } = built.changes.find(({ column }) => column === 'email');
  const { downstream } = await session.analysis.columns.trace(session.project.node(node), 'email');
  expect(downstream.map((each) => `${each.node}.${each.column}`).sort()).toEqual(changed);
});

test("the adapter's catalog makes a source's columns known, and Validate SQL finds its line", async () => {
  const file = join(session.root, 'models/staging/stg_orders.sql');
  session.project.files.setBuffer(file, "select id,\n  statuss\nfrom {{ source('webshop', 'orders') }}");
  const nodes = session.project.nodesInFile(file);
  const errors = async () =>
    (await columnProblems(session.analysis, nodes)).filter(({ severity }) => severity === 'error');
  expect(await errors()).toEqual([]);
  await session.analysis.columns.readCatalog(nodes);
  expect((await columns('model.shop.stg_orders')).columns[0].type).toBe('BIGINT');
  const place = { file, start: 13, end: 20 };
  expect(await errors()).toMatchObject([{ code: 'unknown-column', place }]);
  expect(await validateNode(session, nodes[0])).toMatchObject({ code: 'invalid-sql', place });
});
