{% set ships = ref('ships') -%}
{{ ships.database }} {{ ships.schema }} {{ ships.identifier }} {{ ships.name }} {{ ships.table }} {{ ships.type }} {{ ships.is_table }}
{{ ships.include(database=false) }} {{ ships.quote(identifier=false) }} {{ ships.without_identifier() }} {{ ships.render() }}
{{ ships.incorporate(path={'identifier': 'other'}, type='view').is_view }} {{ ships.replace_path(schema='moved') }}
{{ [ships] }} {{ ships | string | length }} {{ ships == ref('ships') }} {{ ships == this }} {{ ships is mapping }} {{ ships is string }}
{{ ships.get('metadata', {}).get('type', '').endswith('Relation') }} {{ ships['schema'] }} {{ ships ~ '.id' }}
{{ ships.information_schema() }} {{ ships.information_schema('tables') }} {{ ships.quote_policy.identifier }} {{ ships.path.schema }}
{{ api.Relation.create(database=('d' if target.database else none), schema='s', identifier='i') }} {{ api.Relation.create(identifier='only', type='table').is_table }}
{{ make_temp_relation(ships).identifier[:14] }} {{ ref('passing').is_cte }} {{ ref('passing').identifier }}
{{ adapter.quote('a b') }} {{ adapter.type() }} {{ adapter.quote_as_configured('x', 'schema') }} {{ adapter.quote_seed_column('x', true) }}
{% set sized = [] if target.type in ['bigquery', 'clickhouse'] else [api.Column('a', 'varchar', 10), api.Column('b', 'numeric', numeric_precision=8, numeric_scale=2)] -%}
{% for column in sized + [api.Column.create('c', 'string'), api.Column('d', 'integer')] -%}
{{ column }} {{ column.name }} {{ column.quoted }} {{ column.dtype }} {{ column.data_type }} {{ column.is_string() }} {{ column.is_number() }} {{ column.is_numeric() }} {{ column.is_float() }} {{ column.literal(1) }}
{% endfor -%}
{{ api.Column.translate_type('text') }} {{ api.Column.translate_type('float') }} {{ api.Column.string_type(5) }} {{ api.Column.numeric_type('decimal', 5, 2) }}
