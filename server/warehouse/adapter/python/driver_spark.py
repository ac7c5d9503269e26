"""dbt-spark has one cursor for each way to connect. It fetches every row, and waits 5 s between polls."""

from __future__ import annotations

import uuid
from typing import Any

from .cells import single_precision
from .driver import Driver, Failure, Result, fetch_rows, pauses


class ThriftDriver(Driver):
    def finish(self, read_only: bool) -> None:
        """Frees the result on the server."""
        if self.cursor is not None:
            self.cursor.close()

    def execute(self, sql: str) -> None:
        from TCLIService.ttypes import TOperationState as State

        self.cursor = self.connection.handle.handle.cursor()
        self.cursor.execute(sql, async_=True)
        for pause in pauses(1):
            status = self.cursor.poll()
            if status.operationState not in (State.INITIALIZED_STATE, State.PENDING_STATE, State.RUNNING_STATE):
                break
            if self.cancelled.wait(pause):
                self.cursor.cancel()
                break
        if status.operationState != State.FINISHED_STATE:
            raise Failure("query", status.errorMessage or "Spark stopped the query.")

    def query(self, sql: str, is_query: bool, max_rows: int | None) -> Result:
        from TCLIService.ttypes import TGetResultSetMetadataReq

        self.execute(sql)
        if not self.cursor.description:
            return Result()
        # The cursor's description leaves out a decimal's digits.
        request = TGetResultSetMetadataReq(self.cursor._operationHandle)
        described = self.connection.handle.handle.client.GetResultSetMetadata(request).schema.columns
        columns = [
            {"name": name, "type": code.removesuffix("_TYPE").lower() + _digits(column)}
            for (name, code, *_), column in zip(self.cursor.description, described)
        ]
        return Result(columns, fetch_rows(self.cursor))

    def interrupt(self) -> None:
        """Only one thread may use the connection, so `execute` sends the cancel."""

    def explain(self, error: Exception) -> Failure:
        status = getattr(next(iter(error.args), None), "status", None)
        if status is not None:
            return Failure("query", status.errorMessage)
        is_lost = isinstance(error, (OSError, EOFError)) or type(error).__name__ == "TTransportException"
        return Failure("connection" if is_lost else "query", str(super().explain(error)))


def _digits(column: Any) -> str:
    entry = column.typeDesc.types[0].primitiveEntry
    known = entry.typeQualifiers.qualifiers if entry and entry.typeQualifiers else {}
    return f"({known['precision'].i32Value},{known['scale'].i32Value})" if "precision" in known else ""


class OdbcDriver(Driver):
    def execute(self, sql: str) -> None:
        self.cursor = self.connection.handle.handle.cursor()
        self.cursor.execute(sql)

    def type_name(self, code: Any) -> str:
        """pyodbc gives only Python's types."""
        names = {"str": "string", "int": "bigint", "float": "double", "bool": "boolean", "datetime": "timestamp"}
        return "binary" if code in (bytes, bytearray) else names.get(code.__name__, code.__name__.lower())


class SessionDriver(Driver):
    """Spark runs in a child of this process."""

    spark: Any = None

    def begin(self, read_only: bool) -> None:
        from pyspark.sql import SparkSession

        builder = SparkSession.builder.enableHiveSupport()
        for name, value in self.adapter.config.credentials.server_side_parameters.items():
            builder = builder.config(name, value)
        self.job_group = uuid.uuid4().hex
        with self.connecting():
            # A session of its own keeps a header's settings from the next request.
            self.spark = builder.getOrCreate().newSession()
        self.spark.sparkContext.setJobGroup(self.job_group, "Headwater", interruptOnCancel=True)

    def execute(self, sql: str) -> None:
        self.spark.sql(sql)

    def query(self, sql: str, is_query: bool, max_rows: int | None) -> Result:
        frame = self.spark.sql(sql)
        columns = [{"name": field.name, "type": field.dataType.simpleString()} for field in frame.schema.fields]
        rows = frame.collect() if max_rows is None else frame.take(max_rows)
        return Result(columns, ([_value(value, each["type"]) for value, each in zip(row, columns)] for row in rows))

    def interrupt(self) -> None:
        if self.spark is not None:
            self.spark.sparkContext.cancelJobGroup(self.job_group)


def _value(value: Any, type_name: str = "") -> Any:
    if hasattr(value, "asDict"):
        return {name: _value(item) for name, item in value.asDict().items()}
    if isinstance(value, dict):
        return {key: _value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_value(item) for item in value]
    return single_precision(value) if type_name == "float" else value


SPARK_DRIVERS = {"thrift": ThriftDriver, "http": ThriftDriver, "odbc": OdbcDriver, "session": SessionDriver}
