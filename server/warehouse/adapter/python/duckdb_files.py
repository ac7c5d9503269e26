"""Opens and closes a DuckDB target's files. While one is open, no other process can write to it."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from typing import Any, Iterator
from unittest import mock

# `md:db`, `s3://…` and `:memory:`, but not `C:\…`.
NOT_A_FILE = re.compile(r":memory:|\w{2,}:")


class OpenDatabase:
    """One DuckDB instance of the adapter, with its attached databases."""

    def __init__(self, adapter: Any, read_only: bool) -> None:
        self._manager = type(adapter.connections)
        self._credentials = adapter.config.credentials
        self._read_only = read_only
        self._resources = contextlib.ExitStack()
        self._attached_files = [
            attachment
            for attachment in getattr(self._credentials, "attach", None) or ()
            if attachment.type in (None, "duckdb") and not NOT_A_FILE.match(attachment.path)
        ]
        self._versions = self._file_versions()

    def is_current(self) -> bool:
        """False once a file has been created, replaced or deleted, which a lock does not prevent."""
        return self._versions == self._file_versions()

    @contextlib.contextmanager
    def connecting(self) -> Iterator[None]:
        """Wraps the adapter's connecting, which has no read-only option and would create missing files."""
        import duckdb

        connect = duckdb.connect

        def connect_target(*arguments: Any, **options: Any) -> Any:
            # Plugins and the adapter's type parser open databases of their own.
            if arguments != (self._credentials.path,) or "read_only" not in options:
                return connect(*arguments, **options)
            path = arguments[0]
            if self._read_only and not NOT_A_FILE.match(path):
                path, options["read_only"] = self._existing(path, connect), True
            # The adapter loses this connection if a later step fails, such as attaching a database.
            return self._resources.enter_context(contextlib.closing(connect(path, **options)))

        with contextlib.ExitStack() as patches:
            patches.enter_context(mock.patch.object(duckdb, "connect", connect_target))
            patches.enter_context(mock.patch.object(self._credentials, "keep_open", True, create=True))
            for attachment in self._attached_files if self._read_only else ():
                fields: dict[str, Any] = {"path": self._existing(attachment.path, connect)}
                # The adapter refuses an option that is given in both places.
                if "read_only" in (getattr(attachment, "options", None) or {}):
                    fields["options"] = {**attachment.options, "read_only": True}
                else:
                    fields["read_only"] = True
                patches.enter_context(mock.patch.multiple(attachment, **fields))
            yield

    def close(self) -> None:
        with self._resources:
            environment = getattr(self._manager, "_ENV", None)
            if environment is not None:
                environment.conn = None
            self._manager.close_all_connections()

    def _existing(self, path: str, connect: Any) -> str:
        """A missing file is read as an empty database of the same name."""
        if os.path.exists(os.path.expanduser(path)):
            return path
        folder = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="headwater-"))
        empty = os.path.join(folder, os.path.basename(path))
        connect(empty).close()
        return empty

    def _file_versions(self) -> list[tuple[int, int] | None]:
        return [_version(each.path) for each in (self._credentials, *self._attached_files)]


def _version(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(os.path.expanduser(path))
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
