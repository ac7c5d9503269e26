groups:
  - name: finance
    description: Money
    owner: { name: Finance, slack: '#money' }
    config: { meta: { floor: 3 } }

models:
  - name: members
    description: "{{ doc('ship') }} and {{ doc('harbour', 'ship') }}"
    deprecation_date: 2099-01-01
    config: { group: finance, docs: { node_color: red }, post_hook: "select '{{ dbt.type_string() }}'" }
    columns:
      - name: id
        description: "{{ doc('ship') }}"
        data_type: string
        unit: metres
        config: { meta: { a: 1 }, tags: [key] }
        data_tests:
          - unique
          - not_null: { description: Always there, config: { severity: warn } }
          - accepted_values: { arguments: { values: ['{{ dbt.type_int() }}'] } }
          - typed: { arguments: { type: '{{ dbt.type_int() }}' } }
  - name: signed
    deprecation_date: '2099-01-01 10:00:00+09:00'
    config: { materialized: table, contract: { enforced: true } }
    constraints:
      - { type: primary_key, columns: [name, id] }
      - { type: check, expression: id > 0, name: positive, warn_unenforced: false }
    columns:
      - { name: name, data_type: string }
      - { name: id, data_type: int, constraints: [{ type: not_null }] }
  - name: parsed
    description: Not yet known while dbt parses
    config: { tags: [late], grants: { select: [reader] } }
  - name: retiring
    deprecation_date: 2099-01-01
    versions: [{ v: 1 }]
  - name: soundings
    description: A package's model, which the root project describes
    config: { alias: from_root, tags: [patched] }
    columns: [{ name: id, data_tests: [not_null] }]
  - name: static
    access: public
    meta: { beside: 1 }
    docs: { show: false }

data_tests:
  - { name: described, description: A singular test, config: { severity: warn } }

analyses:
  - { name: noted, description: An analysis, columns: [{ name: id }] }

sources:
  - name: lake
    database: "{{ 'ot' ~ 'her' }}"
    description: "{{ doc('ship') }}"
    loader: crane
    tables:
      - name: files
        description: "{{ doc('ship') }}"
        config: { loaded_at_query: 'select 1' }
        external:
          location: somewhere
          extra: 1
          partitions: [{ name: day, data_type: date, expression: x }]
        columns: [{ name: id, quote: true }]

exposures:
  - name: report
    label: Report
    type: ml
    maturity: low
    url: https://example.com
    description: "{{ doc('ship') }}"
    tags: [z, a]
    meta: { a: 1 }
    config: { tags: [m], meta: { b: 2 } }
    owner: { name: Pilot, team: deck }
    depends_on: [ref('members'), metric('seen')]

semantic_models:
  - name: visits
    label: Visits
    description: "{{ doc('ship') }}"
    model: ref('events')
    config: { meta: { a: 1 }, group: finance }
    defaults: { agg_time_dimension: visited_at }
    primary_entity: visit
    entities: [{ name: visitor, type: foreign, expr: seen_at, description: Who }]
    dimensions:
      - { name: visited_at, type: time, expr: seen_at, type_params: { time_granularity: day } }
      - { name: kind, type: categorical, config: { meta: { b: 2 } } }
    measures:
      - { name: visit_count, agg: sum, expr: 1, create_metric: true, description: Counted }
      - { name: slowest, agg: percentile, expr: seen_at, agg_params: { percentile: 0.9 } }
      - name: last_seen
        agg: max
        create_metric: true
        non_additive_dimension: { name: visited_at, window_choice: max }

metrics:
  - name: some_visits
    label: Some visits
    type: simple
    filter: "{{ Dimension('visit__kind') }} = 'a'"
    config: { meta: { a: 1 }, group: finance }
    type_params:
      measure: { name: visit_count, alias: some, fill_nulls_with: 0, filter: ["{{ Dimension('visit__kind') }} = 'b'"] }
  - name: running
    label: Running
    type: cumulative
    meta: { beside: 1 }
    tags: [z, a]
    type_params: { measure: visit_count, cumulative_type_params: { window: 7 days } }
  - name: share
    label: Share
    type: ratio
    type_params: { numerator: running, denominator: { name: visit_count, alias: total } }
  - name: growth
    label: Growth
    type: derived
    type_params:
      expr: visit_count - before
      metrics: [visit_count, { name: visit_count, alias: before, offset_window: 1 month }]
  - name: returned
    label: Returned
    type: conversion
    type_params:
      conversion_type_params:
        { entity: visitor, base_measure: visit_count, conversion_measure: visit_count, window: 1 day }

saved_queries:
  - name: weekly
    label: Weekly
    tags: [b, a]
    query_params:
      metrics: [share]
      group_by: ["Dimension('visit__kind')"]
      where: ["{{ Dimension('visit__kind') }} = 'a'"]
      limit: 5
