sources:
  - name: Quoted
    schema: RawData
    quoting: { database: true, schema: true, identifier: true }
    tables:
      - name: Kept
      - name: Bare
        quoting: { schema: false, identifier: false }

models:
  - name: MixedCase
    columns:
      - name: Ship Id
        quote: true
        data_tests:
          - unique
          - not_null: { config: { where: id > 0, store_failures: true } }
          - accepted_values: { arguments: { values: [a, b] } }
          - relationships: { arguments: { to: "source('Quoted', 'Kept')", field: id } }
