"""Debug events and their statistics. Docstrings here go into the protocol reference."""

from __future__ import annotations

import struct
from typing import Literal, NamedTuple

from scriptdbg_protocol.message import Event, Reply, Request
from scriptdbg_protocol.replies import Ok
from scriptdbg_protocol.schema import Struct

MAX_NAMES = 256
"""In one request. It is also how many series may record at once."""

Span = Literal["second", "minute", "hour"]
POINT = struct.Struct("<Qddd")
"""Binary, because a target in a Python program has no C code for msgpack."""


class Point(NamedTuple):
    samples: int
    sum: float
    min: float
    max: float

    @property
    def mean(self) -> float:
        """A sum that is too much for a float stops at the largest, hence the bounds."""
        return min(max(self.sum / self.samples, self.min), self.max)


class DebugEvent(Struct):
    """`a/b` is the child of `a`. `last` is its newest value, if it has had one."""

    event_id: int
    name: str
    unit: str = ""
    always_on: bool = False
    last: float | None = None


class DebugEvents(Reply, name="debug_events"):
    """Parents come before their children."""

    events: tuple[DebugEvent, ...] = ()


class GetDebugEvents(Request[DebugEvents], name="get_debug_events"):
    """The event `under` and those below it, or all that there are. It works in any state."""

    under: str = ""


class LogDebugEvents(Request[Ok], name="log_debug_events"):
    """Send this client each value of these events and of those below them, in place of what it
    logged. They need not exist yet, and the empty name stands for every event."""

    names: tuple[str, ...] = ()


class LoggedEvent(Struct):
    """`time` is in seconds on the statistics' clock. `thread` is a `thread_tag`, or 0 for the
    debugger itself."""

    event_id: int
    name: str
    value: float
    unit: str = ""
    time: float
    frame: int
    thread: int = 0


class DebugEventBatch(Event, name="debug_event_batch"):
    """On DISCARDABLE, for the client that asked. `dropped` were lost before these."""

    entries: tuple[LoggedEvent, ...] = ()
    dropped: int = 0


class Series(Struct):
    """`points` has 32 bytes for each, oldest first and little-endian: a u64 count, and as f64 the
    sum, the minimum and the maximum. Each covers `step` seconds. The last, which is still filling,
    began at `time` on the statistics' clock. Where the count is 0, the rest means nothing."""

    name: str
    unit: str = ""
    span: Span
    step: float
    time: float
    points: bytes

    def unpacked(self) -> list[Point]:
        whole = len(self.points) // POINT.size * POINT.size
        return [*map(Point._make, POINT.iter_unpack(self.points[:whole]))]


class SeriesPoints(Reply, name="series_points"):
    """One for each name, in their order."""

    series: tuple[Series, ...] = ()


class GetSeries(Request[SeriesPoints], name="get_series"):
    """What has been recorded of these events. It watches none, and works in any state."""

    names: tuple[str, ...]
    span: Span = "minute"


class WatchSeries(Request[SeriesPoints], name="watch_series"):
    """Record all three spans of these events, in place of what this client watched. They need not
    exist yet. With a `span`, `series_batch` brings that one ten times a second."""

    names: tuple[str, ...] = ()
    span: Span | None = None


class SeriesBatch(Event, name="series_batch"):
    """On DISCARDABLE: each watched series that has changed, whole. When the program ends, one has
    all three spans of all that the client watches."""

    series: tuple[Series, ...] = ()


class Ping(Event, name="ping"):
    """Answer with `pong`. It comes only to a client that watches or logs some event, and only while
    somebody listens to the connection's round trip."""

    number: int


class Pong(Request[Ok], name="pong"):
    """The answer to `ping`."""

    number: int
