"""Keeps dbt loaded, and forks for each Python command that launcher.py passes on.

Most of a short dbt run goes on work that is the same each time: importing dbt, generating its serializers and
JSON schemas, and parsing and compiling its built-in macros. All of that lands in dbt's own caches here.
Usage: server.py FOLDER TARGET..., where FOLDER holds a project with these targets, whose adapters are loaded.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import socket
import sys
import threading
import time
import traceback
from pathlib import Path
from types import ModuleType


def prepare(folder, targets):
    from dbt.adapters.factory import reset_adapters
    from dbt.cli.main import dbtRunner
    from dbt.deprecations import reset_deprecations
    from dbt.selected_resources import set_selected_resources
    from dbt_common.clients.jinja import template_cache
    from dbt_common.events.event_manager_client import cleanup_event_logger
    from dbt_common.events.functions import reset_metadata_vars
    from dbt_common.tests import enable_test_caching
    import dbt.task.build  # noqa: F401

    def invoke(target, *args):
        # The static parser starts threads, and a fork would wait for them for ever.
        flags = ["--quiet", "--no-static-parser", "--target", target, "--profiles-dir", "."]
        outcome = dbtRunner().invoke([*args, *flags])
        assert outcome.success, outcome.exception
        return outcome.result

    enable_test_caching()
    os.chdir(folder)
    for target in targets:
        for macro in invoke(target, "parse").macros.values():
            template_cache.get_node_template(macro)
    invoke(targets[-1], "parse")
    invoke(targets[0], "compile", "--no-populate-cache", "--no-introspect")
    import dbt_common.clients.agate_helper  # noqa: F401

    # A fork must see nothing of this project.
    set_selected_resources(set())
    reset_metadata_vars()
    reset_adapters()
    reset_deprecations()
    cleanup_event_logger()


def supervise(launcher):
    """Runs the launcher's command in a fork that ends with the launcher, and reports how it ended."""
    _, streams, _, _ = socket.recv_fds(launcher, 1, 3)
    with launcher.makefile() as lines:
        command = json.loads(lines.readline())
    child = os.fork()
    for number, stream in enumerate(streams):
        if child == 0:
            os.dup2(stream, number)
        os.close(stream)
    if child == 0:
        launcher.close()
        os._exit(run(**command))

    def end_with_launcher():
        launcher.recv(1)
        os.kill(child, signal.SIGKILL)

    threading.Thread(target=end_with_launcher, daemon=True).start()
    launcher.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def run(arguments, cwd, env):
    """Does what a new Python would, and gives its exit code."""
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    main = sys.modules["__main__"] = ModuleType("__main__")
    try:
        if path := env.get("PYTHONPATH"):
            sys.path.insert(1, path)
            runpy.run_path(os.path.join(path, "sitecustomize.py"))
        if arguments[0] == "-c":
            sys.argv, sys.path[0] = ["-c", *arguments[2:]], ""
            exec(arguments[1], vars(main))
        else:
            main.__file__ = os.path.abspath(arguments[0])
            sys.argv, sys.path[0] = arguments, os.path.dirname(main.__file__)
            exec(compile(Path(main.__file__).read_bytes(), main.__file__, "exec"), vars(main))
        return 0
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return end.code or 0
        print(end.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        atexit._run_exitfuncs()


listener = socket.create_server(os.path.join(sys.argv[1], "socket"), family=socket.AF_UNIX)
print("listening")
gc.set_threshold(200_000)
prepare(sys.argv[1], sys.argv[2:])
# A collection in a fork would otherwise walk, and so copy, all that is loaded.
gc.collect()
gc.freeze()
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
while True:
    connection, _ = listener.accept()
    if os.fork() == 0:
        try:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            supervise(connection)
        finally:
            os._exit(0)
    connection.close()
