"""Usage: clickhouse_http.py PORT. Serves chdb, with its data in the working folder, as ClickHouse's HTTP interface.

As on a real server, the parameters of a request are settings for that request alone, and a SET lasts for its session.
"""

import collections
import contextlib
import itertools
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import chdb

NOT_SETTINGS = {"query", "database", "session_id", "wait_end_of_query", "client_protocol_version"}
FORMAT_CLAUSE = re.compile(r"\sformat\s+(\w+)\s*$", re.IGNORECASE)

# The engine stops when its last connection closes.
first_connection = chdb.connect("data")
sessions = collections.defaultdict(list)


def run(parameters, body):
    sql = f"{parameters.get('query', '')}\n{body}".strip()
    if not sql:
        yield b"Ok.\n"
        return
    # chdb makes up each query's id, so the client's goes in a setting.
    parameters["log_comment"] = parameters.pop("query_id", "")
    sql = sql.replace("kill query where query_id", "kill query where Settings['log_comment']")
    clause = FORMAT_CLAUSE.search(sql)
    sql = FORMAT_CLAUSE.sub("", sql)
    settings = [f"{name} = '{value}'" for name, value in parameters.items() if name not in NOT_SETTINGS]
    session = sessions[parameters["session_id"]] if "session_id" in parameters else []
    connection = chdb.connect("data")
    try:
        for statement in [f"use `{parameters.get('database', 'default')}`", *session, "set " + ", ".join(settings)]:
            connection.query(statement)
        form = clause[1] if clause else parameters.get("default_format", "TabSeparated")
        if "wait_end_of_query" not in parameters and "system.numbers" in sql:
            yield from endless(connection, sql, form)
        else:
            yield connection.query(sql, form).bytes()
        if sql.lower().startswith("set "):
            session.append(sql)
    finally:
        connection.close()


def endless(connection, sql, form):
    """Sends rows as the engine makes them. chdb begins each chunk with the two lines of names and types."""
    with connection.send_query(sql, form) as chunks:
        yield next(chunks).bytes()
        for chunk in chunks:
            yield chunk.bytes().split(b"\n", 2)[2]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        chunks = run(dict(parse_qsl(urlsplit(self.path).query)), body)
        try:
            status, reply = 200, next(chunks)
        except Exception as error:
            status, reply = 500, str(error).encode()
        self.send_response(status)
        if code := status == 500 and re.match(rb"Code: (\d+)", reply):
            self.send_header("X-ClickHouse-Exception-Code", code[1].decode())
        self.end_headers()
        with contextlib.closing(chunks), contextlib.suppress(OSError):
            for chunk in itertools.chain([reply], chunks):
                self.wfile.write(chunk)

    do_GET = do_POST


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
