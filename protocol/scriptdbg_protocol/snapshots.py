"""Snapshots. Docstrings here go into the protocol reference."""

from __future__ import annotations

from typing import Any

from scriptdbg_protocol.message import Event, Reply, Request
from scriptdbg_protocol.schema import Struct

MAX_FRAMES = 1_000_000


class SnapshotValue(Struct):
    """What was written `samples` times under a `path`, whose first part is its taker's name. The
    `value` is a number or a string, but for `list` a list of those, and for `group` a list of
    `[value, count]`, commonest first."""

    path: str
    aggregate: str
    value: Any
    samples: int = 1


class EventSummary(Struct):
    """The values that a debug event had while a snapshot was being taken."""

    name: str
    unit: str = ""
    count: int
    total: float
    min: float
    max: float


class Readings(Reply, name="readings"):
    """The takers ran `frames` times, the last at the program's frame `frame`. `has_values` is
    false if the program may have takers and none could run. `notes` say what is missing, and why.
    """

    frame: int
    frames: int
    has_values: bool = True
    values: tuple[SnapshotValue, ...] = ()
    events: tuple[EventSummary, ...] = ()
    notes: tuple[str, ...] = ()


class ReadingsProgress(Event, name="readings_progress"):
    """How many frames of this client's `take_readings` are done. It comes at most ten times a
    second, and not for the last."""

    frames: int


class TakeReadings(Request[Readings], name="take_readings"):
    """Run the program's takers on main, once for each of so many `frames`. Whenever main has not
    come to them for `timeout` seconds, it answers with what it has, so it works in any state.
    It holds up no other request, and `cancel` ends it. A client may have three at once.

    `unattended` is for a client that has come only for this. While no other is connected, each
    stop is continued, since there would have been none without it."""

    frames: int = 1
    timeout: float = 1.0
    unattended: bool = False
