amount || (select max(name) from {{ ref('ships') }}, {{ source('registry', 'owners') }}) || {{ function('doubled') }}(1)
