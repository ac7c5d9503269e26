from __future__ import annotations

import re
import uuid
from typing import Any

from .driver import Driver, Failure, Result, fetch_rows

# Snowflake numbers the kinds of statement. Those of a query are 0x1000 to 0x1FFF.
QUERY_KINDS = range(0x1000, 0x2000)
ONE_STATEMENT = {"MULTI_STATEMENT_COUNT": 1}
# The codes from 390000 say that the session or its token has ended.
SESSION_ERRORS = range(390000, 391000)
CONTEXT = ("role", "warehouse", "database", "schema")


class SnowflakeDriver(Driver):
    """Keeps its session whenever it can, because a new one may open a browser or ask for a second factor."""

    # The text and the id of the request in flight.
    request: tuple[str, Any] | None = None

    def begin(self, read_only: bool) -> None:
        self.read_only = read_only
        self.context = self._context()

    def finish(self, read_only: bool) -> None:
        """dbt turns on autocommit, so only a transaction of the user's can be open, and then nothing can be undone."""
        if not read_only and self.undo is None:
            self.connection.handle.commit()

    def restore(self) -> bool:
        if self.undo is None:
            return False
        for statement in self.undo:
            self.execute(statement)
        for part, name in self.context.items():
            if name != self._context()[part]:
                if name is None:
                    return False
                self.execute(f'use {part} "' + name.replace('"', '""') + '"')
        return True

    def execute(self, sql: str, max_rows: int | None = None) -> None:
        self.cursor = self.connection.handle.cursor()
        self.request = (sql, None)
        limit = {} if max_rows is None else {"ROWS_PER_RESULTSET": max_rows}
        self.cursor.execute(sql, _statement_params={**ONE_STATEMENT, **limit})

    def query(self, sql: str, is_query: bool, max_rows: int | None) -> Result:
        if self.read_only and is_query:
            self.dry_run(sql)
        self.execute(sql, max_rows)
        columns = [{"name": column.name, "type": self._type_of(column)} for column in self.cursor.description or ()]
        return Result(columns, fetch_rows(self.cursor), self.cursor.sfqid)

    def dry_run(self, sql: str) -> None:
        """Compiles the statement, which needs no running warehouse. Snowflake has no read-only mode."""
        handle = self.connection.handle
        self.request = (sql, uuid.uuid4())
        reply = handle.cmd_query(
            sql, handle._next_sequence_counter(), self.request[1], statement_params=ONE_STATEMENT, describe_only=True
        )
        if not reply["success"]:
            raise Failure("connection" if int(reply.get("code") or 0) in SESSION_ERRORS else "query", reply["message"])
        if reply["data"].get("statementTypeId", QUERY_KINDS[0]) not in QUERY_KINDS:
            raise Failure("refused", "The statement was not run, because Snowflake does not take it for a query.")

    def interrupt(self) -> None:
        """As the driver does on Ctrl+C. dbt's own way is to sign in a second time."""
        handle = self.connection.handle
        if self.request is None:
            handle.cursor().execute(f"select system$cancel_all_queries({handle.session_id})")
        else:
            handle._cancel_query(self.request[0], self.request[1] or self.cursor._request_id)

    def explain(self, error: Exception) -> Failure:
        from snowflake.connector import errors

        # The query's id would make two failures of one query differ.
        message = re.sub(r"^\d{6}(?: \(\w+\))?: (?:[\da-f-]{36}: )?", "", str(super().explain(error)))
        is_lost = isinstance(error, errors.Error) and (
            not isinstance(error, (errors.ProgrammingError, errors.IntegrityError)) or error.errno in SESSION_ERRORS
        )
        return Failure("connection" if is_lost or self.connection is None else "query", message)

    def _context(self) -> dict[str, str | None]:
        """The driver notes these from each reply."""
        return {part: getattr(self.connection.handle, part) for part in CONTEXT}

    def _type_of(self, column: Any) -> str:
        name = self.type_name(column.type_code)
        if name == "FIXED":
            return f"NUMBER({column.precision},{column.scale})"
        if name in ("TEXT", "BINARY") and column.internal_size:
            return f"{name.replace('TEXT', 'VARCHAR')}({column.internal_size})"
        if name.startswith("TIME"):
            return f"{name}({column.scale})"
        return {"REAL": "FLOAT", "TEXT": "VARCHAR"}.get(name, name)
