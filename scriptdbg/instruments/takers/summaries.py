"""The debug events that come while a snapshot is taken."""

from __future__ import annotations

import sys
from typing import NamedTuple

from scriptdbg.instruments.events import Event

MAX_SUMMARIES = 2000
"""With the longest names, they still fit beside the values in a frame of the wire."""
_LARGEST = sys.float_info.max


class Summary(NamedTuple):
    times: int
    total: float
    least: float
    most: float


_Lane = dict[Event, Summary]


class Summaries:
    """No value may be lost, so a thread borrows a lane of its own, as it does of a `Series`."""

    def __init__(self) -> None:
        self.is_cut = False
        self._kept: set[Event] = set()
        self._lanes: list[_Lane] = []
        self._free: list[_Lane] = []

    def hear(self, event: Event, value: float) -> None:
        if event not in self._kept:
            if len(self._kept) >= MAX_SUMMARIES:
                self.is_cut = True
                return
            self._kept.add(event)
        try:
            lane = self._free.pop()
        except IndexError:
            lane = {}
            self._lanes.append(lane)
        try:
            _add(lane, event, Summary(1, value, value, value))
        finally:
            self._free.append(lane)

    def all(self) -> list[tuple[Event, Summary]]:
        whole: _Lane = {}
        for lane in self._lanes.copy():
            for event, summary in lane.copy().items():
                _add(whole, event, summary)
        return sorted(whole.items(), key=lambda item: item[0].name)


def _add(lane: _Lane, event: Event, new: Summary) -> None:
    if (old := lane.get(event)) is not None:
        total = min(max(old.total + new.total, -_LARGEST), _LARGEST)  # JSON has no infinity.
        least, most = min(old.least, new.least), max(old.most, new.most)
        new = Summary(old.times + new.times, total, least, most)
    lane[event] = new
