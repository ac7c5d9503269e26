"""Prints each table's column names, and digests of its data that do not depend on names or on the order of rows."""

import hashlib
import json
import sys
from typing import Iterable

import duckdb


def digest(values: Iterable[str]) -> str:
    return hashlib.sha1("\n".join(sorted(values)).encode()).hexdigest()


def main(path: str) -> None:
    connection = duckdb.connect(path, read_only=True)
    tables = {}
    for schema, name in connection.execute("select table_schema, table_name from information_schema.tables").fetchall():
        relation = connection.sql(f'select * from "{schema}"."{name}"')
        cells = ", ".join(
            # The order of a sum decides the last digits of a float.
            f"format('{{:.6g}}', #{index})" if str(kind) in ("FLOAT", "DOUBLE") else f"#{index}::varchar"
            for index, kind in enumerate(relation.types, 1)
        )
        rows = connection.execute(f'select {cells} from "{schema}"."{name}"').fetchall()
        columns = [digest(repr(row[index]) for row in rows) for index in range(len(relation.columns))]
        tables[f"{schema}.{name}"] = {"names": relation.columns, "digests": [digest(map(repr, rows)), *columns]}
    json.dump(tables, sys.stdout)


main(sys.argv[1])
