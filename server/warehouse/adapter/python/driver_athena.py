from __future__ import annotations

from typing import Any, Iterator, Sequence

from .driver import Driver, Failure, Result, pauses

PAGE_ROWS = 1000
INTEGER_TYPES = ("tinyint", "smallint", "integer", "int", "bigint")
FLOAT_TYPES = ("float", "real", "double")


class AthenaDriver(Driver):
    """Calls Athena's API with dbt's client. dbt's cursors guess at nested values, and one of them repeats a failed query."""

    query_id: str | None = None

    def begin(self, read_only: bool) -> None:
        handle = self.connection.handle
        self.client = getattr(handle, "client", None) or handle._client

    def finish(self, read_only: bool) -> None:
        """Athena has no transaction to end."""

    def execute(self, sql: str) -> None:
        credentials = self.adapter.config.credentials
        request = {"QueryExecutionContext": {"Catalog": credentials.database, "Database": credentials.schema}}
        if credentials.work_group:
            request["WorkGroup"] = credentials.work_group
        if credentials.s3_staging_dir:
            request["ResultConfiguration"] = {"OutputLocation": credentials.s3_staging_dir}
        self.query_id = self.client.start_query_execution(QueryString=sql, **request)["QueryExecutionId"]
        for pause in pauses(credentials.poll_interval):
            self.execution = self.client.get_query_execution(QueryExecutionId=self.query_id)["QueryExecution"]
            status = self.execution["Status"]
            if status["State"] not in ("QUEUED", "RUNNING"):
                break
            if self.cancelled.wait(pause):
                self.client.stop_query_execution(QueryExecutionId=self.query_id)
                break
        if status["State"] != "SUCCEEDED":
            raise Failure("query", status.get("StateChangeReason") or "Athena stopped the query.")

    def query(self, sql: str, is_query: bool, max_rows: int | None) -> Result:
        self.execute(sql)
        page = self._page()
        described = page["ResultSet"].get("ResultSetMetadata", {}).get("ColumnInfo", [])
        columns = [{"name": column["Name"], "type": _type_of(column)} for column in described]
        return Result(columns, self._rows(page, columns) if columns else (), self.query_id)

    def interrupt(self) -> None:
        """`execute` stops its own query. This stops one that a method of the adapter started."""
        if self.query_id is None:
            self.connection.handle.cancel()

    def explain(self, error: Exception) -> Failure:
        from botocore.exceptions import BotoCoreError, ClientError

        if not isinstance(error, ClientError):
            return Failure("connection" if isinstance(error, BotoCoreError) else "query", str(super().explain(error)))
        report = error.response.get("Error", {})
        # Athena refuses SQL that it cannot parse as a bad request.
        kind = "query" if report.get("Code") == "InvalidRequestException" else "connection"
        return Failure(kind, report.get("Message") or str(error))

    def _page(self, **token: str) -> dict[str, Any]:
        return self.client.get_query_results(QueryExecutionId=self.query_id, MaxResults=PAGE_ROWS, **token)

    def _rows(self, page: dict[str, Any], columns: list[dict[str, Any]]) -> Iterator[Sequence[Any]]:
        # The first row of a query repeats the names of its columns.
        has_names = self.execution.get("StatementType") == "DML" and self.execution.get("SubstatementType") != "EXPLAIN"
        rows = page["ResultSet"].get("Rows", [])[has_names:]
        while True:
            for row in rows:
                yield [_value(cell.get("VarCharValue"), each["type"]) for cell, each in zip(row["Data"], columns)]
            if not page.get("NextToken"):
                return
            page = self._page(NextToken=page["NextToken"])
            rows = page["ResultSet"].get("Rows", [])


def _type_of(column: dict[str, Any]) -> str:
    name = column["Type"]
    return f"decimal({column['Precision']},{column['Scale']})" if name == "decimal" else name


def _value(text: str | None, type_name: str) -> Any:
    """Nested values stay text: Athena does not quote the strings in them, so they cannot be parsed."""
    if text is None:
        return None
    if type_name in INTEGER_TYPES:
        return int(text)
    if type_name in FLOAT_TYPES:
        return float(text)
    if type_name == "boolean":
        return text == "true"
    return bytes.fromhex(text) if type_name == "varbinary" else text
