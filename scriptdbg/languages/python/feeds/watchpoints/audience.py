"""From an intercepted access to the watchpoints that want it."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable
from itertools import islice
from types import FrameType
from typing import NamedTuple

from scriptdbg.analysis.watching.hits import Hits
from scriptdbg.analysis.watching.model import Watchpoint
from scriptdbg.languages.python import files, gates
from scriptdbg.languages.python.events import Events
from scriptdbg.languages.python.feeds.watchpoints.access import AttributeAccess
from scriptdbg.languages.python.snapshots import outwards
from scriptdbg.languages.python.stack import PythonContext, Visit
from scriptdbg.languages.python.threads import PythonThread, Roster

_HEADROOM = 100
"""Calls that a hit may need. Nearer than this to the recursion limit, accesses pass."""
_GATE_DEPTH = 8


class Seat(NamedTuple):
    """A watchpoint, and one object or one class that it is about."""

    watchpoint: Watchpoint
    instance: Callable[[], object] | None = None
    cls: weakref.ref[type] | None = None

    def covers(self, instance: object) -> bool:
        if self.instance is not None:
            return self.instance() is instance
        cls = None if self.cls is None else self.cls()
        return cls is not None and type.__subclasscheck__(cls, type(instance))


class Reporter:
    def __init__(self, roster: Roster) -> None:
        self.events = Events(roster)
        self._roster = roster
        self._hits = Hits(roster.debugger)

    def available(self) -> PythonThread | None:
        """The calling thread, if the debugger may do its work there."""
        try:
            sys._getframe(max(sys.getrecursionlimit() - _HEADROOM, 0))
        except ValueError:
            return self._roster.available()
        return None

    def report(
        self, watchpoints: list[Watchpoint], frame: FrameType, instance: object, *values: object
    ) -> None:
        member = self.available()
        context = member and member.thread.segments[-1]
        if member is None or not isinstance(context, PythonContext):
            return
        is_for_guest = context.base is not None and not context.visible_from(frame)
        if (context.is_ours(frame) and not is_for_guest) or _is_for_gate(frame):
            return
        frame = _with_source(frame)
        access = AttributeAccess(member.thread, context, frame, instance, values)
        visit = Visit(frame, is_chosen=not is_for_guest)
        touched = [(each, access) for each in watchpoints]
        self.events.visit(member, visit, lambda thread, *_: self._hits.report(thread, touched))


class NameAudience:
    """Each tuple is replaced whole, so that threads read it with no lock."""

    def __init__(self, reporter: Reporter) -> None:
        self.readers: tuple[Seat, ...] = ()
        self.writers: tuple[Seat, ...] = ()
        self._reporter = reporter

    def seat(self, seats: list[Seat]) -> None:
        self.readers = tuple(each for each in seats if each.watchpoint.options.on.reads)
        self.writers = tuple(each for each in seats if each.watchpoint.options.on.writes)

    def watching(self, instance: object, is_write: bool) -> list[Watchpoint]:
        found: list[Watchpoint] = []
        for each in self.writers if is_write else self.readers:
            if each.covers(instance) and each.watchpoint not in found:
                found.append(each.watchpoint)
        return found

    def tell(
        self,
        watchpoints: list[Watchpoint],
        frame: FrameType | None,
        instance: object,
        *values: object,
    ) -> None:
        try:
            if frame is not None:
                self._reporter.report(watchpoints, frame, instance, *values)
        except BaseException as error:
            if not self._reporter.events.contain(error):
                raise


def _is_for_gate(frame: FrameType) -> bool:
    """A breakpoint's quick condition runs in no shelter, and may call a property."""
    callers = islice(outwards(frame), _GATE_DEPTH)
    return any(each.f_code.co_filename == gates.__file__ for each in callers)


def _with_source(frame: FrameType) -> FrameType:
    """A dataclass's `__init__` is generated, so the line to show is the one that called it."""
    is_generated = frame.f_code.co_name == "__init__" and files.of(frame.f_code).path == "<string>"
    return frame.f_back if is_generated and frame.f_back is not None else frame
