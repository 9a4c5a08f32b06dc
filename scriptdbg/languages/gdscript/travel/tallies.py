"""Counting things that happen, in a run that may come to each of them many times."""

from __future__ import annotations

import threading
from array import array
from bisect import bisect_left
from weakref import WeakKeyDictionary

from scriptdbg.core.timeline import Count, Counted, Moment

MAX_REMEMBERED = 1 << 19
"""For each thing. The earlier half is then known only by its size."""
_AT_ONE_POINT = 8


class _Tally:
    def __init__(self) -> None:
        self.keys = array("q")
        """One for each time, in the order of the run."""
        self.forgotten = 0
        self.last: tuple[Moment, bool] | None = None
        self.repeats = 0


class Tallies:
    """Each time keeps its number, whichever way the run comes to it. Any thread may call it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tallies: WeakKeyDictionary[Counted, _Tally] = WeakKeyDictionary()

    def count(self, counted: Counted, moment: Moment, *, is_after: bool, adds: bool) -> Count:
        with self._lock:
            if (tally := self._tallies.get(counted)) is None:
                tally = self._tallies[counted] = _Tally()
            tally.repeats = tally.repeats + 1 if tally.last == (moment, is_after) else 0
            tally.last = moment, is_after
            keys = tally.keys
            key = _key(moment.point, is_after) + min(tally.repeats, _AT_ONE_POINT - 1)
            index = bisect_left(keys, key)
            is_new = index == len(keys) or keys[index] != key
            if is_new and (not adds or (tally.forgotten and not index)):
                return Count(None, is_new=False)
            counted.hits = tally.forgotten + index + 1
            if is_new:
                keys.insert(index, key)
            if len(keys) > MAX_REMEMBERED:
                del keys[: MAX_REMEMBERED // 2]
                tally.forgotten += MAX_REMEMBERED // 2
            return Count(counted.hits, is_new)

    def wind_to(self, point: int, *, is_after: bool) -> None:
        """Set each count to what it was there."""
        with self._lock:
            end = _key(point, is_after) + _AT_ONE_POINT
            for counted, tally in self._tallies.items():
                counted.hits = tally.forgotten + bisect_left(tally.keys, end)

    def forget_after(self, point: int) -> None:
        """From here on, the run is another than it was."""
        with self._lock:
            for tally in self._tallies.values():
                del tally.keys[bisect_left(tally.keys, _key(point + 1, is_after=False)) :]


def _key(point: int, is_after: bool) -> int:
    return (2 * point + is_after) * _AT_ONE_POINT
