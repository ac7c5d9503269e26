from __future__ import annotations

import importlib.util
from typing import Any, Iterator, Sequence

from .cells import single_precision
from .driver import BATCH_ROWS, Driver, Failure, Result, fetch_rows


class DatabricksDriver(Driver):
    """Uses the driver's own cursor, as dbt-databricks gives its wrapper only once the query has ended."""

    def open(self, connection: Any) -> None:
        # The driver would report its use to Databricks, unless the profile says otherwise.
        connection.credentials.connection_parameters.setdefault("enable_telemetry", False)
        super().open(connection)

    def finish(self, read_only: bool) -> None:
        """Frees the result on the server."""
        if self.cursor is not None:
            self.cursor.close()

    def execute(self, sql: str) -> None:
        self.cursor = self.connection.handle._conn.cursor()
        self.cursor.execute(sql)

    def query(self, sql: str, is_query: bool, max_rows: int | None) -> Result:
        self.execute(sql)
        columns = [
            {"name": name, "type": f"{kind}({precision},{scale})" if kind == "decimal" and precision else kind}
            for name, kind, _, _, precision, scale, _ in self.cursor.description or ()
        ]
        rows = self._arrow_rows() if importlib.util.find_spec("pyarrow") else fetch_rows(self.cursor)
        return Result(columns, rows if columns else (), getattr(self.cursor, "query_id", None))

    def interrupt(self) -> None:
        """dbt's own way closes the connection. A method of the adapter is left to end by itself."""
        if self.cursor is not None:
            self.cursor.cancel()

    def explain(self, error: Exception) -> Failure:
        from databricks.sql import exc

        # An idle session is closed by the server.
        is_lost = isinstance(error.__cause__ or error, exc.OperationalError) or "Invalid SessionHandle" in str(error)
        return Failure("connection" if is_lost else "query", str(super().explain(error)))

    def _arrow_rows(self) -> Iterator[Sequence[Any]]:
        """The driver's rows pass through pandas, which makes NaN null, and floats of an array's integers."""
        while (table := self.cursor.fetchmany_arrow(BATCH_ROWS)).num_rows:
            yield from zip(*([_value(value, column.type) for value in column.to_pylist()] for column in table.columns))


def _value(value: Any, kind: Any) -> Any:
    from pyarrow import types

    if value is None:
        return None
    if types.is_map(kind):
        return {key: _value(item, kind.item_type) for key, item in value}
    if types.is_struct(kind):
        return {field.name: _value(value[field.name], field.type) for field in kind}
    if types.is_list(kind) or types.is_large_list(kind):
        return [_value(item, kind.value_type) for item in value]
    return single_precision(value) if types.is_float32(kind) else value
