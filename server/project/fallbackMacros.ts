/**
 * Stands in for dbt's built-in macros when no dbt is installed: enough for names, incremental
 * models and reading queries. What would differ from dbt's SQL is an error instead.
 */
export const FALLBACK_MACROS = `
{% macro generate_database_name(custom_database_name=none, node=none) %}
  {% do return(target.database if custom_database_name is none else custom_database_name) %}
{% endmacro %}

{% macro generate_schema_name(custom_schema_name=none, node=none) %}
  {% do return(target.schema ~ ('' if custom_schema_name is none else '_' ~ custom_schema_name | trim)) %}
{% endmacro %}

{% macro generate_schema_name_for_env(custom_schema_name, node) %}
  {% set is_custom = custom_schema_name is not none and target.name == 'prod' %}
  {% do return(custom_schema_name | trim if is_custom else target.schema) %}
{% endmacro %}

{% macro generate_alias_name(custom_alias_name=none, node=none) %}
  {% set suffix = ('_v' ~ node.version) | replace('.', '_') if node.version else '' %}
  {% do return(custom_alias_name | trim if custom_alias_name else node.name ~ suffix) %}
{% endmacro %}

{% macro should_full_refresh() %}
  {% set own = config.get('full_refresh') %}
  {% do return(flags.FULL_REFRESH if own is none else own) %}
{% endmacro %}

{% macro is_incremental() %}
  {% set applies = execute and config.get('materialized') == 'incremental' and not should_full_refresh() %}
  {% set found = load_relation(this) if applies else none %}
  {% do return(found is not none and found.is_table) %}
{% endmacro %}

{% macro load_relation(relation) %}
  {% do return(adapter.get_relation(relation.database, relation.schema, relation.identifier)) %}
{% endmacro %}

{% macro statement(name=none, fetch_result=false, auto_begin=true) -%}
  {%- set answer = adapter.execute(caller(), auto_begin, fetch_result) if execute else none -%}
  {%- if answer and name is not none %}{% do store_result(name, answer[0], answer[1]) %}{% endif -%}
{%- endmacro %}

{% macro run_query(sql) %}
  {% do return(adapter.execute(sql, fetch=true)[1] if execute else none) %}
{% endmacro %}

{% macro set_sql_header(config) %}
  {% do config.set('sql_header', caller()) %}
{% endmacro %}

{% macro before_begin(sql) %}{% do return(tojson({'sql': sql, 'transaction': false})) %}{% endmacro %}
{% macro after_commit(sql) %}{% do return(before_begin(sql)) %}{% endmacro %}

{% macro _information(view, columns, relation, condition) %}
  {% do return(run_query(
    'select ' ~ columns ~ ' from ' ~ relation.information_schema(view)
    ~ ' where lower(table_schema) = ' ~ _literal(relation.schema) ~ condition
  )) %}
{% endmacro %}

{% macro _literal(name) %}{% do return("'" ~ name | lower | replace("'", "''") ~ "'") %}{% endmacro %}

{% macro list_relations_without_caching(schema_relation) %}
  {% set columns = "table_catalog, table_name, table_schema, case table_type when 'VIEW' then 'view' else 'table' end" %}
  {% do return(_information('tables', columns, schema_relation, '')) %}
{% endmacro %}

{% macro get_columns_in_relation(relation) %}
  {% set condition = ' and lower(table_name) = ' ~ _literal(relation.identifier) ~ ' order by ordinal_position' %}
  {% set found = [] %}
  {% for row in _information('columns', 'column_name, data_type', relation, condition) %}
    {% do found.append(api.Column.from_description(row[0], row[1])) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}

{% macro get_where_subquery(relation) %}
  {% set condition = config.get('where') %}
  {% do return('(select * from ' ~ relation ~ ' where ' ~ condition ~ ') dbt_subquery' if condition else relation) %}
{% endmacro %}

{% macro _needs_dbt() %}
  {% do kwargs %}
  {% if execute %}{% do exceptions.raise_compiler_error("This test's SQL comes from dbt, and no dbt was found.") %}{% endif %}
{% endmacro %}
${['unique', 'not_null', 'accepted_values', 'relationships']
  .map((name) => `{% macro test_${name}() %}{% do _needs_dbt(**kwargs) %}{% endmacro %}`)
  .join('\n')}
`;
