"""One thread's spans, which nest whatever was lost.

Every entry has its depth, so none relies on an earlier one. A gap ends all that is open. A call
whose start was not seen gets a span at its next entry, or at that of a call inside it.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import attrgetter

from scriptdbg_editor.trace.entries import GAP, Entry, Row, Span, describe_gap

MAX_DEPTH = 2048
"""Calls below this are in the list, and not on the timeline."""

_BEGINNINGS = frozenset({"call", "resume"})
_ENDINGS = frozenset({"return", "suspend", "fail"})
_start_of, _end_of, _lost_of = attrgetter("start"), attrgetter("end"), attrgetter("lost")


class Lane:
    def __init__(self, thread: int, name: str) -> None:
        self.thread = thread
        self.name = name
        self.end = 0
        """The time of its last entry."""
        self._frame = 0
        self._floor = 0  # What came before this is forgotten.
        self._rows: list[list[Span]] = []  # The closed spans, by depth and then by time.
        self._open: list[Span] = []  # By depth. One with no `where` has yet to be seen itself.

    def depth(self) -> int:
        """How many rows it takes."""
        return max(len(self._rows), len(self._open))

    def spans(
        self, start: int = 0, end: int | None = None, resolution: int = 0, now: int = 0
    ) -> list[Span]:
        """Those that touch this stretch, row by row. Neighbours that fit within `resolution`, such
        as a pixel's time, come as one. Open ones reach to `now`, such as the store's `end`."""
        now = max(now, self.end)
        end = now if end is None else end
        found = [each for row in self._rows for each in _thinned(row, start, end, resolution)]
        if now >= start:
            found += [replace(it, end=now) for it in self._open if it.where and it.start <= end]
        floor = self._floor
        return [
            replace(it, start=floor, is_partial=True) if it.start < floor else it for it in found
        ]

    def extend(self, rows: Iterable[Row], offset: int) -> list[Entry]:
        entries, stack, thread = [], self._open, self.thread
        for kind, depth, time, frame, node, where, name, value in rows:
            time = max(time + offset, self.end + 1)  # A coarse clock must not blur the order.
            duration = None
            is_within = len(stack) == depth + 1 and stack[depth].where is not None
            if not (is_within and kind in ("line", "write")) and depth < MAX_DEPTH:
                duration = self._follow((kind, depth, time, frame, node, where, name, value))
            self.end, self._frame = time, frame
            entries.append(
                Entry(kind, depth, time, frame, node, where, name, value, thread, duration)
            )
        return entries

    def add_gap(self, lost: int, until: int) -> Entry:
        self.cut()
        # With nothing before it, when it began is unknown.
        start = self.end + 1 if self.end else max(until - 1, 1)
        self.end = end = max(until - 1, start)
        self._keep(Span(GAP, describe_gap(lost), 0, start, end, frame=self._frame, lost=lost))
        return Entry(GAP, 0, end, self._frame, None, None, "", "", self.thread, end - start, lost)

    def cut(self, depth: int = 0) -> None:
        """End the open spans from this depth on, where they were last known to run."""
        while len(self._open) > depth:
            self._open[-1].is_partial = True
            self._close(self.end)

    def forget_until(self, time: int) -> bool:
        """Says whether anything is left."""
        self._floor = time
        for row in self._rows:
            del row[: bisect_right(row, time, key=_end_of)]
        while self._rows and not self._rows[-1]:
            self._rows.pop()
        return self.end > time or bool(self._open)

    def _follow(self, row: Row) -> int | None:
        """Gives the duration of what the entry ends."""
        kind, depth, time, frame, _, where, name, _ = row
        stack = self._open
        if kind == "wake" and len(stack) == depth + 2 and stack[-1].kind == "wait":
            return self._close(time)
        is_beginning = kind in _BEGINNINGS
        self.cut(depth if is_beginning else depth + 1)
        if stack and stack[-1].kind == "wait" and len(stack) == depth + 1:
            self.cut(depth)
        while len(stack) <= depth:
            stack.append(Span("call", "", len(stack), time, time, None, frame, True, True))
        call = stack[depth]
        if call.where is None:
            call.name, call.where, call.is_partial = where.function, where, not is_beginning
        if kind == "wait":
            stack.append(Span("wait", name, depth + 1, time, time, where, frame, is_open=True))
        return self._close(time) if kind in _ENDINGS else None

    def _close(self, time: int) -> int | None:
        span = self._open.pop()
        span.end, span.is_open = time, False
        if span.where is not None:
            self._keep(span)
        return None if span.is_partial else span.end - span.start

    def _keep(self, span: Span) -> None:
        while len(self._rows) <= span.depth:
            self._rows.append([])
        self._rows[span.depth].append(span)


def _thinned(row: list[Span], start: int, end: int, resolution: int) -> Iterator[Span]:
    """Its own steps are by the pixel, however many spans each hides."""
    at, stop = bisect_left(row, start, key=_end_of), bisect_right(row, end, key=_start_of)
    while at < stop:
        span, after = row[at], at + 1
        if resolution:
            after = bisect_right(row, span.start + resolution, after, stop, key=_end_of)
        if after == at + 1:
            yield span
        else:
            group = row[at:after]
            lost = sum(map(_lost_of, group))
            # A gap must show, however short it is.
            kind, name = (GAP, describe_gap(lost)) if lost else (span.kind, span.name)
            yield replace(
                span, kind=kind, name=name, end=group[-1].end, lost=lost, count=len(group)
            )
        at = after
