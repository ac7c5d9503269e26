select 1 as id, current_date as moored_on
