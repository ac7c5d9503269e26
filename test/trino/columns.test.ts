import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { columnProblems } from '../../server/checks/columns/problems';
import { cteAt, cteQuery } from '../../server/ide/columns/ctes';
import { validateNode } from '../../server/runs/execute/validate';
import type { ProjectSession } from '../../server/workspace/session';
import { expectColumns, PLAIN_TABLES } from '../columns/names';
import { openSession } from '../columns/session';
import { readArtifact, runDbt, trinoUrl, writeFiles } from '../support';
import { treasureData } from '../support/examples';
import { expectFunctions } from '../support/functions';
import { trinoTarget } from '../support/warehouse';

let session: ProjectSession;
let built: { unique_id: string; resource_type: string; relation_name: string; compiled_code?: string }[];
let schema: string;

beforeAll(async () => {
  const { root, dataset } = await treasureData();
  await runDbt(root, ['build', '--exclude', 'resource_type:test']);
  const nodes = Object.values(readArtifact<{ nodes: typeof built }>(root, 'manifest').nodes);
  built = nodes.filter((node) => ['seed', 'model'].includes(node.resource_type));
  schema = `test_${dataset}_z`;
  writeFiles(root, {
    'models/scratch.sql': 'select 1 as one',
    'models/sources.yml': `sources:
      - { name: tiny, database: tpch, tables: [{ name: nation }, { name: region }] }
      - { name: late, schema: ${schema}, tables: [{ name: arrival }] }`,
  });
  session = openSession(root);
});

afterAll(() => session.close());

const query = (sql: string) => session.warehouse().query(sql);
const names = ({ columns }) => columns.map(({ name }) => name);

function scratch(sql: string) {
  const file = join(session.root, 'models/scratch.sql');
  session.project.files.setBuffer(file, sql);
  return session.project.nodesInFile(file)[0];
}

test('inferred column names equal those of the built tables', async () => {
  expect(built).toHaveLength(3);
  for (const { unique_id: id, relation_name: table } of built) {
    expect(names(await session.analysis.columns.of(session.project.node(id)))).toEqual(
      names(await query(`select * from ${table}`)),
    );
  }
});

test.each([
  ['exact', 'select t.* as ("x", "y", "z") from t'],
  ['exact', 'select cast(row(a, b) as row(x int, y int)).* from t'],
  ['exact', 'select t.*, u.* from t join u using (id)'],
  ['exact', 'select z.* from t, unnest(array[a]) with ordinality z(x, n)'],
  ['partial', 'select row(a, b).* as (x, y) from t'],
])("the %s columns of %s are Trino's", async (kind, sql) => {
  await expectColumns('trino', [kind, sql], names(await query(`with ${PLAIN_TABLES} ${sql}`)));
});

test('changing a seed column changes no column that the lineage calls unrelated', async () => {
  const seed = built.find((node) => node.resource_type === 'seed');
  const all = names(await query(`select * from ${seed.relation_name}`));
  const related = {};
  for (const column of all) {
    const { downstream } = await session.analysis.columns.trace(session.project.node(seed.unique_id), column);
    related[column] = downstream.length;
    const items = all.map((name) => (name === column ? `max(${name}) over () as ${name}` : name));
    for (const { unique_id: id, compiled_code: sql } of built.filter((node) => node !== seed)) {
      const before = await query(sql);
      const after = await query(
        sql.replace(seed.relation_name, `(select ${items} from ${seed.relation_name})`),
      );
      const cells = ({ rows }, index) => JSON.stringify(rows.map((row) => row[index]).sort());
      const changed = names(before).filter((_, index) => cells(before, index) !== cells(after, index));
      const claimed = downstream.filter(({ node }) => node === id).map((each) => each.column);
      expect(claimed).toEqual(expect.arrayContaining(changed));
    }
  }
  expect(related).toEqual({ payment_id: 0, time: 4, customer: 3, amount: 2 });
});

test.each([
  'select * from NATION join (select regionkey, name as region from REGION) using (regionkey)',
  'select n.* from NATION n join REGION r using (regionkey)',
  'select * from REGION r(a, b, c) cross join unnest(array[1], array[2]) with ordinality u(x, y, z)',
  'select r.*, s.f from REGION r, (select cast(row(1) as row(f int)) as s)',
])("the columns of %s are Trino's", async (template) => {
  const node = scratch(
    template.replaceAll(/NATION|REGION/g, (name) => `{{ source('tiny', '${name.toLowerCase()}') }}`),
  );
  await session.analysis.columns.readCatalog([node]);
  expect(names(await session.analysis.columns.of(node))).toEqual(
    names(await query(session.analysis.compiler.compile(node).sql)),
  );
});

test('the catalog is remembered, and read again after a build', async () => {
  const node = scratch("select a, b from {{ source('late', 'arrival') }}");
  const problems = async () => {
    await session.analysis.columns.readCatalog([node]);
    return (await columnProblems(session.analysis, [node])).map(({ message }) => message);
  };
  await query(`create table ${schema}.arrival (a bigint)`);
  expect(await problems()).toEqual(['arrival has no column "b".']);
  await query(`alter table ${schema}.arrival add column b varchar`);
  expect(await problems()).toHaveLength(1);
  session.noteBuilt();
  expect(await problems()).toEqual([]);
  expect((await session.analysis.columns.of(node)).columns.map(({ type }) => type)).toEqual([
    'bigint',
    'varchar',
  ]);
});

test("Validate SQL puts Trino's answer on the source text", async () => {
  const sql =
    "{{ config(\n  alias='x'\n) }}\r\nselect '😀' as a, no_such_function(amount) as b from {{ ref('seed_sample') }}";
  const { message, place } = await validateNode(session, scratch(sql));
  expect(message).toContain("Function 'no_such_function' not registered");
  expect(sql.slice(place.start, place.end)).toBe('no_such_function');
  expect(await validateNode(session, scratch(sql.replace('no_such_function', 'abs')))).toBeUndefined();
});

test('a nested CTE runs with those around it, and without one that is broken', async () => {
  const sql = `with broken as (select nope), big as (select amount from {{ ref('seed_sample') }} where amount > 1400),
    wrapper as (with total as (select sum(amount) as yen from big) select 1 from total) select 1`;
  const node = scratch(sql);
  const piece = await cteQuery(session.analysis, cteAt(session.analysis, node.file, sql.indexOf('yen')));
  expect((await query(piece.sql)).rows).toEqual([[3500]]);
});

test("completion and signature help have Trino's functions", () =>
  expectFunctions(
    { type: 'trino', ...trinoTarget(trinoUrl()) },
    'lpad(varchar(x), bigint, varchar(y)) → varchar',
  ));
