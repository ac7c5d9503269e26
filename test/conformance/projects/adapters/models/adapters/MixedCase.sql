{{ config(alias='MixedAlias', schema='MixedSchema') }}
{{ this }} {{ this.identifier }} {{ this.schema }} {{ this.database }} {{ this.include(schema=false) }} {{ this.without_identifier() }}
{{ this.quote(true, true, true) }} {{ this.quote(false, false, false) }} {{ this.incorporate(path={'identifier': 'a b'}) }}
{% for name in ['a b', 'A"b', 'a`b', 'a.b', '"a"', '`a`', "it's", '船'] -%}
{{ adapter.quote(name) }} {{ this.quoted(name) }} {{ this.replace_path(identifier=name) }}
{% endfor -%}
{{ ref('Fleeting') }} {{ source('Quoted', 'Kept') }} {{ source('Quoted', 'Bare') }}
