"""The time that series go by. It never goes back, whatever the clock behind it does."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

MAX_SECONDS = 1e12
"""Up to here, a float tells one sixtieth of a second from the next."""


class _Steadied:
    """One source's readings, shifted so that they carry on from those before."""

    def __init__(self, source: Callable[[], float], shift: float, latest: float) -> None:
        self.source = source
        self.state = shift, latest

    def now(self) -> float:
        shift, latest = self.state  # First, or another thread's later reading would seem a step.
        reading = self.source()
        if not abs(reading) <= MAX_SECONDS:
            return latest
        now = reading + shift
        if now < latest:  # Whole seconds keep the points' edges. The rest is waited out.
            shift, now = shift + math.floor(latest - now), latest
        self.state = shift, now
        return now


class Clock:
    def __init__(self) -> None:
        born = time.monotonic()
        self.real: Callable[[], float] = lambda: time.monotonic() - born
        self._set_to = 0.0
        self._steadied = _Steadied(self.real, 0.0, 0.0)

    def now(self) -> float:
        return self._steadied.now()

    def reading_at(self, moment: float) -> float:
        """What the clock that is in use would have read then."""
        return moment - self._steadied.state[0]

    def replace(self, source: Callable[[], float]) -> None:
        """The series go on from the new clock's next whole minute, so its edges are theirs."""
        if source != self._steadied.source:
            latest = self.now()
            shift = 60.0 * math.ceil((latest - source()) / 60)
            self._steadied = _Steadied(source, shift, latest)

    def set(self, seconds: float) -> None:
        """It reads this until the next call."""
        self._set_to = seconds
        self.replace(self._as_set)
        self.now()  # A step back is measured from here.

    def _as_set(self) -> float:
        return self._set_to
