"""Runs SQL on the connection that any dbt adapter opens. Subclasses know one warehouse better."""

from __future__ import annotations

import contextlib
import itertools
import threading
from dataclasses import dataclass, field
from typing import Any, Callable, ContextManager, Iterable, Iterator, Sequence

BATCH_ROWS = 500

READ_ONLY_STATEMENTS = {
    "mysql": "start transaction read only",
    "mariadb": "start transaction read only",
    "oracle": "set transaction read only",
}


class Failure(Exception):
    """`kind` is a WarehouseErrorKind, and `position` counts code points into the statement."""

    def __init__(self, kind: str, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.position = position


@dataclass
class Result:
    columns: list[dict[str, Any]] = field(default_factory=list)
    rows: Iterable[Sequence[Any]] = ()
    query_id: str | None = None


class Driver:
    """Serves one request. Only `interrupt` is called from another thread."""

    # Signing in can take seconds or open a browser, so a session that only read is used again.
    keeps_connection = True

    def __init__(
        self,
        adapter: Any,
        cancelled: threading.Event,
        connecting: Callable[[], ContextManager[None]],
        undo: list[str] | None,
    ) -> None:
        """`connecting` surrounds a sign-in. `undo` takes back what the request does to its session, if anything can."""
        self.adapter = adapter
        self.cancelled = cancelled
        self.connecting = connecting
        self.undo = undo
        self.connection: Any = None
        self.cursor: Any = None
        self._interrupt_lock = threading.Lock()
        self._has_ended = False

    @contextlib.contextmanager
    def session(self, read_only: bool, changes_nothing: bool) -> Iterator[None]:
        is_reusable = False
        try:
            self.connect()
            self.begin(read_only)
            try:
                yield
            except Failure as failure:
                is_reusable = failure.kind != "connection" and self._try_to_restore()
                raise
            self.finish(read_only)
            is_reusable = (self.keeps_connection and changes_nothing) or self._try_to_restore()
        finally:
            self._end_interrupts()
            if not is_reusable:
                disconnect(self.adapter)

    def connect(self) -> None:
        connection = self.adapter.connections.get_if_exists()
        if connection is None or connection.state != "open":
            with self.connecting():
                try:
                    connection = self.adapter.acquire_connection("headwater")
                    self.open(connection)
                except Exception as error:
                    raise Failure("connection", _with_cause(str(self.explain(error)), error)) from None
        self.connection = connection

    def open(self, connection: Any) -> None:
        # dbt connects when the handle is first read.
        connection.handle

    def restore(self) -> bool:
        """Puts the session back as it began, after an error or a change. False if it must be replaced instead."""
        return False

    def begin(self, read_only: bool) -> None:
        if read_only and self.adapter.type() in READ_ONLY_STATEMENTS:
            self.execute(READ_ONLY_STATEMENTS[self.adapter.type()])

    def finish(self, read_only: bool) -> None:
        if read_only and self.adapter.type() in READ_ONLY_STATEMENTS:
            self.execute("rollback")
        elif hasattr(self.connection.handle, "commit"):
            # Warehouses without transactions may refuse this.
            with contextlib.suppress(NotImplementedError):
                self.connection.handle.commit()

    def execute(self, sql: str) -> None:
        if not hasattr(self.connection.handle, "cursor"):
            self.adapter.execute(sql)
            return
        self.cursor = self.connection.handle.cursor()
        self.cursor.execute(sql)

    def query(self, sql: str, is_query: bool, max_rows: int | None) -> Result:
        """Reads the raw cursor, as dbt's `execute` fetches every row and renames duplicates."""
        if not hasattr(self.connection.handle, "cursor"):
            return self._query_through_dbt(sql)
        self.execute(sql)
        if not self.cursor.description:
            return Result()
        columns = [
            {"name": name, "type": self.type_name(code)}
            for name, code, *_ in self.cursor.description
        ]
        return Result(columns, fetch_rows(self.cursor))

    def dry_run(self, sql: str) -> dict[str, Any] | None:
        if hasattr(self.adapter, "validate_sql"):
            self.adapter.validate_sql(sql)
        else:
            self.execute("explain " + sql)
        return None

    def interrupt_if_running(self) -> None:
        """The lock keeps a late interrupt from reaching the connection's next request."""
        with self._interrupt_lock:
            if not self._has_ended:
                self.interrupt()

    def interrupt(self) -> None:
        if hasattr(self.cursor, "cancel"):
            self.cursor.cancel()
            return
        # Some adapters cancel by sending a statement on a second connection.
        with self.adapter.connection_named("headwater-cancel"):
            self.adapter.connections.cancel(self.connection)

    def explain(self, error: Exception) -> Failure:
        message = getattr(error, "msg", None) or str(error) or type(error).__name__
        return Failure("query", str(message).strip())

    def type_name(self, code: Any) -> str:
        if isinstance(code, str):
            return code
        try:
            return str(self.adapter.connections.data_type_code_to_name(code))
        except Exception:
            # Adapters need not implement it.
            return getattr(code, "__name__", str(code))

    def _end_interrupts(self) -> None:
        with self._interrupt_lock:
            self._has_ended = True

    def _try_to_restore(self) -> bool:
        self._end_interrupts()
        try:
            return self.restore()
        except Exception:
            return False

    def _query_through_dbt(self, sql: str) -> Result:
        _, table = self.adapter.execute(sql, fetch=True)
        columns = [
            {"name": column.name, "type": type(column.data_type).__name__.lower()}
            for column in table.columns
        ]
        return Result(columns, table.rows)


def _with_cause(message: str, error: Exception) -> str:
    """dbt-spark says no more than "failed to connect"."""
    cause = str(error.__cause__ or "")
    return f"{message}: {cause}" if cause and message == "failed to connect" else message


def pauses(longest: float) -> Iterator[float]:
    """The waits between the polls of a query, which grow so that a short query is seen to end soon."""
    pause = 0.02
    while True:
        yield min(pause, longest)
        pause = min(pause * 1.5, longest)


def disconnect(adapter: Any) -> None:
    """Closes this thread's connection. One that is already broken is forgotten all the same."""
    connection = adapter.connections.get_if_exists()
    if connection is None:
        return
    with contextlib.suppress(Exception):
        adapter.connections.close(connection)
    adapter.connections.clear_thread_connection()


def fetch_rows(cursor: Any) -> Iterator[Sequence[Any]]:
    if not hasattr(cursor, "fetchmany"):
        return iter(cursor.fetchall())
    batches = iter(lambda: list(cursor.fetchmany(BATCH_ROWS) or ()), [])
    return itertools.chain.from_iterable(batches)
