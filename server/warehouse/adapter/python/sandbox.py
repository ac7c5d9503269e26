"""Answers for the members of an adapter, its Relation and its Column, with no way to reach the warehouse.

Each line read is a call. Its answer may be preceded by callbacks, for which Headwater runs a macro, or
answers or records a statement. The profile's secrets are masked, and an audit hook refuses the network.
"""

from __future__ import annotations

import enum
import inspect
import json
import os
import sys
from typing import Any, BinaryIO, Callable, NoReturn

from .driver import Failure
from .installation import Installation, take_output
from .values import Unsupported, decode, encode, policy_of

NETWORK_EVENTS = {"socket.connect", "socket.getaddrinfo", "socket.sendto", "webbrowser.open"}
CHANGING_EVENTS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.remove", "os.rename", "shutil.rmtree"}
WRITING = os.O_WRONLY | os.O_RDWR

# Headwater works these out from the adapter's quoting, unless its Relation overrides one.
RENDERING = """__post_init__ __str__ _render_iterator create create_ephemeral_from create_from include
    incorporate quote quoted render render_limited replace_path without_identifier""".split()


class NeedsConnection(Unsupported):
    pass


class CallbackFailed(BaseException):
    """Unwinds a call whose callback ended in something that only Headwater can handle."""


class NoHandle:
    """Stands where the driver's connection would."""

    def __getattr__(self, _: str) -> NoReturn:
        raise NeedsConnection("it uses the adapter's own connection")


def serve(requests: BinaryIO) -> None:
    Sandbox(requests, take_output()).run()


