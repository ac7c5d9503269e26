{{ config(materialized='table', tags='plain', grants={'select': 'reader'}) }}
select * from {{ ref('ships') }}
