"""Finds what dbt refuses in Python models. It parses their text, and runs none of it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

TAKES_LITERALS = ("dbt.ref", "dbt.source", "dbt.config", "dbt.config.get")


def answer(sources: list[str]) -> list[list[dict[str, Any]]]:
    return [[{"line": line, "message": message} for line, message in faults_in(source)] for source in sources]


def faults_in(source: str) -> Iterator[tuple[int, str]]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        yield getattr(error, "lineno", None) or 1, f"Invalid Python: {getattr(error, 'msg', error)}."
        return
    if jinja := re.search(r"\{[{%#]", source):
        yield source.count("\n", 0, jinja.start()) + 1, f"dbt takes '{jinja[0]}' for Jinja, which a Python model cannot have."
    if not tree.body:
        return
    models = [node for node in outermost(tree, ast.FunctionDef) if node.name == "model"]
    if not models:
        yield 1, "A Python model needs a function model(dbt, session)."
    for model in models[1:]:
        yield model.lineno, "A Python model can have only one function named model."
    for model in models:
        names = [argument.arg for argument in model.args.args]
        if len(names) != 2 or names[0] != "dbt":
            yield model.lineno, "model() must take two arguments: dbt, and then the session."
        last = model.body[-1]
        if not isinstance(last, ast.Return) or isinstance(last.value, ast.Tuple):
            yield last.lineno, "model() must end by returning one data frame."
    for call in calls_in(tree):
        name = ast.unparse(call.func)
        if name in TAKES_LITERALS and not all(is_literal(argument) for argument in arguments_of(call)):
            yield call.lineno, f"{name}() takes only literal values, as dbt reads it without running the model."
        elif name == "dbt.config.get" and not 1 <= len(call.args) <= 2:
            yield call.lineno, f"{name}() takes a key, and may take a default."


def outermost(node: ast.AST, kind: type) -> Iterator[Any]:
    for child in ast.iter_child_nodes(node):
        yield from [child] if isinstance(child, kind) else outermost(child, kind)


def calls_in(tree: ast.AST) -> Iterator[ast.Call]:
    """Calls that dbt is sure to look at. It misses some of those that stand inside another call."""
    pending = list(outermost(tree, ast.Call))
    while pending:
        call = pending.pop()
        yield call
        receiver = call.func
        while isinstance(receiver, ast.Attribute):
            receiver = receiver.value
        inner = arguments_of(call) + ([receiver] if receiver is not call.func else [])
        pending += [node for node in inner if isinstance(node, ast.Call)]


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return call.args + [keyword.value for keyword in call.keywords]


def is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError):
        return False
    return True
