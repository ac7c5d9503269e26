select 1 as id -- {{ selected_resources | sort }}
