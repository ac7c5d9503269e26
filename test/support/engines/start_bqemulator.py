"""Usage: start_bqemulator.py PORT GRPC_PORT. Starts it without the DuckDB extensions that it would download."""

import sys

from bqemulator.cli import main
from bqemulator.storage.engine import DuckDBEngine

DuckDBEngine._load_spatial = DuckDBEngine._load_format_extensions = lambda self: None
hosts = ["--rest-host", "127.0.0.1", "--grpc-host", "127.0.0.1"]
main(["start", "--ephemeral", *hosts, "--rest-port", sys.argv[1], "--grpc-port", sys.argv[2]])
