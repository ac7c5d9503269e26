"""Replaces Databricks' driver and sign-in, so that each statement goes to databricks.ts."""

import decimal
import json
import os
import types
import urllib.request

import databricks.sql
from databricks.sql.exc import ServerOperationError
from dbt.adapters.databricks import connections, credentials


class Cursor:
    query_id = description = None

    def __init__(self, connection):
        self.connection = connection

    def execute(self, sql, parameters=None):
        with urllib.request.urlopen(os.environ["RECORDED_DATABRICKS_URL"], sql.encode()) as response:
            answer = json.load(response)
        if "error" in answer:
            raise ServerOperationError(answer["error"])
        self.description = [(name, kind, *[None] * 5) for name, kind in answer["columns"]]
        kinds = [kind for _, kind in answer["columns"]]
        self.rows = [[parsed(cell, kind) for cell, kind in zip(row, kinds)] for row in answer["rows"]]
        return self

    def fetchmany(self, size):
        batch, self.rows = self.rows[:size], self.rows[size:]
        return batch

    def fetchall(self):
        return self.fetchmany(len(self.rows))

    def close(self):
        pass

    cancel = close


class Connection:
    def cursor(self):
        return Cursor(self)

    def get_session_id_hex(self):
        return "0"

    def close(self):
        pass


def parsed(cell, kind):
    convert = {"decimal": decimal.Decimal, "bigint": int}.get(kind)
    return convert(cell) if convert and cell is not None else cell


databricks.sql.connect = lambda **_: Connection()
credentials.DatabricksCredentials.authenticate = lambda self: types.SimpleNamespace(credentials_provider=None)
connections.check_spog_preconditions = lambda **_: None
