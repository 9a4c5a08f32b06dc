"""Joins a program's instruments to its debugger."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import ExitStack

from scriptdbg.analysis.check_events import CheckEvents
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.leash import Leash
from scriptdbg.core.state import MAIN
from scriptdbg.core.stderr import say
from scriptdbg.core.thread import DebugThread
from scriptdbg.instruments import shared
from scriptdbg.instruments.callbacks import Bound
from scriptdbg.instruments.kit import Instruments, Who, unnumbered
from scriptdbg.telemetry.samplers import Sampler


class Telemetry(Feature):
    """A Python process's instruments are older than its debugger, and may outlast it."""

    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self.instruments = Instruments() if debugger.host is None else shared.instruments
        self.current_thread: Callable[[], DebugThread | None] = lambda: None
        """The calling thread, if it is the program's and we are not at work on it. The language
        that owns the threads replaces this."""
        self._pid: int | None = os.getpid()
        self._loans = ExitStack()
        self.replace(self.instruments, "who", self._who)
        self.replace(self.instruments.problems, "tell", self._tell)
        vitals = self.instruments.statistics.vitals
        self.replace(vitals, "count_own_nodes", vitals.count_own_nodes)  # `game` sets it later.
        debugger.feature(CheckEvents).publish_to(self.instruments.events)
        self.sample_while_heard(vitals.threads.name, self._count_threads)

    def replace(self, part: object, attribute: str, value: object) -> None:
        """Set it until the debugger goes."""
        self._loans.callback(setattr, part, attribute, getattr(part, attribute))
        setattr(part, attribute, value)

    def add(self, callbacks: list[Callable[[], None]], callback: Callable[[], None]) -> None:
        """To a list of the instruments', until the debugger goes."""
        callbacks.append(callback)
        self._loans.callback(callbacks.remove, callback)

    def sample_while_heard(self, root: str, sample: Callable[[float | None], None]) -> None:
        """Call it as a `Sampler` does, while that event or one below it has a listener."""
        sampler = Sampler(self, root, sample)
        self.add(self.instruments.events.on_subscriptions_changed, sampler.review)
        sampler.review()

    def is_joined(self) -> bool:
        """Never in the child of a fork, where code may run before `let_go` is called."""
        return self._pid == os.getpid()

    def let_go(self) -> None:
        self._pid = None
        self._loans.close()

    def bound(self, leash: Leash) -> Bound:
        """For the program's callbacks, within a capture."""
        host = self.debugger.host
        return Bound(leash, lambda work: host.run_leashed(work, leash) if host else work())

    def _count_threads(self, seconds: float | None) -> None:
        if not self.debugger.machine.is_scheduled:  # A seeded run must hear nothing by the clock.
            self.instruments.statistics.vitals.count_threads_if_due()

    def _who(self) -> Who:
        thread = self.current_thread()
        if thread is None and self.instruments.is_on_main():  # As in a capture.
            thread = self.debugger.threads.get(MAIN)
        return unnumbered() if thread is None else Who(thread.number, thread.name)

    def _tell(self, text: str) -> None:
        thread = self.current_thread()
        if thread is not None and self.debugger.machine.attached:
            thread.report("error", text)
        else:
            say(text)
