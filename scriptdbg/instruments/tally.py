"""A count that any thread adds to, with no lock."""

from __future__ import annotations

import itertools


class Tally:
    def __init__(self) -> None:
        self.add_one = itertools.count().__next__
        self._taken = 0

    def take(self) -> int:
        """How many were added since it was last taken. One thread at a time."""
        total = self.add_one()  # The only way to read it, so that one is not counted.
        count, self._taken = total - self._taken, total + 1
        return count
