"""All the instruments of one program."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple

from scriptdbg.instruments.console import Console
from scriptdbg.instruments.events import Events
from scriptdbg.instruments.listeners import Listeners
from scriptdbg.instruments.problems import Problems
from scriptdbg.instruments.profiler import Profiler
from scriptdbg.instruments.statistics import Statistics
from scriptdbg.instruments.takers import Takers


class Who(NamedTuple):
    number: int
    """The debugger's, or 0 if there is none."""
    name: str


def unnumbered() -> Who:
    """Not `current_thread`, which would make one for a thread of the debugger's."""
    thread = threading._active.get(threading.get_ident())  # type: ignore[attr-defined]
    return Who(0, "" if thread is None else str(thread.name))


def _is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


class Instruments:
    def __init__(self) -> None:
        self.frame = 0
        """How many have ended. Main alone writes it."""
        self.who: Callable[[], Who] = unnumbered
        """The calling thread. A debugger replaces this."""
        self.is_on_main: Callable[[], bool] = _is_main_thread
        self.on_frame_end: list[Callable[[], None]] = []
        """Called on main, outside any stop or leash."""
        self.problems = Problems()
        self.events = Events()
        self.listeners = Listeners(self.events, self.problems)
        self.statistics = Statistics(self)
        self.profiler = Profiler(self)
        self.console = Console(self)
        self.takers = Takers(self)

    def end_frame(self) -> None:
        self.frame += 1
        for callback in tuple(self.on_frame_end):
            callback()
        self.listeners.deliver()

    def drop(self, owner: Hashable) -> None:
        """A guest has gone, and all that it registered goes with it."""
        for part in self.listeners, self.statistics, self.console, self.takers:
            part.drop(owner)
