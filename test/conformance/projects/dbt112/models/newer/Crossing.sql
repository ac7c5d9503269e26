{{ config(alias='MixedCase', materialized=var('kind', 'table'), tags=['a', 'b' ~ 1], meta={'n': -1, 'prod': target.name == 'prod', 'tree': (var('k', [1, 2])[:1] | join('-') if this is not none and 1 + 2 not in (3, 4) else {'a': -range(*[2])[1]})}) }}
select
  {{ dbt.dateadd('day', 1, 'seen') }}, {{ dbt.datediff('a', 'b', 'week') }}, {{ dbt.date_trunc('month', 'seen') }},
  {{ dbt.safe_cast('a', dbt.type_numeric()) }}, {{ dbt.concat(['a', 'b']) }}, {{ dbt.hash('a') }},
  {{ dbt.listagg('a', "','", 'order by a') }}, {{ dbt.last_day('seen', 'quarter') }}, {{ dbt.split_part('a', "'-'", 2) }},
  {{ adapter.quote('a b') }}, {{ api.Column.string_type(5) }}, '{{ otel_span_id() }}'
from {{ ref('passing') }}, {{ ref('suffixed') }}, {{ ref('Second.Suffix') }}
-- {{ metric('landed') }} {{ function('widened') }} {{ this }}
