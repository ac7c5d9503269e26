/**
 * Files to lay over BASE. «» marks what an error must underline with dbt 1.11, and a case without it has no error.
 * Real dbt must say the same. With other versions of dbt, the two need only agree.
 */
export type Case = Record<string, string>;

export const BASE = {
  'dbt_project.yml': "name: shop\nprofile: shop\nversion: '1.0.0'\nconfig-version: 2\n",
  'models/m.sql': 'select 1 as id\n',
  'seeds/s.csv': 'id\n1\n',
};

const yaml = (text: string): Case => ({ 'models/p.yml': `version: 2\n${text}\n` });
const model = (text: string): Case => yaml(`models: [{name: m, ${text}}]`);
const column = (text: string): Case => model(`columns: [{name: id, ${text}}]`);
const source = (text: string): Case => yaml(`sources: [{name: raw, ${text}, tables: [{name: t}]}]`);
const config = (text: string): Case => ({ 'models/m.sql': `{{ config(${text}) }} select 1 as id` });
const project = (text: string): Case => ({ 'dbt_project.yml': `${BASE['dbt_project.yml']}${text}\n` });
const python = (text: string): Case => ({ 'models/py.py': `\r\n${text.replaceAll('\n', '\r\n')}\r\n` });
const snapshot = (text: string): Case => ({
  'snapshots/h.sql': `{% snapshot h %}{{ config(target_schema='h', unique_key='id', ${text}) }} select 1 {% endsnapshot %}`,
});
const unitTest = (text: string): Case => yaml(`unit_tests: [{name: u, ${text}}]`);
const BATCHES = "materialized='incremental', event_time='id'";
const CONTRACT = 'columns: [{name: id, data_type: int}]';
const INCREMENTAL = { 'models/m.sql': 'select 1 as id {% if is_incremental() %}where true{% endif %}' };

const semantic = (measure: string, metric: string, spine = 'day'): Case => ({
  'models/days.sql': 'select 1 as d',
  ...yaml(`
models: [{name: days, time_spine: {standard_granularity_column: d}, columns: [{name: d, granularity: ${spine}}]}]
semantic_models:
  - name: ${spine === 'day' ? 'sales' : '«sales»'}
    model: ref('m')
    defaults: {agg_time_dimension: sold}
    entities: [{name: sale, type: PRIMARY, expr: id}]
    dimensions: [{name: sold, type: time, type_params: {time_granularity: day}}]
    measures: [{name: amount, agg: sum}, {${measure}}]
metrics:
  - {name: total, label: Total, type: simple, type_params: {measure: amount}}
  - {name: weekly, label: W, type: cumulative, type_params: {measure: amount, cumulative_type_params: {window: 7 days}}}
  - {name: other, label: Other, ${metric}}`),
});
const [MEASURE, METRIC] = [
  'name: sold_count, agg: count, expr: 1',
  'type: ratio, type_params: {numerator: total, denominator: weekly}',
];

