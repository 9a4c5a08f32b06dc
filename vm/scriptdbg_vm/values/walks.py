"""What `for` walks through, where Python has no iterator that a checkpoint could copy."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any, Self

from scriptdbg_vm.values.containers import Dictionary, Key
from scriptdbg_vm.values.errors import ScriptError, Value


class FloatRange:
    __slots__ = ("_next", "_step", "_stop")

    def __init__(self, start: float, stop: float, step: float = 1.0) -> None:
        self._next, self._stop, self._step = start, stop, step

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> float:
        x, step = self._next, self._step
        if step == 0 or not (x < self._stop if step > 0 else x > self._stop):
            raise StopIteration
        self._next = x + step
        return x


class KeyWalk(chain[Value]):
    """A generator that can say where it is. As a `chain`, it adds no Python call to a pass."""

    __slots__ = ("_place",)
    _place: list[Any]
    """The dictionary, and then the key that it is at, if any. It is empty once the walk is over."""

    def __new__(cls, *start: Any) -> Self:
        place = list(start)
        walk = super().__new__(cls, _keys(place) if place else ())
        walk._place = place
        return walk

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyWalk, tuple(self._place)


def _keys(place: list[Any]) -> Iterator[Value]:
    """Walk the keys as Godot does: added ones are reached, and erasing the current one ends it."""
    dictionary: Dictionary = place[0]
    while (keys := _keys_after(dictionary, place[1:])) is not None:
        try:
            for key in keys:
                place[1:] = (key,)
                yield key.value if type(key) is Key else key
            break
        except RuntimeError:  # The dictionary changed, so find our place in it again.
            pass
    place.clear()


def _keys_after(dictionary: Dictionary, last: list[Any]) -> Iterator[Value] | None:
    keys = iter(dictionary.entries)
    try:
        return keys if not last or last[0] in keys else None
    except RuntimeError:
        raise ScriptError("The dictionary is being changed by another thread.") from None
