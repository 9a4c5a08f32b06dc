"""Looking at values from outside: no script runs, and the size of a value does not set the cost."""

from scriptdbg_vm.values.containers import BaseArray, Dictionary
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.text import describe_natively, pieces


def size_of(value: Value) -> int | None:
    """Count the items, entries or components of a value; None if it has no such parts."""
    if isinstance(value, BaseArray):
        return len(value.items)
    if isinstance(value, Dictionary):
        return len(value.entries)
    return len(value) if isinstance(value, tuple) else None


def children(value: Value, start: int, count: int) -> list[tuple[Value, Value]]:
    """Copy a run of those parts, each with its index, key or field name."""
    start = min(max(start, 0), size_of(value) or 0)
    stop = min(start + max(count, 0), size_of(value) or 0)
    if isinstance(value, BaseArray):
        return list(enumerate(value.items[start:stop], start))
    if isinstance(value, Dictionary):
        return value.pairs(start, stop)
    return list(value._asdict().items())[start:stop] if stop else []


def preview(value: Value, limit: int = 200) -> str:
    """Show a value as it prints inside a container, cut to `limit` characters and an ellipsis."""
    text = ""
    for piece in pieces(value, describe_natively, limit):
        text += piece
        if len(text) > limit:
            return text[:limit] + "…"
    return text