export const CASES: Record<string, Case> = {
  'an empty description': column('«description»: '),
  'a number for a description': model('«description»: 2024'),
  'a boolean for a name': model('columns: [{«name»: on}]'),
  'a column without a name': model('columns: [{«description»: x}]'),
  'keys that dbt ignores': model('colums: [], config: {mine: 1}'),
  'a key that a source cannot have': source('«shema»: x'),
  'a period in the plural': source('config: {freshness: {warn_after: {count: 1, «period»: hours}}}'),
  'a count as text': source("config: {freshness: {warn_after: {count: '1', period: hour, mine: 1}}}"),
  'two ways to find when a source was loaded': source('loaded_at_field: a, «loaded_at_query»: b'),
  'an exposure without an owner': yaml('exposures: [{name: «e», type: dashboard}]'),
  'an owner without a name': yaml('groups: [{name: g, «owner»: {slack: x}}]'),
  'an unknown group': model('config: {«group»: nobody}'),
  'an unknown group of a disabled model': model('config: {group: nobody, enabled: false}'),
  'an unknown access': model('config: {«access»: pubic}'),
  'an unknown access in config()': config("«access»='pubic'"),
  'an unknown access in dbt_project.yml': project('models: {shop: {«+access»: pubic}}'),
  'a public ephemeral model': config("materialized='ephemeral', «access»='public'"),
  'a test of a private model of no group': model('access: private, tests: [{«unique»: {column_name: id}}]'),
  'a setting in two places': model('«meta»: {}, config: {meta: {}}'),
  'a wrong value that a deeper folder replaces': project('models: {+schema: [a], shop: {+schema: b}}'),
  'a wrong value that only config() replaces': {
    ...project('models: {«+schema»: [a]}'),
    ...config("schema='b'"),
  },
  'a wrong value that reaches no node': project('snapshots: {+schema: [a]}'),
  'a color that is none': config("«docs»={'node_color': 'reddish'}"),
  'a seed as a table': project('seeds: {«+materialized»: table}'),
  'an unknown constraint': column('constraints: [{«type»: notnull}]'),
  'two primary keys': model(
    'constraints: [{type: primary_key, columns: [id]}], columns: [{name: id, constraints: [{«type»: primary_key}]}]',
  ),
  'a contract without columns': model('config: {«contract»: {enforced: true}}'),
  'an incremental contract': model(
    `config: {materialized: incremental, «contract»: {enforced: true}}, ${CONTRACT}`,
  ),
  'an incremental contract that fails on a change': {
    ...config("materialized='incremental', on_schema_change='fail'"),
    ...model(`config: {contract: {enforced: true}}, ${CONTRACT}`),
  },
  'an incremental contract that is mended too late': {
    ...config("on_schema_change='fail'"),
    ...model(`config: {materialized: incremental, «contract»: {enforced: true}}, ${CONTRACT}`),
  },
  'an empty hook': project('models: {shop: {«+post-hook»: }}'),
  'an unknown severity': column('tests: [{unique: {config: {«severity»: warning}}}]'),
  'an unknown severity beside the arguments': column(
    'tests: [{accepted_values: {values: [1], «severity»: warning}}]',
  ),
  'both keys for tests': column('data_tests: [unique], «tests»: [not_null]'),
  'a latest version that is not listed': model('«latest_version»: 3, versions: [{v: 1, defined_in: m}]'),
  'a version that excludes from a list': model(
    'versions: [{v: 1, columns: [{include: [a], «exclude»: [b]}]}]',
  ),
  'a deprecation date that is none': model('«deprecation_date»: soon'),
  'a time spine without a granularity': model(
    'time_spine: {standard_granularity_column: id}, columns: [{«name»: id}]',
  ),
  'microbatch without begin': config(`${BATCHES}, batch_size='day', «incremental_strategy»='microbatch'`),
  'microbatch by weeks': config(
    `${BATCHES}, begin='2024-01-01', «batch_size»='week', incremental_strategy='microbatch'`,
  ),
  microbatch: config(`${BATCHES}, begin='2024-01-01', batch_size='day', incremental_strategy='microbatch'`),
  'a snapshot without updated_at': snapshot("«strategy»='timestamp'"),
  'a snapshot that checks one column': snapshot("strategy='check', «check_cols»='id'"),
  'a snapshot with a strategy of its own': snapshot("strategy='mine'"),
  'a unit test without expect': yaml('unit_tests: [{name: «u», model: m, given: []}]'),
  'a missing fixture': unitTest('model: m, given: [], expect: {format: csv, «fixture»: rows}'),
  'a fixture and a seed': {
    ...unitTest(`model: m, given: [{input: "ref('s')"}], expect: {format: csv, fixture: rows}`),
    'tests/fixtures/deep/rows.csv': 'id\n1\n',
  },
  'a unit test that leaves is_incremental open': {
    ...INCREMENTAL,
    ...unitTest('«model»: m, given: [], expect: {rows: []}'),
  },
  'a unit test without this': {
    ...INCREMENTAL,
    ...unitTest('model: m, «given»: [], expect: {rows: []}, overrides: {macros: {is_incremental: true}}'),
  },
  'a hyphen in the name of the project': {
    'dbt_project.yml': BASE['dbt_project.yml'].replace('name: shop', '«name»: my-shop'),
  },
  'a Japanese name for the project': {
    'dbt_project.yml': BASE['dbt_project.yml'].replace('name: shop', 'name: 店'),
  },
  'an unknown key in dbt_project.yml': project('«model_paths»: [models]'),
  'empty sections in dbt_project.yml': project('models:\nvars:\non-run-start: select 1'),
  'another version of dbt': project("«require-dbt-version»: '>=1.0.0,<1.2.0'"),
  'another version of dbt, unchecked': project(
    "require-dbt-version: '<1.2.0'\nflags: {version_check: false}",
  ),
  'a selector without a definition': { 'selectors.yml': 'selectors: [{name: «a»}]' },
  'two docs blocks of one name': {
    'models/d.md': '{% docs «a» %}1{% enddocs %}{% docs «a» %}2{% enddocs %}',
  },
  'a space in the name of a model': { 'models/a b.sql': '«»select 1' },
  'a seed named as a model': { 'models/s.sql': "{{ config(alias='other') }} select 1" },
  'invalid Python': python('def model(dbt, session):\n    «return (»'),
  'Python without model()': python('«def helper():»\n    return 1'),
  'Python with a computed ref': python("def model(dbt, session):\n    «return dbt.ref('m' + '').limit(1)»"),
  Python: python("def model(dbt, session):\n    return dbt.ref('m')"),
  'a semantic layer': semantic(MEASURE, METRIC),
  'an unknown aggregation': semantic('name: sold_count, «agg»: summ', METRIC),
  'an unknown measure': semantic(MEASURE, 'type: simple, type_params: {«measure»: amont}'),
  'a percentile without its parameters': semantic('name: «median», agg: percentile', METRIC),
  'a time spine of months': semantic(MEASURE, METRIC, 'month'),
};
