/** A project whose models pass data on in many ways. It builds on DuckDB, Postgres and Trino. */

const rows = (count: number, row: (id: number) => unknown[]) =>
  Array.from({ length: count }, (_, index) => `${row(index + 1).join(',')}\n`).join('');

export const FILES = {
  'dbt_project.yml': 'name: shop\nprofile: shop\nvars:\n  large: 40\nmodels:\n  +materialized: table\n',
  'seeds/raw_people.csv': `id,region,age,score\n${rows(8, (id) => [id, id % 3, 20 + id * 3, (id * 7) % 5])}`,
  'seeds/raw_sales.csv': `id,person,price,units,fee\n${rows(20, (id) => [id, (id * 3) % 10, (id * 13) % 70, 1 + (id % 4), id % 3])}`,
  'macros/taxed.sql': '{% macro taxed(x) %}({{ x }} * 2 + 1){% endmacro %}\n',
  'models/sources.yml':
    "sources:\n  - { name: raw, schema: '{{ target.schema }}', tables: [{ name: raw_sales }] }\n",
  'models/people.sql': `{{ config(materialized='view') }}
with source as (select * from {{ ref('raw_people') }})
select
  id
  , region
  , age + 1 as age
  , score * 10 as score
from source
`,
  'models/sales.sql': `select
  id
  , person
  , {{ taxed('price') }} as price
  , units
  , fee + 5 as fee
  , price * units as amount
from {{ source('raw', 'raw_sales') }}
where id > 1
`,
  'models/priced.sql': `{{ config(materialized='ephemeral') }}
select
  s.id
  , s.person
  , s.amount - 3 as net
  , case when s.price > {{ var('large') }} then 1 else 0 end as is_large
from {{ ref('sales') }} s
`,
  'models/joined.sql': `select
  p.id as person
  , s.id
  , p.region
  , s.net + p.age as weight
from {{ ref('people') }} p
left join {{ ref('priced') }} s on s.person = p.id
`,
  'models/starred.sql': "select *\n  , fee * 2 as double_fee\nfrom {{ ref('sales') }}\n",
  'models/fees.sql': "select\n  id\n  , double_fee + 1 as charged\nfrom {{ ref('starred') }}\n",
  'models/regions.sql': `select
  region as id
  , sum(weight) as weight
  , count(*) as total
from {{ ref('joined') }}
group by 1
having count(*) > 1
`,
  'models/ranked.sql': `select
  id
  , rank() over (partition by region order by score) as place
  , (select max(units) from {{ ref('sales') }}) as most
from {{ ref('people') }}
`,
  'models/stacked.sql': `select id, units as n from {{ ref('sales') }} where person in (select id from {{ ref('people') }} where age > 30)
union all
select id, place from {{ ref('ranked') }}
`,
  'models/kinds.sql': "select distinct\n  is_large as id\nfrom {{ ref('priced') }}\n",
  'models/appended.sql': `{{ config(materialized='incremental', incremental_strategy='append') }}
select
  id
  , units * 3 as units
from {{ ref('sales') }}
{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}
`,
  'models/hooked.sql': `{{ config(post_hook="insert into {{ this }} (id) select max(charged) + 100 from {{ ref('fees') }}") }}
select
  id
from {{ ref('appended') }}
`,
  'models/asking.sql': `{% set regions = ref('regions') %}
{% set top = run_query('select max(total) from ' ~ regions)[0][0] if execute else 0 %}
select
  id
  , cast({{ top or 0 }} as integer) as top
from {{ ref('kinds') }}
`,
};
