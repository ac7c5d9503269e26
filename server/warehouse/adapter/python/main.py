"""Answers requests, one JSON line each, until its input closes.

The main thread only reads, so that a cancel or the parent's death is seen at once.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import queue
import threading
import time
from typing import Any, BinaryIO, Iterator

from .calls import run_call
from .cells import to_cell
from .driver import BATCH_ROWS, Driver, Failure, disconnect
from .driver_athena import AthenaDriver
from .driver_bigquery import BigQueryDriver
from .driver_clickhouse import ClickHouseDriver
from .driver_databricks import DatabricksDriver
from .driver_duckdb import DuckDbDriver
from .driver_postgres import PostgresDriver
from .driver_redshift import RedshiftDriver
from .driver_snowflake import SnowflakeDriver
from .driver_spark import SPARK_DRIVERS
from .driver_trino import TrinoDriver
from .installation import Installation, take_output
from .sign_in import SignIns

DRIVERS = {
    "athena": AthenaDriver,
    "bigquery": BigQueryDriver,
    "clickhouse": ClickHouseDriver,
    "databricks": DatabricksDriver,
    "duckdb": DuckDbDriver,
    "postgres": PostgresDriver,
    "redshift": RedshiftDriver,
    "snowflake": SnowflakeDriver,
    "trino": TrinoDriver,
}
MAX_WORKERS = 4
IDLE_CONNECTION_SECONDS = 300
RELEASE_GRACE_SECONDS = 2
EXIT_GRACE_SECONDS = 3


def serve(requests: BinaryIO) -> None:
    server = Server(json.loads(requests.readline()), take_output())
    try:
        for line in requests:
            server.receive(json.loads(line))
    finally:
        jobs = list(server.jobs.values())
        for job in jobs:
            job.cancel()
        _wait_for([job for job in jobs if job.driver is not None], EXIT_GRACE_SECONDS)
        # This also deletes the stand-ins for missing files.
        with contextlib.suppress(Exception):
            DuckDbDriver.release()
        os._exit(0)


class Server:
    def __init__(self, setup: dict[str, Any], replies: BinaryIO) -> None:
        self.installation = Installation(setup)
        self.max_bytes: int = setup["maxBytes"]
        self.jobs: dict[int, Job] = {}
        self._replies = replies
        self._write_lock = threading.Lock()
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._workers = 0
        # Where each connection prompts the user, there is only one, and it stays open.
        self._has_one_session = setup.get("signIn") == "each-connection"
        self.sign_ins = SignIns(setup["connectSeconds"], "signIn" in setup, self._give_up)

    def receive(self, request: dict[str, Any]) -> None:
        if "cancel" in request:
            job = self.jobs.get(request["cancel"])
            if job is not None:
                job.cancel()
                # It may wait long for dbt, a worker or a sign-in, and the parent ends a helper that is slow to cancel.
                if not job.may_connect or job.is_connecting:
                    self.send(_line(job.id, failure={"kind": "cancelled", "message": ""}))
        elif request["method"] == "release":
            _in_background(self._release, request["id"], list(self.jobs.values()))
        else:
            job = self.jobs[request["id"]] = Job(self, request)
            if self._workers < min(len(self.jobs), 1 if self._has_one_session else MAX_WORKERS):
                self._workers += 1
                _in_background(self._work)
            self._waiting.put(job)

    def send(self, line: bytes) -> None:
        # With the parent gone the pipe is broken, and the main thread is already ending.
        with self._write_lock, contextlib.suppress(OSError):
            self._replies.write(line)
            self._replies.flush()

    def _work(self) -> None:
        """dbt keeps one connection for each thread."""
        adapter = None
        while True:
            try:
                job = self._waiting.get(timeout=IDLE_CONNECTION_SECONDS)
            except queue.Empty:
                if adapter is not None and not self._has_one_session:
                    disconnect(adapter)
                continue
            answer = job.run()
            adapter = job.driver.adapter if job.driver else adapter
            del self.jobs[job.id]
            self.send(_line(job.id, **answer))
            job.done.set()

    def _give_up(self) -> None:
        """No thread can be stopped while it connects, so this asks the parent to end the process."""
        self.send(_line(0, timedOut=True))

    def _release(self, request_id: int, jobs: list[Job]) -> None:
        _wait_for(jobs, RELEASE_GRACE_SECONDS)
        for job in jobs:
            job.cancel("The query was cancelled so that a build can open the DuckDB file.")
        _wait_for(jobs, EXIT_GRACE_SECONDS)
        self.send(_line(request_id, result=DuckDbDriver.release()))


class Job:
    def __init__(self, server: Server, request: dict[str, Any]) -> None:
        self.id: int = request["id"]
        self.driver: Driver | None = None
        self.may_connect = False
        self.is_connecting = False
        self.done = threading.Event()
        self._server = server
        self._request = request
        self._cancelled = threading.Event()
        self._cancel_reason = ""
        self._in_header = False
        self._asked_at = time.monotonic()

    def run(self) -> dict[str, Any]:
        try:
            adapter = self._server.installation.adapter()
            self.driver = _driver_of(adapter)(adapter, self._cancelled, self._connecting, self._request.get("undo"))
            self._stop_if_cancelled()
            return {"result": getattr(self, "_" + self._request["method"])(self.driver)}
        except (Exception, SystemExit) as error:
            failure = self._failure(error)
        details = {"position": failure.position, "inHeader": self._in_header}
        return {"failure": {"kind": failure.kind, "message": str(failure), **details}}

    def cancel(self, reason: str = "The query was cancelled.") -> None:
        if not self._cancelled.is_set():
            self._cancel_reason = reason
            self._cancelled.set()
            _in_background(self._interrupt)

    def _query(self, driver: Driver) -> str | None:
        request = self._request
        # One row more than the limit tells whether the result was cut.
        max_rows = request["limit"] + 1 if request.get("limit") is not None else None
        with self._session(driver, request["readOnly"], request["reads"]):
            self._server.send(_line(self.id))
            result = driver.query(request["sql"], request["isQuery"], max_rows)
            self._server.send(_line(self.id, columns=result.columns))
            self._send_rows(itertools.islice(result.rows, max_rows))
            return result.query_id

    def _dry_run(self, driver: Driver) -> dict[str, Any] | None:
        if type(driver).dry_run is Driver.dry_run:
            self._server.installation.load_macros()
        with self._session(driver, read_only=True, reads=True):
            return driver.dry_run(self._request["sql"])

    def _call(self, driver: Driver) -> Any:
        self._server.installation.load_macros()
        with self._session(driver, read_only=True, reads=True):
            return run_call(driver.adapter, self._request["call"])

    @contextlib.contextmanager
    def _session(self, driver: Driver, read_only: bool, reads: bool) -> Iterator[None]:
        header = self._request.get("header", [])
        self.may_connect = True
        self._stop_if_cancelled()
        with driver.session(read_only, changes_nothing=reads and not header):
            try:
                for statement in header:
                    self._stop_if_cancelled()
                    self._in_header = True
                    driver.execute(statement)
                self._in_header = False
                self._stop_if_cancelled()
                yield
            except Exception as error:
                # Explained here, while the connection can still say whether it was lost.
                raise self._failure(error) from None

    @contextlib.contextmanager
    def _connecting(self) -> Iterator[None]:
        """A sign-in that has begun goes on after a cancel, so that the user is not asked again."""
        self.is_connecting = True
        try:
            self._stop_if_cancelled()
            with self._server.sign_ins.attempt(self._asked_at):
                yield
        finally:
            self.is_connecting = False

    def _send_rows(self, rows: Iterator[Any]) -> None:
        sent = 0
        while batch := [[to_cell(value) for value in row] for row in itertools.islice(rows, BATCH_ROWS)]:
            self._stop_if_cancelled()
            line = _line(self.id, rows=batch)
            sent += len(line)
            if sent > self._server.max_bytes:
                raise Failure("too-large", "")
            self._server.send(line)

    def _stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise Failure("cancelled", self._cancel_reason)

    def _failure(self, error: Any) -> Failure:
        if self._cancelled.is_set():
            return Failure("cancelled", self._cancel_reason)
        if isinstance(error, Failure) or self.driver is None:
            return error
        return self.driver.explain(error)

    def _interrupt(self) -> None:
        """Repeats, because an interrupt that comes just before the statement does nothing."""
        pause = 0.05
        while not self.done.is_set():
            if self.driver is not None and self.driver.connection is not None:
                with contextlib.suppress(Exception):
                    self.driver.interrupt_if_running()
                pause *= 2
            self.done.wait(pause)


def _driver_of(adapter: Any) -> type[Driver]:
    if adapter.type() == "spark":
        return SPARK_DRIVERS.get(str(adapter.config.credentials.method), Driver)
    return DRIVERS.get(adapter.type(), Driver)


def _line(request_id: int, **fields: Any) -> bytes:
    text = json.dumps({"id": request_id, **fields}, ensure_ascii=False, separators=(",", ":"))
    # Node's line reader also ends lines at these two.
    text = text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    return text.encode(errors="backslashreplace") + b"\n"


def _in_background(work: Any, *arguments: Any) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _wait_for(jobs: list[Job], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for job in jobs:
        job.done.wait(max(0, deadline - time.monotonic()))
