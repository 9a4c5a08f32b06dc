"""A client's copy of the execution trace: a bounded list, and a timeline with a lane a thread.

No I/O, and nothing of any front. Times are nanoseconds from the start of the trace.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from operator import attrgetter

from scriptdbg_editor.trace.entries import GAP, Entry, Row
from scriptdbg_editor.trace.lanes import Lane
from scriptdbg_protocol.tracing import KINDS, ROW, TraceBatch, TraceRun

CAPACITY = 100_000
_NO_THREAD = 0

_time_of = attrgetter("time")


class TraceStore:
    def __init__(self, capacity: int = CAPACITY) -> None:
        self.clears_on_start = True
        self.version = 0
        """It counts up at every change."""
        self.first = 0
        """The position of `entries[0]` among all that were ever added. An entry keeps its own."""
        self.lost = 0
        """Entries that never arrived, since the last clearing."""
        self.forgotten = 0
        """Those that made room for newer ones, likewise."""
        self.end = 0
        """The latest time."""
        self._capacity = capacity
        self._entries: list[Entry] = []
        self._lanes: dict[int, Lane] = {}
        self._expected: dict[int, int] = {}  # The number of each live thread's next entry.
        self._offset = 0

    @property
    def entries(self) -> Sequence[Entry]:
        """Oldest first, with an entry for each gap."""
        return self._entries

    @property
    def start(self) -> int:
        return self._entries[0].time if self._entries else self.end

    def lanes(self) -> list[Lane]:
        return [self._lanes[number] for number in sorted(self._lanes)]

    def position_at(self, time: int, thread: int | None = None) -> int | None:
        """That of the thread's first entry from this time on, for a click on the timeline."""
        for position, each in enumerate(self._entries, self.first):
            if each.time >= time and thread in (None, each.thread):
                return position
        return None

    def add(self, batch: TraceBatch) -> None:
        """A run that cannot be read counts as a gap."""
        fresh: list[Entry] = []
        for run in batch.runs:
            fresh += self._take(run, batch)
        if batch.lost:
            fresh.append(self._gap(self._lane(_NO_THREAD, "ended threads"), batch.lost, self.end))
        fresh.sort(key=_time_of)
        self._entries += fresh
        if fresh:
            self.end = max(self.end, fresh[-1].time)
        if batch.cut:
            self._cut_all()
        if len(self._entries) > self._capacity:
            # An eighth more than need be, so that this is rare.
            self._forget(len(self._entries) - self._capacity + self._capacity // 8)
        self.version += 1

    def clear(self) -> None:
        self.first += len(self._entries)
        self._entries, self._lanes = [], {}
        self.lost = self.forgotten = 0
        self.version += 1

    def begin_run(self) -> None:
        """Call this for each new connection, before its first batch. Unless that clears the store,
        the new run follows the old one in time."""
        if self.clears_on_start:
            self.clear()
            self.end = 0
        self._cut_all()
        self._expected, self._offset = {}, self.end
        self.version += 1

    def _take(self, run: TraceRun, batch: TraceBatch) -> list[Entry]:
        rows = _read(run, batch)
        first = run.first + run.count() - len(rows)
        missed = first - self._expected.get(run.thread, 0)
        self._expected[run.thread] = first + len(rows)
        entries: list[Entry] = []
        if rows or missed > 0:
            lane = self._lane(run.thread, run.thread_name)
            if missed > 0:
                until = rows[0][2] + self._offset if rows else lane.end
                entries.append(self._gap(lane, missed, until))
            entries += lane.extend(rows, self._offset)
        if run.ended:
            del self._expected[run.thread]
            if run.thread in self._lanes:
                self._lanes[run.thread].cut()
        return entries

    def _gap(self, lane: Lane, lost: int, until: int) -> Entry:
        self.lost += lost
        return lane.add_gap(lost, until)

    def _lane(self, thread: int, name: str) -> Lane:
        if thread not in self._lanes:
            self._lanes[thread] = Lane(thread, name)
        self._lanes[thread].name = name
        return self._lanes[thread]

    def _cut_all(self) -> None:
        for lane in self._lanes.values():
            lane.cut()

    def _forget(self, count: int) -> None:
        old = self._entries[:count]
        del self._entries[:count]
        self.first += count
        self.forgotten += sum(each.kind != GAP for each in old)
        for thread, time in {each.thread: each.time for each in old}.items():
            if thread in self._lanes and not self._lanes[thread].forget_until(time):
                del self._lanes[thread]


def _read(run: TraceRun, batch: TraceBatch) -> list[Row]:
    places, texts = batch.places, batch.texts
    try:
        return [
            (KINDS[kind], depth, time, frame, node or None, places[at], texts[name], texts[value])
            for kind, depth, time, frame, node, at, name, value in ROW.iter_unpack(run.rows)
        ]
    except (IndexError, struct.error):
        return []
