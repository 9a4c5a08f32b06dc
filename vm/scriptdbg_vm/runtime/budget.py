"""How much script may still run. A step is one instruction, or one call that a built-in makes."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import islice, repeat
from operator import length_hint

STEPS_PER_SECOND = 1_000_000
"""What waiting costs."""
STEPS_PER_LINE_OF_OUTPUT = 100


class Budget:
    """Belongs to one thread."""

    __slots__ = ("limit", "steps")

    def __init__(self, limit: int) -> None:
        self.limit = min(limit, sys.maxsize)
        self.steps: Iterator[object] = repeat(True, self.limit)
        """The interpreter loops over this, which is far cheaper than counting."""

    @property
    def left(self) -> int:
        return length_hint(self.steps)

    def spend(self, steps: int) -> None:
        next(islice(self.steps, steps, steps), None)
