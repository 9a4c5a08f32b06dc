"""What a thread does when it reaches an armed site: conditions, hit counts and log messages."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from scriptdbg.core.errors import DebugError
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


class _ConditionLeash(Leash):
    """A condition may call a getter that takes a mutex, which a stopped thread may hold. So its
    waits are the thread's own, checked in and readable, and a stop gives it its time anew."""

    def __init__(self, debugger: Debugger, thread: DebugThread) -> None:
        super().__init__(debugger.new_parker(), CONDITION_SECONDS)
        self._machine = debugger.machine
        self._thread = thread

    def wake(self) -> None:
        self._thread.wake()

    def _sleep(self, wait: Wait) -> None:
        was_stopped, stop = self._machine.focus is not None, self._machine.stop
        self._thread.wait(wait)
        if was_stopped or self._machine.stop != stop:
            self._deadline = time.monotonic() + self.seconds


def check_breakpoints(debugger: Debugger, thread: DebugThread, site: Site) -> Reason | None:
    """Why the thread must stop here, if it must. A false condition takes no lock."""
    context = thread.segments[-1]
    language = context.language

    def evaluate(expression: str) -> object:
        return context.evaluate(context.top(), expression, _ConditionLeash(debugger, thread))

    stopping: dict[int, str] = {}
    for breakpoint in debugger.breakpoints.at(site):
        trigger = breakpoint.trigger
        if trigger.thread not in (None, thread.number):
            continue
        try:
            if trigger.condition is not None and not language.is_true(evaluate(trigger.condition)):
                continue
        except DebugError as error:
            # Passing over it would hide both the mistake and the stop that the user wanted.
            stopping[breakpoint.id] = f"the condition of breakpoint {breakpoint.id} failed: {error}"
            continue
        with debugger.lock:
            breakpoint.hits += 1
            if not trigger.accepts_hit(breakpoint.hits):
                continue
        if trigger.log is None:
            stopping[breakpoint.id] = f"breakpoint {breakpoint.id}"
        else:
            text = fill_log_message(trigger.log, lambda each: language.to_text(evaluate(each)))
            thread.report("log", text)
    if not stopping:
        return None
    return Reason("breakpoint", ", ".join(stopping.values()), Severity.BREAKPOINT, tuple(stopping))
