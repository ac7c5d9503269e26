import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { dbtPath, repository } from '../../scripts/toolchain/paths';
import type { Finding } from '../../server/checks';
import { BUILD_CHECKS } from '../../server/checks/buildChecks';
import { copyProject } from '../support';
import { buildFindings, filesWith, sessionAt } from '../support/plans';
import { type Fixture, openFixture } from '../support/workspace';

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], now: new Date('2024-06-11T03:00:00Z') }));
afterEach(() => void vi.useRealTimers());

function open(files: Record<string, string>, { vars = '', dbt = 'dbt' as 'dbt' | 'dbt14' } = {}) {
  const text = Object.entries(files).map(
    ([name, content]) => `//- ${name.includes('.') ? name : `models/${name}.sql`}\n${content}\n`,
  );
  return openFixture(text.join(''), { settings: { dbtPath: dbtPath(dbt), ...(vars && { vars }) } });
}

function profile(target: string) {
  return { 'profiles.yml': `shop: { target: dev, outputs: { dev: { schema: dev, ${target} } } }` };
}

/** Models whose names start with `bad` must have the code, and no others. */
async function check(code: string, files: Record<string, string>, options?: Parameters<typeof open>[1]) {
  const fixture = await open(files, options);
  expect(fixture.session.project.problems()).toEqual([]);
  const findings = await buildFindings(fixture.session);
  expect(filesWith(code, findings)).toEqual(
    Object.keys(files)
      .filter((name) => name.startsWith('bad'))
      .toSorted(),
  );
  const about = (name: string) =>
    findings.find((each) => each.code === code && each.place.file.endsWith(`${name}.sql`))!;
  return { fixture, findings, about };
}

/** Applies the first fix, after which the finding must be gone. */
async function fixed(fixture: Fixture, finding: Finding) {
  const { file } = finding.place;
  let text = fixture.workspace.files.read(file)!;
  for (const edit of finding.fixes![0]!.edits!.toReversed().toSorted((a, b) => b.start - a.start))
    text = text.slice(0, edit.start) + edit.text + text.slice(edit.end);
  fixture.workspace.setBuffer(file, text);
  const left = await buildFindings(fixture.session);
  expect(left.filter(({ code, place }) => code === finding.code && place.file === file)).toEqual([]);
  return text;
}

const model = (config: string, sql = 'select id from raw.events') => `{{ config(${config}) }}\n${sql}`;

describe('appends-duplicates', () => {
  const incremental = (config = '', sql?: string) => model(`materialized='incremental', ${config}`, sql);
  const logged = 'select id, current_timestamp as seen_at from raw.events';
  const unique = (name: string) => `  - { name: ${name}, columns: [{ name: id, data_tests: [unique] }] }`;

  test('is found only where nothing keeps rows from coming again', async () => {
    const { fixture, about } = await check('appends-duplicates', {
      bad_plain: incremental(),
      bad_tested: incremental(),
      bad_merge: incremental("incremental_strategy='merge'"),
      bad_ignored_key: incremental("unique_key='id'"),
      bad_granting: incremental("post_hook='grant select on {{ this }} to reader'"),
      bad_tested_log: incremental('', logged),
      log: incremental('', logged),
      stamped: incremental('', "select '{{ invocation_id }}' as run"),
      keyed: incremental("incremental_strategy='merge', unique_key='id'"),
      filtered: incremental(
        '',
        'select id from raw.events {% if is_incremental() %} where id > 9 {% endif %}',
      ),
      by_macro: incremental('', 'select id from raw.events {{ only_new() }}'),
      self_reading: incremental('', 'select id from raw.events except select id from {{ this }}'),
      deleting: incremental("pre_hook='delete from {{ this }}'"),
      deleting_later: incremental('pre_hook="{{ clear() }}"'),
      calling: incremental("pre_hook='call system.clear()'"),
      empty: incremental('', 'select 1 as id where 1 = 0'),
      always_new: incremental('full_refresh=true'),
      a_table: model("materialized='table'"),
      'macros/m.sql': `{% macro only_new() %}{% if is_incremental() %} where id > 9 {% endif %}{% endmacro %}
        {% macro clear() %}{% if is_incremental() %} truncate table {{ this }} {% endif %}{% endmacro %}`,
      'models/schema.yml': ['models:', unique('bad_tested'), unique('bad_tested_log')].join('\n'),
    });
    expect(about('bad_tested').message).toContain('The unique test on id will fail after the second run.');
    expect(about('bad_ignored_key').message).toContain('ignores unique_key');
    expect(await fixed(fixture, about('bad_tested'))).toContain(
      "config(unique_key='id', incremental_strategy='delete+insert', materialized=",
    );
    expect(await fixed(fixture, about('bad_plain'))).toContain("materialized='table'");
  });

  test('on BigQuery, offline', async () => {
    const { fixture, about } = await check('appends-duplicates', {
      ...profile('type: bigquery, method: oauth-secrets, token: none, project: shop'),
      bad: incremental(),
      keyed: incremental("unique_key='id'"),
      overwriting: incremental("incremental_strategy='insert_overwrite', partition_by={'field': 'day'}"),
      'models/schema.yml': `models:\n${unique('bad')}`,
    });
    expect(await fixed(fixture, about('bad'))).toContain("config(unique_key='id', materialized=");
  });
});

