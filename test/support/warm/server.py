"""Keeps dbt imported, and forks it for each command that launcher.py passes on.

Most of a short dbt run goes on importing dbt and parsing its built-in macros.
Usage: server.py FOLDER TARGET..., where FOLDER holds a project with these targets, whose adapters are loaded.
"""

import atexit
import json
import os
import runpy
import signal
import socket
import sys
import threading
import traceback


def prepare(folder, targets):
    from dbt.cli.main import dbtRunner
    from dbt.deprecations import reset_deprecations
    from dbt_common.tests import enable_test_caching
    import dbt.task.build  # noqa: F401

    enable_test_caching()
    os.chdir(folder)
    for target in targets:
        result = dbtRunner().invoke(["parse", "--quiet", "--target", target, "--profiles-dir", "."])
        assert result.success, result.exception
    reset_deprecations()


def end_with(launcher):
    launcher.recv(1)
    os._exit(1)


def run(launcher):
    from dbt.cli.main import cli

    _, streams, _, _ = socket.recv_fds(launcher, 1, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    command = json.loads(launcher.makefile().readline())
    threading.Thread(target=end_with, args=[launcher], daemon=True).start()
    os.chdir(command["cwd"])
    os.environ.clear()
    os.environ.update(command["env"])
    sys.argv = command["argv"]
    try:
        # A new Python would run this file as it starts.
        startup = os.path.join(os.environ.get("PYTHONPATH", ""), "sitecustomize.py")
        if os.path.exists(startup):
            runpy.run_path(startup)
        cli()
    except SystemExit as end:
        atexit._run_exitfuncs()
        launcher.send(bytes([end.code or 0]))
    except BaseException:
        traceback.print_exc()
    os._exit(0)


listener = socket.create_server(os.path.join(sys.argv[1], "socket"), family=socket.AF_UNIX)
print("listening")
prepare(sys.argv[1], sys.argv[2:])
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
while True:
    connection, _ = listener.accept()
    if os.fork() == 0:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        run(connection)
    connection.close()
