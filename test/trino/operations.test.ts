import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { buildsOf } from '../../server/runs/build/builds';
import { dryRun, runOperation } from '../../server/runs/operations';
import { operationNamed } from '../../server/runs/operations/macros';
import { dbtPath, queryTrino, trinoUrl, uniqueName } from '../support';
import { CLEAN_UP_MACRO, pullRequestSchemas } from '../support/operations';
import { openFixture } from '../support/workspace';

function open(macros: string) {
  const port = new URL(trinoUrl()).port;
  return openFixture(
    `//- profiles.yml
shop: { target: dev, outputs: { dev: { type: trino, host: 127.0.0.1, port: ${port}, user: test, database: memory, schema: default } } }
//- macros/clean_up.sql
${macros}`,
    { trusted: true, settings: { dbtPath: dbtPath() } },
  );
}

test('a dry run lists the stale schemas and drops none, and the real run drops exactly those', async () => {
  const { prefix, stale, recent, existing, dropAll } = await pullRequestSchemas();
  onTestFinished(dropAll);
  const { session, textOf } = await open(CLEAN_UP_MACRO);
  const macro = operationNamed(session.project, 'drop_stale_schemas');
  const args = `prefix: ${prefix}\nage_in_days: 10`;

  const run = await dryRun(session, macro, args);
  expect(run.problem).toBeUndefined();
  expect(run.steps).toMatchObject(
    stale.map((subject) => ({ action: 'drop schema', subject, isDestructive: true, unknowns: [] })),
  );
  expect(textOf(run.steps[0]!.location)).toContain('run_query');
  expect(await existing()).toEqual([...stale, ...recent]);

  const lines: string[] = [];
  const result = await runOperation(
    session,
    macro,
    { args, target: run.target },
    { onLine: (line) => lines.push(stripVTControlCharacters(line)) },
  );
  const { history } = buildsOf(session);
  const { statements } = (await history.find((await history.list())[0]!.id))!;
  const sent = statements.map(({ sql }) => sql.replace(/^\/\*.*?\*\//s, '').trim());
  expect(result).toMatchObject({ status: 'success', errors: [] });
  expect(await existing()).toEqual(recent);
  const textsOf = (wanted: string) =>
    run.events.filter(({ kind }) => kind === wanted).map(({ text }) => text);
  expect(sent).toEqual([...textsOf('read'), ...run.steps.map(({ sql }) => sql)]);
  expect(lines.join('\n').match(/Dropping .*/g)).toEqual(textsOf('log'));
  expect((await dryRun(session, macro, args)).steps).toEqual([]);
  expect(await history.list()).toMatchObject([{ job: { again: { nodeId: macro.id } } }]);
});

test('steps name their tables in full, as the session would complete them', async () => {
  const { session } = await open(`{% macro drop_both() %}
    {% do run_query('drop table hooked; drop table prod.hooked; drop schema old') %}
    {% do run_query('use memory.other; create or replace table hooked as select 1 as id') %}
  {% endmacro %}`);
  const { steps } = await dryRun(session, operationNamed(session.project, 'drop_both'), '');
  expect(steps.flatMap((step) => (step.isDestructive ? step.qualifiedSubject : []))).toEqual([
    'memory.default.hooked',
    'memory.prod.hooked',
    'memory.old',
    'memory.other.hooked',
  ]);
});

test('a look at what an earlier step changes is marked as doubtful', async () => {
  const schema = uniqueName('operation');
  const { session } = await open(`{% macro make(name) %}
    {% do run_query('select count(*) from memory.information_schema.schemata') %}
    {% do adapter.create_schema(api.Relation.create('memory', name)) %}
    {% do run_query('select schema_name from memory.information_schema.schemata') %}
  {% endmacro %}`);
  const { steps } = await dryRun(session, operationNamed(session.project, 'make'), `name: ${schema}`);
  expect(steps).toMatchObject([
    { action: 'create schema', subject: schema, unknowns: [] },
    { sql: '', unknowns: [expect.stringContaining('looks up what step 1 changes')] },
  ]);
  expect(await queryTrino(`show schemas from memory like '${schema}'`)).toEqual([]);
});
