select 1 as id, 2 as port_id, current_date as landed_on, 'cod' as fish, 3 as weight
