"""Arrays, packed arrays and dictionaries.

Each wraps a plain list or dict that is never replaced, so the interpreter can work on that
directly. `accepts` tells it when a store may do so: None lets any value in, and a class lets in
values of exactly that class. Every other store goes through `conversion.admit`.

Scripts may race on a container, and nothing here locks. Each single list or dict operation is
atomic, with or without the GIL. Code that needs more than one works on a copy, or expects the
container to have changed in between.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.geometry import Vector2, Vector3
from scriptdbg_vm.values.numbers import float32, int32

if TYPE_CHECKING:
    from scriptdbg_vm.values.types import Type

_T = TypeVar("_T")

MAX_DEPTH = 100
"""How far into nested containers printing, comparing, hashing and copying go, as in Godot."""
MAX_SIZE = 1 << 28
"""The largest array or string that one call may ask for."""


class _Nothing:
    """No value has this class, so a container that accepts it has every store checked."""


def _accepted_class(declared: Type | None) -> type | None:
    return None if declared is None else declared.exact or _Nothing


class BaseArray:
    __slots__ = ("__weakref__", "items", "shadow")

    element: Type | None
    accepts: type | None
    read_only: bool

    shadow: Any
    """What a race detector knows of it. Kept here, it goes when the container does."""

    def __init__(self, items: list[Value]) -> None:
        self.items = items
        self.shadow = None

    def like(self, items: list[Value]) -> BaseArray:
        """Make a writable array of the same type, from items that already fit it."""
        return type(self)(items)

    @staticmethod
    def narrow(value: Value, /) -> Value:
        """Cut a value of the element type down to what the array can hold."""
        return value

    def __bool__(self) -> bool:
        return bool(self.items)


class Array(BaseArray):
    __slots__ = ("accepts", "element", "read_only")

    def __init__(self, items: list[Value], element: Type | None = None) -> None:
        self.items = items
        self.shadow = None
        self.element = element
        self.accepts = None if element is None else _accepted_class(element)
        self.read_only = False

    def like(self, items: list[Value]) -> Array:
        return Array(items, self.element)


class PackedArray(BaseArray):
    """An array whose class fixes its element type, which `types` fills in."""

    __slots__ = ()
    accepts: type = _Nothing
    read_only = False


class PackedByteArray(PackedArray):
    __slots__ = ()

    @staticmethod
    def narrow(value: int) -> int:
        return value & 0xFF


class PackedInt32Array(PackedArray):
    __slots__ = ()
    narrow = staticmethod(int32)


class PackedInt64Array(PackedArray):
    __slots__ = ()
    accepts = int


class PackedFloat32Array(PackedArray):
    __slots__ = ()
    narrow = staticmethod(float32)


class PackedFloat64Array(PackedArray):
    __slots__ = ()
    accepts = float


class PackedStringArray(PackedArray):
    __slots__ = ()
    accepts = str


class PackedVector2Array(PackedArray):
    __slots__ = ()
    accepts = Vector2


class PackedVector3Array(PackedArray):
    __slots__ = ()
    accepts = Vector3


class PackedColorArray(PackedArray):
    __slots__ = ()
    accepts = Color


class Key:
    """Stands in a dict for a value that Python would compare wrongly, such as 1.0 or an Array."""

    __slots__ = ("content", "value")

    def __init__(self, value: Value, content: Hashable) -> None:
        self.value = value
        self.content = content

    def __eq__(self, other: object) -> bool:
        return type(other) is Key and self.content == other.content

    def __hash__(self) -> int:
        return hash(self.content)


def from_key(key: Hashable) -> Value:
    return key.value if type(key) is Key else key


class Dictionary:
    __slots__ = (
        "__weakref__",
        "accepts",
        "accepts_key",
        "entries",
        "key_type",
        "read_only",
        "shadow",
        "value_type",
    )

    def __init__(
        self,
        entries: dict[Hashable, Value],
        key_type: Type | None = None,
        value_type: Type | None = None,
    ) -> None:
        self.entries = entries
        self.shadow: Any = None
        self.key_type = key_type
        self.value_type = value_type
        self.accepts_key = None if key_type is None else _accepted_class(key_type)
        self.accepts = None if value_type is None else _accepted_class(value_type)
        self.read_only = False

    def like(self, entries: dict[Hashable, Value]) -> Dictionary:
        """Make a writable dictionary of the same type, from entries that already fit it."""
        return Dictionary(entries, self.key_type, self.value_type)

    def read(self, copy: Callable[[dict[Hashable, Value]], _T]) -> _T:
        """Copy something out of `entries`, again if another thread changes them meanwhile."""
        for _ in range(100):
            try:
                return copy(self.entries)
            except RuntimeError:
                continue
        raise ScriptError("The dictionary keeps being changed by another thread.")

    def snapshot(self, start: int = 0, stop: int | None = None) -> list[tuple[Hashable, Value]]:
        """Copy a run of `entries`."""
        return self.read(lambda entries: list(islice(entries.items(), start, stop)))

    def pairs(self, start: int = 0, stop: int | None = None) -> list[tuple[Value, Value]]:
        """Copy a run of keys and values, as scripts see them."""
        return [(from_key(key), value) for key, value in self.snapshot(start, stop)]

    def __bool__(self) -> bool:
        return bool(self.entries)


def make_read_only(value: Value, deep: bool = False) -> None:
    """Lock an Array or a Dictionary for good, and if `deep` those within it."""
    pending, seen = [value], set()
    while pending:
        container = pending.pop()
        if type(container) not in (Array, Dictionary) or container in seen:
            continue
        seen.add(container)
        container.read_only = True
        container.accepts = _Nothing
        if deep and type(container) is Array:
            pending += container.items
        elif deep:
            pending += (part for pair in container.pairs() for part in pair)


def checked_size(size: int) -> int:
    """Refuse a size that would exhaust the memory of the whole process."""
    if size > MAX_SIZE:
        raise ScriptError(f"Out of memory: a size of {size} is above the limit of {MAX_SIZE}.")
    return size
