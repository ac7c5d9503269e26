import { expect, test } from 'vitest';
import { select } from '../../server/project/select';
import { dbtPath, warmPythonPath, run } from '../support';
import { openFixture } from '../support/workspace';

const PROJECT = `
//- dbt_project.yml
name: shop
profile: shop
models:
  shop:
    staging: { +tags: [nightly] }
    marts: { +materialized: table }
//- packages.yml
packages: [{ local: dbt_packages/kit }]
//- dbt_packages/kit/dbt_project.yml
name: kit
//- dbt_packages/kit/models/calendar.sql
select 1 as day
//- dbt_packages/kit/models/extra/holidays.sql
select * from {{ ref('calendar') }}
//- seeds/rates.csv
rate
1
//- models/staging/sources.yml
sources:
  - name: raw
    config: { tags: [loaded] }
    tables: [{ name: orders }, { name: users }]
//- models/staging/stg_orders.sql
select * from {{ source('raw', 'orders') }}
//- models/staging/stg_users.sql
select * from {{ source('raw', 'users') }}
//- models/marts/orders.sql
{{ config(tags=['finance'], meta={'owner': 'sales', 'pii': true}) }}
select * from {{ ref('stg_orders') }}, {{ ref('rates') }}, {{ ref('calendar') }}
//- models/marts/north region/sales.sql
{{ config(materialized='incremental', unique_key=['id', 'day']) }}
select * from {{ ref('orders') }}, {{ ref('people') }}
//- models/marts/people_v1.sql
select * from {{ ref('stg_users') }}
//- models/marts/people_v2.sql
select * from {{ ref('stg_users') }}
//- models/marts/people_v3.sql
select * from {{ ref('stg_users') }}
//- models/off.sql
{{ config(enabled=false) }} select 1
//- snapshots/history.sql
{% snapshot history %}
{{ config(unique_key='id', strategy='check', check_cols='all') }} select * from {{ ref('orders') }}
{% endsnapshot %}
//- tests/positive.sql
select * from {{ ref('orders') }} where false
//- models/marts/marts.yml
groups: [{ name: money, owner: { name: Finance } }]
models:
  - name: orders
    config: { group: money, access: public }
    columns: [{ name: id, data_tests: [unique] }]
  - name: people
    latest_version: 2
    versions: [{ v: 1 }, { v: 2 }, { v: 3 }]
exposures:
  - name: board
    type: dashboard
    owner: { name: Finance }
    depends_on: ["ref('sales')"]
`;

const SELECTORS = `
  orders | +orders | orders+ | 1+orders+1 | 2+sales | 0+orders | @stg_orders | @rates | off | nothing
  stg_orders stg_users | +sales,tag:nightly | +orders,+people rates | * | stg_* | *orders | stg_[!o]* | st?_users
  staging | shop.marts | shop.marts.* | marts.*.sales | kit | fqn:shop.staging.stg_users | shop.orders
  people | people.v1 | people_v2+ | version:latest | version:old | version:prerelease | version:none
  tag:nightly | tag:night*+ | tag:loaded | tag:finance
  path:models/staging | models/marts/ | ./models/marts/orders.sql | path:models | path:models/extra | models/marts/marts.yml
  path:models/marts/north?region | models/*/stg_* | models/**/sales.sql | path:models/st | orders.sql | file:rates | rates.csv
  source:raw | source:raw.orders+ | source:shop.raw.u* | source:* | +exposure:board | exposure:shop.b*
  package:kit | package:this | config.materialized:table | config.unique_key:day | config.meta.owner:sales
  config.meta.pii:True | config.severity:error | group:money | access:public | access:protected
  resource_type:seed | resource_type:snapshot+ | resource_type:source | test_type:generic | +test_type:singular | test_name:unique
  +orders --exclude stg_orders | -s orders+ --exclude sales history --select rates | --exclude +orders,tag:nightly kit`
  .split(/[|\n]/)
  .map((selector) => selector.trim())
  .filter(Boolean);

/** One process and one parse for all of the selectors. */
const LIST_EACH = `
import json, sys
from dbt.cli.main import dbtRunner
from dbt_common.tests import enable_test_caching
enable_test_caching()
parsed = dbtRunner().invoke(["parse", "--quiet"])
assert parsed.success, parsed.exception
flags = ["--log-level", "none", "--log-level-file", "none", "--no-write-json", "--indirect-selection", "empty", "--resource-type", "all", "--output", "json", "--output-keys", "unique_id"]
listed = {}
for selector in sys.argv[1:]:
    result = dbtRunner(manifest=parsed.result).invoke(["ls", *([] if selector.startswith("-") else ["--select"]), *selector.split(), *flags])
    assert result.success, (selector, result.exception)
    listed[selector] = sorted(json.loads(line)["unique_id"] for line in result.result)
print(json.dumps(listed))
`;

test('selectors select what dbt ls lists', async () => {
  const { root, session } = await openFixture(PROJECT, { settings: { dbtPath: dbtPath() } });
  const env = { ...process.env, DO_NOT_TRACK: '1', DBT_PROFILES_DIR: root };
  const { stdout, stderr } = await run(warmPythonPath(), ['-c', LIST_EACH, ...SELECTORS], { cwd: root, env });
  expect(stdout, stderr).toContain('model.shop.orders');

  const ours = SELECTORS.map((selector) => [
    selector,
    select(session.project, selector)
      .map(({ id }) => id)
      .sort(),
  ]);
  expect(Object.fromEntries(ours)).toEqual(JSON.parse(stdout.trim().split('\n').at(-1)));
});
