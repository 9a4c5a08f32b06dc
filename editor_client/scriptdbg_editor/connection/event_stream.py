"""The queue between the client's reader and whoever follows the events.

The reader never waits for it, so unread events cannot hold up a reply. Only floods are bounded:
output, logged events and console and discardable messages are dropped once too many wait, a draw
list or a series gives way to the next, the oldest of the trace becomes a gap, and nothing else is
ever dropped.
"""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from typing import Self

import trio

from scriptdbg_editor.errors import ConnectionLost
from scriptdbg_editor.tasks import Changes
from scriptdbg_protocol import events
from scriptdbg_protocol.console import ConsoleMessages
from scriptdbg_protocol.frames import Channel, Frame
from scriptdbg_protocol.measuring import DebugEventBatch, SeriesBatch
from scriptdbg_protocol.message import Event
from scriptdbg_protocol.tracing import TraceBatch

FLOOD_LIMIT = 100_000
"""How many entries of all the floods may wait unread, and how many of a trace."""

_Counted = events.Output | DebugEventBatch | ConsoleMessages
"""A flood that can say how much of it was dropped."""

_IN_CROWDS = events.ThreadPaused, events.ThreadContinued
"""A step brings these for every thread, which is too many to give other tasks a turn at each."""

_NEXT_BATCH = TraceBatch()
"""It keeps a batch's place among the events."""


class _UnreadTrace:
    def __init__(self) -> None:
        self._batches: deque[TraceBatch] = deque()
        self._size = 0

    def put(self, batch: TraceBatch) -> int:
        """Gives how many more wait than before. It is never fewer."""
        self._batches.append(batch)
        self._size += _entries_in(batch)
        if self._size <= FLOOD_LIMIT or len(self._batches) < 2:
            return 1
        self._batches.appendleft(_emptied(self.take(), self.take()))
        return 0

    def take(self) -> TraceBatch:
        self._size -= _entries_in(self._batches[0])
        return self._batches.popleft()


def _entries_in(batch: TraceBatch) -> int:
    return sum(run.count() for run in batch.runs)


def _emptied(*batches: TraceBatch) -> TraceBatch:
    """One that says only how far each thread had got, from which a reader knows what it missed."""
    latest = {run.thread: run for batch in batches for run in batch.runs}
    runs = (replace(run, first=run.first + run.count(), rows=b"") for run in latest.values())
    lost, cut = sum(each.lost for each in batches), any(each.cut for each in batches)
    return TraceBatch(runs=tuple(runs), lost=lost, cut=cut)


class EventStream:
    """Events, and the frames of custom captures, in the order they came.

    Iteration ends after `exited` or when the client is closed, and raises `ConnectionLost` if the
    connection ends in any other way.
    """

    def __init__(self) -> None:
        self._waiting: deque[Event | Frame] = deque()
        self._flood = 0
        self._unread: dict[type, Event] = {}
        """Of each kind that waits once at most, or that counts what was dropped."""
        self._unread_trace = _UnreadTrace()
        self._changes = Changes()
        self._ended = False
        self._failure: str | None = None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event | Frame:
        if self._waiting and type(self._waiting[0]) in _IN_CROWDS:
            await trio.lowlevel.checkpoint_if_cancelled()
        else:
            await self._changes.until(lambda: self._waiting or self._ended)
        if (event := self.take_nowait()) is not None:
            return event
        raise StopAsyncIteration if self._failure is None else ConnectionLost(self._failure)

    def take_nowait(self) -> Event | Frame | None:
        """The next event, if it has come. All that came before a reply are here by then."""
        if not self._waiting:
            return None
        event = self._waiting.popleft()
        if type(event) in _IN_CROWDS:
            return event
        if event is _NEXT_BATCH:
            return self._unread_trace.take()
        self._flood -= _flood_size(event)
        if self._unread.get(type(event)) is event:
            del self._unread[type(event)]
        return event

    def _put(self, event: Event | Frame) -> None:
        if type(event) in _IN_CROWDS:
            self._waiting.append(event)
        elif isinstance(event, TraceBatch):
            self._waiting += [_NEXT_BATCH] * self._unread_trace.put(event)
        elif isinstance(event, events.ViewportDrawn):
            self._supersede(event)
        elif isinstance(event, SeriesBatch):
            self._supersede(self._with_unread_series(event))
        elif self._flood < FLOOD_LIMIT or not _flood_size(event):
            self._flood += _flood_size(event)
            self._waiting.append(event)
        elif isinstance(event, _Counted):
            self._supersede(self._count_of_dropped(event))
        self._changes.announce()

    def _supersede(self, event: Event) -> None:
        """The unread one is sought from the end, where it is near, and by identity."""
        if (unread := self._unread.get(type(event))) is not None:
            latest_first = enumerate(reversed(self._waiting), 1)
            del self._waiting[-next(n for n, each in latest_first if each is unread)]
        self._unread[type(event)] = event
        self._waiting.append(event)

    def _with_unread_series(self, batch: SeriesBatch) -> SeriesBatch:
        if not isinstance(unread := self._unread.get(SeriesBatch), SeriesBatch):
            return batch
        newest = {(each.name, each.span): each for each in (*unread.series, *batch.series)}
        return SeriesBatch(series=tuple(newest.values()))

    def _count_of_dropped(self, batch: _Counted) -> _Counted:
        count = _flood_size(batch) + batch.dropped
        if isinstance(unread := self._unread.get(type(batch)), _Counted):
            count += unread.dropped
        if isinstance(batch, events.Output):
            return events.Output(entries=(), dropped=count)
        return type(batch)(dropped=count)

    def _end(self, failure: str | None) -> None:
        self._ended, self._failure = True, failure
        self._changes.announce()


def _flood_size(event: Event | Frame) -> int:
    if isinstance(event, events.Output | DebugEventBatch):
        return len(event.entries)
    if isinstance(event, ConsoleMessages):
        return len(event.messages)
    return int(isinstance(event, Frame) and event.channel is Channel.DISCARDABLE)
