import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildsOf } from '../../server/runs/build/builds';
import { prepareBuild } from '../../server/runs/build/job';
import { prepareQuery, runQuery } from '../../server/runs/execute';
import { expectDescribedOverStandIn } from '../describe/engines';
import { useEngine } from '../support/engines';
import { ENGINES } from '../support/engines/dialects';
import { compareProbes, probeModels } from '../support/engines/probes';
import { show, useSession } from '../support/engines/session';
import { failureOf } from '../support/warehouse';
import { OWN_TESTS } from './ownTests';

const TABLE = "{{ config(materialized='table') }}";

describe.each(Object.entries(ENGINES))(
  '%s',
  (name, { start, values, numbers, decimal, columns, faults, unknowable }) => {
    const selectValues = `select ${values.map(([sql], index) => `${sql} as c${index}`).join(', ')}`;
    const [fault, blamed] = faults[0]!;
    const types = values.map(([, type]) => type);
    const engine = useEngine(start);
    const session = useSession(engine, {
      'dbt_project.yml': JSON.stringify({ name: 'sea', profile: 'sea', vars: { values: selectValues } }),
      'models/items.sql': `${TABLE} select 1 as id, cast(2.5 as ${decimal}) as amount`,
      'models/broken.sql': `${TABLE}\n\n    ${fault}`,
      'models/reader.sql': "select * from {{ ref('broken') }}",
      ...probeModels("var('values')", types),
    });
    const node = (model: string) => session().project.nodesNamed(model)[0]!;

    test('show gives exact values and their types', async () => {
      const result = await show(session(), selectValues);
      expect(result.columns.map(({ type }, index) => [type, result.rows[0]![index]])).toEqual(
        values.map(([, type, cell]) => [type, cell]),
      );
    });

    test('show stops at the limit, across batches, and keeps the order', async () => {
      const { rows, truncated } = await show(session(), `${numbers} -- a comment`, 1200);
      expect([rows.map(([n]) => n), truncated]).toEqual([[...Array(1200).keys()], true]);
      expect(await show(session(), `${numbers} limit 2`, 2)).toMatchObject({ truncated: false });
    });

    test.each(faults)(
      'the error of %j is placed, by a query and by a dry run',
      async (text, blamed, message) => {
        const sql = `\n\n ${text}`;
        const warehouse = session().warehouse();
        for (const work of [
          () => warehouse.query(sql, { readOnly: true, limit: 1 }),
          () => warehouse.validate(sql),
        ]) {
          const error = await failureOf(work());
          expect.soft([error.kind, error.message]).toEqual(['query', expect.stringMatching(message)]);
          expect.soft(error.offset && /^\w+/.exec(sql.slice(error.offset))?.[0]).toBe(blamed);
        }
        await warehouse.validate('select 1 as id');
      },
    );

    test('a model is described over a stand-in for its parent', () =>
      expectDescribedOverStandIn(session(), !blamed));

    OWN_TESTS[name]!(engine, () => session().warehouse());

    test('a build makes its tables, and places its error', async () => {
      const { root, project } = session();
      const builds = buildsOf(session());
      await builds.run(prepareBuild(session(), { root, action: 'run', nodeIds: [] }).job, {});
      const places = builds
        .failures()
        .map(({ span }) => [
          relative(root, span.file),
          project.files.read(span.file)!.slice(span.start, span.end),
        ]);
      expect(places).toEqual([[join('models', 'broken.sql'), blamed ?? TABLE]]);
      const { rows } = await show(session(), "select id from {{ ref('items') }}");
      expect(rows).toEqual([[1]]);
    });

    test('a query of a model that is not built offers to build it', async () => {
      const query = await prepareQuery(session(), { kind: 'node', node: node('reader') });
      await expect(runQuery(query, { limit: 1 })).rejects.toMatchObject({ unbuilt: [{ name: 'broken' }] });
    });

    test("the catalog has a table's columns and types", async () => {
      const { catalog } = session().analysis.columns;
      await catalog.read([node('items'), node('broken')]);
      expect(catalog.columnsOf(node('items'))?.map(({ name, type }) => `${name} ${type}`)).toEqual(columns);
      expect(catalog.columnsOf(node('broken'))).toBeUndefined();
    });

    test('run_query gives the values that dbt gives, or none', async () => {
      expect(await compareProbes(session(), types)).toEqual({ different: [], unknowable });
    });

    test('no write is sent, by show or by a template', async () => {
      const drop = "drop table {{ ref('items') }}";
      await expect(show(session(), drop)).rejects.toThrow('may write');
      await show(session(), `{% do run_query("drop table " ~ ref('items')) %} select 1 as id`);
      expect((await show(session(), "select id from {{ ref('items') }}")).rows).toEqual([[1]]);
    });
  },
);
