"""Carries a template's values to and from an adapter's Python. compile/context/adapter/python.ts is the other side.

Whatever JSON lacks is an object with one key that names its kind. A dict is one too, so no template can forge another.
"""

from __future__ import annotations

import base64
import copyreg
import dataclasses
import datetime
import decimal
import enum
import functools
import io
import json
import pickle
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NoReturn

from .cells import LARGEST_EXACT_INTEGER

PARTS = ("database", "schema", "identifier")
POLICIES = ("quote_policy", "include_policy")
COLUMN_QUESTIONS = ("is_string", "is_number", "is_numeric", "is_float", "is_integer")
PROTOCOLS = ("__call__", "__iter__", "__len__", "__getitem__", "__contains__")
NODE_CLASSES = {"operation": "HookNode", "test": "SingularTestNode"}

# An adapter's frozen configs hold read-only views of dicts, which pickle refuses.
copyreg.pickle(MappingProxyType, lambda view: (dict, (dict(view),)))


class Unsupported(BaseException):
    """A limit of Headwater's. It is no Exception, so that the adapter does not handle it as its own."""


class Unknown:
    """A value that dbt has and Headwater does not."""

    def _refuse(self, *_: Any) -> NoReturn:
        raise Unsupported("it uses a value that only dbt has")

    __bool__ = __eq__ = __iter__ = __repr__ = _refuse


class Attributes:
    """One of dbt's plain objects, such as the response to a statement, as Headwater has made it."""

    def __init__(self, class_name: str, text: str | None, fields: dict[str, Any]) -> None:
        vars(self).update(fields, _parts=[class_name, text, fields])


def encode(value: Any) -> Any:
    import agate
    from dbt.adapters.base import BaseRelation, Column

    if isinstance(value, enum.Enum):
        return {"$object": _describe_object(value)}
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return value if abs(value) <= LARGEST_EXACT_INTEGER else {"$int": str(value)}
    if isinstance(value, float):
        return {"$float": json.dumps(value)}
    if isinstance(value, decimal.Decimal):
        return {"$decimal": str(value)}
    if isinstance(value, datetime.date):
        return {"$datetime" if isinstance(value, datetime.datetime) else "$date": value.isoformat()}
    if isinstance(value, list):
        return [encode(item) for item in value]
    if type(value) is tuple:
        return {"$tuple": encode(list(value))}
    if isinstance(value, dict):
        return {"$dict": [encode(list(pair)) for pair in value.items()]}
    if isinstance(value, BaseRelation) and not hasattr(value, "information_schema_view"):
        return {"$relation": _describe_relation(value)}
    if isinstance(value, Column):
        return {"$column": _describe_column(value)}
    if isinstance(value, agate.Table):
        kinds = [type(each).__name__.replace("ISO", "") for each in value.column_types]
        return {"$table": [list(value.column_names), kinds, [encode(list(row)) for row in value.rows]]}
    if isinstance(value, Attributes):
        return {"$attributes": encode(value._parts)}
    if isinstance(value, Unknown):
        return {"$unknown": None}
    return {"$object": _describe_object(value)}


def decode(adapter: Any, value: Any) -> Any:
    if isinstance(value, list):
        return [decode(adapter, item) for item in value]
    if not isinstance(value, dict):
        return value
    [(kind, content)] = value.items()
    inner = functools.partial(decode, adapter)
    decoders = {
        "$int": int,
        "$float": float,
        "$decimal": decimal.Decimal,
        "$datetime": datetime.datetime.fromisoformat,
        "$date": datetime.date.fromisoformat,
        "$tuple": lambda items: tuple(inner(items)),
        "$set": lambda items: set(inner(items)),
        "$dict": lambda pairs: dict(inner(pairs)),
        "$attributes": lambda parts: Attributes(*inner(parts)),
        "$unknown": lambda _: Unknown(),
        "$object": lambda fields: pickle.loads(base64.b64decode(fields["pickle"])),
        "$relation": lambda fields: _relation(adapter, fields),
        "$column": lambda fields: _column(adapter, fields),
        "$table": lambda parts: _table(*inner(parts)),
        "$row": lambda parts: _row(*inner(parts)),
        "$seed": lambda parts: read_seed(*inner(parts)),
        "$node": lambda fields: _node(inner(fields)),
        "$config": lambda node: _config(inner(node)),
    }
    return decoders[kind](content)


