{{ config(materialized='table', tags='probe', meta={'a': 1}, post_hook='select 1', grants={'select': 'reader'}) }}
{{ config(tags=['again'], meta={'b': [2]}, alias='probed') }}
-- {{ ref('ships') }} {{ ref('passing') }} {{ ref('logbook') }} {{ source('registry', 'owners') }}
-- {{ function('doubled') }} {{ metric('seen') }} {{ dbt.type_int() }}
select 1 as id
