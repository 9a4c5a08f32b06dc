"""Joins a program's instruments to its debugger."""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.leash import Leash
from scriptdbg.core.state import MAIN
from scriptdbg.core.stderr import say
from scriptdbg.core.thread import DebugThread
from scriptdbg.instruments import shared
from scriptdbg.instruments.callbacks import Bound
from scriptdbg.instruments.kit import Instruments, Who, unnumbered


class Telemetry(Feature):
    """A Python process's instruments are older than its debugger, and may outlast it."""

    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self.instruments = Instruments() if debugger.host is None else shared.instruments
        self.current_thread: Callable[[], DebugThread | None] = lambda: None
        """The calling thread, if it is the program's and we are not at work on it. The language
        that owns the threads replaces this."""
        self.instruments.who = self._who
        self.instruments.problems.tell = self._tell

    def bound(self, leash: Leash) -> Bound:
        """For the program's callbacks, within a capture."""
        host = self.debugger.host
        return Bound(leash, lambda work: host.run_leashed(work, leash) if host else work())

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
