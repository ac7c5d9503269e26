"""Usage: analyse_queries.py ENGINE QUERIES. Prints whether the engine takes each query of a JSON list."""

import json
import sys
from typing import Callable


def connect(engine: str) -> Callable[[str], object]:
    if engine == "duckdb":
        import duckdb

        return duckdb.connect().execute
    if engine == "clickhouse":
        from chdb.session import Session

        return Session().query
    from pyspark.sql import SparkSession

    return SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate().sql


def takes(send: Callable[[str], object], query: str) -> bool:
    try:
        send(query)
    except Exception:
        return False
    return True


send = connect(sys.argv[1])
print(json.dumps([takes(send, query) for query in json.loads(sys.argv[2])]))
