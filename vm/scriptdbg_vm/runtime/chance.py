"""The one door through which time, luck, keys and the machine's own facts enter a program."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import TypeVar

_Plain = TypeVar("_Plain")


class Chance:
    """The real clock and real entropy. Replace `Machine.chance` to make a run repeatable."""

    def monotonic(self) -> float:
        return time.monotonic()

    def ticks(self) -> float:
        """`monotonic`, when it is a script that asks."""
        return self.monotonic()

    def unix_time(self) -> float:
        return time.time()

    def local_time(self) -> time.struct_time:
        return time.localtime(self.unix_time())

    def entropy(self) -> int:
        """Return 64 unpredictable bits."""
        return int.from_bytes(os.urandom(8), "little")

    def actions(self, held: int) -> int:
        """Return the mask of input actions for the frame that begins. A player holds `held`."""
        return held

    def processors(self) -> int:
        return os.cpu_count() or 1

    def constant(self, kind: str, value: _Plain) -> _Plain:
        """Return a fact about the machine, which a replay on another must keep. It fits in JSON."""
        return value

    def outside(self, kind: str, fetch: Callable[[], _Plain]) -> _Plain:
        """Return what only the world can tell, such as a line of input. It must fit in JSON."""
        return fetch()

    def spoil(self, why: str) -> None:
        """Script has got something that a replay will not give it."""

    def is_first_pass(self) -> bool:
        """As `is_news`, for a message or an event. No tape has these, so a script may add some."""
        return True

    def is_news(self, text: str) -> bool:
        """Whether to write out a print or a report: not if this is a second pass over it."""
        return True
