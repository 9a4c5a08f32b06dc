"""What a Python program calls for each section: the fast lane, spelt out in closures, since each
further call would be a tenth of its cost. `sections` has every other case.

The clock is read first. Unless asyncio is about, nothing else is called until the lane has moved,
so no signal handler can come between. If one raises elsewhere in a `with`'s own code, the block is
closed once more. At worst that ends an outer one of its name early, while one left open would have
all later sections within it.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from sys import modules
from typing import TYPE_CHECKING, Any

from scriptdbg.core.uninterrupted import uninterrupted_entry
from scriptdbg.instruments.events import checked_name
from scriptdbg.instruments.problems import Misuse
from scriptdbg.instruments.profiler import sections
from scriptdbg.instruments.profiler.coroutines import is_in_loop
from scriptdbg.instruments.profiler.paths import MAX_PATHS
from scriptdbg.instruments.profiler.sections import Report

if TYPE_CHECKING:
    from scriptdbg.instruments.profiler import Profiler


def _do_nothing(kind: object, error: object, traceback: object) -> None:
    pass


_ANY = ""
_IDLE = "".isascii, _do_nothing
"""The cheapest `__enter__` and `__exit__`: Python calls one from C, and inlines the other."""


class Block:
    """A `with` looks up both methods as it begins, so it ends the way that it began, whatever is
    switched meanwhile. They are slots, so nothing need be bound."""

    __slots__ = ("__enter__", "__exit__", "_timing", "profiler", "report")

    def __init__(self, profiler: Profiler, name: str, report: Report) -> None:
        local, clock = profiler.local, profiler.clock
        self.profiler, self.report = profiler, report

        def enter() -> None:
            now = clock()
            recorder = local.recorder
            if recorder.in_lane and not (recorder.has_seen_asyncio and is_in_loop()):
                try:
                    spot = recorder.lane = recorder.lane.blocks[name]
                    spot.start = now
                    return
                except KeyError:
                    pass
            try:
                sections.begin(self.profiler, name, self, self.report, may_use_lane=True)
            except BaseException:  # Python will not call `leave`.
                sections.leave_block(self.profiler, self, has_raised=True)
                raise

        @uninterrupted_entry
        def leave(kind: object, error: object, traceback: object) -> None:
            try:
                now = clock()
                recorder = local.recorder
                spot = recorder.lane
                if spot.opener is self and recorder.in_lane:
                    recorder.lane = spot.outer
                    now -= spot.start
                    node = spot.node
                    node.spent += now
                    node.calls += 1
                    if recorder.is_heard:
                        spot.event.emit(now * 1000.0)
                    else:
                        spot.event.last = now * 1000.0
                else:
                    sections.leave_block(self.profiler, self, has_raised=kind is not None)
            except BaseException:
                sections.leave_block(self.profiler, self, has_raised=True)
                raise

        self._timing = enter, leave

    def switch(self, is_timed: bool) -> None:
        methods = self._timing if is_timed else _IDLE
        self.__enter__: Callable[[], object] = methods[0]
        self.__exit__: Callable[..., None] = methods[1]


def section_of(
    profiler: Profiler, report: Report
) -> Callable[[str], AbstractContextManager[object]]:
    known: dict[str, Any] = {}
    profiler.blocks.append(known)

    def make(given: object) -> Any:
        try:
            name = checked_name(given, "a section's name")
        except Misuse as misuse:
            report(misuse)
            return nullcontext()
        profiler.paths.announce()
        block = Block(profiler, name, report)
        block.switch(is_timed := profiler.times_sections)
        if len(known) < MAX_PATHS:
            block = known.setdefault(name, block)
        while is_timed != profiler.times_sections:  # A switch may have missed it.
            block.switch(is_timed := profiler.times_sections)
        return block

    def section(name: str) -> Any:
        try:
            return known[name]
        except Exception:  # It may not even have a hash.
            pass
        return make(name)

    return section


def pair_of(
    profiler: Profiler, report: Report
) -> tuple[Callable[[str], None], Callable[..., None]]:
    local, clock = profiler.local, profiler.clock

    def begin(name: str) -> None:
        recorder = local.recorder
        now = clock() if recorder.is_timing else 0.0
        if recorder.in_lane and not ("asyncio" in modules and is_in_loop()):
            try:
                spot = recorder.lane = recorder.lane.begun[name]
                spot.start = now
                return
            except Exception:  # It may not even have a hash.
                pass
        sections.begin(profiler, name, None, report, may_use_lane=True)

    def end(name: str = _ANY) -> None:
        recorder = local.recorder
        now = clock() if recorder.is_timing else 0.0
        spot = recorder.lane
        if (
            spot.opener is not None
            or not recorder.in_lane
            or (name is not _ANY and (type(name) is not str or name != spot.path.name))
        ):
            sections.end(profiler, name, None, report)
            return
        recorder.lane = spot.outer
        if recorder.is_timing:
            now -= spot.start
            node = spot.node
            node.spent += now
            node.calls += 1
            if recorder.is_heard:
                spot.event.emit(now * 1000.0)
            else:
                spot.event.last = now * 1000.0

    return begin, end
