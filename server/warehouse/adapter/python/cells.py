"""Turns a driver's values into JSON that JavaScript reads without losing a digit."""

from __future__ import annotations

import contextlib
import datetime
import decimal
import json
import math
import struct
from collections.abc import Mapping
from typing import Any

LARGEST_EXACT_INTEGER = 2**53 - 1


def to_cell(value: Any) -> Any:
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return value if abs(value) <= LARGEST_EXACT_INTEGER else str(value)
    if isinstance(value, float):
        # JSON's writer knows the names NaN and Infinity, which its readers do not.
        return value if math.isfinite(value) else json.dumps(value)
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ")
    if isinstance(value, (bytes, bytearray, memoryview)):
        return "0x" + bytes(value).hex()
    if isinstance(value, Mapping):
        return {_to_key(key): to_cell(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [to_cell(item) for item in value]
    if hasattr(value, "tolist"):
        return to_cell(value.tolist())
    return str(value)


def interval_text(months: int, days: int, microseconds: int) -> str:
    """As Postgres writes it: `1 year 2 mons 3 days 04:05:06.5`."""
    years = int(months / 12)
    counts = ((years, "year"), (months - 12 * years, "mon"), (days, "day"))
    parts = [f"{count} {unit}{'' if count == 1 else 's'}" for count, unit in counts if count]
    if microseconds or not parts:
        seconds, fraction = divmod(abs(microseconds), 10**6)
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        parts.append("-" * (microseconds < 0) + clock + f".{fraction:06}".rstrip(".0"))
    return " ".join(parts)


def single_precision(value: float | None) -> float | None:
    """The shortest decimal for a 4-byte float that a driver has widened: 0.1, and not 0.10000000149011612."""
    if value is None or not math.isfinite(value):
        return value
    for digits in range(1, 9):
        short = float(f"{value:.{digits}g}")
        with contextlib.suppress(OverflowError):
            if struct.pack("f", short) == struct.pack("f", value):
                return short
    return float(f"{value:.9g}")


def _to_key(key: Any) -> str:
    cell = to_cell(key)
    return cell if isinstance(cell, str) else json.dumps(cell)
