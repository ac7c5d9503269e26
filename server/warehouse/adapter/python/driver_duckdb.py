from __future__ import annotations

import contextlib
import json
import re
import threading
import time
from typing import Any, Iterator

from .driver import Driver, Failure, Result, disconnect, fetch_rows
from .duckdb_files import NOT_A_FILE, OpenDatabase

LOCK_WAIT_SECONDS = 2
# Opening a database costs far more than a small query, so the reads of a loop share one.
IDLE_SECONDS = 0.05
# Python's types would lose something of these: nanoseconds, months, `infinity`, the zone.
TEXT_TYPES = re.compile("date|time|interval")
LOCKED = re.compile("Could not set lock|used by another process|already open in")


class DuckDbDriver(Driver):
    """Has the files open only while requests follow each other, because no build can open them meanwhile."""

    keeps_connection = False
    # One process cannot have a file open both to read and to write. This lock also guards the next two.
    turn = threading.Lock()
    database: OpenDatabase | None = None
    idle_timer: threading.Timer | None = None
    statement = ""
    prefix = ""

    @contextlib.contextmanager
    def session(self, read_only: bool, changes_nothing: bool) -> Iterator[None]:
        while not self.turn.acquire(timeout=0.05):
            if self.cancelled.is_set():
                raise Failure("cancelled", "The query was cancelled.")
        with contextlib.ExitStack() as stack:
            stack.callback(self.turn.release)
            self._stop_idle_timer()
            if not (changes_nothing and self.database and self.database.is_current()):
                self._close_database()
                DuckDbDriver.database = OpenDatabase(self.adapter, read_only or changes_nothing)
            try:
                with super().session(read_only, changes_nothing):
                    yield
            except BaseException:
                self._close_database()
                raise
            if changes_nothing:
                self._start_idle_timer()
            else:
                self._close_database()

    @classmethod
    def release(cls) -> bool:
        """Closes the files at once. False if a request that cannot be interrupted still has them."""
        if not cls.turn.acquire(timeout=0.5):
            return False
        try:
            cls._close_database()
        finally:
            cls.turn.release()
        return True

    def connect(self) -> None:
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                with self.database.connecting():
                    return super().connect()
            except Failure as failure:
                if not LOCKED.search(str(failure)):
                    raise
                disconnect(self.adapter)
                # The program that has an attached file may want the main one next.
                self.database.close()
                if time.monotonic() > deadline or self.cancelled.wait(0.1):
                    advice = "Another program, such as a dbt build, has the DuckDB file open."
                    raise Failure("connection", f"{advice} {failure}") from None

    def begin(self, read_only: bool) -> None:
        self.read_only = read_only
        self.cursor = self.connection.handle.cursor()

    def finish(self, read_only: bool) -> None:
        """Each statement has committed itself."""

    def execute(self, sql: str) -> None:
        self._prepare(sql)
        self.cursor.execute(sql)

    def query(self, sql: str, is_query: bool, max_rows: int | None) -> Result:
        if not is_query:
            return super().query(sql, is_query, max_rows)
        self._prepare(sql)
        try:
            relation = self.cursor.sql(sql)
        except Exception:
            # A relation's errors have no position; the statement's own have.
            return super().query(sql, is_query, max_rows)
        types = relation.types
        columns = [{"name": name, "type": str(type)} for name, type in zip(relation.columns, types)]
        exact = (_exactly(f"#{index}", type) for index, type in enumerate(types, start=1))
        # A relation would compute its whole result first, where the cursor streams it.
        self.prefix = f"select {', '.join(exact)} from ("
        limit = "" if max_rows is None else f" limit {max_rows}"
        self.cursor.execute(f"{self.prefix}{sql}\n){limit}")
        return Result(columns, fetch_rows(self.cursor))

    def interrupt(self) -> None:
        self.cursor.interrupt()

    def type_name(self, code: Any) -> str:
        return str(code)

    def explain(self, error: Exception) -> Failure:
        failure = super().explain(error)
        try:
            report = json.loads(str(failure)[str(failure).index("{") :])
            message = f"{report['exception_type']} Error: {report['exception_message']}"
        except (ValueError, KeyError):
            return failure
        position = int(report.get("position", -1)) - len(self.prefix.encode())
        if position < 0:
            return Failure("query", message)
        before = self.statement.encode()[:position]
        return Failure("query", message, len(before.decode(errors="ignore")))

    def _prepare(self, sql: str) -> None:
        is_first = not self.statement
        self.statement = sql
        if not is_first:
            return
        # Errors then carry their position. Old versions and locked configurations refuse it.
        with contextlib.suppress(Exception):
            self.cursor.execute("set errors_as_json = true")
        if self.read_only and NOT_A_FILE.match(self.adapter.config.credentials.path):
            self.cursor.execute("begin transaction read only")

    @classmethod
    def _start_idle_timer(cls) -> None:
        def close_if_still_idle() -> None:
            with cls.turn:
                if cls.idle_timer is timer:
                    cls._close_database()

        timer = cls.idle_timer = threading.Timer(IDLE_SECONDS, close_if_still_idle)
        timer.start()

    @classmethod
    def _stop_idle_timer(cls) -> None:
        if cls.idle_timer is not None:
            cls.idle_timer.cancel()
            cls.idle_timer = None

    @classmethod
    def _close_database(cls) -> None:
        database, cls.database = cls.database, None
        if database is not None:
            database.close()


def _exactly(column: str, type: Any) -> str:
    if type.id == "float":
        # Widened directly, 0.1 would read 0.10000000149011612.
        return f"{column}::varchar::double"
    exact = _exact_type(type)
    return column if exact is None else f"{column}::{exact}"


def _exact_type(type: Any) -> str | None:
    """The type with text in place of its dates and times, if it has any."""
    if TEXT_TYPES.match(type.id):
        return "varchar"
    if type.id not in ("list", "array", "map", "struct"):
        return None
    children = type.children[:1] if type.id == "array" else type.children
    exact = [_exact_type(child) for _, child in children]
    if not any(exact):
        return None
    parts = [new or str(child) for new, (_, child) in zip(exact, children)]
    if type.id == "map":
        return f"map({', '.join(parts)})"
    if type.id != "struct":
        return parts[0] + "[]"
    names = [name.replace('"', '""') for name, _ in children]
    fields = [f'"{name}" {part}' for name, part in zip(names, parts)]
    return f"struct({', '.join(fields)})" if all(names) else None
