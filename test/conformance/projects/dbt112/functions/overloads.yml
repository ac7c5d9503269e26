functions:
  - name: widened
    config: { snowflake: { quote_args: false } }
    arguments: [{ name: amount, data_type: integer }]
    returns: { data_type: integer }
    overloads:
      - defined_in: widened_text
        arguments: [{ name: amount, data_type: text }]
        returns: { data_type: text }
