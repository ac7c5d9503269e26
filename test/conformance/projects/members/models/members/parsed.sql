{#- Keeps what `model` holds while dbt parses, so that it shows in the graph. -#}
{% set seen = fromjson(tojson(model)) %}
{% do seen.pop('created_at') %}
{{ config(seen=seen, selected=selected_resources | length) }}
select 1 as id
