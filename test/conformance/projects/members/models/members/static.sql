{{ config(materialized='table', tags='plain', grants={'select': 'reader'}) }}
select * from {{ ref('ships') }}, {{ ref('cargo', v=1) }}, {{ ref('ships') }}, {{ source('elsewhere', 'tides') }}
