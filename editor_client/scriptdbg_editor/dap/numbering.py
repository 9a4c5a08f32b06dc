"""The numbers by which an editor refers to frames and values."""

from __future__ import annotations

import itertools
from collections.abc import Hashable
from typing import Generic, TypeVar

from scriptdbg_editor.dap.arguments import Refusal

T = TypeVar("T", bound=Hashable)


class Numbering(Generic[T]):
    """A number is never given twice, so a stale one is an error and not another thing."""

    _unused = itertools.count(1)  # Shared, as an editor's numbers may date from before a restart.

    def __init__(self, what: str) -> None:
        self._what = what
        self._numbers: dict[T, int] = {}
        self._things: dict[int, T] = {}

    def number(self, thing: T) -> int:
        if thing not in self._numbers:
            self._numbers[thing] = next(self._unused)
            self._things[self._numbers[thing]] = thing
        return self._numbers[thing]

    def find(self, number: int) -> T:
        if number not in self._things:
            raise Refusal(f"{self._what} {number} is unknown, or is from an earlier stop")
        return self._things[number]

    def change(self, number: int, thing: T) -> None:
        self._numbers.pop(self.find(number), None)
        self._things[number] = thing

    def clear(self) -> None:
        self._numbers.clear()
        self._things.clear()
