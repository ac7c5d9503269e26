name: tools
version: '1.4.2'
config-version: 2

vars:
  unit: metre
  region: package's own
  only_here: 7

models:
  tools:
    +materialized: table
    +schema: own
    +tags: [from_package]

seeds:
  tools:
    codes: { +enabled: false }
