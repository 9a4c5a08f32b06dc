"""A wait of the program's own, as a language describes it to the core."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(slots=True)
class Wait:
    describe: Callable[[], str]
    """Called only while the thread is in the wait, so it may read the frames."""
    holders: Callable[[], tuple[int, ...]] = tuple
    deadline: float | None = None
    is_join: bool = False
    is_woken: Callable[[], bool] = bool
    is_needless: Callable[[], bool] = bool
    """The debugger has done away with its cause, such as the breakpoint of a condition."""

    @property
    def is_timed(self) -> bool:
        return self.deadline is not None

    def is_over(self) -> bool:
        is_due = self.deadline is not None and time.monotonic() >= self.deadline
        return is_due or self.is_woken() or self.is_needless()
