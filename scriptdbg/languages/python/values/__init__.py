"""Looking at Python values."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence

from scriptdbg.core.language import Preview, Variable


def preview(value: object) -> Preview:
    size = len(value) if isinstance(value, list | tuple) else 0
    return Preview(type(value).__name__, reprlib.repr(value), size, size > 0)


def children(value: object, start: int, count: int) -> Sequence[Variable]:
    items = value[start : start + count] if isinstance(value, list | tuple) else ()
    return [Variable(str(index), item) for index, item in enumerate(items, start)]


def to_text(value: object) -> str:
    return value if isinstance(value, str) else preview(value).text


def describe_exception(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def forget_slow_types() -> None:
    """When a stop ends."""
