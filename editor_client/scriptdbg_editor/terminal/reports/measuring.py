"""Debug events, and the graphs of their statistics."""

from __future__ import annotations

from scriptdbg_editor.terminal.reports.base import Report
from scriptdbg_protocol.schema import Struct


class DebugEvent(Struct):
    """`a/b` is the child of `a`. `last` is its newest value. One that is `always_on` is recorded
    even while it is not `watched`."""

    id: int
    name: str
    unit: str
    last: float | None
    always_on: bool
    watched: bool
    logged: bool


class DebugEvents(Report, type="debug_events"):
    """Each is followed by those below it."""

    events: tuple[DebugEvent, ...]


class Tie(Struct):
    """Each value of the `event` puts this message on the console."""

    event: str
    text: str
    channel: str
    verbosity: int
    color: str | None


class Listening(Report, type="listening"):
    """The debug events that are `logged`, `watched` for graphs, or tied to a message. `pending` has
    those of them that the program has not made yet."""

    logged: tuple[str, ...]
    watched: tuple[str, ...]
    ties: tuple[Tie, ...]
    pending: tuple[str, ...]


class EventValue(Report, type="event_value"):
    """A debug event that is logged has had a value. `time` is in seconds on the statistics' clock,
    and `frame` is the game's. The debugger's own values have no `thread`."""

    id: int
    name: str
    value: float
    unit: str
    time: float
    frame: int
    thread: int | None


class Figures(Struct):
    """What `count` values came to. With none, all but the `sum` are null."""

    count: int
    sum: float
    min: float | None
    mean: float | None
    max: float | None


class Series(Struct):
    """Each of the `points`, oldest first, covers `step` seconds. The last is still filling, and
    began at `time` on the statistics' clock. `children` is empty unless they were asked for."""

    name: str
    unit: str
    step: float
    time: float
    overall: Figures
    points: tuple[Figures, ...]
    children: tuple[Series, ...]


class Graphs(Report, type="graphs"):
    """The statistics of the last `span`, which is `second`, `minute` or `hour`."""

    span: str
    series: tuple[Series, ...]
