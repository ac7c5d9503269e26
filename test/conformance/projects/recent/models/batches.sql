{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='d', begin='2024-01-01', batch_size='day', unique_key='d', partition_by={'field': 'd', 'data_type': 'timestamp', 'granularity': 'day'}) }}
select '{{ config.get('begin') }}', '{{ config.get('begin').strftime('%Y%m%d') if execute }}' as d
