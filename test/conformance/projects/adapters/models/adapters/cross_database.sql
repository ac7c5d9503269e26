{{ dbt.any_value('a') }} {{ dbt.bool_or('a') }} {{ dbt.cast('a', 'text') }} {{ dbt.cast_bool_to_text('a') }}
{{ dbt.array_append('a', 1) }} {{ dbt.array_concat('a', 'b') }} {{ dbt.array_construct([1, 2]) }} {{ dbt.array_construct([]) }}
{{ dbt.date(2024, 2, 9) }} {{ dbt.datediff('a', 'b', 'week') }} {{ dbt.dateadd('hour', -2, 'd') }} {{ dbt.last_day('d', 'quarter') }}
{{ dbt.except() }} {{ dbt.intersect() }} {{ dbt.length('a') }} {{ dbt.position("'a'", 'b') }} {{ dbt.replace('a', "'b'", "'c'") }}
{{ dbt.right('a', 2) }} {{ dbt.string_literal('a') }} {{ dbt.split_part('a', "'-'", -1) }} {{ dbt.generate_series(5) }}
{{ dbt.current_timestamp_backcompat() }} {{ dbt.snapshot_get_time() }} {{ dbt.snapshot_hash_arguments(['a', 'b']) }}
{% for type in ['string', 'STRING', 'text', 'timestamp', 'float', 'integer', 'boolean', 'long', 'bigint', 'Decimal(5, 2)'] -%}
{{ api.Column.translate_type(type) }}
{% endfor -%}
{{ api.Column.numeric_type('numeric', none, none) }} {{ api.Column.string_type(0) }}