def policy_of(policy: Any) -> dict[str, bool]:
    return {part: bool(getattr(policy, part)) for part in PARTS}


@functools.lru_cache(maxsize=1)
def read_seed(text: str, text_columns: tuple[str, ...], delimiter: str) -> Any:
    try:
        from dbt_common.clients import agate_helper
    except ImportError:
        from dbt.clients import agate_helper
    # dbt's reader takes only a path, and the text may not have been saved.
    agate_helper.open = lambda *_, **__: io.StringIO(text, newline=None)
    return agate_helper.from_csv("", text_columns, *([] if delimiter == "," else [delimiter]))


def _describe_object(value: Any) -> dict[str, Any]:
    try:
        pickled = base64.b64encode(pickle.dumps(value)).decode()
        shown = {"str": str(value), "repr": repr(value), "isTrue": bool(value)}
    except Exception:
        raise Unsupported(f"it gives a {type(value).__name__}, which cannot leave Python") from None
    return {
        "pickle": pickled,
        "type": type(value).__name__,
        **shown,
        "isMapping": isinstance(value, Mapping),
        "text": str.__str__(value) if isinstance(value, str) else None,
        "protocols": [name for name in PROTOCOLS if hasattr(type(value), name)],
    }


def _describe_relation(relation: Any) -> dict[str, Any]:
    """`own` holds the other fields that are not at their defaults."""
    own = {
        field.name: encode(getattr(relation, field.name))
        for field in dataclasses.fields(relation)
        if field.name not in ("path", "type", *POLICIES) and not _is_default(field, getattr(relation, field.name))
    }
    return {
        **{part: getattr(relation, part) for part in PARTS},
        **{name: policy_of(getattr(relation, name)) for name in POLICIES},
        "type": getattr(relation.type, "value", relation.type),
        "own": own,
    }


def _is_default(field: dataclasses.Field[Any], value: Any) -> bool:
    return value == (field.default_factory() if callable(field.default_factory) else field.default)


def _relation(adapter: Any, fields: dict[str, Any]) -> Any:
    from dbt.adapters.base import relation as base

    relation = adapter.Relation.create(**{key: fields[key] for key in (*PARTS, "type", *POLICIES) if key in fields})
    for name, value in fields.get("own", {}).items():
        value = decode(adapter, value)
        if name == "event_time_filter" and isinstance(value, dict):
            value = base.EventTimeFilter(**value)
        # A relation is frozen, and `create` would take the value for its serialized form.
        object.__setattr__(relation, name, value)
    return relation


def _describe_column(column: Any) -> dict[str, Any]:
    """`answers` spares a keystroke the calls that templates most often make."""
    answers = {name: getattr(column, name)() for name in (*COLUMN_QUESTIONS, "__str__", "__repr__")}
    answers.update(data_type=column.data_type, quoted=column.quoted)
    return {"fields": {name: encode(item) for name, item in vars(column).items()}, "answers": answers}


def _column(adapter: Any, described: dict[str, Any]) -> Any:
    fields = {name: decode(adapter, item) for name, item in described["fields"].items()}
    column = adapter.Column(fields["column"], fields["dtype"])
    vars(column).update(fields)
    return column


def _table(names: list[str], kinds: list[str], rows: list[list[Any]]) -> Any:
    import agate

    column_types = [getattr(agate, kind, agate.Number)() for kind in kinds]
    # A fork takes its values as they are.
    return agate.Table([_row(names, row) for row in rows], names, column_types, _is_fork=True)


def _row(names: list[str], values: list[Any]) -> Any:
    import agate

    return agate.Row(values, tuple(names))


def _node(fields: dict[str, Any]) -> Any:
    from dbt.contracts.graph import nodes

    kind = fields["resource_type"]
    name = "GenericTestNode" if "test_metadata" in fields else NODE_CLASSES.get(kind, f"{kind.title()}Node")
    return getattr(nodes, name).from_dict(fields)


def _config(node: Any) -> Any:
    from dbt.context.providers import RuntimeConfigObject

    return RuntimeConfigObject(node)
