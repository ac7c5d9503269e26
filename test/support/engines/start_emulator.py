"""Usage: start_emulator.py PORT [GRPC_PORT]. Starts fakesnow, or with a second port bqemulator.

Both run on DuckDB, which is kept from downloading extensions.
"""

import re
import sys

import duckdb

connect = duckdb.connect


def connect_offline(*args, config=None, **kwargs):
    return connect(*args, config={**(config or {}), "autoinstall_known_extensions": False}, **kwargs)


def start_fakesnow(port):
    import uvicorn
    from fakesnow.cursor import FakeSnowflakeCursor
    from fakesnow.server import app

    # DuckDB has no temporary relations in a schema. dbt drops its own, so lasting ones serve.
    temporary = re.compile(r"(?<=create or replace )\s*temporary ", re.IGNORECASE)
    execute = FakeSnowflakeCursor.execute
    FakeSnowflakeCursor.execute = lambda self, sql, *args, **kw: execute(self, temporary.sub("", sql), *args, **kw)
    uvicorn.run(app, host="127.0.0.1", port=int(port))


def start_bqemulator(port, grpc_port):
    from bqemulator.cli import main
    from bqemulator.storage.engine import DuckDBEngine
    from bqemulator.types import geography

    # These three run INSTALL.
    DuckDBEngine._load_spatial = DuckDBEngine._load_format_extensions = lambda self: None
    geography._ensure_conv_conn = duckdb.connect
    hosts = ["--rest-host", "127.0.0.1", "--grpc-host", "127.0.0.1"]
    main(["start", "--ephemeral", *hosts, "--rest-port", port, "--grpc-port", grpc_port])


duckdb.connect = connect_offline
(start_bqemulator if sys.argv[2:] else start_fakesnow)(*sys.argv[1:])
