"""Truth, and the strict equality of container elements, keys and match patterns.

Unlike `==`, strict equality counts the type: 1, 1.0 and true all differ. NaN equals itself.
"""

import operator
from collections.abc import Hashable
from types import NoneType

from scriptdbg_vm.values.containers import MAX_DEPTH, BaseArray, Dictionary, Key
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.geometry import Rect2i, Vector2i, Vector3i
from scriptdbg_vm.values.names import NodePath, StringName
from scriptdbg_vm.values.objects import Callable, Object, Signal

truth = operator.truth
"""Every value class defines `__bool__` by GDScript's rule."""

RAW_KEYS = frozenset({int, str, StringName, NoneType, NodePath, Vector2i, Vector3i, Rect2i})
"""Among these classes, Python's equality is the equality of keys."""

_MISSING = object()


def same(a: Value, b: Value) -> bool:
    """Tell whether two values have the same type and content."""
    if type(a) in RAW_KEYS:
        return type(a) is type(b) and a == b
    return _same(a, b, 0, set())


def matches(a: Value, b: Value) -> bool:
    """Like `same`, except that a String matches its StringName."""
    return a == b if isinstance(a, str) else same(a, b)


def find(items: list[Value], wanted: Value, start: int = 0) -> int:
    """Return the index of the first item from `start` on that matches, or -1."""
    if type(wanted) not in RAW_KEYS:
        found = (index for index, item in enumerate(items[start:], start) if same(item, wanted))
        return next(found, -1)
    try:
        # Python's search is fast but too generous (1 == true), so check what it finds.
        while not matches(items[start := items.index(wanted, start)], wanted):
            start += 1
    except (ValueError, IndexError):
        return -1
    return start


def to_key(value: Value) -> Hashable:
    """Return what stands for a value in `Dictionary.entries`.

    A container is keyed by what it holds now; changing it later does not move its entry.
    """
    if type(value) in RAW_KEYS or isinstance(value, (Object, Callable, Signal)):
        key: Hashable = value
        return key
    return Key(value, _content(value, ()))


def _same(a: Value, b: Value, depth: int, visited: set[tuple[int, int]]) -> bool:
    if a is b:
        return True
    if type(a) is not type(b):
        return isinstance(a, (Callable, Signal)) and a == b
    if not isinstance(a, (BaseArray, Dictionary)):
        return a == b or (isinstance(a, (float, tuple)) and _content(a, ()) == _content(b, ()))
    # A pair met again is either being compared further up, or has been found equal.
    if depth > MAX_DEPTH or (id(a), id(b)) in visited:
        return True
    visited.add((id(a), id(b)))
    if isinstance(a, BaseArray):
        sizes_agree = len(a.items) == len(b.items)
        pairs = zip(a.items, b.items, strict=False)
        return sizes_agree and all(_same(x, y, depth + 1, visited) for x, y in pairs)
    return len(a.entries) == len(b.entries) and all(
        _same(value, b.entries.get(key, _MISSING), depth + 1, visited)
        for key, value in a.snapshot()
    )


def _content(value: Value, enclosing: tuple[object, ...]) -> Hashable:
    """Freeze a value into a form on which Python's equality is the strict one."""
    if isinstance(value, (Object, Callable, Signal)):
        return value
    if isinstance(value, tuple):
        return type(value), *[_content(part, ()) for part in value]
    if not isinstance(value, (BaseArray, Dictionary)):
        return (type(value).__name__, value) if value == value else "nan"
    if len(enclosing) > MAX_DEPTH or value in enclosing:
        return None
    enclosing += (value,)
    if isinstance(value, BaseArray):
        return type(value), *[_content(item, enclosing) for item in value.items.copy()]
    return frozenset([(key, _content(item, enclosing)) for key, item in value.snapshot()])
