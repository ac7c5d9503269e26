"""Calls a method of the adapter on a real connection. backend.ts lets through only those that read."""

from __future__ import annotations

from typing import Any

from .driver import Failure
from .values import Unsupported, decode, encode


def run_call(adapter: Any, call: dict[str, Any]) -> Any:
    name = call["name"]
    if not hasattr(adapter, name):
        raise Failure("query", f"The {adapter.type()} adapter has no `{name}`.")
    # The caller remembers answers, and knows when a build has made them stale.
    adapter.cache.clear()
    try:
        args = decode(adapter, call.get("args", []))
        kwargs = {key: decode(adapter, value) for key, value in call.get("kwargs", {}).items()}
        if name == "is_replaceable":
            # It takes an object of the adapter's own, which arrives as the mapping it was made from.
            args[1] = adapter.parse_partition_by(args[1])
        return encode(getattr(adapter, name)(*args, **kwargs))
    except Unsupported as limit:
        raise Failure("refused", f"Headwater cannot call adapter.{name}: {limit}.") from None
