"""Sections and function timing: a tree of calls for each thread.

Sections work with no debugger, for their events. Only a debugger switches the profiler on, and it
tells of parked time through each thread's `Pace`.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from scriptdbg.instruments.profiler import coroutines, sections
from scriptdbg.instruments.profiler.hot import Block
from scriptdbg.instruments.profiler.pace import Pace
from scriptdbg.instruments.profiler.paths import ROOT_EVENT, Paths
from scriptdbg.instruments.profiler.recorder import Recorder
from scriptdbg.instruments.profiler.threads import Local, Threads
from scriptdbg.instruments.profiler.tree import Subject

if TYPE_CHECKING:
    from scriptdbg.instruments.kit import Instruments


class Profiler:
    def __init__(
        self, instruments: Instruments, clock: Callable[[], float] = time.perf_counter
    ) -> None:
        self._instruments = instruments
        self.clock = clock
        self.pace = Pace(clock())
        """The program's, which a thread follows until it has its own."""
        self.is_heard = False
        """Somebody listens to the events of sections."""
        self.times_sections = False
        self.is_lenient = False
        """The run has gone back, perhaps into the middle of sections, so no `end` is wrong."""
        self.calls_of: Callable[[Recorder], list[Subject]] = lambda recorder: []
        """The functions under way on its thread, outermost first. A debugger replaces this."""
        self.untimed: set[Subject] = set()
        """Functions that a language has ceased to tell of, even in the middle of their calls.
        After adding one, it calls `make_all_stale`."""
        self.paths = Paths(instruments.events)
        self.threads = Threads(self)
        self.local = Local(self)
        """`local.recorder` is the calling thread's. Ask at each event, since it may be swapped."""
        self.blocks: list[dict[str, Block]] = []
        """Those that `with` statements use, by name."""
        instruments.events.on_subscriptions_changed.append(self._review)

    @property
    def is_timing(self) -> bool:
        return self.is_heard or self.pace.setting.is_on

    # For a language

    def suspend(self, function: Subject, key: Hashable) -> None:
        """In place of `Recorder.leave`, for an `await` in a task. `key` names the frame."""
        recorder = self.local.recorder
        if recorder.task is not None and type(recorder.top[0]) is tuple:
            coroutines.suspend(self, recorder, key)
        recorder.leave(function)

    def resume(self, function: Subject, key: Hashable) -> None:
        recorder = self.local.recorder
        recorder.enter(function, 0)
        if recorder.away:
            coroutines.resume(self, recorder, key)

    def make_all_stale(self) -> None:
        for recorder in self.threads.live():
            recorder.make_stale()

    def go_back(self) -> None:
        """On main, which is the only thread of a run that is back at a checkpoint."""
        self.is_lenient, recorder = True, sections.settled(self)
        sections.cut_short(recorder, recorder.opened[1:])

    # For the debugger

    def set_pace(self, pace: Pace) -> None:
        is_switched = pace.setting is not self.pace.setting
        if pace.round != self.pace.round:
            self.threads.forget_ended(pace.round)
        self.pace = pace
        if is_switched:
            self._review()
        else:
            self.make_all_stale()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Surround script that the debugger runs on this thread. Neither it nor its time counts."""
        local = self.local
        recorder, is_timing = local.recorder, self.is_timing
        if recorder.is_deaf:
            yield
            return
        spare = local.spare = local.spare or Recorder(self, is_deaf=True)
        try:
            local.recorder = spare
            if is_timing:
                recorder.make_stale()
                recorder.account(self.clock())
                recorder.is_withheld = True
            yield
        finally:
            if is_timing:
                recorder.account(self.clock())
                recorder.is_withheld = False
            del spare.opened[1:]
            local.recorder = recorder

    # For the parts

    def introduce(self, recorder: Recorder) -> None:
        """On its thread. Asking makes a debugger take note of a thread that it has not met."""
        number, name = self._instruments.who()
        recorder.number, recorder.name = number or recorder.number, name or recorder.name

    def _review(self) -> None:
        """Any thread may be here too, so it looks again in case another has come between."""
        events, done = self._instruments.events, None
        while done != (wish := (events.is_any_heard_within(ROOT_EVENT), self.pace.setting)):
            self.is_heard, setting = done = wish
            self.times_sections = self.is_heard or setting.sections
            for known in self.blocks:
                for block in known.copy().values():
                    block.switch(self.times_sections)
            self.make_all_stale()
