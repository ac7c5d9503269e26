"""Usage: clickhouse_http.py PORT. Serves chdb, with its data in the working folder, as ClickHouse's HTTP interface.

As on a real server, the parameters of a request are settings for that request alone.
"""

import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import chdb

NOT_SETTINGS = {"query", "database", "session_id", "query_id", "wait_end_of_query", "client_protocol_version"}
FORMAT_CLAUSE = re.compile(r"\sformat\s+(\w+)\s*$", re.IGNORECASE)

# The engine stops when its last connection closes.
first_connection = chdb.connect("data")


def run(parameters, body):
    sql = f"{parameters.get('query', '')}\n{body}".strip()
    if not sql:
        return b"Ok.\n"
    clause = FORMAT_CLAUSE.search(sql)
    settings = [f"{name} = '{value}'" for name, value in parameters.items() if name not in NOT_SETTINGS]
    connection = chdb.connect("data")
    try:
        connection.query(f"use `{parameters.get('database', 'default')}`")
        if settings:
            connection.query("set " + ", ".join(settings))
        return connection.query(FORMAT_CLAUSE.sub("", sql), clause[1] if clause else "TabSeparated").bytes()
    finally:
        connection.close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        try:
            status, reply = 200, run(dict(parse_qsl(urlsplit(self.path).query)), body)
        except Exception as error:
            status, reply = 500, str(error).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