describe('a table that is not there', () => {
  const table = (config: string) => model(`materialized='table', ${config}`);
  const dropping = "pre_hook='drop table if exists {{ this }}'";

  test('uses-dropped-table, on the first or a later run', async () => {
    const { fixture, about } = await check('uses-dropped-table', {
      bad_trap: table(dropping),
      bad_incremental: model(`materialized='incremental', ${dropping}`),
      bad_always: table("post_hook=['drop table scratch', 'insert into {{ this }} select * from scratch']"),
      bad_first: table(
        'pre_hook="{% if not load_relation(this) %} drop table s; insert into s values (1) {% endif %}"',
      ),
      bad_custom: model("materialized='careless'"),
      dropping: table(`on_table_exists='drop', ${dropping}`),
      remade: table("pre_hook='drop table s; create table s (id int); insert into s values (1)'"),
      other_schema: table("pre_hook='drop table archive.other_schema'"),
      'macros/m.sql': `{% materialization careless, default %}
        {% do run_query('drop table if exists ' ~ this) %}
        {% call statement('main') %} insert into {{ this }} {{ sql }} {% endcall %}
        {{ return({'relations': [this]}) }}
      {% endmaterialization %}`,
    });
    expect(about('bad_trap').message).toBe(
      'A build over the existing table will fail: a pre-hook drops bad_trap, and the materialization then renames it. By then the table is gone.',
    );
    expect(about('bad_always').message).toMatch(/^Every build/);
    expect(about('bad_first').message).toMatch(/^The first build.*the same hook/);
    expect(await fixed(fixture, about('bad_trap'))).toContain("on_table_exists='drop'");
  });

  test('uses-unbuilt-table is a note', async () => {
    const { about } = await check('uses-unbuilt-table', {
      bad: table("pre_hook='delete from {{ this }}'"),
      guarded: table('pre_hook="{% if load_relation(this) %} delete from {{ this }} {% endif %}"'),
      after: table("post_hook='delete from {{ this }} where id is null'"),
    });
    expect(about('bad').severity).toBe('info');
  });
});

describe('window-mismatch', () => {
  const week = "td_interval(time, '-7d', 'JST')";
  const replacing = (deleted: string, selected = week, table = '{{ this }}') =>
    model(
      `materialized='incremental', pre_hook="delete from ${table} where ${deleted}"`,
      `select time from raw.events where ${selected}`,
    );
  const byVar = `td_interval(time, '{{ var("range", "-7d") }}', 'JST')`;

  test('compares the times, however they are written', async () => {
    const { about } = await check('window-mismatch', {
      bad_short: replacing("td_interval(time, '-3d', 'JST')"),
      bad_long: replacing("td_time_range(time, '2024-06-01', '2024-06-11', 'JST')"),
      bad_zone: replacing("td_interval(time, '-7d')"),
      bad_copy: model(
        `materialized='table', post_hook='insert into {{ this }} select * from kept',
        pre_hook="create table kept as select * from {{ this }} where not td_interval(time, '-1d', 'JST')"`,
        `select time from raw.events where ${week}`,
      ),
      same: replacing("td_interval(time, '-7d/0d', 'Asia/Tokyo')"),
      as_range: replacing("td_time_range(time, '2024-06-04', '2024-06-11', 'JST')"),
      by_var: replacing(week, byVar),
      looking_back: replacing(
        week,
        `${week} and id in (select id from raw.old where td_interval(time, '-30d'))`,
      ),
      retention: replacing("td_time_range(time, null, '2020-01-01')"),
      negated: replacing("not td_interval(time, '-90d')"),
      unknown: replacing('td_time_range(time, (select max(time) from raw.marks), null)'),
      other_table: replacing("td_interval(time, '-1d')", week, 'audit.runs'),
    });
    expect(about('bad_short').message).toBe(
      'A pre-hook deletes 2024-06-08 to 2024-06-10 (3 days, JST), but the model selects 2024-06-04 to 2024-06-10 (7 days, JST). Rows will be doubled.',
    );
    expect(about('bad_long').message).toMatch(/be lost\.$/);
    expect(about('bad_zone').message).toMatch(/be lost and doubled\.$/);
  });

  test('under --vars', async () => {
    const both = replacing(byVar.replaceAll('"', "'"), byVar);
    await check('window-mismatch', { bad: replacing(week, byVar), both }, { vars: 'range: -30d' });
  });
});

