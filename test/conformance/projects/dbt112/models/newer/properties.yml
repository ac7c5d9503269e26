sources:
  - name: bare
    tables:
  - name: analysed
    config: { static_analysis: on }
    tables: [{ name: ledger }]

models:
  - name: landings
    description: "{{ doc('landings') }}"
    config: { static_analysis: off, tags: [fresh], schema: "{{ var('file_schema') }}" }
    semantic_model: true
    agg_time_dimension: landed_on
    data_tests:
      - suffixed_check: { config: { sql_header: 'select 1;', severity: warn } }
    columns:
      - { name: id, entity: { name: landing, type: primary, label: Landing } }
      - { name: port_id, entity: foreign, config: { meta: { owner: port } } }
      - { name: landed_on, granularity: day, dimension: { type: time } }
      - { name: fish, description: A kind., dimension: categorical }
    derived_semantics:
      entities: [{ name: haul, type: foreign, expr: id + 1 }]
      dimensions:
        - { name: is_heavy, type: categorical, expr: weight > 2, description: "{{ doc('landings') }}" }
    metrics:
      - name: landed
        type: simple
        agg: sum
        expr: weight
        description: "{{ doc('landings') }}"
        filter: "{{ Dimension('landing__fish') }} = 'cod'"
        config: { meta: { unit: kg } }
      - { name: landing_count, label: Landings, type: simple, agg: count, expr: 1, hidden: true }
      - { name: median_weight, type: simple, agg: percentile, percentile: 0.5, percentile_type: discrete, expr: weight }
      - { name: landed_so_far, type: cumulative, input_metric: landed, window: 7 days }
      - { name: mean_weight, type: ratio, numerator: landed, denominator: { name: landing_count } }
  - name: moorings
    semantic_model: { name: stays, config: { meta: { team: quay } } }
    agg_time_dimension: moored_on
    columns:
      - { name: id, entity: { name: stay, type: primary } }
      - { name: moored_on, granularity: day, dimension: { name: moored_on, type: time } }
    metrics:
      - { name: stay_count, type: simple, agg: count, expr: id }
  - name: absent
    semantic_model: true
    metrics: [{ name: never_made, type: simple, agg: count, expr: id }]
  - name: berth
    config: { latest_version_pointer: { enabled: true } }
    versions:
      - v: 1
        config: { latest_version_pointer: { alias: newest_berth } }
        data_tests:
          - suffixed_check: { arguments: { other: "{{ ref('ships') }}" } }

metrics:
  - { name: landed_twice, type: derived, expr: landed * 2, input_metrics: [landed] }
  - name: landed_again
    type: conversion
    entity: landing
    calculation: conversion_rate
    base_metric: landing_count
    conversion_metric: landing_count
    window: 1 day

unit_tests:
  - name: from_rows
    model: suffixed
    description: Plain rows.
    overrides: { vars: { a: 1 } }
    given: [{ input: "ref('ships')", rows: [{ id: null }, { id: 1, seen: 2024-06-01 }] }]
    expect: { format: csv, rows: "id,note\n1,\n" }
  - name: from_files
    model: suffixed
    given: [{ input: "ref('ships')", format: csv, fixture: filed_rows }]
    expect: { format: sql, fixture: filed_query }
