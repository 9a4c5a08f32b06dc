"""Getting the GIL back soon, for work that gives it up again and again."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_SECONDS = 1e-4
_ROUNDING_SECONDS = 1e-7
"""Python rounds the interval down to a microsecond."""

_owed: dict[str, list[float]] = {}
"""The program's interval and ours, while a thread has changed it. `setdefault` picks that thread
with no lock, which a fork could leave held."""


@contextmanager
def quick_switches() -> Iterator[None]:
    """After each of hundreds of looks at the disk, a busy thread would keep the GIL for 5 ms.

    Of those that overlap only the first acts, as the rest would take our interval for the
    program's."""
    intervals: list[float] = []
    if _owed.setdefault("intervals", intervals) is not intervals:
        yield
        return
    try:
        theirs = sys.getswitchinterval()
        intervals += theirs, min(theirs, _SWITCH_SECONDS)
        sys.setswitchinterval(intervals[1] + _ROUNDING_SECONDS)
        yield
    finally:
        restore()


def restore() -> None:
    """Unless the program has set its own since. The child of a fork calls this too."""
    if intervals := _owed.get("intervals"):
        theirs, ours = intervals
        if abs(sys.getswitchinterval() - ours) < _ROUNDING_SECONDS:
            sys.setswitchinterval(theirs + _ROUNDING_SECONDS)
    _owed.clear()
