"""Runs real dbt on each line of input, a JSON list of arguments, and prints its refusal, or null.

One process serves them all. It remembers only what is a pure function of its input: parsed and compiled Jinja, and
data that has passed a schema. That makes a full parse several times quicker.
"""

import contextlib
import gc
import io
import json
import sys
from collections.abc import Callable
from typing import Any

import jinja2
import jsonschema
from dbt.version import __version__


def remember(owner: type, name: str, key_of: Callable[..., Any], finish: Callable[[Any], Any] = lambda it: it) -> None:
    """Caches a method wherever `key_of` gives a key."""
    original, known = getattr(owner, name), {}

    def method(*args: Any, **kwargs: Any) -> Any:
        key = key_of(*args, **kwargs)
        if key is None:
            return original(*args, **kwargs)
        if key not in known:
            known[key] = finish(original(*args, **kwargs))
        return iter(known[key]) if finish is tuple else known[key]

    setattr(owner, name, method)


def template_key(environment: jinja2.Environment, source: Any, *rest: Any, **named: Any) -> Any:
    return (type(environment), source) if isinstance(source, str) and not rest and not named else None


def instance_key(validator: Any, instance: Any, *rest: Any) -> Any:
    title = validator.schema.get("title") if isinstance(validator.schema, dict) else None
    return (title, repr(instance)) if title and not rest else None


def blocks_key(blocks: Any, *args: Any, **kwargs: Any) -> Any:
    return (blocks.data, repr([args, kwargs]))


def invoke(arguments: list[str]) -> object:
    """Gives the exception of a command that fails, or False if it has none. Success gives None."""
    if __version__.startswith("1.4."):
        from dbt.main import handle_and_check

        try:
            return None if handle_and_check(["--no-partial-parse", "--quiet", *arguments])[1] else False
        except Exception as error:
            return error
    from dbt.cli.main import dbtRunner

    outcome = dbtRunner().invoke([*arguments, "--no-partial-parse", "--log-level-file", "none", "--quiet"])
    return None if outcome.success else outcome.exception or False


remember(jinja2.Environment, "parse", template_key)
remember(jinja2.Environment, "compile", template_key)
remember(jinja2.nodes.Template, "find_all", lambda tree, kind: (tree, kind), tuple)
remember(jsonschema.Draft7Validator, "iter_errors", instance_key, tuple)
with contextlib.suppress(ImportError):
    from dbt_common.clients._jinja_blocks import BlockIterator

    from dbt.contracts.graph.manifest import Manifest

    remember(BlockIterator, "lex_for_blocks", blocks_key)
    # Nothing reads manifest.json here.
    Manifest.write = lambda *_: None

# dbt 1.4's logger keeps the stream that it first finds, so the answers get one of their own.
answers, sys.stdout = sys.stdout, io.StringIO()
for line in sys.stdin:
    start = sys.stdout.tell()
    failure = invoke(json.loads(line))
    refusal = f"{failure} {sys.stdout.getvalue()[start:]}"
    print(json.dumps(None if failure is None else refusal), file=answers, flush=True)
    gc.collect()
    gc.freeze()
