"""Builds the user's adapter from a rendered profile, on dbt 1.4 and later.

dbt wants a project, so it gets an empty one with the user's quoting, flags and vars. Their
models and macros are never read, and nothing sets up logs, `target/` or usage tracking.
"""

from __future__ import annotations

import argparse
import inspect
import os
import signal
import threading
import types
from typing import Any, BinaryIO

from .driver import Failure

# Locks between threads are enough; dbt's, between processes, would start one more process.
THREAD_LOCKS = types.SimpleNamespace(Lock=threading.Lock, RLock=threading.RLock)


def take_output() -> BinaryIO:
    """Adapters print and prompt. Neither may touch the two pipes, so this takes the one for replies."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Ctrl+C reaches a terminal's whole process group; the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return replies


class Installation:
    def __init__(self, setup: dict[str, Any]) -> None:
        self._setup = setup
        self._lock = threading.RLock()
        self._adapter: Any = None
        self._has_macros = False

    def adapter(self) -> Any:
        with self._lock:
            try:
                _enter_invocation()
                if self._adapter is None:
                    self._adapter = _register(_runtime_config(self._setup))
                    _add_catalogs(self._adapter, self._setup)
                    _drop_loggers()
            except Exception as error:
                raise Failure("setup", _setup_message(error, self._setup["profile"])) from None
            return self._adapter

    def load_macros(self) -> None:
        """dbt's and the adapter's own, which many of an adapter's methods run."""
        with self._lock:
            if self._has_macros:
                return
            from dbt.parser.manifest import ManifestLoader

            adapter = self.adapter()
            macros = ManifestLoader.load_macros(adapter.config, lambda _: None, base_macros_only=True)
            if hasattr(adapter, "set_macro_resolver"):
                from dbt.context.providers import generate_runtime_macro_context

                adapter.set_macro_resolver(macros)
                adapter.set_macro_context_generator(generate_runtime_macro_context)
            else:
                adapter._macro_manifest_lazy = macros
            self._has_macros = True


class _Flags(argparse.Namespace):
    """dbt's flags differ by version. Those that are not set here are off."""

    def __getattr__(self, name: str) -> None:
        if name.startswith("_"):
            raise AttributeError(name)


def _enter_invocation() -> None:
    """From dbt 1.8, each thread reads the environment from a context of its own."""
    try:
        from dbt_common.context import set_invocation_context
    except ImportError:
        return
    set_invocation_context(os.environ)


def _drop_loggers() -> None:
    """From dbt 1.8, a default logger prints each connection's events, which takes longer than a small query."""
    try:
        from dbt_common.events.event_manager_client import cleanup_event_logger
    except ImportError:
        return
    cleanup_event_logger()


def _runtime_config(setup: dict[str, Any]) -> Any:
    # dbt 1.4's modules import each other in a circle, which only some of them can enter.
    import dbt.exceptions
    import dbt.flags
    import yaml

    variables = yaml.safe_load(setup.get("vars") or "") or {}
    flags = _Flags(
        PROFILES_DIR=setup["profilesDir"],
        PROJECT_DIR=setup["projectRoot"],
        INDIRECT_SELECTION="eager",
        INTROSPECT=True,
        log_cache_events=False,
        vars=variables,
    )
    dbt.flags.MP_CONTEXT = flags.MP_CONTEXT = THREAD_LOCKS
    if hasattr(dbt.flags, "set_flags"):
        dbt.flags.set_flags(flags)
    else:
        dbt.flags.PROFILES_DIR = setup["profilesDir"]
        flags.vars = setup.get("vars") or "{}"

    from dbt.config import RuntimeConfig
    from dbt.config.project import PartialProject
    from dbt.config.renderer import DbtProjectYamlRenderer

    profile = _profile(setup["profile"])
    empty = {"name": "headwater", "version": "1.0.0", "config-version": 2, "macro-paths": [], "test-paths": []}
    partial = PartialProject.from_dicts(
        project_root=setup["projectRoot"],
        project_dict={**empty, **_project_settings(setup.get("project", {}))},
        packages_dict={},
        selectors_dict={},
    )
    project = partial.render(DbtProjectYamlRenderer(profile, variables))
    return RuntimeConfig.from_parts(project, profile, flags)


def _project_settings(project: dict[str, Any]) -> dict[str, Any]:
    from dbt.contracts.project import Project

    return {key: value for key, value in project.items() if value and key in Project.__dataclass_fields__}


def _add_catalogs(adapter: Any, setup: dict[str, Any]) -> None:
    if not setup.get("catalogs") or not hasattr(adapter, "add_catalog_integration"):
        return
    from dbt.config import catalogs
    from dbt.config.renderer import SecretRenderer

    for written in setup["catalogs"]:
        catalog = catalogs.load_single_catalog(written, SecretRenderer(adapter.config.cli_vars))
        adapter.add_catalog_integration(catalogs.get_active_write_integration(catalog))


def _profile(rendered: dict[str, Any]) -> Any:
    from dbt.config import Profile

    target = {**rendered["credentials"], "type": rendered["adapterType"]}
    threads = int(target.pop("threads", None) or 1)
    # No one sees this process's console, so the sign-in has to open the browser itself.
    if target["type"] == "trino" and target.get("method") == "oauth_console":
        target["method"] = "oauth"
    names = {"profile_name": rendered["name"], "target_name": rendered["targetName"]}
    credentials = Profile._credentials_from_profile(target, **names)
    return Profile.from_credentials(credentials=credentials, threads=threads, **names)


def _register(config: Any) -> Any:
    from dbt.adapters.factory import get_adapter, register_adapter

    if "mp_context" in inspect.signature(register_adapter).parameters:
        register_adapter(config, THREAD_LOCKS)
    else:
        register_adapter(config)
    return get_adapter(config)


def _setup_message(error: Exception, profile: dict[str, Any]) -> str:
    reason = str(getattr(error, "msg", None) or error).strip()
    if "Could not find adapter type" in reason:
        name = profile["adapterType"]
        return f"This dbt has no {name} adapter. Install it beside dbt with: pip install dbt-{name}"
    return f"dbt could not load the target in {profile['file']}: {reason}"
