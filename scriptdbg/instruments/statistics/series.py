"""The last second, minute and hour of one event.

Any thread records, none waits, and no sample may be lost. So a thread borrows a *lane*, a whole set
of rings that is its own until it hands it back, and a reader adds the lanes up. There is one lane,
unless threads, or a thread and its signal handler, have been recording at the same instant.
"""

from __future__ import annotations

import sys
from typing import NamedTuple

from scriptdbg.instruments.statistics.clock import Clock

POINTS = 60
STEPS = {"second": 1 / 60, "minute": 1.0, "hour": 60.0}
"""The seconds that a point of each span covers."""

_EDGE = 1e-4
"""Of a point. A clock that goes in sixtieths must not fall short of an edge by rounding."""
_LARGEST = sys.float_info.max

Point = tuple[int, float, float, float]
"""The count, sum, minimum and maximum."""
EMPTY: Point = (0, 0.0, 0.0, 0.0)

_Stamped = tuple[int, int, float, float, float]
"""A point, after the number of its step since time began. It is replaced whole."""
_Lane = dict[str, list[_Stamped]]
_NEVER: _Stamped = (-POINTS, *EMPTY)


class Window(NamedTuple):
    """Oldest first. The last point began at `time`."""

    time: float
    points: list[Point]


class Series:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lanes: list[_Lane] = []
        self._free: list[_Lane] = []

    def record(self, value: float) -> None:
        try:
            lane = self._free.pop()
        except IndexError:
            lane = {span: [_NEVER] * POINTS for span in STEPS}
            self._lanes.append(lane)
        try:
            now = self._clock.now()  # Only now, so that a lane's samples are in order.
            for span, ring in lane.items():
                step = int(now / STEPS[span] + _EDGE)
                stamp, count, total, low, high = ring[step % POINTS]
                if stamp < step:
                    ring[step % POINTS] = step, 1, value, value, value
                else:
                    low, high = (value if value < low else low), (value if value > high else high)
                    ring[step % POINTS] = stamp, count + 1, total + value, low, high
        finally:
            self._free.append(lane)

    def window(self, span: str) -> Window:
        last = int(self._clock.now() / STEPS[span] + _EDGE)
        points = [EMPTY] * POINTS
        for lane in self._lanes.copy():
            for stamp, count, total, low, high in lane[span].copy():
                if 0 <= (at := stamp - last + POINTS - 1) < POINTS:
                    if (other := points[at]) is not EMPTY:
                        count, total = count + other[0], total + other[1]
                        low, high = min(low, other[2]), max(high, other[3])
                    if not -_LARGEST <= total <= _LARGEST:
                        total = _LARGEST if total > 0 else -_LARGEST
                    points[at] = count, total, low, high
        return Window(self._clock.reading_at(last * STEPS[span]), points)
