"""What a thread does when it reaches an armed site: conditions, hit counts and log messages."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from scriptdbg.core.errors import Cancelled, DebugError, disowned
from scriptdbg.core.language import Site
from scriptdbg.core.leash import Leash
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.core.triggers import fill_log_message
from scriptdbg.core.wait import Wait

if TYPE_CHECKING:
    from scriptdbg.core.debugger import Debugger
    from scriptdbg.core.thread import DebugThread

CONDITION_SECONDS = 10.0
"""Generous, since hundreds of running threads may be sharing one interpreter lock."""
QUICK_SECONDS = 0.05
"""A stop waits this long for a condition, so that threads that hit together alert together."""


class ConditionLeash(Leash):
    """A condition may be slow, or call a getter that takes a mutex which a stopped thread holds.
    So it checks in as the thread itself would, a stop gives it its time anew, and it ends with its
    breakpoint or watchpoint."""

    def __init__(
        self, debugger: Debugger, thread: DebugThread, is_live: Callable[[], bool]
    ) -> None:
        super().__init__(debugger.new_parker(), CONDITION_SECONDS)
        self._debugger = debugger
        self._thread = thread
        self._is_live = is_live
        self._slow_from = time.monotonic() + QUICK_SECONDS

    def check(self) -> None:
        if time.monotonic() >= self._slow_from:
            self._rest(self._thread.answer_summons)
        super().check()

    def verdict(self) -> DebugError | None:
        if self._is_orphaned():
            self.failure = Cancelled("its breakpoint is gone")
        elif self._debugger.machine.focus is not None:  # It may be waiting for a parked thread.
            self._deadline = time.monotonic() + self.seconds
        return super().verdict()

    def wake(self) -> None:
        self._thread.wake()

    def _sleep(self, wait: Wait) -> None:
        wait.is_needless = self._is_orphaned
        self._rest(lambda: self._thread.wait(wait))

    def _is_orphaned(self) -> bool:
        return not self._is_live()

    def _rest(self, check_in: Callable[[], None]) -> None:
        machine = self._debugger.machine
        was_stopped, stop = machine.focus is not None, machine.stop
        check_in()
        if was_stopped or machine.stop != stop:
            self._deadline = time.monotonic() + self.seconds


def check_breakpoints(
    debugger: Debugger, thread: DebugThread, sites: Iterable[Site]
) -> Reason | None:
    """Why the thread must stop here, if it must. A false condition takes no lock."""
    context = thread.segments[-1]
    language = context.language

    def evaluate(breakpoint_id: int, expression: str) -> object:
        is_live = partial(debugger.breakpoints.is_live, breakpoint_id)
        leash = ConditionLeash(debugger, thread, is_live)
        with debugger.aside():
            return context.evaluate(context.top(), expression, leash)

    def show(breakpoint_id: int, expression: str) -> str:
        return language.to_text(evaluate(breakpoint_id, expression))

    stopping: dict[int, str] = {}
    is_travelling = debugger.machine.is_travelling
    for breakpoint in (each for site in sites for each in debugger.breakpoints.at(site)):
        trigger = breakpoint.trigger
        if is_travelling and trigger.log is not None:
            continue
        if trigger.thread not in (None, thread.number):
            continue
        if trigger.node is not None and trigger.node != debugger.node_of(context.top()):
            continue
        if (condition := trigger.condition) is not None and context.is_plainly_false(condition):
            continue
        try:
            if condition is not None and not language.is_true(evaluate(breakpoint.id, condition)):
                continue
        except DebugError as error:
            # Passing over it would hide both the mistake and the stop that the user wanted.
            stopping[breakpoint.id] = f"the condition of breakpoint {breakpoint.id} failed: {error}"
            disowned(error)  # Its leash may hold it.
            continue
        with thread.shelter, debugger.lock:
            number, is_new = debugger.timeline.count(breakpoint)
        if number is not None and not trigger.accepts_hit(number):
            continue
        if trigger.log is None:
            stopping[breakpoint.id] = f"breakpoint {breakpoint.id}"
        elif is_new:
            thread.report("log", fill_log_message(trigger.log, partial(show, breakpoint.id)))
    if not stopping:
        return None
    return Reason("breakpoint", ", ".join(stopping.values()), Severity.BREAKPOINT, tuple(stopping))
