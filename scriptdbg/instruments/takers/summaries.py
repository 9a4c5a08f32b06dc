"""The debug events that come while a snapshot is taken."""

from __future__ import annotations

import sys
from typing import NamedTuple

from scriptdbg.instruments.events import Event
from scriptdbg.instruments.funnel import Funnel

MAX_SUMMARIES = 2000
"""With the longest names, they still fit beside the values in a frame of the wire."""
_LARGEST = sys.float_info.max


class Summary(NamedTuple):
    times: int
    total: float
    least: float
    most: float


class Summaries:
    def __init__(self) -> None:
        self.is_cut = False
        self._by_event: dict[Event, Summary] = {}
        self._funnel = Funnel(self._add)

    def hear(self, event: Event, value: float) -> None:
        self._funnel.put((event, value))

    def all(self) -> list[tuple[Event, Summary]]:
        self._funnel.drain()
        return sorted(self._by_event.copy().items(), key=lambda item: item[0].name)

    def _add(self, heard: tuple[Event, float]) -> None:
        event, value = heard
        if (old := self._by_event.get(event)) is not None:
            total = min(max(old.total + value, -_LARGEST), _LARGEST)  # JSON has no infinity.
            least, most = min(old.least, value), max(old.most, value)
            self._by_event[event] = Summary(old.times + 1, total, least, most)
        elif len(self._by_event) < MAX_SUMMARIES:
            self._by_event[event] = Summary(1, value, value, value)
        else:
            self.is_cut = True
