"""How much a script may have computed as it is compiled, which no budget or leash bounds.

A few lines that each double a constant would otherwise take all the memory there is.
"""

from __future__ import annotations

from itertools import chain

from scriptdbg_vm.values.containers import BaseArray, Dictionary
from scriptdbg_vm.values.errors import Value

MAX_CONSTANT_SIZE = 1 << 23
"""Characters and items, in all the large values that are computed for one script."""

_FREE = 256
"""Values up to this size cost no more than the text that makes them."""


class Allowance:
    def __init__(self) -> None:
        self._left = MAX_CONSTANT_SIZE
        self._sizes: dict[int, tuple[Value, int]] = {}
        """By the `id` of a container, which is kept so that no other gets that."""

    @property
    def is_spent(self) -> bool:
        return self._left < 0

    def spend(self, value: Value) -> bool:
        """Tell whether there was enough."""
        if (size := self._size_of(value)) <= _FREE:
            return True
        self._left -= size
        return not self.is_spent

    def spend_all(self) -> None:
        self._left = -1

    def _size_of(self, value: Value) -> int:
        """A shared part counts each time, as it does for hashing and printing."""
        if isinstance(value, str):
            return len(value)
        if not isinstance(value, BaseArray | Dictionary):
            return 0
        if id(value) not in self._sizes:
            self._sizes[id(value)] = value, 0  # It may hold itself.
            parts = value.items if isinstance(value, BaseArray) else [*chain(*value.pairs())]
            size = len(parts)
            if size <= MAX_CONSTANT_SIZE:
                size += sum(map(self._size_of, parts))
            self._sizes[id(value)] = value, size
        return self._sizes[id(value)][1]
