"""Times a Python program's own functions, and its waits in `threading`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Context
from scriptdbg.core.thread import DebugThread
from scriptdbg.instruments.profiler.tree import Subject
from scriptdbg.languages.python.stack import PythonContext
from scriptdbg.languages.python.threads import Roster
from scriptdbg.languages.python.timing import brief
from scriptdbg.languages.python.timing.hooks import CallHooks
from scriptdbg.languages.python.timing.timed import Table, is_wait
from scriptdbg.languages.python.tracing.tracer import Unavailable
from scriptdbg.telemetry.profiling import FunctionTimer, Profiling

if sys.version_info >= (3, 12):
    from scriptdbg.languages.python.timing.monitoring import MonitoringHooks as BestHooks
else:
    from scriptdbg.languages.python.timing.setprofile import SetprofileHooks as BestHooks

_UNTRACKED = "Python's locks are not tracked, so a wait for one counts as own time."


class PythonTimer(Feature, FunctionTimer):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._profiling = debugger.feature(Profiling)
        self._table = Table(self._profiling.profiler)
        self._hooks: CallHooks | None = None
        self._contain: Callable[[BaseException], bool] | None = None
        self._is_on = False
        self._why_not: str | None = None

    def begin(self, roster: Roster, contain: Callable[[BaseException], bool]) -> None:
        self._contain = contain if roster.is_traced else None
        self._use_table()
        with self.debugger.lock:
            self._profiling.add_timer(self)

    def switch(self, is_on: bool) -> None:
        if not is_on:
            self.let_go()
            return
        try:
            if self._hooks is None:
                raise Unavailable("debugpy has the Python frames")
            self._hooks.install()
        except Unavailable as error:
            self._why_not = f"Python's functions are not timed: {error}."
        else:
            self._is_on, self._why_not = True, None
            self._tick(self._hooks)

    def reset(self) -> None:
        """Those that were too brief get another chance."""
        if self._table.too_brief:
            was_on = self._is_on
            self.let_go()
            self._table = Table(self._profiling.profiler)
            self._use_table()
            self.switch(was_on)

    def let_go(self) -> None:
        self._is_on = False
        self.debugger.timers.cancel(self)
        if self._hooks is not None:
            self._hooks.remove()
        self._table.known.clear()

    def calls_in(self, segment: Context) -> Iterable[Subject]:
        if not (self._is_on and isinstance(segment, PythonContext)):
            return ()
        return filter(None, map(self._table.function_of, segment.running_code()))

    def is_waiting(self, thread: DebugThread) -> bool:
        segment = thread.segments[-1]
        if not (self._is_on and isinstance(segment, PythonContext)):
            return False
        return any(map(is_wait, segment.running_code()))

    def notes(self) -> Iterable[str]:
        untracked = None if self.debugger.checks.track_locks else _UNTRACKED
        gap = None if self._hooks is None else self._hooks.gap()
        too_brief = brief.note_on(self._table.too_brief.copy())
        return filter(None, (self._why_not, gap, too_brief, untracked))

    def _use_table(self) -> None:
        """With hooks of its own, so that a thread still in the old ones cannot spoil it."""
        profiler = self._profiling.profiler
        profiler.untimed = self._table.too_brief
        if self._contain is not None:
            self._hooks = BestHooks(profiler, self._table, self._contain)

    def _tick(self, hooks: CallHooks) -> None:
        if hooks.TICK_SECONDS is not None:
            self.debugger.timers.start(self, hooks.TICK_SECONDS, lambda: self._tick(hooks))
            hooks.tick()
