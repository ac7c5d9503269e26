import { expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../../scripts/toolchain/temporary';
import { predict, schemaChangeOf } from '../../server/checks/rules/schemaChange';
import type { Node } from '../../server/project';
import type { PlanStep } from '../../server/protocol/plan';
import { dryRun } from '../../server/runs/operations';
import { operationNamed } from '../../server/runs/operations/macros';
import type { ProjectSession } from '../../server/workspace/session';
import { runDbt } from './dbt';
import {
  buildFindings,
  filesWith,
  planAll,
  plannedWrites,
  type RealRun,
  realRun,
  RUN,
  sessionAt,
} from './plans';

type AdapterType = 'trino' | 'duckdb' | 'postgres';

const numbers = (rows: string): Record<string, string> => ({
  'models/numbers.sql': `{{ config(materialized='ephemeral') }}
    select id, cast(name as varchar) as name, id * 2 as twice, cast(seen_at as timestamp(6)) as seen_at
    from (values (2, 'two', '2024-01-01 12:00:00'), ${rows}) as numbers (id, name, seen_at)`,
});

interface Change {
  columns: string;
  key?: string;
  filter?: string;
}

/** Each is an edit to a model that selected `id, name`. */
const CHANGES = {
  add: { columns: 'id, name, twice' },
  remove: { columns: 'id' },
  read: { columns: 'id, name, twice', filter: 'twice >= (select max(twice) from {{ this }})' },
  key: { columns: 'id, name, twice', key: "'twice'" },
  rename: { columns: 'id, name as label' },
  keys: { columns: 'id, name, twice', key: "['id', 'twice']" },
  lost_key: { columns: 'id', key: "'name'" },
  lost_read: { columns: 'id', filter: 'name >= (select min(name) from {{ this }})' },
  outer: { columns: 'id, name, twice', filter: 'twice not in (select twice from {{ this }})' },
  star: { columns: '*', filter: 'twice >= (select max(twice) from {{ this }})' },
} satisfies Record<string, Change>;
const OPTIONS = ['ignore', 'fail', 'append_new_columns', 'sync_all_columns'];
const MATRIX: [strategies: string[], options: string[], changes: (keyof typeof CHANGES)[]][] = [
  [['append', 'delete+insert', 'merge'], OPTIONS, ['add', 'remove', 'read', 'key']],
  [['microbatch'], OPTIONS, ['add', 'remove', 'read']],
  [['append'], OPTIONS, ['rename']],
  [['merge'], ['ignore'], ['rename']],
  [['delete+insert', 'merge'], ['append_new_columns'], ['keys', 'lost_key']],
  [['delete+insert', 'merge'], ['sync_all_columns'], ['lost_key', 'lost_read']],
  [['merge'], ['append_new_columns'], ['outer', 'star']],
];

function incrementalModels(type: AdapterType, isChanged: boolean): Record<string, string> {
  const model = (strategy: string, option: string, change: Change): string => {
    const { columns, key = "'id'", filter } = isChanged ? change : ({ columns: 'id, name' } as Change);
    const batches = "event_time='seen_at', begin='2024-01-01', batch_size='day'";
    // Of the microbatch strategies, only that of Postgres takes a key.
    const keyed = strategy === 'microbatch' && type !== 'postgres' ? '' : `unique_key=${key},`;
    return `{{ config(materialized='incremental', incremental_strategy='${strategy}', ${keyed}
        on_schema_change='${option}', ${strategy === 'microbatch' ? batches : ''}) }}
      select ${columns === '*' ? '*' : `${columns}, seen_at`} from {{ ref('numbers') }}
      ${filter ? `{% if is_incremental() %} where ${filter} {% endif %}` : ''}`;
  };
  return Object.fromEntries(
    MATRIX.flatMap(([strategies, options, changes]) =>
      strategies.flatMap((strategy) =>
        options.flatMap((option) =>
          changes.map((change) => [
            `models/${strategy.replace('+insert', '')}_${change}_${option}.sql`,
            model(strategy, option, CHANGES[change]),
          ]),
        ),
      ),
    ),
  );
}

/** A mark is a table whose presence shows that a statement took effect. */
const MACROS = `
  {% macro mark(name) %}create table {{ target.schema }}.mark_{{ name }} (id integer){% endmacro %}
  {% macro look() %}{% call statement('x', fetch_result=true) %}select 1 as id{% endcall %}{% endmacro %}
  {% macro broken(name) %}
    create table {{ target.schema }}.{{ name }} (id integer); drop table {{ target.schema }}.{{ name }}
  {% endmacro %}
  {% macro fail_on(name) %}
    {% do run_query(broken(name)) %}insert into {{ target.schema }}.{{ name }} values (1)
  {% endmacro %}
  {% materialization uncommitted, default %}
    {% call statement('main') %}{{ mark(model.name) }}{% endcall %}{{ return({'relations': []}) }}
  {% endmaterialization %}

  {% macro forgets() %}
    {% do run_query(mark('before_look')) %}
    {{ look() }}{% do run_query(mark('committed')) %}{% do adapter.commit() %}
    {{ look() }}{% do run_query(mark('before_schema')) %}
    {% do adapter.create_schema(api.Relation.create(target.database, target.schema)) %}
    {% call statement(auto_begin=false) %}{{ mark('not_begun') }}{% endcall %}
    {{ look() }}{% do run_query(mark('forgotten')) %}
  {% endmacro %}
  {% macro raises() %}
    {% do run_query(mark('before_commit')) %}{% do adapter.commit() %}
    {% call statement() %}{{ mark('before_error') }}{% endcall %}{{ exceptions.raise_compiler_error('No.') }}
  {% endmacro %}
  {% macro by_hand() %}
    {% do run_query('begin; ' ~ mark('ended') ~ '; commit') %}
    {% do run_query('begin; ' ~ mark('undone') ~ '; rollback') %}
    {% do run_query('begin') %}{% do run_query(mark('left_open')) %}
  {% endmacro %}`;

const hooked = (hooks: string): string => `{{ config(materialized='view', ${hooks}) }} select 1 as id`;
const HOOKED_MODELS = {
  'models/h_failing.sql': hooked(
    `pre_hook="{{ mark('in') }}", post_hook=["{{ fail_on('a') }}", "{{ mark('late') }}"]`,
  ),
  'models/h_before.sql': hooked(
    `pre_hook=[before_begin("{{ mark('out') }}"), "{{ mark('next') }}"], post_hook="{{ fail_on('b') }}"`,
  ),
  'models/h_after.sql': hooked(
    `post_hook=after_commit("{% call statement() %}{{ mark('after') }}{% endcall %}")`,
  ),
  'models/h_script.sql': hooked(`post_hook=after_commit("{{ mark('script') }}; {{ fail_on('e') }}")`),
  'models/h_misspelt.sql': hooked(`pre_hook="{{ mark('typo') }}", post_hook="selct 1"`),
  'models/h_committing.sql': hooked(`post_hook=["{{ mark('own_commit') }}", "commit"]`),
  'models/h_compiling.sql': `{% call statement() %}{{ mark('compiling') }}{% endcall %}
    ${hooked(`post_hook="{{ fail_on('f') }}"`)}`,
  'models/h_compiled.sql': `{% if execute %}
      {{ look() }}{% do run_query(mark('compiled')) %}{% do adapter.commit() %}
    {% endif %}${hooked(`post_hook="{{ fail_on('g') }}"`)}`,
  'models/h_custom.sql': "{{ config(materialized='uncommitted') }} select 1 as id",
};

const PROJECT = 'name: shop\nprofile: shop\n';
const BATCH = ['--event-time-start', '2024-01-01', '--event-time-end', '2024-01-02'];

/** Holds forecasts against what real dbt then leaves in a warehouse. `target` must not name a schema. */
export function testForecasts(type: AdapterType, target: string, schema: string): void {
  const profiles = `shop: { target: dev, outputs: { dev: { type: ${type}, ${target}, schema: ${schema}, threads: 4 } } }`;
  const root = temporaryFolder({ 'dbt_project.yml': PROJECT, 'profiles.yml': profiles });
  const inProject = (files: Record<string, string>): string =>
    temporaryFolder({
      'dbt_project.yml': PROJECT,
      'profiles.yml': profiles,
      'macros/m.sql': MACROS,
      ...files,
    });

  async function rowsOf(session: ProjectSession, sql: string): Promise<string[][]> {
    const { rows } = await session.warehouse().query(sql, { limit: 10_000, readOnly: true });
    await session.warehouse().release();
    return rows.map((row) => row.map(String));
  }

  /** The marks that appear in the warehouse while `work` runs. */
  async function marksLeftBy(session: ProjectSession, work: () => Promise<unknown>): Promise<string[]> {
    const sql = `select table_name from information_schema.tables
      where table_schema = '${schema}' and table_name like 'mark%' order by 1`;
    const before = (await rowsOf(session, sql)).flat();
    await work();
    return (await rowsOf(session, sql))
      .flat()
      .filter((name) => !before.includes(name))
      .toSorted();
  }

  test(`on ${type}, each change of columns ends as forecast, under each strategy and option`, async () => {
    writeFiles(root, { ...numbers("(1, 'one', '2023-01-01 12:00:00')"), ...incrementalModels(type, false) });
    await runDbt(root, ['run', ...BATCH]);
    writeFiles(root, { ...numbers("(3, 'three', '2024-01-01 12:00:00')"), ...incrementalModels(type, true) });

    const session = await sessionAt(root);
    const plans = await planAll(session, 'now');
    const forecasts: Record<string, unknown> = {};
    for (const name of Object.keys(plans)) {
      const node = session.project.nodesNamed(name)[0] as Node;
      const prediction = predict((await schemaChangeOf(session.analysis, node, { mayAsk: true }))!);
      const { fails, adds, drops } = prediction;
      const columns = ['id', 'name', 'seen_at', ...adds].filter((column) => !drops.includes(column));
      forecasts[name] = { status: fails ? 'error' : 'success', columns, ids: idsAfter(name, prediction) };
    }
    const findings = await buildFindings(session);
    await session.warehouse().release();

    const { writes, statuses } = await realRun(root, type, ['run', ...BATCH]);
    const names = Object.keys(statuses);
    const columns = await rowsOf(
      session,
      `select table_name, column_name from information_schema.columns
        where table_schema = '${schema}' order by ordinal_position`,
    );
    const selects = names.map((name) => `select '${name}', id from ${schema}.${name}`);
    const ids = await rowsOf(session, `${selects.join(' union all ')} order by 2`);
    const of = (name: string, rows: string[][]) =>
      rows.flatMap(([table, value]) => (table === name ? [value] : []));
    expect(names).toHaveLength(75);
    expect(forecasts).toEqual(
      Object.fromEntries(
        names.map((name) => [
          name,
          { status: statuses[name], columns: of(name, columns), ids: of(name, ids).join() },
        ]),
      ),
    );

    const planned = names.filter((name) => !name.startsWith('microbatch'));
    const pick = (all: Record<string, unknown>) =>
      Object.fromEntries(planned.map((name) => [name, all[name]]));
    // Only dbt-trino splits a script. The others log all of the main one, even if its first statement fails.
    for (const { steps } of type === 'trino' ? [] : Object.values(plans)) {
      const main = steps.filter(({ isMain }) => isMain);
      if (main[0]?.isReached) for (const step of main) step.isReached = true;
    }
    expect(pick(plannedWrites(plans))).toEqual(pick(writes));
    expect(planned.filter((name) => fails(plans[name]!))).toEqual(
      planned.filter((name) => statuses[name] === 'error'),
    );
    const about = (name: string) =>
      findings.find(({ code, place }) => code === 'schema-change' && place.file.endsWith(`${name}.sql`));
    expect(about('merge_add_append_new_columns')?.severity).toBe('info');
    expect(about('merge_key_append_new_columns')).toMatchObject({
      severity: 'warning',
      fixes: [{ title: 'Build with full refresh' }],
    });
  }, 900_000);

  test(`on ${type}, what hooks leave behind is what the plans say, after failures too`, async () => {
    const project = inProject({
      ...HOOKED_MODELS,
      'dbt_project.yml': `${PROJECT}
on-run-start: ["{{ mark('start') }}", "{{ look() }}{{ mark('start_begun') }}"]
on-run-end: ["{{ after_commit(mark('end')) }}", "{{ look() }}{{ mark('end_begun') }}"]`,
    });
    const session = await sessionAt(project);
    const plans = await planAll(session, 'now');
    const findings = await buildFindings(session);
    let real: RealRun | undefined;
    const marks = await marksLeftBy(session, async () => (real = await realRun(project, type, ['run'])));
    const { statuses, writes } = real!;
    expect(lastingMarks(Object.values(plans).flatMap(({ steps }) => steps))).toEqual(marks);
    for (const [name, plan] of Object.entries(plans)) {
      expect([name, fails(plan)]).toEqual([name, statuses[name] === 'error']);
      expect(lastingMarks(plan.steps)).toContain('mark_end');
    }
    const marksSentBy = (name: string): string[] => writes[name]?.join(' ').match(/\bmark_\w+/g) ?? [];
    const lost = Object.keys(statuses)
      .filter(
        (name) => statuses[name] === 'success' && marksSentBy(name).some((mark) => !marks.includes(mark)),
      )
      .toSorted();
    expect(filesWith('uncommitted-write', findings)).toEqual(lost);
  }, 300_000);

  test(`on ${type}, a run goes on after a failing on-run-start, and ends with no schemas`, async () => {
    const project = inProject({
      'models/failing.sql': hooked(
        `pre_hook=before_begin("{{ mark('node') }}"), post_hook="{{ fail_on('c') }}"`,
      ),
      'dbt_project.yml': `${PROJECT}
on-run-start: ["{{ fail_on('d') }}", "{{ mark('skipped') }}"]
on-run-end: "{{ mark('schemas_' ~ schemas | length) }}"`,
    });
    const session = await sessionAt(project);
    const { failing } = await planAll(session, 'now');
    const marks = await marksLeftBy(session, () => realRun(project, type, ['run']));
    expect(marks).toContain('mark_schemas_0');
    expect(lastingMarks(failing!.steps)).toEqual(marks);
    expect(plannedWrites({ failing: failing! })[RUN]?.at(-1)).toContain('mark_schemas_0');
  }, 300_000);

  // Trino's client cannot begin a transaction by hand.
  const operations = type === 'trino' ? ['forgets', 'raises'] : ['forgets', 'raises', 'by_hand'];
  test.each(operations)(
    `on ${type}, the operation %s leaves what its dry run says`,
    async (name) => {
      const project = inProject({});
      const session = await sessionAt(project);
      const run = await dryRun(session, operationNamed(session.project, name), '');
      let succeeded = false;
      const marks = await marksLeftBy(session, async () => {
        succeeded = (await runDbt(project, ['run-operation', name], { mayFail: true })).code === 0;
      });
      expect(lastingMarks(run.steps)).toEqual(marks);
      expect(fails(run)).toBe(!succeeded);
      const last = run.steps.at(-1)!;
      const isLostSilently = succeeded && !marks.includes(last.subject);
      expect(last.warning ?? 'none').toMatch(isLostSilently ? /rolls it back.*commit/ : /^none$/);
    },
    120_000,
  );
}

/** The table held the ids 1 and 2, and the model now selects 2 and 3. */
function idsAfter(name: string, { fails, deletes, remarks }: ReturnType<typeof predict>): string {
  const said = remarks.join(' ');
  if (fails) return deletes ? '1' : '1,2';
  if (said.includes('removes every existing row')) return '2,3';
  if (said.includes('may select nothing')) return name.startsWith('microbatch') ? '1' : '1,2';
  if (said.includes('filter compares each row with itself')) return '1,2';
  return name.startsWith('append') || said.includes('duplicated') ? '1,2,2,3' : '1,2,3';
}

function fails({ steps, problem }: { steps: PlanStep<unknown>[]; problem?: { code: string } }): boolean {
  return (
    ['raised-by-template', 'jinja-error'].includes(problem?.code ?? '') ||
    steps.some(({ failure }) => failure)
  );
}

function lastingMarks(steps: readonly PlanStep<unknown>[]): string[] {
  const lasting = steps.filter(
    ({ isReached, isRolledBack, failure }) => isReached && !isRolledBack && !failure,
  );
  return [
    ...new Set(lasting.map(({ subject }) => subject).filter((name) => name.startsWith('mark_'))),
  ].toSorted();
}
