from __future__ import annotations

import inspect
import json
from typing import Any, Sequence

from .cells import interval_text
from .driver import Driver, Failure, Result

STANDARD_NAMES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}


class BigQueryDriver(Driver):
    """BigQuery has jobs, not cursors. The adapter applies the profile's cap on bytes billed."""

    def begin(self, read_only: bool) -> None:
        self.thread = self.adapter.connections.get_thread_identifier()
        self.read_only = read_only
        self._job_ids().clear()

    def query(self, sql: str, is_query: bool, max_rows: int | None) -> Result:
        if self.read_only and is_query:
            self._require_select(sql)
        run = self.adapter.connections.raw_execute
        options = {"limit": max_rows} if "limit" in inspect.signature(run).parameters else {}
        job, rows = run(sql, **options)
        fields = list(rows.schema or ())
        columns = [{"name": field.name, "type": _type_name(field)} for field in fields]
        return Result(columns, (_values(row, fields) for row in rows), job.job_id)

    def dry_run(self, sql: str) -> dict[str, Any]:
        job = self._dry_run_job(sql)
        tables = [{"name": str(table)} for table in job.referenced_tables]
        known = {} if job.total_bytes_processed is None else {"bytes": job.total_bytes_processed}
        return {"tables": tables, **known}

    def interrupt(self) -> None:
        for job_id in list(self._job_ids()):
            self.connection.handle.cancel_job(job_id)

    def explain(self, error: Exception) -> Failure:
        reports = getattr(error, "errors", None)
        if reports and "message" in reports[0]:
            return Failure("query", reports[0]["message"])
        return super().explain(error)

    def _require_select(self, sql: str) -> None:
        """BigQuery has no read-only mode, but a dry run is free and names the statement. A header makes a script."""
        kind = self._dry_run_job(sql).statement_type
        if kind not in (None, "SELECT", "SCRIPT"):
            raise Failure("refused", f"The statement was not run, because BigQuery takes it for {kind}.")

    def _dry_run_job(self, sql: str) -> Any:
        from google.cloud.bigquery import QueryJobConfig

        config = QueryJobConfig(dry_run=True, use_query_cache=False, use_legacy_sql=False)
        return self.connection.handle.query(sql, job_config=config, job_retry=None)

    def _job_ids(self) -> list[str]:
        """Adapters before 1.8 do not note their jobs, so those cannot be cancelled."""
        return getattr(self.adapter.connections, "jobs_by_thread", {}).get(self.thread, [])


def _values(row: Any, fields: Sequence[Any]) -> list[Any]:
    return [_value(value, _type_name(field)) for field, value in zip(fields, row.values())]


def _value(value: Any, type_name: str) -> Any:
    if value is not None and type_name == "JSON":
        return json.dumps(value, ensure_ascii=False)
    if value is not None and type_name == "INTERVAL":
        seconds = (value.hours * 60 + value.minutes) * 60 + value.seconds
        return interval_text(value.years * 12 + value.months, value.days, seconds * 10**6 + value.microseconds)
    return value


def _type_name(field: Any) -> str:
    name = STANDARD_NAMES.get(field.field_type, field.field_type)
    if field.fields:
        name = "STRUCT<" + ", ".join(f"{each.name} {_type_name(each)}" for each in field.fields) + ">"
    return f"ARRAY<{name}>" if field.mode == "REPEATED" else name