describe('a project written for dbt 1.4', () => {
  const trino = 'type: trino, port: 1, user: me';
  const files = {
    ...profile(`${trino}, host: 127.0.0.1, catalog: '"td-presto"'`),
    'models/sources.yml': `version: 2\nsources: [{ name: raw, database: '"lake"', tables: [{ name: a }, { name: b }] }]`,
    replaced: model("materialized='table', pre_hook='drop table if exists {{ this }}'"),
  };

  test('quoted-twice holds from dbt-trino 1.7', async () => {
    expect(await buildFindings((await open(files, { dbt: 'dbt14' })).session)).toEqual([]);
    const fixture = await open(files);
    const findings = (await buildFindings(fixture.session)).filter(({ code }) => code === 'quoted-twice');
    expect(filesWith('quoted-twice', findings)).toEqual(['profiles', 'sources']);
    for (const finding of findings) expect(await fixed(fixture, finding)).not.toContain('"');
    expect(filesWith('uses-dropped-table', await buildFindings(fixture.session))).toEqual(['replaced']);
  });

  test('unnamed-column is said once, in the macro, and not for Treasure Data itself', async () => {
    const hooked = {
      'macros/m.sql': '{% macro keep() %}create table if not exists kept as select 1{% endmacro %}',
      a: model('materialized="table", pre_hook="{{ keep() }}"'),
      b: model('materialized="table", pre_hook="{{ keep() }}"'),
    };
    const fixture = await open(hooked);
    const findings = await buildFindings(fixture.session);
    expect(filesWith('unnamed-column', findings)).toEqual(['m']);
    expect(await fixed(fixture, findings[0]!)).toContain('select 1 as placeholder{% endmacro');
    const hosted = profile(`${trino}, host: api-presto.treasuredata.com, database: td-presto`);
    await check('unnamed-column', { ...hooked, ...hosted });
  });
});

test('wildcard-freshness', async () => {
  const fixture = await open({
    ...profile('type: bigquery, method: oauth-secrets, token: none, project: shop'),
    'models/sources.yml': `sources:
  - name: app
    config: { freshness: { warn_after: { count: 1, period: day } } }
    tables:
      - { name: bad, identifier: events_* }
      - { name: timed, identifier: events_*, config: { loaded_at_field: seen_at } }
      - { name: queried, identifier: events_*, config: { loaded_at_query: select 1 } }
      - { name: unchecked, identifier: events_*, config: { freshness: null } }
      - { name: single }`,
  });
  const findings = await buildFindings(fixture.session);
  const text = fixture.workspace.files.read(fixture.path('models/sources.yml'))!;
  expect(findings.map(({ code, place }) => [code, fixture.session.project.locate(place).start])).toEqual([
    ['wildcard-freshness', text.indexOf('identifier')],
  ]);
});

test.each(['examples/shop', 'examples/treasure-data/dbt'])('%s has nothing to warn of', async (folder) => {
  expect(await buildFindings(await sessionAt(copyProject(folder), { trusted: false }))).toEqual([]);
});

test('each code has a section in the docs', () => {
  const docs = readFileSync(join(repository, 'docs/checks.md'), 'utf8');
  expect(
    BUILD_CHECKS.flatMap(({ codes }) => codes).filter((code) => !docs.includes(`## \`${code}\``)),
  ).toEqual([]);
});
