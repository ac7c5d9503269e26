from __future__ import annotations

import datetime
import decimal
import socket
import struct
import uuid
from typing import Any, Iterator, Sequence

from .cells import interval_text, single_precision
from .driver import BATCH_ROWS, Driver, Failure, Result, fetch_rows

CANCEL_REQUEST = struct.pack("!ii", 16, 80877102)
CANCEL_SECONDS = 5
# The driver's names for the others are Redshift's own.
TYPE_NAMES = {
    "float": "double precision",
    "string": "character varying",
    "varchar": "character varying",
    "bpchar": "character",
    "timestamp": "timestamp without time zone",
    "timestamptz": "timestamp with time zone",
    "time": "time without time zone",
    "timetz": "time with time zone",
    "intervaly2m": "interval year to month",
    "intervald2s": "interval day to second",
}


class RedshiftDriver(Driver):
    def begin(self, read_only: bool) -> None:
        # The driver would round a numeric to Python's default of 28 digits. Redshift has 38.
        decimal.getcontext().prec = 38
        self.read_only = read_only
        handle = self.connection.handle
        # Keeps the profile's `set role`, which without autocommit opened a transaction.
        if handle.in_transaction:
            handle.commit()
        handle.autocommit = True
        if read_only:
            self.execute("begin read only")

    def finish(self, read_only: bool) -> None:
        if self.connection.handle.in_transaction:
            self.execute("rollback" if read_only else "commit")

    def restore(self) -> bool:
        """A rollback also takes back a `set`."""
        self.connection.handle.rollback()
        return self.read_only or self.undo == []

    def query(self, sql: str, is_query: bool, max_rows: int | None) -> Result:
        """The driver holds a whole result in memory, unless the cursor is on the server."""
        if not is_query:
            self.execute(sql)
            return self._result(fetch_rows(self.cursor)) if self.cursor.description else Result()
        if not self.connection.handle.in_transaction:
            self.execute("begin")
        # The driver remembers the columns of each statement by its text, and so those of a `fetch`.
        name = "headwater_" + uuid.uuid4().hex
        declare = f"declare {name} cursor for "
        try:
            self.execute(declare + sql)
        except Exception as error:
            raise self.explain(error, len(declare)) from None
        count = min(BATCH_ROWS + 1, max_rows or BATCH_ROWS)
        fetch = f"fetch forward {count} from {name}"
        self.execute(fetch)
        return self._result(self._batches(fetch, count))

    def interrupt(self) -> None:
        """The protocol's own request needs no sign-in, where dbt makes a second connection and ends the first."""
        handle = self.connection.handle
        with socket.create_connection(handle._usock.getpeername()[:2], CANCEL_SECONDS) as server:
            server.sendall(CANCEL_REQUEST + handle._backend_key_data)
            server.recv(1)

    def explain(self, error: Exception, prefix_length: int = 0) -> Failure:
        from redshift_connector import InterfaceError

        # dbt wraps the driver's error, which holds the fields of the server's message.
        report = next(iter((error.__cause__ or error).args), None)
        if not isinstance(report, dict):
            is_lost = isinstance(error.__cause__ or error, (InterfaceError, OSError))
            return Failure("connection" if is_lost else "query", str(super().explain(error)))
        message = "\n".join(report[field] for field in "MDH" if field in report)
        position = int(report["P"]) - 1 - prefix_length if "P" in report else None
        return Failure("connection" if report.get("S") == "FATAL" else "query", message, position)

    def _batches(self, fetch: str, count: int) -> Iterator[Sequence[Any]]:
        while True:
            rows = self.cursor.fetchall()
            yield from rows
            if len(rows) < count:
                return
            self.execute(fetch)

    def _result(self, rows: Iterator[Sequence[Any]]) -> Result:
        types = [self._type_of(field) for field in self.cursor.ps["row_desc"]]
        columns = [{"name": name, "type": kind} for (name, *_), kind in zip(self.cursor.description, types)]
        return Result(columns, ([_value(value, kind) for value, kind in zip(row, types)] for row in rows))

    def _type_of(self, field: dict[str, Any]) -> str:
        name = self.type_name(field["type_oid"]).lower()
        name = TYPE_NAMES.get(name, name).replace("_array", "[]")
        # The modifier counts a header of four bytes.
        size = field["type_modifier"] - 4
        if size >= 0 and name == "numeric":
            return f"numeric({size >> 16},{size & 0xFFFF})"
        return f"{name}({size})" if size >= 0 and name.startswith("character") else name


def _value(value: Any, type_name: str) -> Any:
    if value is None:
        return None
    if type_name == "real":
        return single_precision(value)
    if type_name == "varbyte":
        return f"0x{value}"
    if isinstance(value, datetime.timedelta):
        return interval_text(0, 0, value // datetime.timedelta(microseconds=1))
    if type_name.startswith("interval"):
        return interval_text(*(getattr(value, part, 0) for part in ("months", "days", "microseconds")))
    return value
