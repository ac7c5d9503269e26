select 1 as id where {{ dbt.type_int() is none }}
