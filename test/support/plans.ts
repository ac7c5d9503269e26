import { parse } from 'node:path';
import { onTestFinished } from 'vitest';
import { adapterOf } from '../../server/adapters';
import type { DbtName } from '../../scripts/toolchain/paths';
import { temporaryFolder } from '../../scripts/toolchain/temporary';
import { Checker, type Finding } from '../../server/checks';
import { BUILD_CHECKS } from '../../server/checks/buildChecks';
import { buildPlan, type PlanRequest } from '../../server/ide/plan';
import type { ProjectSession } from '../../server/workspace/session';
import { defaultSettings } from '../../server/workspace/settings';
import { Workspace } from '../../server/workspace/workspace';
import type { Span } from '../../server/project';
import type { BuildPlan, RunState } from '../../server/protocol/plan';
import { splitStatements } from '../../server/sql/statements';
import { runDbt } from './dbt';
import { dbtPath } from './warm';

/** Statements by the name of their node. Those that dbt sends once for a whole run are under `RUN`. */
export type Writes = Record<string, string[]>;
export const RUN = '(run)';

export interface RealRun {
  writes: Writes;
  /** By the name of the node. */
  statuses: Record<string, string>;
}

/** A session for the rest of the test. An untrusted one cannot reach the warehouse. */
export async function sessionAt(
  root: string,
  { trusted = true, dbt = 'dbt' as DbtName } = {},
): Promise<ProjectSession> {
  const workspace = new Workspace({
    env: { ...process.env, DBT_PROFILES_DIR: root },
    onError: console.error,
  });
  workspace.storageDir = temporaryFolder();
  onTestFinished(() => workspace.close());
  await workspace.configure(
    [{ path: root, settings: { ...defaultSettings, dbtPath: dbtPath(dbt) } }],
    trusted,
  );
  return workspace.sessionFor(root) as ProjectSession;
}

/** The plan of every model, snapshot and seed, by name. */
export async function planAll(
  session: ProjectSession,
  state: RunState,
  request: Partial<PlanRequest> = {},
): Promise<Record<string, BuildPlan<Span>>> {
  const plans: Record<string, BuildPlan<Span>> = {};
  for (const node of session.project.nodes().filter(({ relationName }) => relationName)) {
    plans[node.name] = await buildPlan(session.analysis, node, { state, mayAsk: true, ...request });
  }
  return plans;
}

/** What the build checks find in a project, once the warehouse, if it can be reached, has been asked. */
export async function buildFindings(session: ProjectSession): Promise<Finding[]> {
  const { signal } = new AbortController();
  const onError = (error: unknown): never => {
    throw error;
  };
  const checker = new Checker(session.analysis, { onError }, BUILD_CHECKS);
  const codes = BUILD_CHECKS.flatMap((check) => check.codes);
  const findings = [
    ...(await checker.all(signal)),
    ...(await checker.inDepth(session.project.nodes(), { mayAsk: true, signal })),
  ];
  return findings.filter(({ code }) => codes.includes(code));
}

/** The names of the files in which a code is found, without their extension. */
export function filesWith(code: string, findings: readonly Finding[]): string[] {
  return findings.flatMap((each) => (each.code === code ? parse(each.place.file).name : [])).toSorted();
}

export function plannedWrites(plans: Record<string, BuildPlan<Span>>): Writes {
  const writes: Writes = {};
  for (const [name, { steps, problem }] of Object.entries(plans)) {
    const sent = steps.filter(({ sql, isReached }) => sql !== '' && isReached && !READ.test(sql));
    const isOfRun = ({ origin }: (typeof steps)[number]): boolean => /^(schema|on-run)/.test(origin);
    writes[name] = sent.filter((step) => !isOfRun(step)).map(({ sql }) => normalized(sql));
    if (!problem) writes[RUN] = sent.filter(isOfRun).map(({ sql }) => normalized(sql));
    // Only a model that dbt itself gives up on may end early.
    else if (problem.code !== 'raised-by-template') writes[name].push(`(${problem.message})`);
  }
  return writes;
}

