"""Stands where Python would, and has server.py run the script or the `-c` code on this process's streams."""

import json
import os
import socket
import sys

arguments = sys.argv[1:]
path = os.environ.get("PYTHONPATH")
has_options = not arguments or (arguments[0].startswith("-") and arguments[0] != "-c")
# A fork can still run a start-up file, but it is too late to choose where its packages come from.
if has_options or (path and not os.path.exists(os.path.join(path, "sitecustomize.py"))):
    os.execv(sys.executable, [sys.executable, *arguments])

server = socket.socket(socket.AF_UNIX)
server.connect(os.path.join(os.path.dirname(__file__), "..", "socket"))
socket.send_fds(server, [b"."], [0, 1, 2])
command = {"arguments": arguments, "cwd": os.getcwd(), "env": dict(os.environ)}
server.sendall(json.dumps(command).encode() + b"\n")
# The code is sent once the fork has gone, and has let go of its files.
code = int(server.makefile().readline() or 2)
if code < 0:
    os.kill(os.getpid(), -code)
sys.exit(code)
