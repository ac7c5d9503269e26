from __future__ import annotations

import contextlib
import dataclasses
import datetime
import io
import json
import re
import uuid
from typing import Any, Iterator, Sequence

from .cells import single_precision
from .driver import Driver, Failure, Result

# 1 would also forbid a query's own `settings` clause. Neither lets a session lift it.
READ_ONLY = "2"
# The driver's own types lose nanoseconds, so rows are read as ClickHouse writes them.
ROW_FORMAT = "JSONCompactEachRowWithNamesAndTypes"
FORMAT_SETTINGS = {
    "date_time_output_format": "iso",
    "http_write_exception_in_output_format": "0",
    "output_format_decimal_trailing_zeros": "1",
    "output_format_json_quote_64bit_integers": "0",
    "output_format_json_quote_decimals": "1",
    "output_format_json_quote_denormals": "1",
}
DENORMALS = {"nan": "NaN", "-nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
EXCHANGING_ENGINES = ("Atomic", "Replicated", "Shared")


class ClickHouseDriver(Driver):
    query_id: str | None = None
    is_reading = False
    stream: Any = None

    def open(self, connection: Any) -> None:
        connection.credentials = self._harmless_credentials()
        connection.handle

    def begin(self, read_only: bool) -> None:
        handle = self.connection.handle
        self.client = handle._client
        self.is_http = hasattr(self.client, "raw_stream")
        if not handle.database:
            self._enter_database()
        settings = self.client.params if self.is_http else self.client.settings
        if not self._is_read_only_user():
            settings["readonly"] = READ_ONLY if read_only else "0"

    @contextlib.contextmanager
    def session(self, read_only: bool, changes_nothing: bool) -> Iterator[None]:
        with super().session(read_only, changes_nothing):
            try:
                yield
            finally:
                self._stop_reading()

    def finish(self, read_only: bool) -> None:
        """ClickHouse has no transaction to end."""

    def execute(self, sql: str) -> None:
        for _ in self.query(sql, False, None).rows:
            pass

    def query(self, sql: str, is_query: bool, max_rows: int | None) -> Result:
        """Sends the SQL unchanged and stops reading, since `max_result_rows` would also cut its subqueries."""
        self.query_id = str(uuid.uuid4())
        rows = self._http_rows(sql) if self.is_http else self._native_rows(sql)
        names, types = next(rows, []), next(rows, [])
        columns = [{"name": name, "type": kind} for name, kind in zip(names, types)]
        return Result(columns, rows, self.query_id)

    def interrupt(self) -> None:
        """A session runs one query at a time, so this takes a second one."""
        from dbt.adapters.clickhouse.dbclient import get_db_client

        if self.query_id is not None:
            with contextlib.closing(get_db_client(self._harmless_credentials())) as other:
                other.command(f"kill query where query_id = '{self.query_id}'")

    def explain(self, error: Exception) -> Failure:
        failure = super().explain(error)
        is_lost = type(error).__name__ in ("OperationalError", "NetworkError", "ProtocolError")
        return Failure("connection", str(failure)) if is_lost else failure

    def _harmless_credentials(self) -> Any:
        """As it connects, dbt-clickhouse would create the target's database, and two tables to test EXCHANGE."""
        return dataclasses.replace(self.adapter.config.credentials, schema="", check_exchange=False)

    def _enter_database(self) -> None:
        """Does the rest of what dbt does as it connects, once a build has made the database."""
        handle, credentials = self.connection.handle, self.adapter.config.credentials
        name = re.sub(r"[\\']", r"\\\g<0>", credentials.schema or "")
        found = handle.query(f"select engine from system.databases where name = '{name}'").result_set
        engine = found[0][0] if found else credentials.database_engine or "Atomic"
        if credentials.check_exchange and not credentials.cluster_mode:
            handle.atomic_exchange = engine.startswith(EXCHANGING_ENGINES)
        if found:
            handle.database = credentials.schema
            handle._set_client_database()

    def _is_read_only_user(self) -> bool:
        """Such a user may not send the setting. One that the profile sets stays too."""
        handle = self.connection.handle
        if not hasattr(handle, "is_read_only_user"):
            of_profile = (self.adapter.config.credentials.custom_settings or {}).get("readonly")
            handle.is_read_only_user = bool(int(of_profile or (handle.get_ch_setting("readonly") or [0])[0] or 0))
        return handle.is_read_only_user

    def _stop_reading(self) -> None:
        """The session stays busy until a query that was cut at the limit has ended, so it is not used again."""
        if self.stream is not None:
            self.stream.close()
        if self.is_reading:
            self.keeps_connection = False
            with contextlib.suppress(Exception):
                self.interrupt()

    def _http_rows(self, sql: str) -> Iterator[Sequence[Any]]:
        known = self.client.server_settings
        settings = {name: value for name, value in FORMAT_SETTINGS.items() if name in known}
        # A parameter names the format, as a clause would not suit every statement.
        settings.update(query_id=self.query_id, default_format=ROW_FORMAT)
        self.stream = self.client.raw_stream(sql, settings=settings)
        self.stream.auto_close = False
        self.is_reading = True
        rows = _parsed(io.BufferedReader(self.stream))
        names, types = next(rows, []), next(rows, [])
        yield from (names, types)
        kinds = [re.sub(r"^(?:LowCardinality\(|Nullable\()+", "", kind) for kind in types]
        for row in rows:
            yield [self._value(value, kind) for value, kind in zip(row, kinds)]
        self.is_reading = False

    def _native_rows(self, sql: str) -> Iterator[Sequence[Any]]:
        rows = self.client.execute_iter(sql, with_column_types=True, query_id=self.query_id)
        columns = next(rows, [])
        self.is_reading = True
        yield from ([name for name, _ in columns], [kind for _, kind in columns])
        for row in rows:
            yield [single_precision(value) if _is_float32(kind) else value for value, (_, kind) in zip(row, columns)]
        self.is_reading = False

    def _value(self, value: Any, kind: str) -> Any:
        if isinstance(value, str) and kind.startswith("DateTime"):
            named = re.search("'(.*)'", kind)
            return _in_zone(value, named[1] if named else str(self.client.server_tz))
        if kind.startswith(("Float", "BFloat")) and isinstance(value, str):
            return DENORMALS.get(value, value)
        return _with_bytes(value)


def _is_float32(kind: str) -> bool:
    return kind in ("Float32", "Nullable(Float32)")


def _parsed(lines: Any) -> Iterator[list[Any]]:
    """A query that fails after its first rows ends its reply with the error. Totals follow an empty line."""
    for line in lines:
        text = line.decode(errors="surrogateescape")
        try:
            row = json.loads(text, strict=False)
        except ValueError:
            row = None
        if not isinstance(row, list):
            rest = (line + lines.read()).decode(errors="replace")
            error = re.search(r"Code: \d+\. DB::.*", rest)
            if error or text.strip():
                raise Failure("query", error[0] if error else "Leave out the FORMAT clause to see the rows here.")
            return
        yield row


def _with_bytes(value: Any) -> Any:
    """A String holds any bytes. Those that are not UTF-8 become hex digits, as they do for dbt."""
    if isinstance(value, list):
        return [_with_bytes(item) for item in value]
    if isinstance(value, dict):
        return {_with_bytes(key): _with_bytes(item) for key, item in value.items()}
    if isinstance(value, str) and re.search("[\udc80-\udcff]", value):
        return value.encode(errors="surrogateescape").hex()
    return value


def _in_zone(utc: str, zone: str) -> str:
    """Writes `2024-06-01T00:00:00.123Z` in a zone. As for dbt, a time in UTC has no offset."""
    import pytz

    seconds, fraction = utc[:19], utc[19:-1]
    if zone in ("UTC", "Etc/UTC"):
        return seconds.replace("T", " ") + fraction
    try:
        local = datetime.datetime.fromisoformat(seconds + "+00:00").astimezone(pytz.timezone(zone)).isoformat(" ")
    except (KeyError, ValueError, OverflowError):
        return utc
    return local[:19] + fraction + local[19:]
