"""Runs `dbt compile` in the current folder, and writes what each node's context holds to a JSON file.

Usage: list_members.py OUTPUT SUBJECTS EXPRESSIONS [FLAG...]. SUBJECTS and EXPRESSIONS are JSON: the
objects to list beside the context's own, by name, and the expressions to render. Both are evaluated in
the model `members`. The flags go to dbt.
"""

import enum
import inspect
import json
import os
import sys
from collections.abc import Mapping
from typing import Any

from dbt.cli.main import dbtRunner
from dbt.clients.jinja import MacroGenerator, get_rendered
from dbt.compilation import Compiler
from dbt.context.providers import BaseDatabaseWrapper, RelationProxy

Tree = dict[str, Any]

OUTPUT, SUBJECTS, EXPRESSIONS, *FLAGS = sys.argv[1:]
PROBE = "members"
SCALARS = (type(None), bool, int, float)
# These differ from one run to the next.
VOLATILE = {"created_at", "invocation_id", "run_started_at", "thread_id", "query_id", "now", "utcnow", "today"}
# Only methods of these names and of the subjects are called: the others may change dbt's state.
CALLED = {"this", "config", "api"}
OF_EVERY_NODE = ["model", "this", "database", "schema", "pre_hooks", "post_hooks", "sql", "compiled_code"]


def describe(value: Any, depth: int, calls: bool) -> Tree:
    """Lists the items of a value to any depth, and its members `depth` objects deep."""
    if isinstance(value, enum.Enum):
        return {"text": str(value)}
    if isinstance(value, str):
        return {"type": "str", "text": str(value)}
    if type(value) in SCALARS:
        return {"type": type(value).__name__, "text": str(value)}
    if type(value).__name__ == "FlatGraphMapping":
        value = before_compiling(value)
    if isinstance(value, dict):
        items = {str(key): member(str(key), item, depth, calls) for key, item in value.items()}
        return {"items": list(items.items())}
    if type(value) in (list, tuple):
        return {"type": type(value).__name__, "list": [describe(item, depth, calls) for item in value]}
    if inspect.isroutine(value) or isinstance(value, MacroGenerator):
        return {"callable": True, **(result_of(value) if calls and depth >= 0 else {})}
    tree: Tree = {}
    text = "" if inspect.isclass(value) or isinstance(value, (set, frozenset)) else str(value)
    if text and " at 0x" not in text:
        tree["text"] = text
    if depth > 0:
        tree["members"] = members_of(value, depth - 1, calls)
    return tree


def before_compiling(section: Mapping[str, Tree]) -> Tree:
    """From dbt 1.12 `graph` shows how far the threads have come, which differs from one run to the next."""
    added = {"compiled", "compiled_code", "extra_ctes", "extra_ctes_injected"}
    nodes = {name: {key: item for key, item in node.items() if key not in added} for name, node in section.items()}
    for node in nodes.values():
        if "compiled_path" in node:
            node["compiled_path"] = None
    return nodes


def member(name: str, value: Any, depth: int, calls: bool) -> Tree:
    return {} if name in VOLATILE else describe(value, depth, calls)


def members_of(value: Any, depth: int, calls: bool) -> dict[str, Tree | None]:
    names = set(dir(value))
    if isinstance(value, BaseDatabaseWrapper):
        names |= set(dir(value._adapter))
    elif isinstance(value, enum.EnumMeta):
        names = set(value.__members__)
    elif isinstance(value, RelationProxy):
        names |= set(dir(value._relation_type))
    members: dict[str, Tree | None] = {}
    for name in sorted(name for name in names if not name.startswith("_")):
        try:
            members[name] = member(name, getattr(value, name), depth, calls)
        except AttributeError:
            members[name] = None
        except Exception:
            continue
    return members


def result_of(method: Any) -> Tree:
    try:
        return {"result": describe(method(), -1, False)}
    except Exception:
        return {}


def render(expression: str, context: dict[str, Any]) -> str | None:
    try:
        return get_rendered("{{ " + expression + " }}", context)
    except Exception:
        return None


def describe_probe(context: dict[str, Any]) -> Tree:
    macros = [name for name, value in context.items() if isinstance(value, MacroGenerator)]
    # These hold macros, results, or the context once more.
    shallow = {"context", "builtins", "_sql_results", "dbt", *context["adapter"].config.dependencies}
    names = {
        name: {} if name in shallow else member(name, value, 2, name in CALLED)
        for name, value in context.items()
        if name not in macros
    }
    names["builtins"] = {"members": {name: {} for name in context["builtins"] if not name.startswith("_")}}
    names["invocation_args_dict"] = describe(context["invocation_args_dict"], 0, False)
    scope = dict(context)
    for name, expression in json.loads(SUBJECTS).items():
        get_rendered("{% do keep(" + expression + ") %}", {**scope, "keep": lambda it: scope.update({name: it})})
        names[name] = describe(scope[name], 2, True)
    return {"names": names, "rendered": {each: render(each, scope) for each in json.loads(EXPRESSIONS)}}


contexts: dict[str, Tree] = {}
create_context = Compiler._create_node_context


def record_context(self: Compiler, node: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
    context = create_context(self, node, *args, **kwargs)
    if node.name == PROBE:
        contexts[node.unique_id] = describe_probe(context)
    elif node.unique_id not in contexts and node.resource_type != "unit_test":
        names = {name: describe(context[name], 0, False) for name in OF_EVERY_NODE}
        contexts[node.unique_id] = {"names": names, "rendered": {}}
    return context


Compiler._create_node_context = record_context
os.environ["DBT_PROFILES_DIR"] = os.getcwd()
sys.argv = ["dbt", "compile"]
outcome = dbtRunner().invoke(["compile", *FLAGS])
if not outcome.success:
    sys.exit(f"dbt failed: {outcome.exception}")
with open(OUTPUT, "w", encoding="utf-8") as output:
    json.dump(contexts, output)
