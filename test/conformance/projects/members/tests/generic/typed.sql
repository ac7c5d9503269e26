{% test typed(model, column_name, type) %}
select 1 from {{ model }} where '{{ type }}' <> '{{ dbt.type_int() }}'
{% endtest %}
