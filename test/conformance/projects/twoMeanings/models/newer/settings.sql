{{ config(static_analysis='off', on_error='continue') }}
-- {{ var('from_file', 'default') }} {{ var('file_day', none) }} {{ var('file_template', '') }} {{ var('of_package', 'default') }}
-- {{ target.name }} {{ env_var('DBT_TARGET', 'unset') }} {{ env_var('DBT_ENGINE_TARGET', 'unset') }}
-- {% for name in ['PLAIN', 'EXPANDED', 'HASHED', 'ESCAPED', 'HARBOUR_NAME'] %}[{{ env_var(name, 'unset') }}] {% endfor %}
-- {{ otel_trace_id() if otel_trace_id is defined }} {{ suffixed_macro() if suffixed_macro is defined }}
-- {{ flags.HINTS_ENABLED is defined }} {{ flags.REQUIRE_SQL_HEADER_IN_TEST_CONFIGS is defined }}
{% if execute -%}
{% do graph.nodes[model.unique_id].meta.update({'changed': true}) %}
-- {{ graph.nodes[model.unique_id].meta.get('changed') }} {{ graph.keys() | list }}
{% do graph.nodes[model.unique_id].meta.pop('changed', none) %}
{%- endif %}
select 1 as id
