"""The text that reaches a child from its parent, where some is sure to reach that very child."""

from __future__ import annotations

import keyword
import math
import unicodedata
from types import MethodDescriptorType, WrapperDescriptorType
from typing import Any

from scriptdbg.languages.python.values import static

_BUILT_IN_METHODS = (MethodDescriptorType, WrapperDescriptorType)
_LONGEST_STRING = 1000
_LONGEST_TUPLE = 8


def to_attribute(name: str) -> str | None:
    """The compiler would change a private name in a method, and some that are not ASCII."""
    is_private = name.startswith("__") and not name.endswith("__")
    is_plain = name.isascii() or unicodedata.is_normalized("NFKC", name)
    is_name = name.isidentifier() and not keyword.iskeyword(name)
    return f".{name}" if is_name and is_plain and not is_private else None


def is_shadowed(cls: type, name: object) -> bool:
    """Whether a property hides the entry of this name in an instance's dict."""
    held = static.inherited(cls, name) if type(name) is str else static.MISSING
    return held is not static.MISSING and static.is_data_descriptor(held)


def has_plain_subscripts(cls: type) -> bool:
    """Items are listed through the built-in base, and a subclass may reach others."""
    methods = (static.inherited(cls, name) for name in ("__getitem__", "__setitem__"))
    return all(it is static.MISSING or type(it) in _BUILT_IN_METHODS for it in methods)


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
