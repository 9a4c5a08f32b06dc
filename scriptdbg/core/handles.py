"""Numbers that stand for values, so that a client can ask for their children."""

from __future__ import annotations

import sys
import threading
from typing import Any

from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Language


def drop_survivors(values: list[Any]) -> list[object]:
    """Empty the list, and give those that nothing else holds."""
    probe, dying = [object()], []
    while values:
        if sys.getrefcount(values[-1]) == sys.getrefcount(probe[-1]):
            dying.append(values[-1])
        values.pop()
    return dying


class Handles:
    """They keep their values alive, so each stop has its own, dropped before any thread moves.
    Numbers are never reused: a stale one is an error, not another value."""

    def __init__(self, generation: int = 0) -> None:
        self._generation = generation
        self._lock = threading.Lock()  # The stand-in and evaluating threads may add at once.
        self._values: dict[int, tuple[Language, object]] = {}
        self._refs: dict[int, int] = {}

    def successor(self) -> Handles:
        return Handles(self._generation + 1)

    def release(self) -> list[object]:
        """Drop the values that the program holds too, and give those that would die here."""
        with self._lock:
            values = [value for _, value in self._values.values()]
            self._values.clear()
        return drop_survivors(values)

    def add(self, language: Language, value: object) -> int:
        with self._lock:
            # Below 2**53 for two thousand million stops, so that JavaScript can hold it.
            ref = self._refs.setdefault(id(value), (self._generation << 22) + len(self._refs) + 1)
            self._values[ref] = language, value
            return ref

    def get(self, ref: int) -> tuple[Language, object]:
        with self._lock:
            if ref not in self._values:
                raise BadRequest(f"ref {ref} is unknown, or comes from an earlier stop")
            return self._values[ref]
