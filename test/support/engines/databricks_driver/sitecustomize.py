"""Replaces Databricks' driver and sign-in, so that each statement goes to databricks.ts."""

import json
import os
import threading
import types
import urllib.request

import databricks.sql
import pyarrow
from databricks.sql.exc import ServerOperationError
from databricks.sql.result_set import ResultSet
from dbt.adapters.databricks import connections, credentials

ARROW_TYPES = {
    "int": pyarrow.int32(),
    "bigint": pyarrow.int64(),
    "float": pyarrow.float32(),
    "double": pyarrow.float64(),
    "decimal": pyarrow.decimal128(38, 10),
    "timestamp": pyarrow.timestamp("us", "Etc/UTC"),
    "binary": pyarrow.binary(),
    "array": pyarrow.list_(pyarrow.int64()),
    "map": pyarrow.map_(pyarrow.string(), pyarrow.int64()),
}


def send(text, path=""):
    with urllib.request.urlopen(os.environ["RECORDED_DATABRICKS_URL"] + path, text.encode()) as response:
        return json.load(response)


class Cursor:
    """Holds its rows in Arrow, as the driver does."""

    query_id = description = None

    def __init__(self, connection):
        self.connection = connection
        self.cancelled = threading.Event()

    def execute(self, sql, parameters=None):
        answer = send(sql)
        if answer == "RUNNING":
            self.cancelled.wait()
            raise ServerOperationError("The query was cancelled.")
        if "error" in answer:
            raise ServerOperationError(answer["error"])
        columns, rows = answer["columns"], answer["rows"]
        self.description = [
            (name, kind, None, None, *((38, 10) if kind == "decimal" else (None, None)), None) for name, kind in columns
        ]
        arrays = [array([row[index] for row in rows], kind) for index, (_, kind) in enumerate(columns)]
        self.table = pyarrow.Table.from_arrays(arrays, [name for name, _ in columns])
        return self

    def fetchmany_arrow(self, size):
        batch, self.table = self.table.slice(0, size), self.table.slice(min(size, self.table.num_rows))
        send(str(batch.num_rows), "/fetched")
        return batch

    def fetchmany(self, size):
        """The driver's own code makes the rows."""
        result = types.SimpleNamespace(description=self.description, connection=self.connection)
        table = self.fetchmany_arrow(size)
        return ResultSet._convert_arrow_table(result, table) if table.num_rows else []

    def fetchall(self):
        return self.fetchmany(self.table.num_rows)

    def cancel(self):
        send("CancelOperation")
        self.cancelled.set()

    def close(self):
        pass


class Connection:
    disable_pandas = False

    def cursor(self):
        return Cursor(self)

    def get_session_id_hex(self):
        return "0"

    def close(self):
        pass


def array(cells, kind):
    """A cell that JSON cannot hold comes as text."""
    arrow_type = ARROW_TYPES.get(kind, pyarrow.string())
    if kind == "map":
        cells = [list(cell.items()) for cell in cells]
    is_text = any(isinstance(cell, str) for cell in cells)
    return pyarrow.array(cells).cast(arrow_type) if is_text else pyarrow.array(cells, arrow_type)


databricks.sql.connect = lambda **_: Connection()
credentials.DatabricksCredentials.authenticate = lambda self: types.SimpleNamespace(credentials_provider=None)
connections.check_spog_preconditions = lambda **_: None