/** Runs real dbt, and gives the writes among its `SQLQuery` events. */
export async function realRun(
  root: string,
  adapterType: string,
  args: string[],
  dbt: DbtName = 'dbt',
): Promise<RealRun> {
  const { stdout } = await runDbt(root, ['--debug', '--log-format', 'json', ...args], { dbt, mayFail: true });
  const run: RealRun = { writes: { [RUN]: [] }, statuses: {} };
  for (const line of stdout.split('\n').filter((each) => each.startsWith('{'))) {
    const { info, data } = JSON.parse(line) as DbtEvent;
    const { resource_type: type, node_name: name = '', node_status: status = '' } = data.node_info ?? {};
    if (info.name === 'MainEncounteredError') throw new Error(info.msg);
    if (type === 'test') continue;
    const isOfNode = type === 'model' || type === 'snapshot' || type === 'seed';
    if (info.name === 'NodeFinished' && isOfNode && data.node_info?.materialized !== 'ephemeral')
      run.statuses[name] = status;
    // dbt-clickhouse logs its statements as plain messages. It, and the statements of a seed, end in dots.
    const sql = info.name === 'SQLQuery' ? data.sql : /^On \S+: (.*)\.\.\.$/s.exec(data.base_msg ?? '')?.[1];
    if (sql === undefined) continue;
    const statements = splitStatements(
      sql.replace(/\/\* \{"app": "dbt".*?\*\//s, '').replace(/\.\.\.$/, ''),
      adapterOf(adapterType).dialect,
    );
    (run.writes[isOfNode ? name : RUN] ??= []).push(
      ...statements.flatMap(({ text }) => (READ.test(text) ? [] : [normalized(text)])),
    );
  }
  return run;
}

interface DbtEvent {
  info: { name: string; msg: string };
  data: { sql: string; base_msg?: string; node_info?: Record<string, string> };
}

/** With the transactions that dbt's connection opens and closes by itself, which it spells in capitals. */
export const READ =
  /^(?:\s*--.*\n)*\s*(?:[sS][eE][lL][eE][cC][tT]|with|show|SHOW|describe|DESCRIBE|BEGIN|COMMIT)\b/;

export function normalized(sql: string): string {
  return sql
    .replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, 'generated_id')
    .replace(/(?<=__dbt_tmp|__dbt_new_data)\w+/g, '')
    .replace(/\b[\da-f]{32}\b/g, 'generated_name')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Models that every warehouse with dbt's usual materializations can build. */
export const COMMON_FILES = {
  'macros/audited.sql': `
    {% materialization audited, default %}
      {% set target_relation = this.incorporate(type='table') %}
      {% set existing = load_cached_relation(this) %}
      {{ run_hooks(pre_hooks) }}
      {% if existing is none or should_full_refresh() %}
        {% do drop_relation_if_exists(existing) %}
        {% call statement('main') %}{{ create_table_as(false, target_relation, sql) }}{% endcall %}
      {% else %}
        {% set names = adapter.get_columns_in_relation(existing) | map(attribute='quoted') | join(', ') %}
        {% call statement('main') %}
          delete from {{ this }} where id > 0;
          insert into {{ this }} ({{ names }}) select {{ names }} from ({{ sql }}) as fresh
        {% endcall %}
      {% endif %}
      {{ run_hooks(post_hooks) }}
      {% do adapter.commit() %}
      {{ return({'relations': [target_relation]}) }}
    {% endmaterialization %}
    {% macro log_table() %}{{ this.incorporate(path={'identifier': this.identifier ~ '_log'}) }}{% endmacro %}`,
  'models/numbers.sql': `{{ config(materialized='ephemeral') }}
    select * from (values (1, 'one'), (2, 'two')) as numbers (id, name)`,
  'models/a_view.sql': "{{ config(materialized='view') }} select id, name from {{ ref('numbers') }}",
  'models/a_table.sql': "{{ config(materialized='table') }} select id, name from {{ ref('numbers') }}",
  'models/hooked.sql': `{{ config(
      materialized='table',
      pre_hook=["create table if not exists {{ log_table() }} (note varchar)", "select 1", "{% if false %}x{% endif %}"],
      post_hook="delete from {{ log_table() }}; insert into {{ log_table() }} values ('{{ model.name }};')") }}
    select 1 as id`,
  'models/custom.sql': `{{ config(materialized='audited', post_hook="update {{ this }} set id = id + 1") }}
    select id, name from {{ ref('numbers') }}`,
  'models/appending.sql': incremental("incremental_strategy='append'"),
  'models/deleting.sql': incremental("incremental_strategy='delete+insert', unique_key=['id', 'name']"),
  'models/merging.sql': incremental("incremental_strategy='merge', unique_key='id'"),
  'models/contracted.sql': "{{ config(materialized='table') }} select 1 as id, cast('a' as varchar) as name",
  'models/schema.yml': `models:
  - name: contracted
    description: It's documented.
    config: { contract: { enforced: true }, persist_docs: { relation: true, columns: true } }
    columns:
      - { name: id, data_type: integer, description: The key., constraints: [{ type: not_null }, { type: unique }] }
      - { name: name, data_type: varchar }
`,
};

const today = new Date();
const TWO_MONTHS_AGO = new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - 2, 9)).toISOString();

/** An untrusted workspace has no plan for these. */
export const NEED_PYTHON = { ports: undefined, batched: undefined };

/** A seed and a microbatch model, whose plans need the adapter's Python. */
export function batchedFiles(config = '', time = "timestamp '2024-06-01 09:30:00'") {
  return {
    'seeds/ports.csv':
      '\ufeffid,name,depth,is_open,since\r\n1,港,1.50,true,2024-06-01\r\n2,"a, b",,false,2024-06-02\r\n',
    'models/events.sql': `{{ config(materialized='view', event_time='seen') }} select 1 as id, ${time} as seen`,
    'models/batched.sql': `{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen',
        batch_size='month', begin='${TWO_MONTHS_AGO.slice(0, 10)}', concurrent_batches=false, ${config}) }}
      select id, seen from {{ ref('events') }} where '{{ model.batch.id if model.batch }}' <> '{{ is_incremental() }}'`,
  };
}

export function incremental(config: string, columns = 'id, name'): string {
  return `{{ config(materialized='incremental', ${config}) }}
    select ${columns} from {{ ref('numbers') }}
    {% if is_incremental() %} where id >= (select max(id) from {{ this }}) {% endif %}`;
}

/** Each state with dbt's arguments for it, in an order in which one leads to the next. */
export const RUNS: [RunState, string[]][] = [
  ['first-run', ['build']],
  ['table-exists', ['build']],
  ['full-refresh', ['build', '--full-refresh']],
];
