// The editor's answers about the installed dbt and adapters. What Python has is asked of Python.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { completionsAt } from '../../server/ide/completion';
import { hoverAt } from '../../server/ide/hover';
import { definitionsAt, implementationsAt } from '../../server/ide/navigation/definition';
import { referencesAt } from '../../server/ide/navigation/references';
import { dbtPath, warmPythonPath, runOrThrow } from '../support';
import { openForTyping } from '../support/language';

const SQL = 'models/a.sql';
const TARGETS = {
  trino: 'host: 127.0.0.1, port: 1, user: me, database: lake, schema: dev',
  bigquery: 'method: oauth-secrets, token: unused, project: lake, dataset: dev',
  postgres: 'host: 127.0.0.1, port: 1, user: me, password: unused, dbname: lake, schema: dev',
  duckdb: 'path: lake.duckdb',
};

async function open(type: string, files = '') {
  const profile = `shop: { target: dev, outputs: { dev: { type: ${type}, ${TARGETS[type]} } } }`;
  const fixture = await openForTyping(`//- profiles.yml\n${profile}\n//- ${SQL}\nselect 1\n${files}`, {
    settings: { dbtPath: dbtPath() },
  });
  const { project } = fixture.session;
  const shown = (span) =>
    `${/[\\/]dbt[\\/](?:include|adapters)[\\/](\w+)/.exec(span.file)?.[1] ?? 'own'} ${fixture.show(span)}`;
  const { ask, workspace, session } = fixture;
  return {
    ask,
    workspace,
    session,
    project,
    shown,
    definitions: (text) =>
      fixture.ask(SQL, text, (cursor) => definitionsAt(project, cursor).map(({ target }) => shown(target))),
    labels: (text) =>
      fixture.ask(SQL, text, (cursor) => completionsAt(project, cursor).choices.map(({ label }) => label)),
    hover: (text) =>
      fixture.ask(SQL, text, (cursor) =>
        hoverAt(fixture.session.analysis, cursor, () => ({ uri: '', line: 0 })).markdown.replaceAll('\\', ''),
      ),
  };
}

test('each method of `adapter` leads to the Python that Python itself would run', async () => {
  const { stdout } = await runOrThrow(warmPythonPath(), [
    join(import.meta.dirname, 'adapter_methods.py'),
    ...Object.keys(TARGETS),
  ]);
  for (const [type, methods] of Object.entries<Record<string, string>>(JSON.parse(stdout))) {
    const { ask, labels, project, workspace } = await open(type);
    expect(await labels('{{ adapter.$0 }}')).toEqual(expect.arrayContaining(Object.keys(methods)));
    const found = {};
    for (const name of Object.keys(methods)) {
      found[name] = await ask(
        SQL,
        `{{ adapter.$0${name}() }}`,
        (cursor) => definitionsAt(project, cursor)[0]?.target.file,
      );
    }
    expect(Object.keys(found).length).toBeGreaterThan(20);
    expect(found).toEqual(
      Object.fromEntries(Object.entries(methods).map(([name, file]) => [name, workspace.files.real(file)])),
    );
  }
});

test('a call leads to what runs on this adapter', async () => {
  const [trino, bigquery] = [await open('trino'), await open('bigquery')];
  expect(await trino.definitions(`{{ config(materialized='ta$0ble') }}`)).toEqual(['trino table.sql: table']);
  expect(await trino.definitions(`{{ dbt.date$0add('day', 1, 'a') }}`)).toEqual([
    'trino dateadd.sql: trino__dateadd',
  ]);
  expect(await bigquery.definitions(`{{ dbt.date$0add('day', 1, 'a') }}`)).toEqual([
    'bigquery dateadd.sql: bigquery__dateadd',
  ]);
  expect(await trino.definitions(`{{ this.incl$0ude() }}`)).toEqual(['base relation.py: include']);
  expect(await bigquery.definitions(`{{ config(partition$0_by=none) }}`)).toContain(
    'bigquery table.sql: partition_by',
  );
  const others = await trino.ask(SQL, `{{ dbt.date$0add() }}`, (cursor) =>
    implementationsAt(trino.project, cursor).map(trino.shown),
  );
  expect(others).toEqual([
    'trino dateadd.sql: trino__dateadd',
    'global_project dateadd.sql: default__dateadd',
  ]);
});

test("the project's own materialization and implementation win", async () => {
  const own = `//- macros/own.sql\n{% materialization table, adapter='trino' %}{% endmaterialization %}{% macro trino__dateadd() %}{% endmacro %}`;
  const { definitions } = await open('trino', own);
  expect(await definitions(`{{ config(materialized='ta$0ble') }}`)).toEqual(['own own.sql: table']);
  expect(await definitions(`{{ dbt.date$0add() }}`)).toEqual(['own own.sql: trino__dateadd']);
});

test("navigation goes on inside the adapter's own files", async () => {
  const { project, shown, workspace, session } = await open('bigquery');
  const { file } = project.materialization('table');
  expect(workspace.sessionFor(file)).toBe(session);
  const at = (text) => ({ file, offset: project.files.read(file).indexOf(text) + 1 });
  const definitions = (text) => definitionsAt(project, at(text)).map(({ target }) => shown(target));
  expect(definitions('is_replaceable')).toEqual(['bigquery impl.py: is_replaceable']);
  expect(definitions('create_table_as')).toEqual(['bigquery adapters.sql: bigquery__create_table_as']);
  expect((await referencesAt(project, at('run_hooks'))).map(({ span }) => shown(span))).toContain(
    'global_project hooks.sql: run_hooks',
  );
});

test("config keys and values are this adapter's", async () => {
  const [trino, bigquery] = [await open('trino'), await open('bigquery')];
  expect(await trino.labels(`{{ config($0) }}`)).toEqual(
    expect.arrayContaining(['on_table_exists', 'properties']),
  );
  expect(await trino.labels(`{{ config($0) }}`)).not.toContain('partition_by');
  expect(await bigquery.labels(`{{ config($0) }}`)).toEqual(
    expect.arrayContaining(['partition_by', 'cluster_by']),
  );
  expect(await trino.labels(`{{ config(on_table_exists='$0') }}`)).toEqual(
    expect.arrayContaining(['rename', 'drop']),
  );
  expect(await trino.labels(`{{ config(incremental_strategy='$0') }}`)).toContain('delete+insert');
  expect(await bigquery.labels(`{{ config(incremental_strategy='$0') }}`)).toContain('insert_overwrite');
  expect(await bigquery.labels(`{{ config(incremental_strategy='$0') }}`)).not.toContain('delete+insert');
});

test('a hook outside the transaction is marked where the materialization has no such phase', async () => {
  const text = `{{ con$0fig(materialized='table', post_hook=after_commit('vacuum')) }}`;
  expect(await (await open('postgres')).hover(text)).toContain('| 1 | post-hook | `vacuum`');
  expect(await (await open('bigquery')).hover(text)).toContain('| never | post-hook | `vacuum`');
});
