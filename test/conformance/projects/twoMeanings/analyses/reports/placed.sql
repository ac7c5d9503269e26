select '{{ model.fqn }} {{ model.path }} {{ model.config.meta }}' as place
