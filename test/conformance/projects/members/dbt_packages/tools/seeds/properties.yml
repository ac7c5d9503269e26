seeds:
  - name: codes
    description: Described by a package
    config: { alias: from_package, column_types: { code: varchar } }
    columns: [{ name: code, data_tests: [not_null] }]
