"""Getting the GIL back soon, for work that gives it up again and again."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_SECONDS = 1e-4
_ROUNDING_SECONDS = 1e-7
"""Python rounds the interval down to a microsecond."""


@contextmanager
def quick_switches() -> Iterator[None]:
    """After each of hundreds of looks at the disk, a busy thread would keep the GIL for 5 ms."""
    theirs = sys.getswitchinterval()
    sys.setswitchinterval(min(theirs, _SWITCH_SECONDS))
    ours = sys.getswitchinterval()
    try:
        yield
    finally:
        if sys.getswitchinterval() == ours:
            sys.setswitchinterval(theirs + _ROUNDING_SECONDS)
