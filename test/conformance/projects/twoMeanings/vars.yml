vars:
  from_file: kept apart
  file_schema: filed
  file_day: 2024-06-01
  file_template: '{{ target.name }}!'
