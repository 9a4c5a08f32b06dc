"""The text that reaches a child from its parent, where some is sure to reach that very child."""

from __future__ import annotations

import keyword
import math
from typing import Any

_LONGEST_STRING = 1000
_LONGEST_TUPLE = 8


def to_attribute(name: str) -> str | None:
    return f".{name}" if name.isidentifier() and not keyword.iskeyword(name) else None


def to_key(key: Any) -> str | None:
    """Only for a literal. Another key's `repr` may evaluate to another key, or do harm."""
    is_short_tuple = type(key) is tuple and len(key) <= _LONGEST_TUPLE
    return f"[{key!r}]" if all(map(_is_literal, key if is_short_tuple else [key])) else None


def _is_literal(value: Any) -> bool:
    cls = type(value)
    if cls is str or cls is bytes:
        return len(value) <= _LONGEST_STRING
    if cls is int:
        return bool(value.bit_length() <= _LONGEST_STRING)
    return value is None or cls is bool or (cls is float and math.isfinite(value))