class Sandbox:
    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests = requests
        self._replies = replies
        self._is_loaded = False
        self.adapter: Any = None

    def run(self) -> None:
        setup = self._receive()
        sys.addaudithook(self._audit)
        try:
            self.adapter = Installation(setup).adapter()
            self._disconnect(setup["callbacks"])
            self._send(result=describe(self.adapter))
        except Failure as failure:
            return self._send(failure={"kind": "setup", "message": str(failure)})
        # Loading a driver may run programs and write caches, which a call may not.
        self._is_loaded = sys.dont_write_bytecode = True
        while True:
            call = self._receive()["call"]
            self.connection.transaction_open = False
            self._answer(call)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in NETWORK_EVENTS and not self._is_loaded:
            raise RuntimeError("it would connect while it loads")
        is_change = event in CHANGING_EVENTS or (event == "open" and arguments[2] & WRITING)
        if self._is_loaded and (is_change or event in NETWORK_EVENTS):
            raise NeedsConnection("it reaches outside Python")

    def _disconnect(self, callbacks: list[str]) -> None:
        adapter, connections = self.adapter, self.adapter.connections
        self.connection = adapter.acquire_connection("headwater")
        self.connection.handle = NoHandle()
        for name in callbacks:
            if hasattr(adapter, name):
                setattr(adapter, name, self._forwarder(name))
        adapter.execute_macro = lambda macro_name, *_, kwargs=None, **__: self._callback(
            "execute_macro", macro_name, kwargs or {}
        )
        connections.execute = self._forwarder("execute")
        connections.add_query = self._forwarder("add_query")
        connections.begin = lambda: self._control("begin")
        connections.commit = connections.commit_if_has_connection = lambda: self._control("commit")

    def _control(self, command: str) -> None:
        self._callback(command)
        self.connection.transaction_open = command == "begin"

    def _forwarder(self, name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: self._callback(name, *args, **kwargs)

    def _callback(self, callback: str, /, *args: Any, **kwargs: Any) -> Any:
        named = {key: encode(value) for key, value in kwargs.items()}
        self._send(callback={"name": callback, "args": encode(list(args)), "kwargs": named})
        # A macro that Headwater runs meanwhile may make calls of its own.
        while "call" in (message := self._receive()):
            self._answer(message["call"])
        if "result" in message:
            return decode(self.adapter, message["result"])
        if message["failure"]["kind"] != "warehouse":
            raise CallbackFailed
        from dbt_common.exceptions import DbtDatabaseError

        raise DbtDatabaseError(message["failure"]["message"])

    def _answer(self, call: dict[str, Any]) -> None:
        member = None
        try:
            owner = self._owner(call)
            member = getattr(owner, call["name"], MISSING)
            result = self._invoke(owner, member, call) if "args" in call else _describe_member(member)
        except CallbackFailed:
            return self._send(failure={"kind": "callback", "message": ""})
        except Unsupported as limit:
            # A method that needs the connection and gives nothing can only be there to change something.
            is_write = isinstance(limit, NeedsConnection) and _gives_nothing(member)
            return self._send(failure={"kind": "write" if is_write else "unsupported", "message": str(limit)})
        except Exception as error:
            message = getattr(error, "msg", None) or str(error) or type(error).__name__
            return self._send(failure={"kind": "raised", "message": str(message).strip()})
        self._send(result=result)

    def _owner(self, call: dict[str, Any]) -> Any:
        from dbt.context import providers

        # dbt's wrappers hide the methods that templates may not call.
        wrappers = {"adapter": providers.RuntimeDatabaseWrapper, "parsingAdapter": providers.ParseDatabaseWrapper}
        on = call["on"]
        if not isinstance(on, str):
            return decode(self.adapter, on)
        if on in wrappers:
            return wrappers[on](self.adapter, None)
        return {
            "Relation": self.adapter.Relation,
            "api.Relation": providers.RelationProxy(self.adapter),
            "Column": self.adapter.Column,
            "headwater": Functions(self.adapter),
        }[on]

    def _invoke(self, owner: Any, member: Any, call: dict[str, Any]) -> Any:
        args = decode(self.adapter, call["args"])
        kwargs = {key: decode(self.adapter, value) for key, value in call.get("kwargs", {}).items()}
        if call["name"] == "__iter__":
            return encode(list(owner))
        is_copy = not isinstance(call["on"], str)
        before = is_copy and _state_of(owner)
        result = (owner if call["name"] == "__call__" else member)(*args, **kwargs)
        if is_copy and _state_of(owner) != before:
            raise Unsupported("it changes its object, of which Python has only a copy")
        return encode(result)

    def _receive(self) -> dict[str, Any]:
        line = self._requests.readline()
        if not line:
            os._exit(0)
        return json.loads(line)

    def _send(self, **message: Any) -> None:
        self._replies.write(json.dumps(message).encode() + b"\n")
        self._replies.flush()


class Functions:
    """What Jinja and dbt themselves do with an adapter's objects."""

    def __init__(self, adapter: Any) -> None:
        self._adapter = adapter

    def identity(self, value: Any) -> Any:
        return value

    # An error names the function, and a seed's macros know this one.
    load_agate_table = identity

    def equals(self, one: Any, other: Any) -> bool:
        return bool(one == other)

    def find(self, container: Any, key: Any) -> list[Any]:
        """The item in a list, which is empty after the errors that Jinja takes for a missing item."""
        try:
            return [container[key]]
        except (TypeError, LookupError):
            return []

    def behavior(self, name: str) -> bool:
        return bool(getattr(self._adapter.behavior, name).no_warn)

    def pre_model_hook(self, config: Any) -> Any:
        return self._adapter.pre_model_hook(config)

    def post_model_hook(self, config: Any, state: Any) -> None:
        self._adapter.post_model_hook(config, state)

    def strategy_macro(self, strategy: str) -> str:
        return self._adapter.get_incremental_strategy_macro(MacroNames(), strategy)

    def relation_of(self, node: Any, uses_project_quoting: bool) -> Any:
        return self._adapter.Relation.create_from(self._adapter.config if uses_project_quoting else NoQuoting, node)

    def ephemeral_relation_of(self, node: Any) -> Any:
        return self._adapter.Relation.create_ephemeral_from(node)


class MacroNames:
    """A context in which every macro exists, and stands for its name."""

    def __contains__(self, _: str) -> bool:
        return True

    def __getitem__(self, name: str) -> str:
        return name


class NoQuoting:
    quoting: dict[str, bool] = {}


MISSING = object()


def describe(adapter: Any) -> dict[str, Any]:
    from dbt.adapters.base import BaseRelation
    from dbt.adapters.factory import get_adapter_type_names

    relation = adapter.Relation.create()
    own_classes = [each for each in adapter.Relation.__mro__ if not issubclass(BaseRelation, each)]
    target = dict(adapter.config.credentials.connection_info(with_aliases=True))
    type_members = vars(adapter.Relation.get_relation_type).items()
    return {
        "types": get_adapter_type_names(adapter.type()),
        "classNames": {"Relation": adapter.Relation.__name__, "Column": adapter.Column.__name__},
        "now": adapter.date_function(),
        "quoteCharacter": relation.quote_character,
        "quotePolicy": policy_of(relation.quote_policy),
        "includePolicy": policy_of(relation.include_policy),
        "columnTypeLabels": dict(adapter.Column.TYPE_LABELS),
        "overridesRendering": any(name in vars(each) for each in own_classes for name in RENDERING),
        "relationTypeMethods": [name for name, item in type_members if inspect.isfunction(item) and name[0] != "_"],
        "target": json.loads(json.dumps(target, default=str)),
        "targetFloats": [key for key, value in target.items() if isinstance(value, float)],
    }


def _describe_member(member: Any) -> dict[str, Any]:
    if member is MISSING:
        return {"kind": "missing"}
    if inspect.isroutine(member):
        return {"kind": "method"}
    return {"kind": "value", "value": encode(member)}


def _gives_nothing(method: Any) -> bool:
    return callable(method) and inspect.signature(method).return_annotation in (None, "None")


def _state_of(value: Any) -> str:
    return "" if isinstance(value, (enum.Enum, type)) else repr(getattr(value, "__dict__", None))
